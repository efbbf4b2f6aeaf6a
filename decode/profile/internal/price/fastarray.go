package price

import (
	"slices"

	"repprof/decode/span"
	"repprof/internal/wire"
)

// A fastArray is what a client has of one, and what the update in hand would send of it.
type fastArray struct {
	items  map[int32]*item
	update update
	// These are of that update.
	listed  []*item
	deletes int
}

type item struct {
	value
	added, listed update
	// hollow is set if it was sent with a body that held no member.
	hollow bool
}

// resend reads a recorded update, whose spans begin with its own, and returns the
// size of its new payload: 0 if there would be none.
func (a *fastArray) resend(d *reader, s *sizer, prop *propertyPlan, spans []span.Span) int {
	top, m, first := &spans[0], prop.mapping, a.items == nil
	if first {
		a.items = map[int32]*item{}
	}
	if a.update != d.update {
		a.update, a.listed, a.deletes = d.update, a.listed[:0], 0
	}
	header, read, wasDelta := 0, int32(top.Head), false
	for i := 1; i < len(spans) && spans[i].Kind != span.Top && d.r.OK(); i++ {
		switch one := &spans[i]; {
		case one.Depth != 1:
		case one.Kind == span.Header:
			header, read = int(one.Bits), read+one.Bits
			wasDelta = d.r.PeekAt(int(one.Start))&1 != 0 && !prop.was.Plain
		case one.Kind == span.Delete:
			a.delete(d, one.Value)
			read += one.Bits
		case one.Kind == span.Item:
			a.read(d, m, one, wasDelta)
			read += one.Bits
		}
	}
	if read != top.Bits {
		d.r.Fail()
	}
	if d.onlyChanges && !first && len(a.listed)+a.deletes == 0 {
		return 0
	}
	delta := !prop.now.Plain && (wasDelta || prop.was.Plain)
	// Only a stream of handles shows which members a new item is sent with.
	hadHandles := wasDelta && flattened(m.from.Elem)
	bits := header + a.deletes*itemIDBits
	for _, it := range a.listed {
		size := s.item(m.elem, &it.value, delta, !hadHandles && it.added == d.update)
		if delta && it.hollow && size == itemIDBits+1 {
			size += endBits
		}
		bits += size
	}
	return bits
}

func (a *fastArray) delete(d *reader, id int32) {
	a.deletes++
	if it := a.items[id]; it != nil {
		d.held -= 1 + it.weight()
		delete(a.items, id)
	}
}

func (a *fastArray) read(d *reader, m *mapping, s *span.Span, delta bool) {
	it := a.items[s.Value]
	if it == nil {
		it = &item{added: d.update}
		a.items[s.Value] = it
		d.held++
	}
	d.r.Seek(int(s.Start)+itemIDBits, int(s.Start+s.Bits))
	due := false
	switch {
	case !delta:
		due = d.unit(m.elem, &it.value)
	case d.r.Bool():
		var sent bool
		sent, due = d.stream(m, 1, func(int) *value { return &it.value })
		it.hollow = !sent
	default:
		it.hollow = false
	}
	if it.listed != d.update && (due || it.added == d.update || !d.onlyChanges) {
		it.listed, a.listed = d.update, append(a.listed, it)
	}
}

func (a *fastArray) weight() (n int) {
	for _, it := range a.items {
		n += 1 + it.weight()
	}
	return n
}

// A madeFast follows a plain array as the fast array that it would be. Elements have
// no ids, so one that turns up at another index is taken to have moved there.
type madeFast struct {
	sums   []uint64 // of the elements that the client had
	update update
	// body is the deletes and items of that update.
	body int
}

// resend returns the size of the payload that brings the client up to v: 0 if there would be none.
// late says that the client had the array before the capture began.
func (a *madeFast) resend(s *sizer, prop *propertyPlan, v *value, late bool) int {
	if a.sums == nil && late {
		a.assumePast(v)
	}
	was := a.sums
	a.sums = make([]uint64, len(v.parts))
	gone, left := map[uint64][]int{}, map[int]bool{} // the elements that are no longer at their index
	var arrived []int
	for i := range max(len(was), len(v.parts)) {
		if i < len(v.parts) {
			a.sums[i] = v.parts[i].sum()
			if i < len(was) && was[i] == a.sums[i] {
				continue
			}
			arrived = append(arrived, i)
		}
		if i < len(was) {
			gone[was[i]], left[i] = append(gone[was[i]], i), true
		}
	}
	// An update that tells nothing new follows a loss, and the last would be sent again.
	if a.update != s.update && len(arrived)+len(left) > 0 {
		a.body = 0
	}
	a.update = s.update
	var fresh []int
	for _, i := range arrived {
		if from := gone[a.sums[i]]; len(from) > 0 {
			gone[a.sums[i]] = from[1:]
			delete(left, from[0])
		} else {
			fresh = append(fresh, i)
		}
	}
	for _, i := range fresh {
		a.body += s.item(prop.elem, &v.parts[i], !prop.now.Plain, !left[i])
		delete(left, i)
	}
	a.body += len(left) * itemIDBits
	if a.body == 0 {
		return 0
	}
	return 1 + wire.FastArrayHeaderBits + a.body
}

// assumePast takes an array that the client already had to have differed in the last element sent alone.
// Otherwise its first update would count as adding every element.
func (a *madeFast) assumePast(v *value) {
	for i := range v.parts {
		a.sums = append(a.sums, v.parts[i].sum())
	}
	for i, element := range slices.Backward(v.parts) {
		if element.due != 0 {
			a.sums[i]++
			return
		}
	}
}
