package profile

import (
	"repprof/decode/profile/internal/shadow"
	"repprof/decode/span"
	"repprof/internal/wire"
	"repprof/replication/schema"
)

// What a fast array spends beside its members' values, in bits.
const (
	fastUpdateBits = 16 + 1 + wire.FastArrayHeaderBits // with a typical field header
	fastDeleteBits = 32
	fastItemBits   = 32 + 1 + 8
	emptyItemBits  = 32 + 1
	handleBits     = 8
)

const (
	maxShadowMembers = 64 // further members share their digests
	maxArrays        = 64 // of one object
	leastMoved       = 8
)

// An array is one array of one object, as a client has it.
type array struct {
	line     *line
	bits     int64 // sent of it
	key      int32 // of its last update
	updated  bool
	items    shadow.Items
	elements shadow.Elements
}

type fastArray struct {
	adds, changes, deletes           int64
	headerBits, deleteBits, itemBits int64
	wholeBits, maxItems              int64
	maxChanges, maxDeletes           figure
	most                             proof
}

type repeat struct {
	proof
	items, unchanged int64
	most             int64 // unchanged in one update
	// Of laterBits, the bits of all but first updates, judgedBits were not
	// resends, and of those wastedBits told nothing.
	laterBits, judgedBits, wastedBits int64
}

type shift struct {
	proof
	updates  int64
	moved    int
	fastBits int64
	// elementBits is the largest value of an element, with a handle for each member.
	elementBits int64
}

// arrayOf returns nil past the limits.
func (b *builder) arrayOf(k *span.Block, l *line, s *span.Span) *array {
	o := b.object(k.Object)
	for i := range o.arrays {
		if a := &o.arrays[i]; a.line == l {
			a.bits += int64(s.Bits)
			return a
		}
	}
	if o.gone || len(o.arrays) >= maxArrays {
		return nil
	}
	members := 1
	if t := s.Row.Type; isArray(t) && t.Elem.Kind == schema.Composite {
		members = min(max(len(t.Handles), len(t.Elem.Struct.Members), 1), maxShadowMembers)
	}
	o.arrays = append(o.arrays, array{line: l, bits: int64(s.Bits), items: shadow.Items{Members: members}, elements: shadow.Elements{Members: members}})
	return &o.arrays[len(o.arrays)-1]
}

func (b *builder) digest(s *span.Span) uint32 {
	return shadow.Digest(b.packet.Data, int(s.Start)+int(s.Head), int(s.Bits)-int(s.Head))
}

// fastUpdate is what one update of a fast array held.
type fastUpdate struct {
	header                  wire.FastArrayHeader
	items, unchanged        int64
	itemBits, unchangedBits int64
	deleteBits, headerBits  int64
}

func (b *builder) watchFastArray(l *line, u *span.Bunch, k *span.Block, spans []span.Span) {
	a, clues := b.arrayOf(k, l, &spans[0]), b.cluesOf(l)
	if a == nil {
		a = &array{items: shadow.Items{Members: 1}}
		defer a.items.Release(&b.shadows)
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
			a.items.Delete(s.Value)
		case s.Kind == span.Item:
			update.items++
			update.itemBits += int64(s.Bits)
			if s.Bits == emptyItemBits && a.items.Has(s.Value) && !hasMembers(spans[i:]) || b.watchItem(a, clues, spans[i:]) {
				update.unchanged++
				update.unchangedBits += int64(s.Bits)
			}
		}
	}
	b.countFastUpdate(&clues.fastArray, &update, a)
	if a.updated && !u.Flags.Has(span.Open) {
		// After a loss the base key goes back, and the update repeats what may have arrived.
		b.watchRepeat(&clues.repeat, &update, int64(spans[0].Bits), update.header.BaseKey != a.key)
	}
	a.key, a.updated = update.header.ArrayKey, true
}

func (b *builder) fastHeader(s *span.Span) (h wire.FastArrayHeader) {
	if s.Bits >= wire.FastArrayHeaderBits {
		word := func(i int) int32 {
			return int32(shadow.Bits(b.packet.Data, int(s.Start+s.Bits)-wire.FastArrayHeaderBits+32*i, 32))
		}
		h = wire.FastArrayHeader{ArrayKey: word(0), BaseKey: word(1), Deletes: max(word(2), 0), Changes: max(word(3), 0)}
	}
	return h
}

func hasMembers(item []span.Span) bool { return len(item) > 1 && item[1].Depth > 1 }

// watchItem applies the item that begins spans, and reports whether it left the client's as it was.
func (b *builder) watchItem(a *array, clues *clues, spans []span.Span) (unchanged bool) {
	item := &spans[0]
	digests, added := a.items.Send(item.Value, item.Bits, &b.shadows)
	if added {
		clues.fastArray.adds++
		clues.newItems++
	}
	unchanged = !added && digests != nil
	carried := false
	for i := 1; i < len(spans) && (spans[i].Depth > 1 || spans[i].Kind == span.Struct); i++ {
		s := &spans[i]
		if s.Depth != 2 || s.Kind != span.Member {
			continue
		}
		carried = true
		f, digest := b.bound(s.Row).field, b.digest(s)
		constancy := &f.sums[b.dir].constancy
		if added {
			constancy.add(digest)
		}
		if digests == nil {
			continue
		}
		if had := &digests[f.slot%len(digests)]; *had != digest {
			*had, unchanged = digest, false
			constancy.varies = constancy.varies || !added
		}
	}
	if carried {
		if clues.items++; !added && !unchanged {
			clues.changedItems++
		}
		return unchanged
	}
	return !added && item.Bits <= fastItemBits
}

func (b *builder) countFastUpdate(sums *fastArray, update *fastUpdate, a *array) {
	changes, deletes := int64(update.header.Changes), int64(update.header.Deletes)
	sums.changes += max(changes, update.items)
	sums.deletes += deletes
	sums.headerBits += update.headerBits
	sums.deleteBits += update.deleteBits
	sums.itemBits += update.itemBits
	sums.wholeBits += update.headerBits + max(a.items.Bits, update.itemBits)
	sums.maxItems = max(sums.maxItems, int64(a.items.Len()), changes)
	if most := max(changes, deletes); most > max(sums.maxChanges.value, sums.maxDeletes.value) &&
		2*most >= int64(limitsOf(b.conn.src.Schema).FastArrayChanges) {
		b.prove(&sums.most)
	}
	if changes > sums.maxChanges.value {
		sums.maxChanges = figure{changes, b.here}
	}
	if deletes > sums.maxDeletes.value {
		sums.maxDeletes = figure{deletes, b.here}
	}
}

func (b *builder) watchRepeat(r *repeat, update *fastUpdate, bits int64, resent bool) {
	r.laterBits += bits
	if resent {
		return
	}
	r.items += update.items
	r.unchanged += update.unchanged
	r.judgedBits += bits
	if update.unchanged == update.items && update.items > 0 && update.header.Deletes == 0 {
		r.wastedBits += bits
	} else {
		r.wastedBits += update.unchangedBits
	}
	if update.unchanged > r.most {
		r.most = update.unchanged
		b.prove(&r.proof)
	}
}

func (b *builder) watchPlainArray(l *line, k *span.Block, spans []span.Span) {
	top := &spans[0]
	a, clues := b.arrayOf(k, l, top), b.cluesOf(l)
	sh := &clues.shift
	if a == nil || !a.elements.Resize(int(top.Value), &b.shadows) {
		sh.fastBits += int64(top.Bits)
		return
	}
	sent := b.elements[:0]
	var digests []uint32
	var elementBits int64
	for i := 1; i < len(spans) && spans[i].Kind != span.Top; i++ {
		s := &spans[i]
		switch {
		case s.Kind == span.Element && s.Depth == 1:
			if digests, elementBits = nil, 0; s.Value < 0 || s.Value >= top.Value {
				continue
			}
			sent, digests = append(sent, s.Value), a.elements.Element(int(s.Value))
			if top.Row.Type.Elem.Kind == schema.Composite {
				continue
			}
			digests[0] = b.digest(s)
		case s.Kind == span.Member && s.Depth == 2 && digests != nil:
			digests[b.bound(s.Row).field.slot%len(digests)] = b.digest(s)
		default:
			continue
		}
		elementBits += handleBits + int64(s.Bits) - int64(s.Head)
		sh.elementBits = max(sh.elementBits, elementBits)
	}
	b.elements = sent
	clues.items += int64(len(sent))
	update := a.elements.Compare(sent)
	sh.fastBits += fastUpdateBits + int64(update.Removed)*fastDeleteBits + int64(update.Fresh)*(fastItemBits+sh.elementBits)
	if update.Moved >= leastMoved {
		if sh.updates++; update.Moved > sh.moved {
			sh.moved = update.Moved
			b.prove(&sh.proof)
		}
	}
}
