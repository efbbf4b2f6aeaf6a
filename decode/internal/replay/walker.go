package replay

import (
	"context"
	"fmt"
	"time"

	"repprof/decode/internal/catalog"
	"repprof/decode/internal/channel"
	"repprof/decode/internal/emit"
	"repprof/decode/span"
	"repprof/internal/bitio"
	"repprof/internal/wire"
)

// A pass is what one walk over the file does with its content.
type pass interface {
	export(e *fieldExport, frame int64)
	// block reports false if the payload does not parse.
	block(w *walker, s *subject, hasProperties bool, payload bitio.Reader) bool
	packet(w *walker)
}

// A walker takes frames apart into packets, bunches and blocks.
type walker struct {
	file *File
	layout
	*knowledge
	pass pass

	frame    int64
	p        span.Packet
	shared   channel.Shared
	channels *channel.Table
	partials map[uint32]*channel.Group
	guids    *catalog.View
	exports  wire.ExportReader // of a frame
	objects  map[*span.Object]*subject

	started bool
	start   float64 // the time of the first packet
	outcome

	values []value
}

// An outcome is what a walk could not read.
type outcome struct {
	unread     int64 // bytes of frames
	faults     int   // packets, bunches and blocks
	firstFault int64 // its packet
	warnings   []string
}

func newWalker(f *File, l layout, k *knowledge, pass pass) *walker {
	w := &walker{
		file: f, layout: l, knowledge: k, pass: pass, shared: channel.Shared{Catalog: &k.catalog},
		partials: map[uint32]*channel.Group{}, guids: new(catalog.GUIDs).View(0), objects: map[*span.Object]*subject{},
	}
	w.channels = w.shared.NewTable(l.bunch, w.guids, w)
	w.channels.Packet, w.channels.SpawnDialect, w.exports.Path = &w.p, l.spawn, w.guids.SetName
	return w
}

func (w *walker) run(ctx context.Context) error {
	frames := frameReader{header: &w.file.header, data: w.file.data, transformBits: w.transformBits}
	for _, stream := range w.file.streams {
		for frames.reset(stream); frames.left() > 0 && frames.next(); {
			if err := w.readFrame(ctx, &frames.frame); err != nil {
				return err
			}
		}
		if frames.err != nil {
			return frames.err
		}
		if w.unread += frames.left(); frames.left() > 0 && !stream.cut && len(w.warnings) < maxWarnings {
			w.warnings = append(w.warnings, fmt.Sprintf("the frame at byte %d is cut short or damaged, so %d bytes from there on are not read",
				frames.offset(), frames.left()))
		}
	}
	w.finish()
	return nil
}

func (w *walker) readFrame(ctx context.Context, f *frame) error {
	w.frame++
	for i := range f.fields {
		w.pass.export(&f.fields[i], w.frame)
	}
	for i := range f.objects {
		w.exports.Read(&f.objects[i])
	}
	for _, data := range f.packets {
		if !w.started {
			w.started, w.start = true, f.seconds
		}
		w.p.Time = max(w.p.Time, time.Duration((f.seconds-w.start)*float64(time.Second)))
		w.p.Frame++
		w.begin(data)
		w.readPacket(data)
		w.end()
		if err := w.check(ctx); err != nil {
			return err
		}
	}
	return w.check(ctx)
}

func (w *walker) check(ctx context.Context) error {
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	held := w.guids.Bytes() + w.shared.HeldBytes + entryBytes*(w.shared.Channels+2*len(w.objects)+2*len(w.partials))
	return (&room{w.room.used + held}).check()
}

func (w *walker) begin(data []byte) {
	p, last := &w.p, w.p
	emit.Reset(p)
	p.Conn, p.File, p.Time, p.Frame, p.Bits = last.Conn, last.File, last.Time, last.Frame, 8*len(data)
	emit.Data(p, data)
}

// end has the pass read the packet's blocks.
func (w *walker) end() {
	p := &w.p
	w.fault(w.channels.Faults)
	w.channels.Faults = 0
	for i := range p.Blocks {
		k := &p.Blocks[i]
		var r bitio.Reader
		r.Reset(p.Data, int(k.Start), int(k.Start+k.Bits))
		k.Spans.From = int32(len(p.Spans))
		if k.Bits > 0 && !w.pass.block(w, w.objects[k.Object], k.HasProperties, r) {
			w.fault(1)
		}
		k.Spans.To = int32(len(p.Spans))
	}
	w.pass.packet(w)
	for _, o := range p.Destroyed {
		delete(w.objects, o)
	}
}

func (w *walker) fault(n int) {
	if w.faults == 0 {
		w.firstFault = w.p.Frame
	}
	w.faults += n
}

func (w *walker) readPacket(data []byte) {
	p, end := &w.p, bitio.Terminated(data)
	var r bitio.Reader
	r.Reset(p.Data, 0, end)
	if !w.bunchesFit(r) {
		w.fault(1)
		p.Broken = true
		emit.Loose(p, w.catalog.Unattributed(w.catalog.None(), span.ReasonBadPacket), 0, int32(p.Bits))
		return
	}
	p.Overhead[span.PacketHeader] = int32(p.Bits - end)
	for r.Left() > 0 {
		b, start := channel.Piece{OnWire: int32(len(p.Bunches))}, int32(r.Pos())
		b.Read(&r, &w.bunch)
		b.Start = int32(r.Pos())
		r.Advance(int(b.Bits))
		p.Overhead[span.BunchHeader] += b.Start - start
		w.channels.Arrive(&b.BunchHeader, b.Start, b.Start-start)
		w.readBunch(&b)
	}
}

func (w *walker) bunchesFit(r bitio.Reader) bool {
	for r.Left() > 0 {
		var h wire.BunchHeader
		h.Read(&r, &w.bunch)
		if r.OK() {
			r.Advance(int(h.Bits))
		}
	}
	return r.Done()
}
