package shard

import (
	"slices"

	"repprof/decode/internal/emit"
	"repprof/decode/span"
)

// examine is deliver for a connection that has unnamed objects, or whose packets would
// overtake those of one. Such packets wait for evidence before their blocks are read.
func (s *shard) examine(c *Conn, p *span.Packet) {
	for _, u := range c.Unnamed {
		s.content.Follow(&c.content, c.Info.Schema, u.Object, u.NamedBy)
	}
	c.Unnamed = c.Unnamed[:0]
	s.content.Examine(&c.content, p)
	h := c.unnamed
	if len(h.packets) == 0 && s.content.Ready(&c.content, p) {
		s.content.Name(&c.content, p)
		s.read(c, p)
		return
	}
	if len(h.packets) == 0 {
		s.unnamed = append(s.unnamed, h)
	}
	h.packets = append(h.packets, heldPacket{c, emit.Clone(p)})
	c.waiting++
}

// releaseNamed reads the packets that need wait no longer, and reports whether that was all.
func (s *shard) releaseNamed(h *holding) bool {
	for i, held := range h.packets {
		c, p := held.conn, held.packet
		if !s.content.Ready(&c.content, p) {
			h.packets = slices.Delete(h.packets, 0, i)
			return false
		}
		s.content.Name(&c.content, p)
		s.read(c, p)
		h.packets[i], c.waiting = heldPacket{}, c.waiting-1
	}
	h.packets = nil
	return true
}

// name lets the packets that waited for the end of this window go on.
func (g *Group) name() {
	waiting := false
	for _, s := range g.shards {
		s.naming = len(s.unnamed) > 0
		waiting = waiting || s.naming
	}
	if waiting {
		g.Drain()
	}
}
