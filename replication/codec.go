package replication

import (
	"repprof/internal/bitio"
	"repprof/internal/codec"
	"repprof/internal/wire"
	"repprof/replication/schema"
)

// maxBunchCells bounds the memory that one received bunch can claim.
const maxBunchCells = 1 << 19

// A coder writes and reads values. A read fails its Reader if the input is bad.
type coder struct {
	format codec.Format // but for movement, which each class sets
	// strict holds the peer to the schema's max_items and max_length.
	strict bool
	room   int // what is left of maxBunchCells
	// lent stands in for the caller's Reader, which a codec would move to the heap.
	lent bitio.Reader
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

func newCoder(d wire.Dialect, tags schema.Tags, strict bool) coder {
	f := codec.Format{Dialect: d, TagNames: tags.Names, TagIndex: make(map[string]int, len(tags.Names))}
	f.Tags = codec.Tags(tags).Format()
	for i, name := range tags.Names {
		f.TagIndex[name] = i
	}
	return coder{format: f, strict: strict}
}

func (c *coder) checkTags(names ...string) {
	if len(names) >= 1<<c.format.Tags.ContainerCountBits {
		misuse("a tag container cannot hold %d tags", len(names))
	}
	for _, name := range names {
		if _, known := c.format.TagIndex[name]; c.format.Tags.Fast && !known && name != "" {
			misuse("the schema's tags lack %q", name)
		}
	}
}

// claim allocates cells for input, unless the bunch has had its share.
func (c *coder) claim(r *bitio.Reader, n int) ([]cell, bool) {
	if c.room -= n; c.room < 0 || !r.OK() {
		r.Fail()
		return nil, false
	}
	return make([]cell, n), true
}

// writeWhole writes every member in order, with no handles, as an RPC does.
func (c *coder) writeWhole(w *encoded, s *shape, cells []cell) {
	for i, v := range cells {
		c.writeCell(w, s.leaves[i%s.width()], v)
	}
}

func (c *coder) readWhole(r *bitio.Reader, s *shape, cells []cell) {
	for i := 0; i < len(cells) && r.OK(); i++ {
		cells[i] = c.readCell(r, s.leaves[i%s.width()])
	}
}

func (c *coder) writeCell(w *encoded, s *shape, v cell) {
	switch s.form {
	case dynamic:
		s.codec.Count.Write(&w.Writer, nil, codec.Value{N: v.n})
		c.writeWhole(w, s.elem, s.inner(v))
	case packed:
		s.eachMember(s.inner(v), func(f *field, cells []cell, sent bool) {
			if sent && (!f.PresenceBit || w.Bool(!isZero(cells))) {
				c.writeWhole(w, f.shape, cells)
			}
		})
	default:
		if s.refs && v.n != wire.NullGUID && !wire.IsDynamic(v.n) {
			w.assets = append(w.assets, v.n)
		}
		c.writeScalar(&w.Writer, s, v)
	}
}

func (c *coder) readCell(r *bitio.Reader, s *shape) cell {
	switch s.form {
	case dynamic:
		count := c.readCount(r, s)
		if count > wire.MaxArrayCount || c.overLimit(s, count) {
			r.Fail()
		}
		if elements, ok := c.claim(r, count*s.elem.width()); ok {
			c.readWhole(r, s.elem, elements)
			return arrayCell(count, elements)
		}
	case packed:
		members, ok := c.claim(r, s.elem.width())
		if !ok {
			break
		}
		s.eachMember(members, func(f *field, cells []cell, sent bool) {
			if sent && (!f.PresenceBit || r.Bool()) {
				c.readWhole(r, f.shape, cells)
			}
		})
		return packedCell(members)
	default:
		return c.readScalar(r, s)
	}
	return cell{}
}

func (c *coder) overLimit(s *shape, n int) bool { return c.strict && s.limit > 0 && n > s.limit }
