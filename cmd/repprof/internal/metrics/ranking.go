package metrics

import (
	"cmp"
	"slices"

	"repprof/decode/profile"
)

const (
	// maxRanked is how many entries of each direction have series.
	maxRanked = 20
	// fading is the weight that a look leaves to those before it: they count half after five minutes.
	fading = 0.9977
)

// A ranking finds the entries that have lately cost most. By their totals, a row that
// grew in the third week of a session would never show.
type ranking struct {
	entries map[profile.Key]*entry
}

type entry struct {
	profile.Key // as label values
	count, bits int64
	// before is bits at the last look, and recent the faded sum of what it has gained.
	before int64
	recent float64
	noted  bool
}

// note takes in an entry's totals. Names that are equal as label values share an entry.
func (r *ranking) note(key profile.Key, u *profile.Usage) {
	key.Class, key.Name = text(key.Class), text(key.Name)
	if r.entries == nil {
		r.entries = map[profile.Key]*entry{}
	}
	e := r.entries[key]
	if e == nil {
		e = &entry{Key: key}
		r.entries[key] = e
	}
	if !e.noted {
		e.noted, e.count, e.bits = true, 0, 0
	}
	e.count, e.bits = e.count+u.Count, e.bits+u.Bits
}

// largest ends a look. It forgets what the profile no longer has, which bounds the entries.
func (r *ranking) largest() (list []*entry) {
	for key, e := range r.entries {
		if !e.noted {
			delete(r.entries, key)
			continue
		}
		e.recent, e.before, e.noted = fading*e.recent+float64(max(e.bits-e.before, 0)), e.bits, false
		list = append(list, e)
	}
	slices.SortFunc(list, func(a, b *entry) int {
		return cmp.Or(cmp.Compare(b.recent, a.recent), cmp.Compare(a.Class, b.Class), cmp.Compare(a.Name, b.Name), cmp.Compare(a.Kind, b.Kind))
	})
	listed := map[profile.Direction]int{}
	return slices.DeleteFunc(list, func(e *entry) bool {
		listed[e.Direction]++
		return listed[e.Direction] > maxRanked
	})
}
