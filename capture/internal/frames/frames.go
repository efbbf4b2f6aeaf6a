// Package frames reads the records of pcap and pcapng files, plain or
// compressed, without looking inside the frames that they hold.
package frames

import (
	"encoding/binary"
	"errors"
	"fmt"
	"io"
)

// The limits on a file. Each is far above what capture programs write.
const (
	// MaxFrame bounds a pcap record. libpcap's own limit is 256 KiB.
	MaxFrame = 1 << 20
	// MaxBlock bounds a pcapng block, as libpcap does.
	MaxBlock = 16 << 20
	// MaxInterfaces bounds the interfaces of one pcapng section.
	MaxInterfaces = 4096
	// MaxWindow bounds the history that a zstd stream may ask for. It admits
	// zstd --long and --ultra.
	MaxWindow = 128 << 20
)

var (
	// ErrNotCapture means that the content is neither pcap nor pcapng.
	ErrNotCapture = errors.New("not a pcap or pcapng capture")
	// ErrEmpty means that there is no content at all.
	ErrEmpty = errors.New("the file is empty")
	// ErrCut means that the content ends inside a record.
	ErrCut = errors.New("the file ends inside a record")
)

// NoPacket is the link type of a record that Wireshark numbers as a frame,
// though it holds no packet.
const NoPacket = -1

// A Frame is one captured packet, from its link header on.
type Frame struct {
	// Data lasts until the next frame is read.
	Data []byte
	// Length is the frame's size before the snap length cut it.
	Length int
	// Time is in nanoseconds since 1970.
	Time int64
	// Link is the LINKTYPE_ number.
	Link int
	// Interface tells a file's interfaces apart, from 1. It is 0 where the
	// format has no interfaces.
	Interface uint32
	// Alone is set where the file has shown that it has only one interface.
	Alone bool
}

// A Reader yields the frames of one file or stream.
type Reader struct {
	in    window
	order byteOrder
	// Exactly one of these is set.
	pcap   *pcapHeader
	pcapng *section
	// Number is Wireshark's number for the last frame read.
	Number int64
	// Dropped counts the packets that the file says its writer lost.
	Dropped int64
}

// NewReader reads the file header, and no further.
func NewReader(src io.Reader) (*Reader, error) {
	r := &Reader{in: newWindow(src)}
	if err := r.start(); err != nil {
		r.Close()
		return nil, err
	}
	return r, nil
}

func (r *Reader) start() error {
	magic, err := r.in.decompress()
	switch {
	case err == io.EOF:
		return ErrEmpty
	case err == ErrCut && r.in.compressed():
		return fmt.Errorf("the compressed file ends before any of it can be read: %w", ErrCut)
	case err == ErrCut:
		return ErrNotCapture
	case err != nil:
		return err
	case binary.LittleEndian.Uint32(magic) == blockSection:
		r.pcapng = new(section)
		return r.checkByteOrder()
	}
	return r.readPcapHeader(magic)
}

// Next overwrites f with the next frame. It ends with io.EOF or ErrCut, or with
// an error that gives the place of the damage.
func (r *Reader) Next(f *Frame) (err error) {
	if r.pcap != nil {
		err = r.nextRecord(f)
	} else {
		err = r.nextPacketBlock(f)
	}
	switch err {
	case nil:
		r.Number++
		return nil
	case io.EOF, ErrCut:
		return err
	}
	return fmt.Errorf("after frame %d, at byte %d: %w", r.Number, r.in.offset(), err)
}

// Close frees the decompressor. It leaves the source open.
func (r *Reader) Close() { r.in.close() }

// damaged reports a record that cannot be. A file whose rest is all zeros, as a
// crash leaves it on some file systems, is only cut.
func (r *Reader) damaged(format string, args ...any) error {
	at := r.in.offset()
	if r.in.onlyZerosLeft() {
		return ErrCut
	}
	r.in.rewind(at)
	return fmt.Errorf("the file is damaged: "+format, args...)
}

// byteOrder is binary.ByteOrder without the calls through an interface.
type byteOrder struct{ big bool }

func (o byteOrder) uint16(b []byte) uint16 {
	if o.big {
		return binary.BigEndian.Uint16(b)
	}
	return binary.LittleEndian.Uint16(b)
}

func (o byteOrder) uint32(b []byte) uint32 {
	if o.big {
		return binary.BigEndian.Uint32(b)
	}
	return binary.LittleEndian.Uint32(b)
}

func (o byteOrder) uint64(b []byte) uint64 {
	if o.big {
		return binary.BigEndian.Uint64(b)
	}
	return binary.LittleEndian.Uint64(b)
}
