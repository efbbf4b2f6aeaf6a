// Package page writes the HTML report: one file, with its styles, scripts and
// data inside. Templates draw what is fixed; scripts draw the charts and whatever
// the reader can change. Every list has a cap, which bounds the file's size.
package page

import (
	"bytes"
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
var scripts = []string{"data", "selection", "tracks", "costs", "names", "columns", "search", "tree", "later", "charts", "overtime",
	"ranking", "treemap", "timeline", "marks", "controls", "limits", "connections", "packets", "main"}

// mostBytes keeps a page small enough to mail.
const mostBytes = 9_900_000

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
	Timed       bool   // it has a timeline
	NoOwners    string // why it has no actors or exports, if it was made without
	Rate        string // the unit of most figures
	Directions  []direction
	Verdict     verdict
	Suggestions *suggestions
	Trust       trust
	Findings    []finding
	MoreFound   int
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
	Command       command                     `json:"command"`
	Clients       int                         `json:"clients"`
	ClientSeconds float64                     `json:"clientSeconds"`
	JoinSeconds   float64                     `json:"joinSeconds"`
	LacksJoins    bool                        `json:"lacksJoins,omitempty"`
	Warmup        float64                     `json:"warmup"`
	Time          axis                        `json:"time"`
	Lanes         map[profile.Direction]*lane `json:"lanes"`
	Guesses       []view.Guess                `json:"guesses"`
	Marks         []mark                      `json:"marks"`
	Depth         depth                       `json:"depth"`
	Charts        map[string]option           `json:"charts"`
	Connections   []connectionData            `json:"connections"`
	Packets       []packetData                `json:"packets"`
}

// A command has the words that profile the same traffic again.
type command struct {
	Analyze string  `json:"analyze"`
	Client  string  `json:"client,omitempty"` // the flag, if only one was profiled
	Until   float64 `json:"until,omitempty"`
}

// A builder holds what the sections of one profile share.
type builder struct {
	*profile.Profile
	halvings int // of every cap, to make the page fit
	colours  palette
	time     axis
	clients  []*profile.Connection // as the page lists them
	findings []profile.Finding     // likewise
	samples  []profile.Sample      // likewise
	evidence []int                 // for each finding its sample, or -1

	guesses, actorGuesses view.Guesses
	guessList             []view.Guess
	guessIDs              map[view.Guess]int
	propertyTypes         map[string]string // of flattened properties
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
		"guessOf":   view.Guesses(nil).Of, // each page has its own
		"words":     func(text string) []string { return strings.Split(text, " ") },
		"trim":      strings.TrimSpace,
		"number":    func(index int) int { return index + 1 },
		"inverse":   func(v float64) float64 { return 1 / v },
		"fill":      func(colour string) template.CSS { return template.CSS("--fill:var(--" + colour + ")") },
		"width":     func(share float64) string { return fmt.Sprintf("%.2f%%", 100*min(max(share, 0), 1)) },
	}).ParseFS(files, "templates/*.html"))
})

// Write writes the page.
func Write(w io.Writer, in Input) error {
	const mostHalvings = 8
	var page bytes.Buffer
	for halvings := range mostHalvings {
		page.Reset()
		if err := write(&page, in, halvings); err != nil {
			return err
		}
		if page.Len() <= mostBytes {
			break
		}
	}
	_, err := page.WriteTo(w)
	return err
}

func write(w io.Writer, in Input, halvings int) error {
	var s sections
	var d *data
	title, b := "repprof", &builder{halvings: halvings}
	if in.Profile != nil {
		b = newBuilder(in.Profile, halvings)
		s, d = b.build()
		title = view.Files(in.Profile.Source) + " · repprof"
	}
	if in.Verdict != nil {
		s.addVerdict(in.Verdict, b)
	}
	if in.Diff != nil {
		s.addDiff(in.Diff, b.colours)
	}

	pages := template.Must(templates().Clone()).Funcs(template.FuncMap{"guessOf": b.guesses.Of})
	var body strings.Builder
	if err := pages.ExecuteTemplate(&body, "body", s); err != nil {
		return err
	}
	script := `"use strict";`
	for _, name := range scripts {
		script += asset(name + ".js")
	}
	return pages.ExecuteTemplate(w, "page", map[string]any{
		"Title": safetext.Line(title),
		"Style": template.CSS(look.Style + asset("report.css") + asset("explore.css")),
		// Escaping leaves direction overrides and control characters as they are.
		"Body":    template.HTML(safetext.Lines(body.String())),
		"Data":    d,
		"ECharts": template.JS(echarts.Script()),
		"Look":    template.JS(look.Script),
		"Lists":   template.JS(asset("tip.js") + asset("lists.js")),
		"Charts":  template.JS(script),
	})
}

var (
	longName  = regexp.MustCompile(`\w{23,}`)
	wordStart = regexp.MustCompile(`([a-z_])([A-Z])`)
)

// breakable lets a name wrap after its dots and slashes, and a part that may not fit a
// phone's line between its words too.
func breakable(name string) template.HTML {
	text := longName.ReplaceAllStringFunc(template.HTMLEscapeString(safetext.Line(name)), func(part string) string {
		return wordStart.ReplaceAllString(part, "$1<wbr>$2")
	})
	return template.HTML(strings.NewReplacer(".", ".<wbr>", "/", "/<wbr>").Replace(text))
}

func asset(name string) string {
	text, err := files.ReadFile("assets/" + name)
	if err != nil {
		panic(err) // the names are constants, and the files embedded
	}
	return string(text)
}

func newBuilder(p *profile.Profile, halvings int) *builder {
	b := &builder{Profile: p, halvings: halvings, colours: newPalette(p), time: newAxis(p), findings: view.Findings(p),
		guesses: view.GuessesOf(p), actorGuesses: view.Guesses{}, guessList: []view.Guess{}, guessIDs: map[view.Guess]int{},
		propertyTypes: map[string]string{}}
	b.samples, b.evidence = samplesOf(p, b.findings)
	b.clients = b.worstFirst()
	for i := range p.Actors {
		b.actorGuesses[p.Actors[i].Class] = view.ActorGuess(&p.Actors[i])
	}
	for i := range p.Properties {
		b.propertyTypes[p.Properties[i].Subject()] = p.Properties[i].Type
	}
	return b
}

func (b *builder) build() (sections, *data) {
	s := sections{Profile: b.Profile, Replay: b.replay(), Timed: len(b.time.ClientSeconds) > 0, Rate: b.rateUnit(),
		Verdict: b.verdict(), Suggestions: b.suggestions(), Trust: b.trust(), Limits: b.limits()}
	d := &data{Replay: s.Replay, Rate: s.Rate, Command: b.command(), Clients: b.Totals.Connections,
		ClientSeconds: b.ClientSeconds, JoinSeconds: b.JoinSeconds, LacksJoins: !b.HoldsJoins(),
		Warmup: b.WarmupSeconds, Time: b.time, Marks: b.marks(), Depth: b.depth(),
		Lanes:  map[profile.Direction]*lane{},
		Charts: map[string]option{"ranking": rankingChart(s.Rate), "treemap": treemapChart(), "time": timeChart()}}
	if !view.HasOwners(b.Profile) {
		s.NoOwners = view.NoOwnersNote
	}
	s.Findings, s.MoreFound = b.findingCards()
	s.Arrays, s.MoreArrays = b.arrays()
	s.Connections, d.Connections = b.connections()
	s.Packets, d.Packets = b.packets()
	for _, dir := range view.Directions(b.Profile) {
		s.Directions = append(s.Directions, direction{dir, capital(view.Toward(b.Profile, dir))})
		d.Lanes[dir] = b.lane(dir)
	}
	d.Guesses = b.guessList
	return s, d
}

// cap is the length that a list may have on this try.
func (b *builder) cap(most int) int { return max(most>>b.halvings, 1) }

func (b *builder) command() command {
	if b.Source.Runs > 0 {
		return command{} // a sum has no capture
	}
	c := command{Analyze: safetext.Line(view.Command(b.Profile, nil, "analyze")), Until: b.Source.UntilSeconds}
	if id := b.Source.Connection; id != "" && id != "one" {
		c.Client = clientFlag(id)
	}
	return c
}

func clientFlag(id string) string { return safetext.Line("--connection " + view.Quote(id)) }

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
