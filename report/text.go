package report

import (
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

// WriteText writes a profile's terminal view.
func WriteText(w io.Writer, p *profile.Profile, o TextOptions) error {
	s := screen.For(w)
	sourceText(s, p)
	findingsText(s, p, view.Findings(p), o.Top)
	ratesText(s, p)
	inferred := false
	for _, d := range view.Directions(p) {
		inferred = costsText(s, p, d, o.Top) || inferred
	}
	if inferred {
		s.Say(screen.Faint, "~ "+view.InferredNote(p))
		s.Gap()
	}
	if next := nextCommand(p, o); next != "" {
		s.Command("Next:", next)
	}
	return s.Flush(w)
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
	s.Say(screen.Plain, namedSentence(p))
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
	if gaps := view.Unnamed(p); len(gaps) > 0 && !view.Unreadable(p) {
		text += " Largest gap: " + view.Name(gaps[0].Key)
		if !view.IsReplay(p) && view.SchemaCanName(gaps[0].Key) {
			text += "; see repprof schema check"
		}
	}
	return text
}

// findingsText lists findings. It leaves out only infos, past the top.
func findingsText(s *screen.Screen, p *profile.Profile, findings []profile.Finding, top int) {
	for i, f := range findings {
		if top > 0 && i >= top && f.Severity == profile.Info && !f.Capture {
			s.Hang(screen.Note, "info", labelWidth, screen.Faint, fmt.Sprintf("%d more (--top 0 shows all)", len(findings)-i))
			break
		}
		s.Hang(severityTones[f.Severity], string(f.Severity), labelWidth, screen.Strong, f.ID+"  "+view.Subject(f.Subject, f.Source))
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
	if view.IsReplay(p) {
		note = "Only the mean includes the first %s."
		columns = []screen.Column{columns[0], columns[1], {Title: "steady"}, columns[4]}
		for i := range rows {
			rows[i].Cells = slices.Delete(rows[i].Cells, 3, 4)[:4]
		}
	}
	s.Table(columns, rows)
	if p.WarmupSeconds > 0 {
		s.Say(screen.Faint, fmt.Sprintf(note, view.Span(p.WarmupSeconds)))
	}
	s.Gap()
}

// costsText writes one direction's table, and reports whether it marked a row
// as inferred.
func costsText(s *screen.Screen, p *profile.Profile, d profile.Direction, top int) (inferred bool) {
	columns := []screen.Column{{Title: "To each client"}, {Title: "kB/s"}, {Title: "share"},
		{Title: "sends/s", Spare: true}, {Title: "mean bits", Spare: true}, {Title: "max bits", Spare: true}}
	if view.IsReplay(p) {
		columns = []screen.Column{{Title: "In the replay"}, columns[1], columns[2],
			{Title: "value bits"}, {Title: "framing", Spare: true}, columns[3], columns[5]}
	} else if d == profile.Up {
		columns[0].Title = "From each client"
	}
	var rows []screen.Row
	r := view.Rank(p, d)
	add := func(tone screen.Tone, name string, bits int64, more ...string) {
		share := units.Percent(units.Ratio(bits, r.Bits))
		rows = append(rows, screen.Row{Tone: tone, Cells: append([]string{name, units.KB(p.PerClient(bits)), share}, more...)})
	}
	shown := r.Rows
	if top > 0 && top < len(shown) {
		shown = shown[:top]
	}
	for _, c := range shown {
		name := c.Subject()
		if c.Inferred {
			name, inferred = name+" ~", true
		}
		sends, largest := units.Decimal(p.PerClient(c.Count)), units.Count(c.MaxBits)
		if view.IsReplay(p) {
			value := units.Ratio(c.ValueBits, c.Count)
			add(screen.Plain, name, c.Bits, units.Count(value), units.Count(c.MeanBits()-value), sends, largest)
		} else {
			add(screen.Plain, name, c.Bits, sends, units.Count(c.MeanBits()), largest)
		}
	}
	if rest := r.Rows[len(shown):]; len(rest) > 0 {
		add(screen.Faint, units.Plural(len(rest), "other")+" (--top 0 shows all)", view.Sum(rest))
	}
	add(screen.Faint, names.Unattributed, view.Sum(r.Unattributed))
	add(screen.Faint, names.Overhead, r.OverheadBits())
	if len(shown) == 0 {
		columns = columns[:3]
	}
	s.Table(columns, rows)
	if len(r.Overhead) > 0 && len(shown) > 0 && r.Overhead[0].Bits > shown[0].Bits {
		var largest []string
		for _, o := range r.Overhead[:min(len(r.Overhead), 3)] {
			largest = append(largest, view.Category(o.Name)+" "+units.Percent(units.Ratio(o.Bits, r.Bits)))
		}
		s.Say(screen.Faint, "Largest overhead: "+strings.Join(largest, ", ")+".")
	}
	if view.IsReplay(p) && len(shown) > 0 {
		s.Say(screen.Faint, "Value bits and framing (handles and lengths) are the means of one send.")
	}
	s.Gap()
	return inferred
}

// nextCommand suggests what to look at next, or nothing.
func nextCommand(p *profile.Profile, o TextOptions) string {
	command := func(verb string, args ...string) string {
		return view.Command(p, o.Files, verb, slices.Concat(o.Flags, args)...)
	}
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
