package price

import (
	"slices"

	"repprof/decode/profile/internal/shadow"
	"repprof/internal/bitio"
	"repprof/internal/codec"
	"repprof/internal/wire"
	"repprof/replication/schema"
)

// An update numbers what would be sent together. Where a lower frequency joins
// recorded updates, they share a number.
type update uint64

// A value is what a client has of a property, or of a part of one. It has the shape
// of the recorded type, and the sizes of the new one. The zero value was never sent.
type value struct {
	parts  []value // members, or elements
	number uint64  // for a member that others depend on
	due    update  // the last that would send it
	digest uint32
	bits   int32
	known  bool
	absent bool // its presence bit, or another member, left it out
}

// reset keeps the storage.
func (v *value) reset() {
	for i := range v.parts {
		v.parts[i].reset()
	}
	*v = value{parts: v.parts[:0]}
}

// weight counts the values below it.
func (v *value) weight() int {
	n := cap(v.parts)
	for i := range v.parts[:n] {
		n += v.parts[:cap(v.parts)][i].weight()
	}
	return n
}

// sum stands for all of it, and is 0 if that is all zeros.
func (v *value) sum() uint64 {
	h := uint64(v.digest)
	for i := range v.parts {
		h = (h ^ v.parts[i].sum()) * 0x9e3779b97f4a7c15
		h ^= h >> 32
	}
	return h
}

// A reader brings values up to date from the bits of one send. It fails r for a
// value of unknown size. Its methods report whether the new form would send the value.
type reader struct {
	r bitio.Reader
	*formats
	update update
	// onlyChanges leaves out a value that was sent although the client had it.
	onlyChanges bool
	// differs is set once a value, kept or removed, was new to the client.
	differs bool
	fits    [outOfRange + 1]int64 // how many values fitted in each way
	dropped bool                  // a send went, because only removed members had changed
	held    int                   // values in all that it has read into
	scratch bitio.Writer
}

func (d *reader) resize(v *value, n int) {
	for i := n; i < len(v.parts); i++ {
		v.parts[i].reset()
	}
	if before := cap(v.parts); n > before {
		v.parts = slices.Grow(v.parts[:before], n-before)
		d.held += cap(v.parts) - before
	}
	if d.held > maxValues {
		d.r.Fail()
	}
	v.parts = v.parts[:n]
}

func (d *reader) mark(v *value, due bool) bool {
	if due {
		v.due = d.update
	}
	return due
}

// handle reads the value of one handle, which lies at the end of a path below v.
func (d *reader) handle(m *mapping, v *value, path []schema.Step) bool {
	m = m.recorded()
	switch {
	case len(path) > 0:
		p := m.old[slices.Index(m.from.Struct.Members, path[0].Member)]
		d.resize(v, m.values)
		return d.mark(v, d.handle(p.mapping, &v.parts[p.offset+path[0].Index], path[1:]) && p.now != nil)
	case m.from.Kind == schema.Array:
		return d.array(m, v)
	}
	return d.unit(m, v)
}

// unit reads a value that is sent whole if any part of it changes.
func (d *reader) unit(m *mapping, v *value) bool {
	d.differs = false
	changed := d.whole(m, v)
	d.dropped = d.dropped || d.differs && !changed
	// What tells the client nothing is a resend, and would be one in any form.
	return d.mark(v, changed || !d.differs && !d.onlyChanges)
}

// array reads the changed elements of a plain array.
func (d *reader) array(m *mapping, v *value) bool {
	count := int(d.r.Uint(wire.ArrayCountBits))
	due := count != len(v.parts)
	d.resize(v, count)
	sent, kept := d.stream(m, count, func(index int) *value { return &v.parts[index] })
	return d.mark(v, due || kept || !sent && !d.onlyChanges)
}

// stream reads pairs of handle and value, of some elements of an array, and their final 0.
func (d *reader) stream(m *mapping, count int, element func(int) *value) (sent, due bool) {
	handles := m.from.Handles
	each := uint64(len(handles))
	for h := d.r.Packed(); h != 0 && d.r.OK(); h = d.r.Packed() {
		if h > uint64(count)*each {
			d.r.Fail()
			break
		}
		sent, due = true, d.handle(m.elem, element(int((h-1)/each)), handles[(h-1)%each].Path) || due
	}
	return sent, due
}

// whole reads a value that has no handles within it, and reports whether what is kept of it changed.
func (d *reader) whole(m *mapping, v *value) (changed bool) {
	m = m.recorded()
	changed, v.absent = v.absent, false
	switch kind := m.from.Kind; {
	case m.same && !m.moves && !flattened(m.from) && kind != schema.Array:
		changed = d.leaf(m, v) || changed
	case kind == schema.Composite:
		changed = d.members(m, v) || changed
	case kind == schema.Array || kind == schema.List:
		count := codec.Of(m.from).ReadCount(&d.r)
		if count > wire.MaxArrayCount {
			d.r.Fail()
			return false
		}
		changed = changed || count != len(v.parts)
		d.resize(v, count)
		for i := 0; i < count && d.r.OK(); i++ {
			changed = d.whole(m.elem, &v.parts[i]) || changed
		}
	default:
		changed = d.leaf(m, v) || changed
	}
	d.differs = d.differs || changed
	return d.mark(v, changed)
}

func (d *reader) members(m *mapping, v *value) (changed bool) {
	r, c, end := &d.r, codec.Of(m.from), -1
	if c.Count != nil {
		end = c.ReadCount(r)
		end += r.Pos()
	}
	d.resize(v, m.values)
	var tested []uint64
	for i, p := range m.old {
		member, number := &c.Members[i], uint64(0)
		for k := 0; k < member.Repeat && r.OK(); k++ {
			present := member.Times(tested) > 0 && (!member.PresenceBit || r.Bool())
			if present && member.Tested {
				number = member.Peek(r)
			}
			changed = d.member(p, &v.parts[p.offset+k], present) || changed
		}
		if member.Tested {
			tested = append(tested, number)
		}
	}
	if end >= 0 && r.Pos() != end {
		r.Fail()
	}
	return changed
}

func (d *reader) member(p *part, v *value, present bool) (changed bool) {
	if present {
		return d.whole(p.mapping, v) && p.now != nil
	}
	changed = !v.absent && v.sum() != 0
	due := v.due
	v.reset()
	v.absent, v.due, d.differs = true, due, d.differs || changed
	return d.mark(v, changed) && p.now != nil
}

// parameters reads those of an RPC.
func (d *reader) parameters(params *record, v *value) {
	d.resize(v, params.values)
	for _, p := range params.old {
		for k := 0; k < p.was.Count && d.r.OK(); k++ {
			d.member(p, &v.parts[p.offset+k], p.was.Type.Kind == schema.Bool || d.r.Bool())
		}
	}
}

func (d *reader) leaf(m *mapping, v *value) (changed bool) {
	r, c, start := &d.r, codec.Of(m.from), d.r.Pos()
	var read codec.Value
	sized := false
	if m.convert == nil {
		sized = c.Measure(r, &d.from)
	} else {
		read, sized = c.Read(r, &d.from)
	}
	if !sized || !r.OK() {
		r.Fail()
		return false
	}
	bits := r.Pos() - start
	digest := shadow.Digest(r.View(), start, bits)
	if m.convert != nil && (!m.same || m.moves) {
		d.scratch.Reset()
		d.fits[m.convert(&d.scratch, m, d.formats, &read)]++
		bits = d.scratch.Len()
	}
	changed = digest != v.digest
	v.digest, v.bits, v.number, v.known = digest, int32(bits), read.N, true
	return changed
}
