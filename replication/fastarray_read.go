package replication

import (
	"fmt"
	"slices"

	"repprof/internal/bitio"
	"repprof/internal/wire"
)

// maxItems bounds one fast array on a client.
const maxItems = 1 << 18

// readFastArray applies one update. A failure of r is the caller's to report.
func (c *Client) readFastArray(r *bitio.Reader, o *Object, p *property) error {
	deltaStruct := r.Bool() && !p.Plain
	var element uint64
	if p.Count > 1 {
		element = r.Packed()
	}
	var h wire.FastArrayHeader
	if h.Read(r); !r.OK() || element >= uint64(p.Count) {
		r.Fail()
		return nil
	}
	a := o.arrays[p.firstArray+int(element)]
	if most, limit := int(max(h.Changes, h.Deletes)), c.settings.Limits.FastArrayChanges; most > limit {
		return fmt.Errorf("an update of %s has %d changes or deletes, and the limit is %d", p.row.subject(), most, limit)
	}
	if len(a.items)+int(h.Changes) > maxItems {
		return fmt.Errorf("%s has more items than the limit of %d", p.row.subject(), maxItems)
	}
	deleted := map[int32]bool{}
	for range h.Deletes {
		deleted[r.Int32()] = true
	}
	// After a loss, an update goes back over some that did arrive.
	repeats := h.BaseKey < a.key
	changed := !repeats
	for ; h.Changes > 0 && r.OK(); h.Changes-- {
		changed = c.readItem(r, a, h.ArrayKey, deltaStruct, repeats) || changed
	}
	if !r.Done() {
		return nil
	}
	a.key = h.ArrayKey
	if h.Deletes > 0 || repeats {
		// An item that came and went inside the span that is covered again is in neither list.
		changed = a.removeItems(func(it *Item) bool { return deleted[it.id] || h.BaseKey < it.key && it.key < h.ArrayKey }) || changed
	}
	if changed {
		c.notify(o, p)
	}
	return nil
}

// readItem reports whether the item is news.
func (c *Client) readItem(r *bitio.Reader, a *FastArray, key int32, deltaStruct, repeats bool) bool {
	id, s := r.Int32(), a.place.item
	item, known := a.byID[id]
	if !known {
		cells, ok := c.codec.claim(r, s.width())
		if !ok {
			return false
		}
		item = &Item{array: a, id: id, cells: cells}
	}
	cells := append(c.scratch[:0], item.cells...)
	c.scratch = cells
	if !deltaStruct {
		c.codec.readWhole(r, s, cells)
	} else if r.Bool() {
		c.codec.readHandles(r, s, cells)
	}
	if !r.OK() {
		return false
	}
	if !known {
		if a.byID == nil {
			a.byID = map[int32]*Item{}
		}
		a.items, a.byID[id] = append(a.items, item), item
	}
	news := !known || !repeats || !slices.EqualFunc(item.cells, cells, equal)
	copy(item.cells, cells)
	item.key = key
	if news {
		c.announceItem(item, !known)
	}
	return news
}

func (a *FastArray) removeItems(gone func(*Item) bool) bool {
	before := len(a.items)
	for _, item := range a.items {
		if !gone(item) {
			continue
		}
		for _, callbacks := range a.place.onItems {
			if callbacks.PreRemove != nil {
				callbacks.PreRemove(item)
			}
		}
		delete(a.byID, item.id)
	}
	a.items = slices.DeleteFunc(a.items, gone)
	return len(a.items) < before
}
