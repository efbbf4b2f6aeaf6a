package sum

import "time"

// sends are some that have gathered, and have yet to be entered in all the sums that they belong to.
type sends struct{ count, bits int64 }

func (s *sends) add(count, bits int64) {
	s.count += count
	s.bits += bits
}

// A stretch is packets of one connection that follow each other, and lie in the same
// bucket of the timeline, the same step of the logs, and the same side of the warm-up's end.
// Most sums need no finer detail, so they take in a whole stretch at once.
type stretch struct {
	conn         *Conn
	begins, ends time.Duration // from the timeline's start
	joining      bool
	fields       []*Field // the members that have sends in it
}

// continueStretch ends the stretch, unless the packet in hand belongs to it.
func (s *Sum) continueStretch() {
	st, now := &s.stretch, s.At-s.opts.From
	if st.conn == s.Conn && now >= st.begins && now < st.ends && st.joining == s.Joining {
		return
	}
	s.endStretch()
	s.Clock.Seek(now)
	s.continueRun(now)
	begins, ends := s.Clock.Bounds()
	st.conn, st.begins, st.ends, st.joining = s.Conn, max(begins, s.History.begins), min(ends, s.History.ends), s.Joining
}

func (s *Sum) endStretch() {
	st := &s.stretch
	if st.conn == nil {
		return
	}
	for _, f := range st.fields {
		f.add(f.stretch.count, f.stretch.bits, st.joining)
		s.History.gather(&f.trace, f.stretch)
		f.stretch = sends{}
	}
	st.fields = st.fields[:0]
	for dir := range st.conn.Flows {
		cs := &st.conn.Flows[dir].cells
		for cs.stretched != 0 {
			c := &cs.list[cs.stretched-1]
			c.add(c.stretch.count, c.stretch.bits, st.joining)
			if c.meter.trace.key != nil {
				s.History.gather(&c.meter.trace, c.stretch)
			}
			if c.meter.charted {
				c.meter.Series.Add(&s.Clock, c.stretch.bits)
			}
			c.stretch, cs.stretched = sends{}, c.nextStretched
		}
	}
}

// CatchUp enters all that has gathered. Call it before Merge.
func (s *Sum) CatchUp() {
	s.endStretch()
	s.endRun()
	s.History.endSteps()
	s.shapes.addSizes()
}
