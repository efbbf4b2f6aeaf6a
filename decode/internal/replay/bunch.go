package replay

import (
	"maps"
	"slices"

	"repprof/decode/internal/channel"
	"repprof/decode/span"
	"repprof/internal/bitio"
)

// readBunch takes a bunch of the packet. A replay has no loss, so each one's turn has come.
func (w *walker) readBunch(b *channel.Piece) {
	if b.HasExports && !w.readFieldExports(b) {
		w.channels.ReadExports(b)
	}
	if b.Partial && !w.join(b) {
		return
	}
	if !w.channels.Deliver(b) {
		w.p.Overhead[span.Control] += b.Bits
	}
}

// readFieldExports reads what leads a bunch of the oldest replays. It reports
// false if that is not whole field exports, and so should be objects.
func (w *walker) readFieldExports(b *channel.Piece) bool {
	var r bitio.Reader
	r.Reset(w.p.Data, int(b.Start), int(b.Start+b.Bits))
	if !r.Bool() {
		return false
	}
	for n := r.Uint(32); n > 0 && r.OK(); n-- {
		e := readFieldExport(&r, w.file.netVersion, true)
		if r.OK() {
			w.pass.export(&e, w.frame)
		}
	}
	if !r.OK() {
		return false
	}
	bits := int32(r.Pos()) - b.Start
	w.p.Overhead[span.Export] += bits
	w.p.Bunches[b.OnWire].ExportBits += bits
	b.Start, b.Bits = b.Start+bits, b.Bits-bits
	return true
}

// join reports whether b has become a whole bunch.
func (w *walker) join(b *channel.Piece) bool {
	g := w.partials[b.Channel]
	if g == nil {
		g = new(channel.Group)
		w.partials[b.Channel] = g
	}
	interrupts := b.Initial && g.Begun()
	taken := w.channels.Join(g, b, true)
	if interrupts || !taken {
		w.fault(1)
	}
	if !g.Begun() {
		delete(w.partials, b.Channel)
	}
	return taken && b.Final
}

// finish reports what the recording's end left unfinished, in packets that were never sent.
func (w *walker) finish() {
	for _, index := range slices.Sorted(maps.Keys(w.partials)) {
		w.begin(nil)
		w.channels.Abandon(w.partials[index])
		w.end()
	}
	w.begin(nil)
	w.channels.FlushExports()
	w.p.Events = []span.Event{{Kind: span.Ended}}
	w.end()
}
