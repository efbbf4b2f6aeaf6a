package frames

import (
	"encoding/binary"
	"io"
	"math"
)

// MaxComment is the most bytes that an option of pcapng holds.
const MaxComment = math.MaxUint16

const optionComment = 1

// An Annotator rewrites a file as pcapng, one block at a time, with comments on its packets.
type Annotator struct {
	r *Reader
	// comment gives a frame's comment, or "" for none. One past MaxComment is cut.
	comment func(frame int64) string
	begun   bool
	body    []byte
}

// NewAnnotator takes a Reader from which no frame has been read.
func NewAnnotator(r *Reader, comment func(frame int64) string) *Annotator {
	return &Annotator{r: r, comment: comment}
}

// AppendNext appends the next block. It ends with io.EOF, also where the file is cut short.
func (a *Annotator) AppendNext(b []byte) (_ []byte, err error) {
	if a.r.pcap != nil {
		b, err = a.appendRecord(b)
	} else {
		b, err = a.appendBlock(b)
	}
	if err == ErrCut {
		err = io.EOF
	}
	return b, err
}

func (a *Annotator) appendRecord(b []byte) ([]byte, error) {
	if !a.begun {
		a.begun = true
		return Format{Pcapng: true}.AppendHeader(b, uint16(a.r.pcap.link)), nil
	}
	var f Frame
	if err := a.r.Next(&f); err != nil {
		return b, err
	}
	a.setPacket(le, &f, uint64(f.Time))
	return appendBlock(b, le, blockPacket, a.withComment(le, a.comment(a.r.Number), nil)), nil
}

// appendBlock copies a block as it is, so that interfaces, names, secrets and earlier comments stay.
func (a *Annotator) appendBlock(b []byte) ([]byte, error) {
	r := a.r
	kind, body, err := r.nextBlock()
	if err != nil {
		return b, err
	}
	var f Frame
	isFrame, err := r.readBlock(&f, kind, body)
	if err != nil {
		return b, err
	}
	var order binary.AppendByteOrder = binary.LittleEndian
	if r.order.big {
		order = binary.BigEndian
	}
	var comment string
	if isFrame {
		r.Number++
		comment = a.comment(r.Number)
	}
	switch {
	case kind == blockSection: // its length, if it gave one, no longer holds
		a.body = append(order.AppendUint64(append(a.body[:0], body[:8]...), math.MaxUint64), body[16:]...)
		body = a.body
	case comment == "" || f.Link == NoPacket:
	case kind == blockSimplePacket: // it has no place for a comment
		a.setPacket(order, &f, 0)
		kind, body = blockPacket, a.withComment(order, comment, nil)
	default:
		options := pad(packetHeader + len(f.Data))
		a.body = append(a.body[:0], body[:options]...)
		body = a.withComment(order, comment, body[options:])
	}
	return appendBlock(b, order, kind, body), nil
}

// setPacket starts the body of a packet block of the first interface.
func (a *Annotator) setPacket(order binary.AppendByteOrder, f *Frame, ticks uint64) {
	a.body = a.body[:0]
	for _, word := range []uint32{0, uint32(ticks >> 32), uint32(ticks), uint32(len(f.Data)), uint32(f.Length)} {
		a.body = order.AppendUint32(a.body, word)
	}
	a.body = appendPadded(a.body, f.Data)
}

// withComment ends the body with the comment, and then the options that it had.
func (a *Annotator) withComment(order binary.AppendByteOrder, comment string, options []byte) []byte {
	if comment == "" {
		return a.body
	}
	comment = comment[:min(len(comment), MaxComment)]
	a.body = order.AppendUint16(order.AppendUint16(a.body, optionComment), uint16(len(comment)))
	a.body = append(appendPadded(a.body, comment), options...)
	if len(options) == 0 {
		a.body = order.AppendUint32(a.body, optionEnd)
	}
	return a.body
}

func appendPadded[T string | []byte](b []byte, data T) []byte {
	return append(append(b, data...), "\x00\x00\x00"[:pad(len(data))-len(data)]...)
}

func appendBlock(b []byte, order binary.AppendByteOrder, kind uint32, body []byte) []byte {
	size := uint32(blockFraming + len(body))
	return order.AppendUint32(append(order.AppendUint32(order.AppendUint32(b, kind), size), body...), size)
}
