package sum

import (
	"time"

	"repprof/decode/span"
)

// Resume lets s take up a connection that began before it. whole has followed that
// connection so far, and its times are later than those of s by offset. Resume
// returns the connection in each, or nils if s has it already or it is new.
func (s *Sum) Resume(src *span.Conn, whole *Sum, offset time.Duration) (resumed, original *Conn) {
	if s.Conn != nil && s.Conn.Src == src || s.conns[src] != nil || whole.conns[src] == nil {
		return nil, nil
	}
	c, original := s.connOf(src), whole.conns[src]
	c.start = 0
	c.Resumed, c.steadyFrom, c.heard, c.Netspeed = true, original.steadyFrom-offset, original.heard, original.Netspeed
	for k, p := range original.objects {
		own := s.classNamed(k.Name)
		own.describe(k.Src)
		if c.objects[own] == nil {
			Put(&c.objects, own, new(presence))
		}
		c.objects[own].count += p.count
	}
	return c, original
}
