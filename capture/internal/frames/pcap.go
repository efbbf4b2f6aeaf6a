package frames

import "fmt"

// The magic numbers of pcap, which also give its byte order.
const (
	magicMicro    = 0xa1b2c3d4
	magicNano     = 0xa1b23c4d
	magicModified = 0xa1b2cd34 // Kuznetzov's, still written by some routers
)

// The sizes of pcap's headers.
//
//	file:   magic 4, version 2+2, unused 8, snap length 4, link type 4
//	record: seconds 4, fraction 4, captured length 4, original length 4
//	        and, if modified: interface 4, protocol 2, packet type 1, padding 1
const (
	pcapFileHeader     = 24
	pcapRecordHeader   = 16
	pcapModifiedHeader = 24
)

type pcapHeader struct {
	link         int
	recordHeader int
	tick         int64 // in nanoseconds
}

func (r *Reader) readPcapHeader(magic []byte) error {
	h := pcapHeader{recordHeader: pcapRecordHeader, tick: 1000}
	r.order.big = magic[0] == magicMicro>>24
	switch r.order.uint32(magic) {
	case magicMicro:
	case magicNano:
		h.tick = 1
	case magicModified:
		h.recordHeader = pcapModifiedHeader
	default:
		return notCapture(magic)
	}
	b, err := r.in.peek(pcapFileHeader)
	if err != nil {
		return err
	}
	if major := r.order.uint16(b[4:]); major != 2 {
		return fmt.Errorf("pcap version %d.%d is not known", major, r.order.uint16(b[6:]))
	}
	// The snap length is often wrong, so it is ignored. The link type's upper
	// half describes the frame check sequence.
	h.link = int(r.order.uint32(b[20:]) & 0xffff)
	r.in.skip(pcapFileHeader)
	r.pcap = &h
	return nil
}

func (r *Reader) nextRecord(f *Frame) error {
	h := r.pcap
	b, err := r.in.peek(h.recordHeader)
	if err != nil {
		return err
	}
	seconds, fraction := int64(r.order.uint32(b)), int64(r.order.uint32(b[4:]))*h.tick
	captured, length := r.order.uint32(b[8:]), r.order.uint32(b[12:])
	// pcap has no marks between records. Only these checks can notice a lost step.
	switch {
	case captured > MaxFrame:
		return r.damaged("a record of %d bytes is above the limit of %d", captured, MaxFrame)
	case length > maxLength, captured == 0 && length == 0:
		return r.damaged("a record claims a packet of %d bytes", length)
	case length != 0 && captured > length+maxPseudoHeader:
		return r.damaged("a record holds %d bytes of a packet of %d", captured, length)
	case fraction >= 2e9:
		return r.damaged("a record's time is impossible")
	}
	size := h.recordHeader + int(captured)
	if b, err = r.in.peek(size); err != nil {
		return err
	}
	r.in.skip(size)
	f.Data, f.Length = b[h.recordHeader:], int(max(length, captured))
	f.Time, f.Link, f.Interface, f.Alone = seconds*1e9+fraction, h.link, 0, true
	if h.recordHeader == pcapModifiedHeader {
		f.Interface, f.Alone = r.order.uint32(b[16:])+1, false
	}
	return nil
}

const (
	// maxLength bounds a packet's size before the snap length.
	maxLength = 64 << 20
	// maxPseudoHeader is what some writers leave out of the original length.
	maxPseudoHeader = 256
)
