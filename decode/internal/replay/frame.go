package replay

import (
	"io"
	"math"
	"slices"

	"repprof/internal/bitio"
	"repprof/internal/wire"
)

// A frame is one tick of the recorder. Its readers last until the next frame is read.
//
//	level index       32
//	time              float
//	field exports     packed count; entries           from demo version 10
//	object exports    packed count; size, reference   from demo version 10
//	streaming levels  packed count; a name each, or without level streaming two names and a transform
//	side data's size  64                              with level streaming
//	side data         packed bits (0 ends), packed object, whole bytes
//	game data         64-bit size, bytes              with game data
//	packets           packed level (with level streaming), 32-bit size (0 ends), bytes
type frame struct {
	seconds float64
	fields  []fieldExport
	objects []bitio.Reader
	packets [][]byte
}

// read has no effect but on f, since a frame that does not fit the buffer is read again.
func (f *frame) read(r *bitio.Reader, buf []byte, h *header, transformBits int) {
	f.fields, f.objects, f.packets = f.fields[:0], f.objects[:0], f.packets[:0]
	r.Advance(32)
	if f.seconds = float64(math.Float32frombits(uint32(r.Uint(32)))); !(math.Abs(f.seconds) < maxSeconds) {
		r.Fail()
	}
	if h.demoVersion >= demoFrameExports {
		for n := readEntries(r); n > 0 && r.OK(); n-- {
			f.fields = append(f.fields, readFieldExport(r, h.netVersion, false))
		}
		for n := readEntries(r); n > 0 && r.OK(); n-- {
			f.objects = append(f.objects, r.Sub(8*readCount(r)))
		}
	}
	streaming := h.flags&flagLevelStreaming != 0
	for n := readEntries(r); n > 0 && r.OK(); n-- {
		if wire.SkipString(r); !streaming {
			wire.SkipString(r)
			r.Skip(transformBits)
		}
	}
	if streaming {
		r.Advance(64)
	}
	for bits := r.Length(); bits > 0; bits = r.Length() {
		r.Packed()
		r.Skip((bits + 7) &^ 7)
	}
	if h.flags&flagGameData != 0 {
		r.Skip(8 * int(min(r.Wide(64), maxFrameBytes)))
	}
	for r.OK() {
		if streaming {
			r.Packed()
		}
		size := readCount(r)
		if size == 0 {
			return
		}
		if size > maxPacketBytes || len(f.packets) == maxFrameEntries {
			r.Fail()
		}
		start := r.Pos() / 8
		if r.Skip(8 * size); r.OK() {
			f.packets = append(f.packets, buf[start:start+size])
		}
	}
}

func readEntries(r *bitio.Reader) uint64 {
	n := r.Packed()
	if n > maxFrameEntries {
		r.Fail()
	}
	return n
}

// A frameReader reads the frames of an extent through a buffer that grows to hold the largest.
type frameReader struct {
	frame
	header        *header
	transformBits int
	data          io.ReaderAt
	unread        extent
	buf           []byte
	pos           int // of the next frame in buf
	err           error
}

func (f *frameReader) reset(e extent) { f.unread, f.buf, f.pos = e, f.buf[:0], 0 }

// left is the number of bytes from the next frame to the end of the extent.
func (f *frameReader) left() int64 { return int64(len(f.buf)-f.pos) + f.unread.size }

// offset is where the next frame starts in the file.
func (f *frameReader) offset() int64 { return f.unread.offset - int64(len(f.buf)-f.pos) }

// next reads a frame. It reports false at the end, and at a frame that does not parse.
func (f *frameReader) next() bool {
	for more := true; more; more = f.fill() {
		var r bitio.Reader
		r.Reset(f.buf[:cap(f.buf)], 8*f.pos, 8*len(f.buf))
		if f.frame.read(&r, f.buf, f.header, f.transformBits); r.OK() {
			f.pos = r.Pos() / 8
			return true
		}
	}
	return false
}

// fill reads more behind the frame in hand, and reports whether there was any.
func (f *frameReader) fill() bool {
	const least = 64 << 10
	kept := len(f.buf) - f.pos
	n := int(min(int64(max(kept, least)), f.unread.size, int64(maxFrameBytes-kept)))
	if n == 0 || f.err != nil {
		return false
	}
	f.buf = slices.Grow(append(f.buf[:0], f.buf[f.pos:]...), n+bitio.Slack)[:kept+n]
	f.pos = 0
	if _, f.err = io.ReadFull(io.NewSectionReader(f.data, f.unread.offset, int64(n)), f.buf[kept:]); f.err != nil {
		return false
	}
	f.unread.offset, f.unread.size = f.unread.offset+int64(n), f.unread.size-int64(n)
	return true
}
