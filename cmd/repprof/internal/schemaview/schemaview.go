// Package schemaview lists a schema's numbering and its declared sizes, for a
// terminal and as JSON.
package schemaview

import (
	"encoding/json"
	"fmt"
	"io"
	"slices"
	"strings"
	"text/tabwriter"

	"repprof/internal/names"
	"repprof/internal/safetext"
	"repprof/replication/schema"
)

// A View is a part of a schema.
type View struct {
	*schema.Schema
	// Patterns select classes and structs by name. With none, a terminal shows the
	// game's own, and JSON has everything.
	Patterns []string
	// Stock adds the engine's own declarations to what a terminal shows.
	Stock bool
}

// New checks that each pattern selects something.
func New(s *schema.Schema, patterns []string, stock bool) (*View, error) {
	var known []string
	own := false
	for _, k := range s.Classes {
		known, own = append(known, k.Name), own || !k.Stock
	}
	for _, st := range s.Structs {
		known, own = append(known, st.Name), own || !st.Stock
	}
	for _, pattern := range patterns {
		if !slices.ContainsFunc(known, func(name string) bool { return names.Match(pattern, name) }) {
			return nil, fmt.Errorf("the schema has no class or struct %q%s", pattern, names.Hint(pattern, known))
		}
	}
	return &View{s, patterns, stock || !own || len(patterns) > 0}, nil
}

func (v *View) selects(name string) bool {
	return len(v.Patterns) == 0 || slices.ContainsFunc(v.Patterns, func(pattern string) bool { return names.Match(pattern, name) })
}

// A heading starts each JSON file.
type heading struct {
	Format     string `json:"format"`
	Version    int    `json:"version"`
	Engine     string `json:"engine"`
	NetVersion int    `json:"net_version"`
}

func (v *View) heading(format string) heading { return heading{format, 1, v.Engine, v.NetVersion} }

func writeJSON(w io.Writer, value any) error {
	encoder := json.NewEncoder(w)
	encoder.SetIndent("", "  ")
	encoder.SetEscapeHTML(false)
	return encoder.Encode(value)
}

// A page is text with columns, which a blank line starts afresh.
type page struct {
	text    strings.Builder
	columns *tabwriter.Writer
}

func (v *View) newPage() *page {
	p := &page{}
	p.columns = tabwriter.NewWriter(&p.text, 0, 0, 3, ' ', 0)
	p.row(fmt.Sprintf("UE %s, net version %d", v.Engine, v.NetVersion))
	return p
}

func (p *page) row(cells ...string) {
	for i, cell := range cells {
		cells[i] = safetext.Line(cell)
	}
	fmt.Fprintln(p.columns, strings.Join(cells, "\t"))
}

func (p *page) paragraph(text string) {
	p.row()
	p.row(text)
}

func (p *page) writeTo(w io.Writer) error {
	p.columns.Flush() // it writes to memory
	var trimmed strings.Builder
	for line := range strings.Lines(p.text.String()) {
		trimmed.WriteString(strings.TrimRight(line, " \n") + "\n")
	}
	_, err := io.WriteString(w, trimmed.String())
	return err
}

// list joins the words that are not empty.
func list(words ...string) string {
	return strings.Join(slices.DeleteFunc(words, func(w string) bool { return w == "" }), ", ")
}

// when returns text if it applies.
func when(applies bool, text string) string {
	if applies {
		return text
	}
	return ""
}
