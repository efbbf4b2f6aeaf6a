// Package page writes the HTML report: one file, with its styles, scripts and
// data inside. Templates draw what is fixed; scripts draw the charts and whatever
// the reader can change. Every list has a cap, which bounds the file's size.
package page

import (
	"embed"
	"fmt"
	"html/template"
	"io"
	"regexp"
	"strings"
	"sync"

	"repprof/budget"
	"repprof/decode/profile"
	"repprof/internal/echarts"
	"repprof/internal/look"
	"repprof/internal/safetext"
	"repprof/internal/units"
	"repprof/report/internal/view"
)

//go:embed templates assets
var files embed.FS

// scripts are in the order in which they must run.
var scripts = []string{"state", "charts", "ranking", "treemap", "tree", "timeline", "connections", "packets", "main"}

// Input is what a page shows. Only the page of a check may lack a Profile.
type Input struct {
	Profile *profile.Profile
	Verdict *budget.Verdict
	Diff    *profile.Diff
}

// sections is what the templates draw.
type sections struct {
	Profile     *profile.Profile
	Replay      bool
	Rate        string // the unit of most figures
	Directions  []direction
	Verdict     verdict
	Trust       trust
	Findings    []finding
	MoreFound   int
	Marks       []mark
	MarkKey     []mark
	Limits      limits
	Arrays      []array
	MoreArrays  int
	Connections []connection
	Packets     []packet
	Budgets     *budgets
	Changes     *changes
}

type direction struct {
	Key   profile.Direction
	Label string
}

// data is what the scripts draw; assets/types.d.ts describes it for them.
type data struct {
	Replay        bool                        `json:"replay"`
	Rate          string                      `json:"rate"`
	InferredNote  string                      `json:"inferredNote"`
	Clients       int                         `json:"clients"`
	ClientSeconds float64                     `json:"clientSeconds"`
	JoinSeconds   float64                     `json:"joinSeconds"`
	Time          axis                        `json:"time"`
	Lanes         map[profile.Direction]*lane `json:"lanes"`
	Charts        map[string]option           `json:"charts"`
	Connections   []connectionData            `json:"connections"`
	Packets       []packetData                `json:"packets"`
}

// A builder holds what the sections of one profile share.
type builder struct {
	*profile.Profile
	colours  palette
	time     axis
	findings []profile.Finding // as the page lists them
	samples  []profile.Sample  // likewise
	evidence []int             // for each finding its sample, or -1
}

var templates = sync.OnceValue(func() *template.Template {
	return template.Must(template.New("").Funcs(template.FuncMap{
		"count":     units.Count[int64],
		"size":      units.Size[int64],
		"kB":        units.KB[float64],
		"percent":   units.Percent,
		"delta":     view.Delta,
		"span":      view.Span,
		"clock":     view.Clock,
		"breakable": breakable,
		"words":     func(text string) []string { return strings.Split(text, " ") },
		"inverse":   func(v float64) float64 { return 1 / v },
		"fill":      func(colour string) template.CSS { return template.CSS("--fill:var(--" + colour + ")") },
		"width":     func(share float64) string { return fmt.Sprintf("%.2f%%", 100*min(max(share, 0), 1)) },
	}).ParseFS(files, "templates/*.html"))
})

// Write writes the page.
func Write(w io.Writer, in Input) error {
	var s sections
	var d *data
	title := "repprof"
	if in.Profile != nil {
		s, d = newBuilder(in.Profile).build()
		title = view.Files(in.Profile.Source) + " · repprof"
	}
	if in.Verdict != nil {
		s.addVerdict(in.Verdict)
	}
	if in.Diff != nil {
		s.addDiff(in.Diff, newPalette(in.Profile))
	}

	var body strings.Builder
	if err := templates().ExecuteTemplate(&body, "body", s); err != nil {
		return err
	}
	script := `"use strict";`
	for _, name := range scripts {
		script += asset(name + ".js")
	}
	return templates().ExecuteTemplate(w, "page", map[string]any{
		"Title": safetext.Line(title),
		"Style": template.CSS(look.Style + asset("report.css")),
		// Escaping leaves direction overrides and control characters as they are.
		"Body":    template.HTML(safetext.Lines(body.String())),
		"Data":    d,
		"ECharts": template.JS(echarts.Script()),
		"Look":    template.JS(look.Script),
		"Lists":   template.JS(asset("lists.js")),
		"Charts":  template.JS(script),
	})
}

var (
	longName  = regexp.MustCompile(`\w{23,}`)
	wordStart = regexp.MustCompile(`([a-z_])([A-Z])`)
)

// breakable lets a name wrap after its dots, and a part that may not fit a
// phone's line between its words too.
func breakable(name string) template.HTML {
	text := longName.ReplaceAllStringFunc(template.HTMLEscapeString(safetext.Line(name)), func(part string) string {
		return wordStart.ReplaceAllString(part, "$1<wbr>$2")
	})
	return template.HTML(strings.ReplaceAll(text, ".", ".<wbr>"))
}

func asset(name string) string {
	text, err := files.ReadFile("assets/" + name)
	if err != nil {
		panic(err) // the names are constants, and the files embedded
	}
	return string(text)
}

func newBuilder(p *profile.Profile) *builder {
	b := &builder{Profile: p, colours: newPalette(p), time: newAxis(p, timelinePoints), findings: view.Findings(p)}
	b.samples, b.evidence = samplesOf(p, b.findings)
	return b
}

func (b *builder) build() (sections, *data) {
	s := sections{Profile: b.Profile, Replay: b.replay(), Rate: b.rateUnit(),
		Verdict: b.verdict(), Trust: b.trust(), Marks: b.marks(), Limits: b.limits()}
	d := &data{Replay: s.Replay, Rate: s.Rate, InferredNote: capital(view.InferredNote(b.Profile)), Clients: b.Totals.Connections,
		ClientSeconds: b.ClientSeconds, JoinSeconds: b.JoinSeconds, Time: b.time,
		Lanes: map[profile.Direction]*lane{},
		Charts: map[string]option{
			"ranking": rankingChart(s.Rate), "treemap": treemapChart(), "depth": b.depthChart(), "connection": connectionChart(),
		}}
	s.MarkKey = markKey(s.Marks)
	s.Findings, s.MoreFound = b.findingCards()
	s.Arrays, s.MoreArrays = b.arrays()
	s.Connections, d.Connections = b.connections()
	s.Packets, d.Packets = b.packets()
	for _, dir := range view.Directions(b.Profile) {
		s.Directions = append(s.Directions, direction{dir, capital(view.Toward(b.Profile, dir))})
		d.Lanes[dir] = b.lane(dir)
	}
	return s, d
}

func (b *builder) replay() bool { return view.IsReplay(b.Profile) }

func (b *builder) rateUnit() string {
	if b.replay() {
		return "kB/s recorded"
	}
	return "kB/s per client"
}

// capital starts one of our own phrases with a capital.
func capital(text string) string {
	if text == "" || text[0] < 'a' || text[0] > 'z' {
		return text
	}
	return strings.ToUpper(text[:1]) + text[1:]
}

// first cuts a list to its cap.
func first[T any](list []T, most int) []T { return list[:min(len(list), most)] }
