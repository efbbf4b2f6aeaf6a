package shape

import (
	"repprof/decode/span"
	"repprof/internal/bitio"
)

// EmptyItems is a kind of span that only a Sink is given. It stands for the Item spans of a
// run of changed items that have no body, which is most of an array that is marked dirty as
// a whole. Value is how many they are.
const EmptyItems = span.Struct + 1

// An item begins with its id, and in the delta-struct form with a bit that says whether it has a body.
const (
	ItemIDBits    = 32
	EmptyItemBits = ItemIDBits + 1
)

// CountEmptyItems counts up to most of them, from pos on.
func CountEmptyItems(v bitio.View, pos, most int) (count int) {
	for pos += ItemIDBits; count < most && v.At(pos)&1 == 0; pos += EmptyItemBits {
		count++
	}
	return count
}

// AppendItems appends the spans that one of EmptyItems stands for.
func AppendItems(spans []span.Span, v bitio.View, run span.Span) []span.Span {
	item := span.Span{Row: run.Row, Bits: EmptyItemBits, Head: ItemIDBits, Kind: span.Item, Depth: run.Depth}
	for item.Start = run.Start; item.Start < run.Start+run.Bits; item.Start += EmptyItemBits {
		item.Value = int32(v.At(int(item.Start)))
		spans = append(spans, item)
	}
	return spans
}
