package schemaview

import (
	"cmp"
	"fmt"
	"io"
	"slices"

	"repprof/internal/units"
	"repprof/internal/wire"
	"repprof/replication/schema"
)

func (v *View) sizes() []schema.Size {
	return slices.DeleteFunc(v.Sizes(), func(s schema.Size) bool { return !v.selects(cmp.Or(s.Class, s.Name)) })
}

// WriteSizesJSON writes the declared sizes.
func (v *View) WriteSizesJSON(w io.Writer) error {
	return writeJSON(w, struct {
		heading
		MaxBunchBytes    int           `json:"max_bunch_bytes"`
		FastArrayChanges int           `json:"fast_array_changes"`
		Sizes            []schema.Size `json:"sizes"`
	}{v.heading("repprof.sizes"), v.Limits.MaxBunchBytes, v.Limits.FastArrayChanges, v.sizes()})
}

// WriteSizes lists the declared sizes, after what the engine could refuse to send.
func (v *View) WriteSizes(w io.Writer) error {
	sizes := slices.DeleteFunc(v.sizes(), func(s schema.Size) bool { return s.Stock && !v.Stock })
	p := v.newPage()
	for _, s := range sizes {
		if s.Refused {
			p.paragraph("oversize: " + list(subject(s), s.Source) + ": " + v.refusal(s) + when(s.Defaulted != "", " That rests on the defaults for "+s.Defaulted+"."))
		}
	}
	table := func(heading string, kinds ...string) {
		first := true
		for _, s := range sizes {
			if !slices.Contains(kinds, s.Kind) {
				continue
			}
			if first {
				p.row()
				p.row(heading, bitsCell("least bits"), bitsCell("most bits"), "")
			}
			first = false
			p.row(subject(s), bitsCell(units.Count(s.MinBits)), bitsCell(most(s)), list(s.Unbounded, when(s.Defaulted != "", "with the defaults for "+s.Defaulted)))
			// One struct or class that was asked for is shown with its members.
			for _, m := range s.Members {
				if len(v.Patterns) > 0 {
					p.row("  "+m.Name, bitsCell(units.Count(m.MinBits)), bitsCell(most(m)), list(m.Type, m.Source))
				}
			}
		}
	}
	table("Struct", "struct")
	table("Property", "property", "fast_array")
	table("RPC", "rpc")
	v.writeArrays(p, slices.DeleteFunc(sizes, func(s schema.Size) bool { return s.Array == "" }))
	return p.writeTo(w)
}

func (v *View) writeArrays(p *page, sizes []schema.Size) {
	if len(sizes) == 0 {
		return
	}
	p.row()
	p.row("Items at which it passes", bitsCell("max_items"), rangeCell("one packet"), rangeCell("the bunch limit"), "")
	for _, s := range sizes {
		maxItems := units.None
		if s.MaxItems > 0 {
			maxItems = units.Count(s.MaxItems)
		}
		changesFirst := s.Kind == "fast_array" && s.BreaksBy > int64(v.Limits.FastArrayChanges)
		p.row(subject(s), bitsCell(maxItems), rangeCell(span(s.SplitsAt, s.SplitsBy)), rangeCell(span(s.BreaksAt, s.BreaksBy)), list(
			when(s.Array != subject(s), "items of "+s.Array),
			when(changesFirst, "refused past "+units.Count(v.Limits.FastArrayChanges)+" changes")))
	}
	p.paragraph(fmt.Sprintf("A range runs from the largest values to the smallest. The bunch limit is %s bytes.", units.Count(v.Limits.MaxBunchBytes)))
}

func (v *View) refusal(s schema.Size) string {
	limit := "the bunch limit of " + units.Count(v.Limits.MaxBunchBytes) + " bytes"
	switch breaks := cmp.Or(s.BreaksAt, s.BreaksBy); {
	case s.Array == "":
		return "at " + units.Size(s.MaxBits) + " it passes " + limit + "."
	case s.Overfull != "":
		return fmt.Sprintf("%s may hold more items than an array's count can say: it breaks at %s.", s.Overfull, units.Count(wire.MaxArrayCount))
	case breaks > 0 && breaks <= s.MaxItems:
		return fmt.Sprintf("it may hold %s, and passes %s at %s.", units.Plural(s.MaxItems, "item"), limit, units.Count(breaks))
	}
	return fmt.Sprintf("it may hold %s, and one update may change only %s.", units.Plural(s.MaxItems, "item"), units.Count(v.Limits.FastArrayChanges))
}

func subject(s schema.Size) string { return when(s.Class != "", s.Class+".") + s.Name }

func most(s schema.Size) string {
	if s.Unbounded != "" {
		return "no bound"
	}
	return units.Count(s.MaxBits)
}

// span writes the counts from the first that can pass a limit to the first that must.
func span(at, by int64) string {
	switch {
	case at == 0 && by == 0:
		return units.None
	case at == 0:
		return "at most " + units.Count(by)
	case by == 0:
		return "at least " + units.Count(at)
	case at == by:
		return units.Count(at)
	}
	return units.Count(at) + " to " + units.Count(by)
}

func bitsCell(text string) string  { return fmt.Sprintf("%10s", text) }
func rangeCell(text string) string { return fmt.Sprintf("%16s", text) }
