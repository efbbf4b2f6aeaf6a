package decode

import "repprof/decode/span"

// A batch is sent on once it has this much of any kind.
const (
	batchPackets = 128
	batchSpans   = 4 << 10
	batchData    = 124 << 10
)

// A batch is copies of packets on their way to another core. Their parts lie end
// to end, so that the processor fetches them ahead: that saves more than the copy costs.
type batch struct {
	packets []span.Packet
	bunches []span.Bunch
	blocks  []span.Block
	spans   []span.Span
	events  []span.Event
	data    []byte
}

func (b *batch) add(p *span.Packet) {
	c := span.Extend(&b.packets)
	*c = *p
	c.Bunches, c.Blocks, c.Spans = copyTo(&b.bunches, p.Bunches), copyTo(&b.blocks, p.Blocks), copyTo(&b.spans, p.Spans)
	c.Events, c.Data = copyTo(&b.events, p.Events), copyTo(&b.data, p.Data)
	p.Updates = nil
}

func copyTo[T any](store *[]T, part []T) []T {
	from := len(*store)
	*store = append(*store, part...)
	return (*store)[from:len(*store):len(*store)]
}

func (b *batch) isFull() bool {
	return len(b.packets) >= batchPackets || len(b.spans) >= batchSpans || len(b.data) >= batchData
}

// empty keeps the storage, unless one huge packet has blown it up.
func (b *batch) empty() {
	if cap(b.spans) > 8*batchSpans || cap(b.data) > 8*batchData {
		*b = batch{}
	}
	*b = batch{b.packets[:0], b.bunches[:0], b.blocks[:0], b.spans[:0], b.events[:0], b.data[:0]}
}
