package profile

import (
	"cmp"
	"maps"
	"slices"

	"repprof/decode/profile/internal/sum"
)

const (
	maxSuggestions     = 5
	maxSuggestionParts = 16
	// leastSaving is the share of all traffic below which a change is not worth making.
	leastSaving = 0.002
)

// A pool is some bits that several changes may each take from.
type pool struct {
	name string // as a part of a suggestion
	// of tells apart the pools of one name.
	of string
}

// A draft is a suggestion that has not yet been weighed against the others.
type draft struct {
	// An empty Subject is that of its largest part.
	Suggestion
	takes map[pool]float64
	// after is one that must be weighed first, since it cures the cause.
	after *draft
}

// A suggester drafts every change that it can price, and keeps the best.
type suggester struct {
	*summary
	sample *updates
	drafts []*draft
	// sizes has all the bits of each pool that more than one draft may take from.
	sizes map[pool]float64
	// sampled sums the sample of each row over the actors that carry it.
	sampled map[sum.Key]*rowSample
}

func (s *summary) writeSuggestions() {
	g := &suggester{summary: s, sample: having[*updates](s.evidence)[0], sizes: map[pool]float64{}, sampled: map[sum.Key]*rowSample{}}
	for key, from := range g.sample.rows {
		if g.sampled[key.Key] == nil {
			g.sampled[key.Key] = new(rowSample)
		}
		r := g.sampled[key.Key]
		r.bits, r.rowBits, r.coarser = r.bits+from.bits, r.rowBits+from.rowBits, r.coarser+from.coarser
	}
	if s.setup.Schema != nil && s.p.Iris.Connections == 0 {
		g.fastArrays()
		g.dirtyOnChange()
		g.ownerOnly()
		g.constantMembers()
		g.narrowerTypes()
		g.coarserMovement()
		g.noTimestamp()
		g.lowerFrequencies()
		g.fewerExports()
	}
	s.p.Suggestions = g.divide(g.choose())
}

// draft adds a change. Rows that the same change cures share a draft, under the subject of the first.
func (g *suggester) draft(s Suggestion) *draft {
	for _, d := range g.drafts {
		if d.Change == s.Change && d.Direction == s.Direction {
			return d
		}
	}
	g.drafts = append(g.drafts, &draft{Suggestion: s, takes: map[pool]float64{}})
	return g.drafts[len(g.drafts)-1]
}

// about starts a suggestion about a row.
func (g *suggester) about(id string, cost int) Suggestion {
	c := &g.p.Costs[cost]
	return Suggestion{ID: id, Subject: c.Subject(), Direction: c.Direction, Inferred: c.Inferred, Source: c.Source}
}

// withHeaders is a row's bits, and those of the headers that would go if it did, over its own.
func (g *suggester) withHeaders(cost int) float64 {
	if r := g.sampled[g.Rows.List[cost].Own.Key]; r != nil && r.rowBits > 0 {
		return float64(r.bits) / float64(r.rowBits)
	}
	return 1
}

// take has a draft save some bits of a row and of its headers.
func (g *suggester) take(d *draft, cost int, bits float64) {
	c := &g.p.Costs[cost]
	from := pool{c.Subject(), string(c.Kind) + string(c.Direction)}
	g.sizes[from] = float64(c.Bits) * g.withHeaders(cost)
	d.takes[from] += bits
}

// choose takes the draft that saves most of what is left, again and again.
func (g *suggester) choose() (chosen []*draft) {
	gone := map[pool]float64{}
	for left := g.drafts; len(chosen) < maxSuggestions; {
		for _, d := range left {
			d.weigh(gone)
		}
		left = slices.DeleteFunc(left, g.isSmall)
		var best *draft
		for _, d := range left {
			if !slices.Contains(left, d.after) && (best == nil || d.SavingBits > best.SavingBits) {
				best = d
			}
		}
		if best == nil {
			break
		}
		left, chosen = slices.DeleteFunc(left, func(d *draft) bool { return d == best }), append(chosen, best)
		g.apply(best, gone)
	}
	return chosen
}

func (g *suggester) isSmall(d *draft) bool {
	return float64(d.SavingBits) <= leastSaving*float64(g.p.Totals.Bits)
}

// apply adds to the share of each pool that is gone. Changes are taken to act
// independently: one that halves a row halves what another saves on it.
func (g *suggester) apply(d *draft, gone map[pool]float64) {
	for from, bits := range d.takes {
		gone[from] += (1 - gone[from]) * min(ratio(bits, g.sizes[from]), 1)
	}
}

// divide gives the bits that several drafts would save to one of them. A lower frequency
// comes last, since players notice it most, and it would otherwise hide the waste that it halves.
func (g *suggester) divide(drafts []*draft) (list []Suggestion) {
	gone := map[pool]float64{}
	for _, last := range [...]bool{false, true} {
		for _, d := range drafts {
			if (d.ID == lowerFrequency) != last {
				continue
			}
			d.weigh(gone)
			if !g.isSmall(d) {
				d.Subject = cmp.Or(d.Subject, d.Parts[0].Name)
				list = append(list, d.Suggestion)
				g.apply(d, gone)
			}
		}
	}
	slices.SortStableFunc(list, func(a, b Suggestion) int { return cmp.Compare(b.SavingBits, a.SavingBits) })
	return list
}

// weigh works out what it saves, once those shares of the pools are gone.
func (d *draft) weigh(gone map[pool]float64) {
	parts := map[string]int64{}
	d.SavingBits, d.AloneBits, d.Parts = 0, 0, nil
	for from, bits := range d.takes {
		left := max(int64(bits*(1-gone[from])), 0)
		d.SavingBits, d.AloneBits, parts[from.name] = d.SavingBits+left, d.AloneBits+max(int64(bits), 0), parts[from.name]+left
	}
	for _, name := range slices.Sorted(maps.Keys(parts)) {
		if parts[name] > 0 {
			d.Parts = append(d.Parts, Share{name, parts[name]})
		}
	}
	slices.SortStableFunc(d.Parts, func(a, b Share) int { return cmp.Compare(b.Bits, a.Bits) })
	d.Parts = d.Parts[:min(len(d.Parts), maxSuggestionParts)]
}
