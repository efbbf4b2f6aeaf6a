package infer

import (
	"maps"
	"slices"

	"repprof/decode/span"
	"repprof/internal/codec"
	"repprof/replication/schema"
)

// A value is settled once this many different samples agree on it, and few are unclear.
const (
	enoughSamples = 8
	clearShare    = 0.9
)

// A settled value has always had one width, or one type.
type settled struct {
	span.Learnt
	width int
	typ   *codec.Codec
}

// Learnt lists the settled values, by rising handle.
func (m *Model) Learnt() (list []span.Learnt) {
	for _, handle := range slices.Sorted(maps.Keys(m.settled)) {
		list = append(list, m.settled[handle].Learnt)
	}
	return list
}

// An agreement is what the clear values of one handle have in common.
type agreement struct {
	samples int
	width   int32 // 0 if they differ
	types   []int32
}

// settle finds the values that have always had one width or one type.
func (m *Model) settle() {
	agreed := map[int32]*agreement{}
	for _, one := range m.samples {
		for _, p := range one.pieces {
			if !p.Unsized || p.Cut {
				continue
			}
			a, types := agreed[p.Handle], one.typesOf(p)
			if a == nil {
				a = &agreement{width: p.End - p.Value, types: types}
				agreed[p.Handle] = a
			}
			if a.width != p.End-p.Value {
				a.width = 0
			}
			a.types = slices.DeleteFunc(a.types, func(typ int32) bool { return !slices.Contains(types, typ) })
			a.samples++
		}
	}
	m.settled = map[int32]settled{}
	for handle, a := range agreed {
		h := m.widths[handle]
		if a.samples < enoughSamples || h == nil || float64(a.samples) < clearShare*(h.sure+h.unsure) {
			continue
		}
		learnt := settled{Learnt: span.Learnt{Handle: int(handle), Samples: a.samples}}
		switch {
		case a.width > 0 && m.class.Handles[handle-1].Type.Kind != schema.Array:
			learnt.width, learnt.Types = int(a.width), []string{widthName(int(a.width))}
		case len(a.types) > 0:
			learnt.typ = m.class.types[a.types[0]].codec
			for _, typ := range a.types {
				learnt.Types = append(learnt.Types, m.class.types[typ].Name)
			}
		default:
			continue
		}
		m.settled[handle] = learnt
	}
	for _, h := range m.widths {
		if h != nil {
			h.listLikely()
		}
	}
}

// typesOf lists the types that give a value the end that it has.
func (one *sample) typesOf(p Piece) (types []int32) {
	i, _ := slices.BinarySearchFunc(one.nodes, p.Start, func(n node, pos int32) int { return int(pos - n.pos) })
	first, _ := slices.BinarySearchFunc(one.matches, int32(i), func(a match, node int32) int { return int(a.node - node) })
	for _, match := range one.matches[first:] {
		if match.node != int32(i) {
			break
		}
		if one.nodes[match.next].pos == p.End {
			types = append(types, match.typ)
		}
	}
	return types
}

func (h *widths) listLikely() {
	const likely = 0.02
	h.likely = h.likely[:0]
	for _, key := range slices.Sorted(maps.Keys(h.of)) {
		if key < 0 && h.seen(key) >= likely {
			h.likely = append(h.likely, typeKey(key))
		}
	}
}
