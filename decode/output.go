package decode

import "repprof/decode/span"

// A packet that grew past these is not kept for reuse.
const (
	maxKeptData, maxKeptSpans = 128 << 10, 16 << 10
	maxKeptPackets            = 16
)

// An output hands packets to the sink, and reuses them afterwards.
type output struct {
	sink span.Sink
	free []*span.Packet
	// updates go with the next packet.
	updates []func()

	// These are set while the sink runs on a goroutine of its own.
	batch      *batch
	full, done chan *batch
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

func tell(sink span.Sink, p *span.Packet) {
	for _, update := range p.Updates {
		update()
	}
	sink.Packet(p)
}

func (o *output) deliver(p *span.Packet) {
	if o.batch == nil {
		tell(o.sink, p)
	} else if o.batch.add(p); o.batch.isFull() {
		o.full <- o.batch
		o.batch = <-o.done
		o.batch.empty()
	}
	o.recycle(p)
}

// detach moves the sink to a goroutine of its own, until close.
func (o *output) detach() {
	const batches = 8
	sink, full, done := o.sink, make(chan *batch, batches), make(chan *batch, batches)
	o.batch, o.full, o.done = new(batch), full, done
	for range batches - 1 {
		done <- new(batch)
	}
	go func() {
		defer close(done)
		for b := range full {
			// Read b once: it shares a cache line with the batch that is being filled.
			packets := b.packets
			for i := range packets {
				tell(sink, &packets[i])
			}
			done <- b
		}
	}()
}

// close returns once the sink has seen every packet.
func (o *output) close() {
	if o.batch != nil {
		o.full <- o.batch
		close(o.full)
		for range o.done {
		}
		o.batch = nil
	}
}
