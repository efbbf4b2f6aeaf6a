package replay

import (
	"context"
	"fmt"
	"time"

	"repprof/decode/span"
	"repprof/internal/bitio"
	"repprof/internal/wire"
)

// A pass is what one walk over the file does with its content.
type pass interface {
	export(e *fieldExport, frame int64)
	// block reports false if the payload does not parse.
	block(w *walker, s *subject, hasProperties bool, payload bitio.Reader) bool
	// loose is told bits that lie in no block. A nil subject is no object.
	loose(w *walker, s *subject, reason string, start, bits int)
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
	strays   []stray
	channels map[uint32]*channel
	paths    map[uint64]*path
	exports  wire.ExportReader
	held     room // what is dropped with the walker

	started bool
	start   float64 // the time of the first packet
	outcome

	guids  []uint64
	values []value
}

// An outcome is what a walk could not read.
type outcome struct {
	unread     int64 // bytes of frames
	faults     int   // packets, bunches and blocks
	firstFault int64 // its packet
	warnings   []string
}

// A stray is a run of bits in no block. They are told last, so that their spans lie together.
type stray struct {
	subject     *subject
	reason      string
	start, bits int
}

func newWalker(f *File, l layout, k *knowledge, pass pass) *walker {
	w := &walker{file: f, layout: l, knowledge: k, pass: pass, channels: map[uint32]*channel{}, paths: map[uint64]*path{}}
	w.exports.Path = w.setPath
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
	return (&room{w.room.used + w.held.used}).check()
}

func (w *walker) begin(data []byte) {
	p, last := &w.p, w.p
	p.Reset()
	p.Conn, p.File, p.Time, p.Frame, p.Bits = last.Conn, last.File, last.Time, last.Frame, 8*len(data)
	w.appendData(data)
}

// appendData adds to the packet's data, and returns the offset of the first bit.
func (w *walker) appendData(data []byte) int {
	var slack [bitio.Slack]byte
	start := 8 * len(w.p.Data)
	w.p.Data = append(append(w.p.Data, data...), slack[:]...)
	return start
}

func (w *walker) end() {
	w.p.Loose.From = int32(len(w.p.Spans))
	for _, s := range w.strays {
		w.pass.loose(w, s.subject, s.reason, s.start, s.bits)
	}
	w.p.Loose.To, w.strays = int32(len(w.p.Spans)), w.strays[:0]
	w.pass.packet(w)
}

func (w *walker) fault() {
	if w.faults++; w.faults == 1 {
		w.firstFault = w.p.Frame
	}
}

// giveUp leaves bits unattributed.
func (w *walker) giveUp(s *subject, reason string, start, end int) {
	if end > start {
		w.strays = append(w.strays, stray{s, reason, start, end - start})
	}
}

func (w *walker) readPacket(data []byte) {
	p, end := &w.p, bitio.Terminated(data)
	var r bitio.Reader
	r.Reset(p.Data, 0, end)
	if !w.bunchesFit(r) {
		w.fault()
		p.Broken = true
		w.giveUp(nil, span.ReasonBadPacket, 0, p.Bits)
		return
	}
	p.Overhead[span.PacketHeader] = int32(p.Bits - end)
	for r.Left() > 0 {
		var h wire.BunchHeader
		start := r.Pos()
		h.Read(&r, &w.bunch)
		p.Overhead[span.BunchHeader] += int32(r.Pos() - start)
		p.Bunches = append(p.Bunches, span.Bunch{
			Flags: span.OnWire | span.FlagsOf(&h), Channel: h.Channel, Start: int32(r.Pos()), HeaderBits: int32(r.Pos() - start), Bits: h.Bits,
		})
		w.readBunch(&h, r.Sub(int(h.Bits)))
	}
}

func (w *walker) bunchesFit(r bitio.Reader) bool {
	for r.Left() > 0 {
		var h wire.BunchHeader
		if h.Read(&r, &w.bunch); r.OK() {
			r.Advance(int(h.Bits))
		}
	}
	return r.Done()
}
