package profile

import (
	"maps"

	"repprof/decode/profile/internal/sum"
	"repprof/decode/span"
)

func init() { register[resyncs]() }

// resyncs counts the packets whose sender is resynchronising, by direction.
type resyncs [len(directions)]struct {
	packets     int64
	first       sum.Position
	connections map[int]bool // by index
}

func (e *resyncs) ObserveEvent(b *builder, event *span.Event) {
	if event.Kind != span.Resyncing || !b.Counted {
		return
	}
	r := &e[event.Dir]
	if r.packets == 0 || b.Before(&r.first) {
		r.first = b.Position
	}
	r.packets++
	sum.Put(&r.connections, b.Now.Packet.Conn.Index, true)
}

func (e *resyncs) Merge(other *resyncs, _ *builder) {
	for dir, more := range other {
		r := &e[dir]
		if more.packets == 0 {
			continue
		}
		if r.packets == 0 {
			r.first, r.connections = more.first, map[int]bool{}
		} else if more.first.Before(&r.first) {
			r.first = more.first
		}
		r.packets += more.packets
		maps.Copy(r.connections, more.connections)
	}
}

func (e *resyncs) Write(s *summary) {
	for dir, r := range e {
		if r.packets > 0 {
			s.p.Evidence.Resyncs = append(s.p.Evidence.Resyncs, Resync{s.place(r.first), directions[dir], r.packets, len(r.connections)})
		}
	}
}
