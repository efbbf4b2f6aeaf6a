package main

import (
	"fmt"
	"io"
	"os"
	"regexp"

	"repprof/budget"
	"repprof/internal/safetext"
	"repprof/internal/units"
	"repprof/internal/yamlfile"
	"repprof/replication/schema"
)

// draftDeclared drafts a budget from schema files alone. If bounds names a file, it
// writes there the overlay of the bounds that they lack.
func (a *app) draftDeclared(files []string, bounds string, headroom float64) ([]byte, error) {
	s, err := declaredSchema(files, nil)
	if err != nil {
		return nil, err
	}
	if err := a.draftBounds(s, bounds); err != nil {
		return nil, err
	}
	text, leftOut, err := budget.DraftDeclared(s, headroom)
	if len(leftOut) == 0 {
		return text, err
	}
	const most = 10
	fmt.Fprintf(a.stderr, "Left out, and so not checked: %s.\n", units.Plural(len(leftOut), "declaration"))
	for _, line := range leftOut[:min(len(leftOut), most)] {
		fmt.Fprintln(a.stderr, "  "+safetext.Line(line))
	}
	if len(leftOut) > most {
		fmt.Fprintln(a.stderr, "  and the others that the end of the budget lists.")
	}
	if _, wanted := s.DraftBounds(); wanted > 0 && bounds == "" {
		fmt.Fprintf(a.stderr, "--bounds FILE drafts an overlay with the %s that would bring them in.\n", units.Plural(wanted, "bound"))
	}
	return text, err
}

// givenBound finds a line of an overlay that somebody has filled in.
var givenBound = regexp.MustCompile(`(?m)^[^#\n]*\bmax_(items|length|bits)\b`)

func (a *app) draftBounds(s *schema.Schema, path string) error {
	if path == "" {
		return nil
	}
	info, err := os.Stat(path)
	if err == nil && info.Mode().IsRegular() {
		earlier, _ := os.ReadFile(path) // if it cannot be read, writing says why
		if text, _ := yamlfile.DecodeText(earlier); givenBound.MatchString(text) {
			return fmt.Errorf("%s has bounds that a new draft would lose: pass it with --schema, and give --bounds another file", path)
		}
	}
	overlay, wanted := s.DraftBounds()
	err = a.writeOutput(path, func(w io.Writer) error {
		_, err := w.Write(overlay)
		return err
	})
	if err == nil && path != standardStream {
		fmt.Fprintf(a.stderr, "Wrote %s, with %s to fill in. Then pass it with --schema, and draft the budget again.\n", path, units.Plural(wanted, "bound"))
	}
	return err
}
