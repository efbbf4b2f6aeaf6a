package report

import (
	"fmt"
	"io"
	"math"
	"slices"
	"strings"

	"repprof/decode/profile"
	"repprof/internal/screen"
	"repprof/internal/units"
	"repprof/report/internal/view"
)

// WriteWhatIfText writes a prediction's terminal view.
func WriteWhatIfText(w io.Writer, p *profile.Prediction, o TextOptions) error {
	s := screen.For(w)
	sourceText(s, p.Profile)
	for _, sentence := range predictionSentences(p) {
		s.Say(screen.Strong, sentence)
	}
	s.Say(screen.Warn, misfitSentence(p))
	for _, g := range predictionGrids(p, o.Top) {
		s.Gap()
		s.Table(g.columns, g.rows)
	}
	s.Gap()
	for _, note := range p.Notes {
		s.Say(screen.Faint, note)
	}
	return s.Flush(w)
}

// WriteWhatIfMarkdown writes a prediction as a comment for a pull request.
func WriteWhatIfMarkdown(w io.Writer, p *profile.Prediction) error {
	var m markdown
	m.heading("repprof whatif")
	for _, sentence := range predictionSentences(p) {
		m.paragraph(strong(sentence))
	}
	if misfits := misfitSentence(p); misfits != "" {
		m.paragraph(strong(misfits))
	}
	m.paragraph(escape(fmt.Sprintf("Priced on %s: %s, %s.", view.Files(p.Profile.Source), view.Span(p.Profile.DurationSeconds), view.Connections(p.Profile))))
	for _, g := range predictionGrids(p, markdownRows) {
		m.table(g)
	}
	for _, note := range p.Notes {
		m.item(escape(note))
	}
	return m.flush(w)
}

// changedDirections lists those in which anything changes.
func changedDirections(p *profile.Prediction) []profile.Direction {
	return slices.DeleteFunc([]profile.Direction{profile.Down, profile.Up}, func(d profile.Direction) bool {
		return p.Traffic(d).SavingBits() == 0 && !slices.ContainsFunc(p.Rows, func(r profile.PredictedRow) bool { return r.Direction == d })
	})
}

func changeName(p *profile.Prediction) string { return "The change in " + p.Change }

func predictionSentences(p *profile.Prediction) (list []string) {
	for _, d := range changedDirections(p) {
		t, verb := p.Traffic(d), "save"
		if t.SavingBits() < 0 {
			verb = "add"
		}
		if !t.Exact {
			verb += " about"
		}
		bits := math.Abs(float64(t.SavingBits()))
		list = append(list, fmt.Sprintf("%s would %s %s, or %s %s.", changeName(p), verb,
			units.Rate(units.Ratio(bits, p.ClientSeconds)), units.Percent(units.Ratio(bits, t.BeforeBits)), view.OfWhole(p.Profile, d)))
	}
	if len(list) == 0 {
		return []string{changeName(p) + " would save nothing."}
	}
	return list
}

func misfitSentence(p *profile.Prediction) string {
	var all, rounded int64
	for _, r := range p.Rows {
		all, rounded = all+r.ValuesThatDoNotFit, rounded+r.ValuesRounded
	}
	switch text := units.Plural(all, "recorded value") + " would not fit the new type"; {
	case all == 0:
		return ""
	case rounded > 0:
		return text + "; " + units.Count(rounded) + " of them would only lose a fraction."
	default:
		return text + "."
	}
}

func predictionGrids(p *profile.Prediction, top int) (grids []grid) {
	for _, d := range changedDirections(p) {
		t := p.Traffic(d)
		g := grid{columns: []screen.Column{
			{Title: "kB/s " + view.Toward(p.Profile, d)}, {Title: "before"}, {Title: "after"}, {Title: "saving"}, {Title: "share", Spare: true},
			{Title: "figure", Left: true}, {Title: "do not fit"},
		}}
		add := func(tone screen.Tone, name string, f profile.Predicted, more ...string) {
			kind := "estimate"
			if f.Exact {
				kind = "exact"
			}
			rate := func(bits int64) float64 { return p.Profile.PerClient(bits) }
			g.rows = append(g.rows, screen.Row{Tone: tone, Cells: append([]string{
				name, units.KB(rate(f.BeforeBits)), units.KB(rate(f.AfterBits)), negated(rate(f.SavingBits()), units.KB),
				negated(units.Ratio(f.SavingBits(), t.BeforeBits), units.Percent), kind,
			}, more...)})
		}
		shown, rest := split(slices.DeleteFunc(slices.Clone(p.Rows), func(r profile.PredictedRow) bool { return r.Direction != d }), top)
		for _, r := range shown {
			add(screen.Plain, r.Class+"."+r.Name, r.Predicted, units.Count(r.ValuesThatDoNotFit))
		}
		if len(rest) > 0 {
			others := sumRows(rest)
			add(screen.Faint, units.Plural(len(rest), "other"), others.Predicted, units.Count(others.ValuesThatDoNotFit))
		}
		for _, o := range p.Overhead {
			if o.Direction == d {
				add(screen.Plain, view.Category(o.Category), o.Predicted)
			}
		}
		add(screen.Strong, "all traffic", t.Predicted)
		grids = append(grids, g)
	}
	return grids
}

func sumRows(rows []profile.PredictedRow) (sum profile.PredictedRow) {
	sum.Exact = true
	for _, r := range rows {
		sum.BeforeBits, sum.AfterBits, sum.Exact = sum.BeforeBits+r.BeforeBits, sum.AfterBits+r.AfterBits, sum.Exact && r.Exact
		sum.ValuesThatDoNotFit += r.ValuesThatDoNotFit
	}
	return sum
}

// negated writes a figure that is seldom below zero.
func negated(v float64, format func(float64) string) string {
	if v < 0 && strings.HasPrefix(format(-v), "<") {
		return format(0)
	}
	if v < 0 {
		return units.Signed(v, format)
	}
	return format(v)
}
