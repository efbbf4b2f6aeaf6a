package tally

import "time"

// A Step sums entries by id, on their way to a Log. The zero value is empty.
type Step struct {
	sums   []Entry
	places []int32 // by id: 1 more than the place in sums
}

// Add takes in entries.
func (s *Step) Add(entries []Entry) {
	for _, e := range entries {
		for int(e.ID) >= len(s.places) {
			s.places = append(s.places, 0)
		}
		if s.places[e.ID] == 0 {
			s.sums = append(s.sums, Entry{ID: e.ID})
			s.places[e.ID] = int32(len(s.sums))
		}
		sum := &s.sums[s.places[e.ID]-1]
		sum.Count, sum.Bits = sum.Count+e.Count, sum.Bits+e.Bits
	}
}

// MoveTo adds the sums to a log at that time, and empties s.
func (s *Step) MoveTo(l *Log, at time.Duration) {
	if len(s.sums) == 0 {
		return
	}
	l.Add(at, s.sums)
	for _, sum := range s.sums {
		s.places[sum.ID] = 0
	}
	s.sums = s.sums[:0]
}
