package content

import (
	"slices"

	"repprof/decode/span"
	"repprof/replication/schema"
)

// A true child is contradicted now and then, when a wrong number of fields happens
// to fit. So it takes one block in this many to rule a class out.
const againstOneIn = 8

// testify counts a block that d has just read as c, for or against the class being a c at all.
func (t *tally) testify(c candidate, d *reader, s *sample, o outcome) {
	if o == contradicted && c.turned != nil {
		d.spans = d.spans[:0]
		o = d.block(c.turned, s.data, &s.block)
	}
	switch {
	case o == contradicted && d.doubtsTag():
	case o == contradicted:
		t.against++
	case slices.ContainsFunc(d.spans, func(s span.Span) bool { return s.Kind == span.Top && !c.inRoot(s.Row) }):
		t.allowed++
	}
}

// ruledOut lists the classes that the unknown one cannot be or derive from, but not their children.
func (f *inference) ruledOut() (names []string) {
	possible := map[*schema.Class]bool{}
	for i, c := range f.candidates {
		t := &f.tallies[i]
		// Where the schema itself may be wrong, a contradiction proves nothing.
		doubtful := t.hinted || c.class == c.root || c.class.Incomplete != ""
		if doubtful || t.against == 0 || t.against*againstOneIn < t.against+t.allowed {
			for k := c.class; k != nil; k = k.Parent {
				possible[k] = true
			}
		}
	}
	out := map[*schema.Class]bool{}
	for _, c := range f.candidates {
		covered := false
		for k := c.class; k != nil; k = k.Parent {
			covered = covered || out[k]
		}
		if !possible[c.class] && !covered {
			out[c.class], names = true, append(names, c.class.Name)
		}
	}
	return names
}
