package decode

import (
	"context"
	"fmt"
	"slices"
	"testing"

	"repprof/capture"
	"repprof/decode/span"
)

type sum struct{ Count, Bits, ValueBits, MaxBits int }

func (s *sum) add(bits, head int) {
	s.Count, s.Bits, s.ValueBits, s.MaxBits = s.Count+1, s.Bits+bits, s.ValueBits+bits-head, max(s.MaxBits, bits)
}

// sums is a sink that adds up what the decoder tells, and checks its contract.
type sums struct {
	t                      testing.TB
	packets, bunches, bits int
	categories             [span.Categories]int
	rows, structs          map[string]*sum
	inferred               map[string]bool
	lost, missed, peak     [2]int // by the direction of the packets concerned
	events                 []span.Event
	conns                  []*span.Conn
	last                   span.Packet
	summary                Summary
}

func newSums(t testing.TB) *sums {
	return &sums{t: t, rows: map[string]*sum{}, structs: map[string]*sum{}, inferred: map[string]bool{}}
}

func entry(m map[string]*sum, key string) *sum {
	if m[key] == nil {
		m[key] = new(sum)
	}
	return m[key]
}

func (s *sums) Packet(p *span.Packet) {
	if p.Time < s.last.Time {
		s.t.Errorf("frame %d: time falls from %v to %v", p.Frame, s.last.Time, p.Time)
	}
	s.last.Time = p.Time
	if !slices.Contains(s.conns, p.Conn) {
		s.conns = append(s.conns, p.Conn)
	}
	s.packets, s.bits = s.packets+min(p.Bits, 1), s.bits+p.Bits
	s.lost[1-p.Dir] += p.Lost
	s.missed[1-p.Dir] += p.Missed
	s.events = append(s.events, p.Events...)
	for c, bits := range p.Overhead {
		s.categories[c] += int(bits)
	}
	for _, b := range p.Bunches {
		if b.Flags.Has(span.OnWire) {
			s.bunches++
			s.peak[p.Dir] = max(s.peak[p.Dir], int(b.Depth))
		}
	}
	for _, sp := range p.Spans {
		if sp.Bits < 0 || !p.Cut && int(sp.Start+sp.Bits) > 8*len(p.Data) && sp.Kind != span.Struct {
			s.t.Errorf("frame %d: span %+v lies outside the data", p.Frame, sp)
		}
		switch row := sp.Row; sp.Kind {
		case span.Top:
			key := fmt.Sprintf("%s %s.%s %s", row.Kind, row.Class.Name, row.Name, p.Dir)
			s.categories[row.Kind] += int(sp.Bits)
			entry(s.rows, key).add(int(sp.Bits), int(sp.Head))
			s.inferred[key] = row.Inferred
		case span.Struct:
			for range 1 + sp.Value {
				entry(s.structs, row.Name).add(int(sp.Bits), 0)
			}
		}
	}
}

// check is what holds on every input.
func (s *sums) check() {
	s.t.Helper()
	total := 0
	for _, bits := range s.categories {
		total += bits
	}
	if total != s.bits {
		s.t.Errorf("the categories %v add up to %d, not %d", s.categories, total, s.bits)
	}
	if ended := len(s.eventsOf(span.Ended)); ended != len(s.conns) {
		s.t.Errorf("%d of %d connections ended", ended, len(s.conns))
	}
}

func (s *sums) eventsOf(kind span.EventKind) []span.Event {
	return slices.DeleteFunc(slices.Clone(s.events), func(e span.Event) bool { return e.Kind != kind })
}

func (s *sums) row(key string) sum {
	if s.rows[key] == nil {
		return sum{}
	}
	return *s.rows[key]
}

func decodeFile(t testing.TB, path string, opts Options) *sums {
	t.Helper()
	src, err := capture.Open(path)
	if err != nil {
		t.Fatal(err)
	}
	defer src.Close()
	s := newSums(t)
	if s.summary, err = Run(context.Background(), src, opts, s); err != nil {
		t.Fatal(err)
	}
	s.check()
	return s
}
