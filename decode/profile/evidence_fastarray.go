package profile

import (
	"slices"

	"repprof/decode/internal/shape"
	"repprof/decode/profile/internal/shadow"
	"repprof/decode/profile/internal/sum"
	"repprof/decode/span"
	"repprof/internal/wire"
)

func init() { register[fastArrays]() }

// What a fast array spends beside its members' values, in bits.
const (
	fastUpdateBits = 16 + 1 + wire.FastArrayHeaderBits // with a typical field header
	fastDeleteBits = 32
	fastItemBits   = 32 + 1 + 8
	emptyItemBits  = shape.EmptyItemBits
)

// fastArrays compares each update of a fast array with what the client had.
type fastArrays struct {
	arrays  clientArrays[clientItems]
	rows    sum.ByField[fastArray]
	members sum.ByField[constancy]
	// deleted counts, by their digests, the items that the update in hand has deleted.
	deleted map[uint64]int
}

// clientItems is one fast array, as a client has it.
type clientItems struct {
	shadow.Items
	key     int32 // of its last update
	updated bool
}

type fastArray struct {
	fastSums
	maxItems               int64
	maxChanges, maxDeletes sum.Figure
	most                   record[int64] // changes or deletes, where that is near the limit
	mostUnchanged          record[int64]
}

type fastSums struct {
	adds, changes, deletes                      int64
	headerBits, deleteBits, itemBits, wholeBits int64
	items, changedItems                         int64 // see Values
	// These leave out an array's first update. Of laterBits, judgedBits were not
	// resends, and of those wastedBits told nothing.
	laterBits, judgedBits, wastedBits int64
	judgedItems, unchanged, readded   int64
	judgedUpdates, emptyUpdates       int64
}

// fastUpdate is what one update of a fast array held.
type fastUpdate struct {
	header                    wire.FastArrayHeader
	items, unchanged, readded int64
	itemBits, unchangedBits   int64
	deleteBits, headerBits    int64
}

func (*fastArrays) Wants(row *span.Row, _ bool) bool { return row.Kind == span.FastArray }

func (e *fastArrays) ObserveSend(b *builder, send *sum.Send, spans []span.Span) {
	a, sums := e.arrays.of(b, send), e.rows.Of(&b.Now, send.Field)
	if a == nil {
		a = new(clientItems)
		defer a.Release(&b.shadows)
	}
	if a.Members == 0 {
		a.Members = shadowMembers(spans[0].Row.Type)
	}
	update := fastUpdate{headerBits: int64(spans[0].Head)}
	for i := 1; i < len(spans) && spans[i].Kind != span.Top; i++ {
		switch s := &spans[i]; {
		case s.Depth != 1:
		case s.Kind == span.Header:
			update.headerBits += int64(s.Bits)
			update.header = b.fastHeader(s)
		case s.Kind == span.Delete:
			update.deleteBits += int64(s.Bits)
			if update.header.Changes > 0 && a.Has(s.Value) {
				sum.Put(&e.deleted, a.Digest(s.Value), e.deleted[a.Digest(s.Value)]+1)
			}
			a.Delete(s.Value)
		case s.Kind == shape.EmptyItems:
			e.emptyItems(b, a, sums, &update, s)
		case s.Kind != span.Item:
		case s.Bits == emptyItemBits && !hasMembers(spans[i:]) && a.Has(s.Value):
			update.addItems(1, emptyItemBits, true)
		case e.deleted != nil && hasMembers(spans[i:]) && !a.Has(s.Value):
			e.item(b, a, sums, spans[i:])
			restored := e.restores(a, s.Value)
			update.addItems(1, int64(s.Bits), restored)
			if restored {
				update.readded, update.unchangedBits = update.readded+1, update.unchangedBits+fastDeleteBits
			}
		default:
			update.addItems(1, int64(s.Bits), e.item(b, a, sums, spans[i:]))
		}
	}
	e.deleted = nil
	sums.count(b, &update, a)
	if a.updated && !send.Bunch.Flags.Has(span.Open) {
		sums.laterBits += int64(spans[0].Bits)
		// After a loss the base key goes back, and the update repeats what may have arrived.
		if update.header.BaseKey == a.key {
			sums.judge(b, &update, int64(spans[0].Bits))
		}
	}
	a.key, a.updated = update.header.ArrayKey, true
}

// restores reports whether a new item equals one that its update deleted, which it then stands for.
func (e *fastArrays) restores(a *clientItems, id int32) bool {
	if !a.Has(id) || e.deleted[a.Digest(id)] == 0 {
		return false
	}
	e.deleted[a.Digest(id)]--
	return true
}

func (b *builder) fastHeader(s *span.Span) (h wire.FastArrayHeader) {
	if s.Bits >= wire.FastArrayHeaderBits {
		word := func(i int) int32 {
			return int32(b.data.At(int(s.Start+s.Bits) - wire.FastArrayHeaderBits + 32*i))
		}
		h = wire.FastArrayHeader{ArrayKey: word(0), BaseKey: word(1), Deletes: max(word(2), 0), Changes: max(word(3), 0)}
	}
	return h
}

func (u *fastUpdate) addItems(count, bits int64, unchanged bool) {
	u.items, u.itemBits = u.items+count, u.itemBits+count*bits
	if unchanged {
		u.unchanged, u.unchangedBits = u.unchanged+count, u.unchangedBits+count*bits
	}
}

// emptyItems applies a run of items that have no body.
func (e *fastArrays) emptyItems(b *builder, a *clientItems, sums *fastArray, update *fastUpdate, run *span.Span) {
	for pos, left := int(run.Start), int(run.Value); left > 0; {
		count, unchanged := a.HasNext(b.data, pos, emptyItemBits, left), true
		if count == 0 {
			id := int32(b.data.At(pos))
			count, unchanged = 1, a.Has(id) || e.item(b, a, sums, []span.Span{{Bits: emptyItemBits, Value: id}})
		}
		update.addItems(int64(count), emptyItemBits, unchanged)
		pos, left = pos+count*emptyItemBits, left-count
	}
}

func hasMembers(item []span.Span) bool { return len(item) > 1 && item[1].Depth > 1 }

// item applies the item that begins spans, and reports whether it left the client's as it was.
func (e *fastArrays) item(b *builder, a *clientItems, sums *fastArray, spans []span.Span) (unchanged bool) {
	item := &spans[0]
	digests, added := a.Send(item.Value, item.Bits, &b.shadows)
	if added {
		sums.adds++
	}
	unchanged = !added && digests != nil
	carried := false
	for i := 1; i < len(spans) && (spans[i].Depth > 1 || spans[i].Kind == span.Struct); i++ {
		s := &spans[i]
		if s.Depth != 2 || s.Kind != span.Member {
			continue
		}
		carried = true
		f, digest := b.Bound(s.Row).Field, b.digest(s)
		if added {
			e.members.Of(&b.Now, f).add(digest)
		}
		if digests == nil || *digestOf(digests, f) == digest {
			continue
		}
		*digestOf(digests, f), unchanged = digest, false
		if !added {
			e.members.Of(&b.Now, f).varies = true
		}
	}
	if !carried {
		return !added && item.Bits <= fastItemBits
	}
	sums.items++
	if !added && !unchanged {
		sums.changedItems++
	}
	return unchanged
}

func (sums *fastArray) count(b *builder, update *fastUpdate, a *clientItems) {
	changes, deletes := int64(update.header.Changes), int64(update.header.Deletes)
	sums.changes += max(changes, update.items)
	sums.deletes += deletes
	sums.headerBits += update.headerBits
	sums.deleteBits += update.deleteBits
	sums.itemBits += update.itemBits
	sums.wholeBits += update.headerBits + max(a.Bits, update.itemBits)
	sums.maxItems = max(sums.maxItems, int64(a.Len()), changes)
	sums.maxChanges.Raise(changes, &b.Position)
	sums.maxDeletes.Raise(deletes, &b.Position)
	if most := max(changes, deletes); 2*most >= int64(b.limits().FastArrayChanges) {
		sums.most.raise(b, most)
	}
}

// judge counts what an update told the client that it did not know.
func (sums *fastArray) judge(b *builder, update *fastUpdate, bits int64) {
	sums.judgedItems += update.items
	sums.unchanged += update.unchanged
	sums.judgedBits += bits
	sums.readded += update.readded
	sums.judgedUpdates++
	// An update whose items could not be read has changes, and no items.
	empty := update.header.Changes == 0 && update.header.Deletes == 0 && update.headerBits >= wire.FastArrayHeaderBits
	if empty {
		sums.emptyUpdates++
		sums.mostUnchanged.raise(b, 1)
	}
	if empty || update.unchanged == update.items && update.items > 0 && int64(update.header.Deletes) == update.readded {
		sums.wastedBits += bits
	} else {
		sums.wastedBits += update.unchangedBits
	}
	sums.mostUnchanged.raise(b, update.unchanged)
}

func (e *fastArrays) Destroy(b *builder, o *span.Object) {
	e.arrays.destroy(b, o, (*clientItems).Release)
}

func (e *fastArrays) End(b *builder) { e.arrays.end(b, (*clientItems).Release) }

func (e *fastArrays) Merge(other *fastArrays, _ *builder) {
	e.rows.Merge(&other.rows, func(a, b *fastArray) {
		a.fastSums = fastSums{
			a.adds + b.adds, a.changes + b.changes, a.deletes + b.deletes,
			a.headerBits + b.headerBits, a.deleteBits + b.deleteBits, a.itemBits + b.itemBits, a.wholeBits + b.wholeBits,
			a.items + b.items, a.changedItems + b.changedItems,
			a.laterBits + b.laterBits, a.judgedBits + b.judgedBits, a.wastedBits + b.wastedBits,
			a.judgedItems + b.judgedItems, a.unchanged + b.unchanged, a.readded + b.readded,
			a.judgedUpdates + b.judgedUpdates, a.emptyUpdates + b.emptyUpdates,
		}
		a.maxItems = max(a.maxItems, b.maxItems)
		a.maxChanges.Merge(b.maxChanges)
		a.maxDeletes.Merge(b.maxDeletes)
		a.most.merge(b.most)
		a.mostUnchanged.merge(b.mostUnchanged)
	})
	e.members.Merge(&other.members, func(into, from *constancy) {
		into.varies = into.varies || from.varies
		for _, digest := range from.values {
			into.add(digest)
		}
	})
}

func (e *fastArrays) Write(s *summary) {
	for cost, row := range s.Rows.List {
		a := e.rows.Get(row.Own.Key)
		if a.headerBits == 0 {
			continue
		}
		if a.headerBits+a.deleteBits+a.itemBits < row.Bits {
			a.wholeBits = 0
		}
		s.p.Costs[cost].FastArray = &FastArray{
			Adds: a.adds, Changes: a.changes - a.adds, Deletes: a.deletes,
			HeaderBits: a.headerBits, DeleteBits: a.deleteBits, ItemBits: a.itemBits, WholeBits: a.wholeBits,
			MaxItems: a.maxItems, MaxChanges: s.figure(a.maxChanges), MaxDeletes: s.figure(a.maxDeletes),
		}
		s.offer(rankRows+cost, row.Own.Key.Subject(), a.most.proof)
		if a.unchanged+a.emptyUpdates > 0 && s.isLarge(row) {
			// Resends are taken to be as wasteful as the updates that they repeat.
			bits := int64(float64(a.laterBits) * ratio(float64(a.wastedBits), float64(a.judgedBits)))
			s.p.Evidence.Repeats = append(s.p.Evidence.Repeats, Repeat{
				s.witness(cost, a.mostUnchanged.proof), a.judgedItems, a.unchanged, bits, a.readded, a.judgedUpdates, a.emptyUpdates,
			})
		}
	}
}

// fewValues is the most that a constant member may have over all items.
const fewValues = 32

// constancy follows a member of a fast array's items, until it varies.
type constancy struct {
	varies bool
	values []uint32
}

// add takes the member's value in a new item.
func (c *constancy) add(digest uint32) {
	switch {
	case c.varies || slices.Contains(c.values, digest):
	case len(c.values) == fewValues:
		c.varies = true
	default:
		c.values = append(c.values, digest)
	}
}
