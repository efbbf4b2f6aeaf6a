package replication

import (
	"repprof/internal/bitio"
	"repprof/internal/wire"
	"repprof/replication/schema"
)

// maxBunchCells bounds the memory that one received bunch can claim.
const maxBunchCells = 1 << 19

// A codec writes and reads values. A read fails its Reader if the input is bad.
type codec struct {
	dialect  *wire.Dialect
	tags     wire.TagFormat
	tagCells []cell // by index, boxed once
	tagIndex map[string]int
	// strict holds the peer to the schema's max_items and max_length.
	strict bool
	room   int // what is left of maxBunchCells
}

// encoded is written bits, with the assets that a client must know to read them.
type encoded struct {
	bitio.Writer
	assets []uint64
}

func (e *encoded) reset() {
	e.Reset()
	e.assets = e.assets[:0]
}

func (e *encoded) add(more *encoded) {
	e.Append(&more.Writer)
	e.assets = append(e.assets, more.assets...)
}

func newCodec(d *wire.Dialect, tags schema.Tags, strict bool) codec {
	c := codec{dialect: d, tagIndex: make(map[string]int, len(tags.Names)), strict: strict}
	c.tags = wire.TagFormat{Fast: tags.Fast, Bits: tags.Bits, FirstSegment: tags.FirstSegment, ContainerCountBits: tags.ContainerCountBits}
	for i, name := range tags.Names {
		c.tagIndex[name], c.tagCells = i, append(c.tagCells, boxed(name))
	}
	return c
}

func (c *codec) checkTags(names ...string) {
	if len(names) >= 1<<c.tags.ContainerCountBits {
		misuse("a tag container cannot hold %d tags", len(names))
	}
	for _, name := range names {
		if _, known := c.tagIndex[name]; c.tags.Fast && !known && name != "" {
			misuse("the schema's tags lack %q", name)
		}
	}
}

// claim allocates cells for input, unless the bunch has had its share.
func (c *codec) claim(r *bitio.Reader, n int) ([]cell, bool) {
	if c.room -= n; c.room < 0 || !r.OK() {
		r.Fail()
		return nil, false
	}
	return make([]cell, n), true
}

// writeWhole writes every member in order, with no handles, as an RPC does.
func (c *codec) writeWhole(w *encoded, s *shape, cells []cell) {
	for i, v := range cells {
		c.writeCell(w, s.leaves[i%s.width()], v)
	}
}

func (c *codec) readWhole(r *bitio.Reader, s *shape, cells []cell) {
	for i := 0; i < len(cells) && r.OK(); i++ {
		cells[i] = c.readCell(r, s.leaves[i%s.width()])
	}
}

func (c *codec) writeCell(w *encoded, s *shape, v cell) {
	switch s.form {
	case dynamic:
		w.Uint(v.n, wire.ArrayCountBits)
		c.writeWhole(w, s.elem, s.inner(v))
	case packed:
		members := s.inner(v)
		for i := range s.elem.fields {
			f := &s.elem.fields[i]
			if f.sent(members) && (!f.PresenceBit || w.Bool(!isZero(f.cells(members)))) {
				c.writeWhole(w, f.shape, f.cells(members))
			}
		}
	default:
		if s.refs && v.n != wire.NullGUID && !wire.IsDynamic(v.n) {
			w.assets = append(w.assets, v.n)
		}
		c.writeScalar(&w.Writer, s, v)
	}
}

func (c *codec) readCell(r *bitio.Reader, s *shape) cell {
	switch s.form {
	case dynamic:
		count := int(r.Uint(wire.ArrayCountBits))
		if count > wire.MaxArrayCount || c.overLimit(s, count) {
			r.Fail()
		}
		if elements, ok := c.claim(r, count*s.elem.width()); ok {
			c.readWhole(r, s.elem, elements)
			return arrayCell(count, elements)
		}
	case packed:
		members, ok := c.claim(r, s.elem.width())
		for i := 0; ok && i < len(s.elem.fields); i++ {
			f := &s.elem.fields[i]
			if f.sent(members) && (!f.PresenceBit || r.Bool()) {
				c.readWhole(r, f.shape, f.cells(members))
			}
		}
		return packedCell(members)
	default:
		return c.readScalar(r, s)
	}
	return cell{}
}

func (c *codec) overLimit(s *shape, n int) bool { return c.strict && s.limit > 0 && n > s.limit }
