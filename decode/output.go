package decode

import "repprof/internal/span"

// A batch is small enough to stay in a core's cache on its way to the sink.
const (
	batchSize  = 32
	maxBatches = 8
	// A packet that grew past this is not kept for reuse.
	maxKeptData, maxKeptSpans = 4 << 10, 1 << 10
	maxKeptPackets            = 2 * batchSize * maxBatches
)

// An output hands packets to the sink, and reuses them afterwards.
type output struct {
	sink span.Sink
	free []*span.Packet
	// updates go with the next packet.
	updates []func()

	// These are set while the sink runs on a goroutine of its own.
	batch      []*span.Packet
	full, done chan []*span.Packet
}

func (o *output) take() *span.Packet {
	if len(o.free) == 0 {
		return new(span.Packet)
	}
	p := o.free[len(o.free)-1]
	o.free = o.free[:len(o.free)-1]
	p.Reset()
	return p
}

func (o *output) recycle(p *span.Packet) {
	if cap(p.Data) <= maxKeptData && cap(p.Spans) <= maxKeptSpans && len(o.free) < maxKeptPackets {
		o.free = append(o.free, p)
	}
}

func (o *output) tell(p *span.Packet) {
	for _, update := range p.Updates {
		update()
	}
	o.sink.Packet(p)
}

func (o *output) deliver(p *span.Packet) {
	if o.full == nil {
		o.tell(p)
		o.recycle(p)
		return
	}
	if o.batch = append(o.batch, p); len(o.batch) == batchSize {
		o.full <- o.batch
		told := <-o.done
		for _, p := range told {
			o.recycle(p)
		}
		o.batch = told[:0]
	}
}

// detach moves the sink to a goroutine of its own, until close.
func (o *output) detach() {
	o.full, o.done = make(chan []*span.Packet, maxBatches+1), make(chan []*span.Packet, maxBatches+1)
	for range maxBatches {
		o.done <- nil
	}
	go func() {
		defer close(o.done)
		for batch := range o.full {
			for _, p := range batch {
				o.tell(p)
			}
			o.done <- batch
		}
	}()
}

// close returns once the sink has seen every packet.
func (o *output) close() {
	if o.full != nil {
		o.full <- o.batch
		close(o.full)
		for range o.done {
		}
		o.full = nil
	}
}
