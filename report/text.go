package report

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"repprof/decode/profile"
	"repprof/internal/names"
	"repprof/internal/screen"
	"repprof/internal/units"
	"repprof/report/internal/view"
)

// labelWidth is the column in which a severity or a status stands.
const labelWidth = 9

var severityTones = map[profile.Severity]screen.Tone{
	profile.Error: screen.Bad, profile.Warning: screen.Warn, profile.Info: screen.Note,
}

// A terminal is the terminal view of one profile.
type terminal struct {
	*screen.Screen
	TextOptions
	p       *profile.Profile
	guesses view.Guesses
	hasMark bool // a name has been marked as a guess
}

// WriteText writes a profile's terminal view.
func WriteText(w io.Writer, p *profile.Profile, o TextOptions) error {
	t := &terminal{Screen: screen.For(w), TextOptions: o, p: p, guesses: view.GuessesOf(p)}
	if err := t.checkChoice(); err != nil {
		return err
	}
	sourceText(t.Screen, p)
	overview := o.By == "" && o.Class == ""
	if overview {
		t.overview()
	} else {
		t.findings(slices.DeleteFunc(view.Findings(p), func(f profile.Finding) bool { return !f.Capture }))
		t.chosenTables()
	}
	if t.hasMark {
		t.Say(screen.Faint, view.MarkNote(p))
		t.Gap()
	}
	if next := t.nextCommand(); next != "" && overview {
		t.Command("Next:", next)
	}
	return t.Flush(w)
}

func (t *terminal) overview() {
	// A saving can wait for what disconnects players, or puts the figures in doubt.
	findings := view.Findings(t.p)
	if slices.ContainsFunc(findings, func(f profile.Finding) bool { return f.Capture || f.Severity == profile.Error }) {
		t.findings(findings)
		t.suggestions()
	} else {
		t.suggestions()
		t.findings(findings)
	}
	ratesText(t.Screen, t.p)
	endingsText(t.Screen, t.p)
	for i, d := range view.Directions(t.p) {
		t.byRow(d)
		if i == 0 {
			t.overheadOwners(d)
		}
	}
}

// chosenTables writes what By and Class ask for. A class alone gets its rows, and its actor if it is one.
func (t *terminal) chosenTables() {
	if t.By == "export" {
		t.byExport()
		return
	}
	for _, d := range view.Directions(t.p) {
		switch t.By {
		case "":
			t.byRow(d)
			t.byActor(d)
		case "row":
			t.byRow(d)
		case "class":
			t.byClass(d)
		case "actor":
			t.byActor(d)
		}
	}
}

// checkChoice refuses a By or a Class that would give an empty table.
func (t *terminal) checkChoice() error {
	var classes, actors []string
	for i := range t.p.Costs {
		classes = append(classes, t.p.Costs[i].Class)
	}
	for i := range t.p.Actors {
		actors = append(actors, t.p.Actors[i].Class)
	}
	noun, known := "class", classes
	switch t.By {
	case "":
		known = slices.Concat(classes, actors)
	case "row", "class":
	case "actor", "export":
		if !view.HasOwners(t.p) {
			return errors.New("this profile was saved before actors and exports were measured: analyze its capture again")
		}
		noun, known = "actor class", actors
	default:
		return fmt.Errorf("cannot group by %q: the choices are row, class, actor and export", t.By)
	}
	switch {
	case t.Class == "" || slices.ContainsFunc(known, t.chosen):
		return nil
	case slices.ContainsFunc(classes, t.chosen):
		return fmt.Errorf("%s is not an actor's class: --by row shows what it sent", t.Class)
	}
	return fmt.Errorf("no %s in this traffic matches %q%s", noun, t.Class, names.Hint(t.Class, known))
}

// marked follows a name with the mark of its guess, if it has one.
func (t *terminal) marked(name string, g view.Guess) string {
	t.hasMark = t.hasMark || g.Tag != ""
	return name + g.Mark()
}

func (t *terminal) command(verb string, args ...string) string {
	return view.Command(t.p, t.Files, verb, slices.Concat(t.Flags, args)...)
}

func sourceText(s *screen.Screen, p *profile.Profile) {
	facts := []string{view.Files(p.Source), view.Span(p.DurationSeconds), view.Engine(p), view.Connections(p)}
	if view.IsReplay(p) {
		facts[3] = "replay"
	}
	s.Say(screen.Strong, strings.Join(facts, "   "))
	if part := view.Part(p.Source); part != "" {
		s.Say(screen.Plain, "Only "+part+".")
	}
	for _, note := range view.RunNotes(p) {
		s.Say(screen.Plain, note)
	}
	s.Say(screen.Plain, namedSentence(p))
	for _, note := range view.IrisNotes(p) {
		s.Say(screen.Note, note)
	}
	if view.IsReplay(p) {
		s.Say(screen.Note, view.ReplayNote)
	}
	s.Gap()
}

func namedSentence(p *profile.Profile) string {
	if view.Named(p) < 0 {
		return "No game data: no actor was replicated."
	}
	text := "Named " + strings.Replace(units.Percent(view.Named(p)), ".0%", "%", 1) + " of game data."
	if view.IsIris(p) {
		text += " " + strings.Replace(units.Percent(view.OfKnownClass(p)), ".0%", "%", 1) + " has a known class."
	}
	if gaps := view.Unnamed(p); len(gaps) > 0 && !view.Unreadable(p) {
		text += " Largest gap: " + view.Name(gaps[0].Key)
		if !view.IsReplay(p) && !view.IsIris(p) && view.SchemaCanName(gaps[0].Key) {
			text += "; see repprof schema check"
		}
	}
	return text
}

// findings leaves out only infos, past the top.
func (t *terminal) findings(findings []profile.Finding) {
	s, p, top := t.Screen, t.p, t.Top
	for i, f := range findings {
		if top > 0 && i >= top && f.Severity == profile.Info && !f.Capture {
			s.Hang(screen.Note, "info", labelWidth, screen.Faint, fmt.Sprintf("%d more (--top 0 shows all)", len(findings)-i))
			break
		}
		s.Hang(severityTones[f.Severity], string(f.Severity), labelWidth, screen.Strong, f.ID+"  "+view.Subject(t.marked(f.Subject, t.guesses[f.Subject]), f.Source))
		evidence := f.Message
		if place := view.Place(p, f.Place); place != "" {
			evidence = strings.TrimSuffix(evidence, ".") + " (" + place + ")."
		}
		s.Hang(screen.Plain, "", labelWidth, screen.Plain, evidence)
		advice := f.Advice
		if saving := view.Saving(p, &f); saving != "" {
			advice += " " + saving + "."
		}
		s.Hang(screen.Plain, "", labelWidth, screen.Faint, advice)
	}
	s.Gap()
}

func ratesText(s *screen.Screen, p *profile.Profile) {
	columns := []screen.Column{{Title: "kB/s"}, {Title: "mean"}, {Title: "typical", Spare: true},
		{Title: "worst client"}, {Title: "worst second", Spare: true}, {Title: "limit"}}
	note := "Only the mean includes each client's first %s, when it joins."
	var rows []screen.Row
	for _, d := range view.Directions(p) {
		r := view.RatesOf(p, d)
		cells := []string{view.Toward(p, d), units.KB(r.Mean), units.None, units.None, units.None, ""}
		if r.Steady {
			cells[2] = units.KB(r.Typical)
		}
		if f := r.WorstClient; f.Connection != "" {
			cells[3] = fmt.Sprintf("%s (%s)", units.KB(f.Value), f.Connection)
		}
		if f := r.WorstSecond; f.Connection != "" {
			cells[4] = fmt.Sprintf("%s (%s)", units.KB(f.Value), view.When(p, f.Place))
		}
		if r.Limit > 0 {
			cells[5] = units.KB(r.Limit)
		}
		rows = append(rows, screen.Row{Cells: cells})
	}
	if p.Gaps.LateConnections > 0 {
		note = "Only the mean includes each client's first %s. The capture starts late, so instances leaves out each object until it sends something."
	}
	if view.IsReplay(p) {
		note = "Only the mean includes the first %s."
		columns = []screen.Column{columns[0], columns[1], {Title: "steady"}, columns[4]}
		for i := range rows {
			rows[i].Cells = slices.Delete(rows[i].Cells, 3, 4)[:4]
		}
	}
	s.Table(columns, rows)
	pastTheJoins := p.Source.FromSeconds > 0 && p.Traffic(profile.Down).JoinBits == 0
	if p.WarmupSeconds > 0 && !pastTheJoins {
		s.Say(screen.Faint, fmt.Sprintf(note, view.Span(p.WarmupSeconds)))
	}
	s.Gap()
}

// nextCommand suggests what to look at next, or nothing.
func (t *terminal) nextCommand() string {
	p, command := t.p, t.command
	if f := view.First(p); f != nil && len(f.Dump) > 0 {
		return command("dump", f.Dump...)
	}
	if view.WorthNaming(p) {
		return command("schema check")
	}
	if rows := view.Rank(p, view.Directions(p)[0]).Rows; len(rows) > 0 {
		return command("dump", "--class", rows[0].Class, "--field", rows[0].Name)
	}
	return ""
}
