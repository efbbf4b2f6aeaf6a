package replay

import (
	"repprof/internal/bitio"
	"repprof/internal/wire"
)

// A value is a property or a field: a handle and a length from start, then its bits from at to end.
type value struct {
	handle         uint32
	start, at, end int
}

// in returns a reader of the value's bits, from one of the same buffer.
func (v value) in(r bitio.Reader) bitio.Reader {
	r.Seek(v.at, v.end)
	return r
}

// readList appends a property list: packed handles plus 1, each with a packed length and its bits, then 0.
func readList(r *bitio.Reader, values []value) []value {
	for r.OK() {
		start, handle := r.Pos(), r.Packed()
		if handle == 0 {
			break
		}
		if handle > maxHandle {
			r.Fail()
		}
		bits := r.Length()
		values = append(values, value{uint32(handle - 1), start, r.Pos(), r.Pos() + bits})
		r.Advance(bits)
	}
	return values
}

// readProperties appends a list that follows a checksum bit. With that bit set its layout is not known.
func readProperties(r *bitio.Reader, values []value) []value {
	if r.Bool() {
		r.Fail()
	}
	return readList(r, values)
}

// readFields appends the fields that fill r. It reports false unless they end
// with it, and the table had exported each of them by this frame.
func readFields(r bitio.Reader, table *group, frame int64, fields []value) ([]value, bool) {
	bound := max(table.countAt(frame), 2)
	for r.Left() > 0 {
		start := r.Pos()
		handle, bits := wire.ReadField(&r, bound-1)
		if s := table.slot(uint32(handle)); s == nil || s.frame > frame {
			return fields, false
		}
		fields = append(fields, value{uint32(handle), start, r.Pos(), r.Pos() + bits})
		r.Advance(bits)
	}
	return fields, r.Done()
}

// versionDeltaBit is the net version from which a fast array leads with a bit.
const versionDeltaBit = 11

// A fastArray is one parsed update.
type fastArray struct {
	wire.FastArrayHeader
	deletesAt int
	// whole is set if the handles are those of the item's struct, and not of the owner's class.
	whole  bool
	items  []item
	values []value
}

type item struct {
	id         int32
	start, end int
	from, to   int // in values
}

// read reports whether r holds a fast array. Its leading bit does not say which form the items have.
func (a *fastArray) read(r bitio.Reader, netVersion int, owner *group) bool {
	mayBeDelta := netVersion >= versionDeltaBit && r.Bool()
	a.FastArrayHeader.Read(&r)
	a.deletesAt = r.Pos()
	r.Skip(32 * int(a.Deletes))
	if mayBeDelta && a.readItems(r, false) && (owner == nil || hasAll(owner, a.values)) {
		return true
	}
	return a.readItems(r, true) || a.readItems(r, false)
}

func (a *fastArray) readItems(r bitio.Reader, whole bool) bool {
	a.whole, a.items, a.values = whole, a.items[:0], a.values[:0]
	for n := a.Changes; n > 0 && r.OK(); n-- {
		it := item{start: r.Pos(), id: r.Int32(), from: len(a.values)}
		if whole {
			a.values = readProperties(&r, a.values)
		} else {
			a.values = readList(&r, a.values)
		}
		it.end, it.to = r.Pos(), len(a.values)
		a.items = append(a.items, it)
	}
	return r.Done()
}

func hasAll(g *group, values []value) bool {
	for _, v := range values {
		if g.slot(v.handle) == nil {
			return false
		}
	}
	return true
}
