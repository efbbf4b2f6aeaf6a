package replay

import (
	"maps"
	"slices"

	"repprof/decode/span"
	"repprof/internal/bitio"
	"repprof/internal/wire"
)

// A channel lasts from the first bunch with its index to a close.
type channel struct {
	index   uint32
	name    uint32
	actor   *object
	objects map[uint64]*object

	// These hold a partial bunch so far. A replay has no loss, so its pieces come in order.
	first          wire.BunchHeader
	pieces, slices int
	joined         bitio.Writer
}

func (ch *channel) subject() *subject {
	if ch.actor == nil {
		return nil
	}
	return ch.actor.subject
}

func (w *walker) readBunch(h *wire.BunchHeader, r bitio.Reader) {
	ch := w.channels[h.Channel]
	if ch == nil {
		ch = &channel{index: h.Channel, name: wire.NameActor}
		w.channels[h.Channel] = ch
		w.held.take(channelBytes)
	}
	if h.Open || h.Reliable {
		ch.name = h.Name
	}
	if start := r.Pos(); h.HasExports {
		if w.readExports(&r); r.OK() {
			w.p.Overhead[span.Export] += int32(r.Pos() - start)
		} else {
			w.fault()
			w.giveUp(ch.subject(), span.ReasonBadBunch, start, r.End())
			r.Seek(r.End(), r.End())
		}
	}
	if h.Partial {
		w.join(ch, h, r)
		return
	}
	told := &w.p.Bunches[len(w.p.Bunches)-1]
	told.Pieces, told.Slices = 1, 1
	w.deliver(ch, h, told, r)
}

// readExports reads what leads a bunch of the oldest replays: field exports, or else objects.
func (w *walker) readExports(r *bitio.Reader) {
	if r.Peek()&1 == 0 {
		w.exports.ReadBunch(r)
		return
	}
	r.Advance(1)
	for n := r.Uint(32); n > 0 && r.OK(); n-- {
		if e := readFieldExport(r, w.file.netVersion, true); r.OK() {
			w.pass.export(&e, w.frame)
		}
	}
}

func (w *walker) join(ch *channel, h *wire.BunchHeader, r bitio.Reader) {
	switch {
	case h.Initial:
		if w.abandon(ch) {
			w.fault()
		}
		ch.first = *h
	case ch.pieces == 0 || ch.joined.Len()+r.Left() > 8*maxJoinedBytes:
		w.fault()
		w.abandon(ch)
		w.giveUp(ch.subject(), span.ReasonUnfinished, r.Pos(), r.End())
		return
	}
	ch.pieces++
	if ch.first.HasExports = ch.first.HasExports || h.HasExports; r.Left() > 0 {
		ch.slices++
		w.held.take(-len(ch.joined.Bytes()))
		ch.joined.Copy(w.p.Data, r.Pos(), r.Left())
		w.held.take(len(ch.joined.Bytes()))
	}
	if h.CustomDone {
		// All up to here was exports, of a kind whose layout is not known.
		w.p.Overhead[span.Export] += int32(ch.joined.Len())
		w.held.take(-len(ch.joined.Bytes()))
		ch.joined.Reset()
		ch.slices = 0
	}
	if !h.Final {
		return
	}
	whole := ch.first
	whole.Close, whole.HasMustBeMapped = h.Close, h.HasMustBeMapped
	told := span.Bunch{Flags: span.FlagsOf(&whole), Channel: ch.index, Pieces: count16(ch.pieces), Slices: count16(ch.slices)}
	start, end := w.takeJoined(ch)
	told.Start, told.Bits = int32(start), int32(end-start)
	r.Reset(w.p.Data, start, end)
	w.deliver(ch, &whole, &told, r)
	w.p.Bunches = append(w.p.Bunches, told)
}

func count16(n int) uint16 { return uint16(min(n, 1<<16-1)) }

// takeJoined moves a channel's pieces into the packet's data.
func (w *walker) takeJoined(ch *channel) (start, end int) {
	start = w.appendData(ch.joined.Bytes())
	end = start + ch.joined.Len()
	w.held.take(-len(ch.joined.Bytes()))
	ch.pieces, ch.slices, ch.joined = 0, 0, bitio.Writer{}
	return start, end
}

// abandon gives up on a partial bunch, and reports whether there was one.
func (w *walker) abandon(ch *channel) bool {
	if ch.pieces == 0 {
		return false
	}
	start, end := w.takeJoined(ch)
	w.giveUp(ch.subject(), span.ReasonUnfinished, start, end)
	return true
}

// finish tells what the recording's end left unfinished, in packets that were never sent.
func (w *walker) finish() {
	for _, index := range slices.Sorted(maps.Keys(w.channels)) {
		if w.begin(nil); w.abandon(w.channels[index]) {
			w.end()
		}
	}
	w.begin(nil)
	w.p.Events = []span.Event{{Kind: span.Ended}}
	w.end()
}

const channelBytes = 2 * entryBytes

// deliver reads a whole bunch.
func (w *walker) deliver(ch *channel, h *wire.BunchHeader, told *span.Bunch, r bitio.Reader) {
	told.Flags |= span.Delivered
	if ch.name == wire.NameActor {
		w.readActorBunch(ch, h, told, r)
	} else {
		told.Flags |= span.NoActor
		w.p.Overhead[span.Control] += int32(r.Left())
	}
	if h.Close {
		w.abandon(ch)
		w.held.take(-channelBytes - len(ch.objects)*objectBytes)
		delete(w.channels, ch.index)
	}
}
