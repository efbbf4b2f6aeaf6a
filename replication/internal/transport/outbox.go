package transport

import (
	"net/netip"

	"repprof/internal/bitio"
	"repprof/internal/wire"
)

// A Tally counts what an endpoint has written, and the bits that are this
// package's own. The payloads of bunches are for their writer to count.
type Tally struct {
	Packets, Bunches, Bits                       int64
	Handshake, PacketHeader, BunchHeader, Resent int64
}

// An Outbox holds an endpoint's datagrams until they are drained.
type Outbox struct {
	Dialect *wire.Dialect
	Tally   Tally
	// Encryption is nil for an endpoint that has no key.
	Encryption *Encryption

	writer  bitio.Writer
	scratch bitio.Writer // for merging two bunches
	data    []byte
	ready   []datagram
}

type datagram struct {
	to         netip.AddrPort
	start, end int
}

func (o *Outbox) begin(frame *wire.Frame) *bitio.Writer {
	o.writer.Reset()
	frame.Write(&o.writer, o.Dialect)
	return &o.writer
}

// finish queues the datagram that begin started, and returns its size in bits.
func (o *Outbox) finish(frame *wire.Frame, to netip.AddrPort) int64 {
	if o.Encryption == nil {
		frame.Finish(&o.writer, o.Dialect)
	} else {
		o.writer.Bool(true) // the packet's own terminator went through the handler
	}
	start := len(o.data)
	o.data = append(o.data, o.writer.Bytes()...)
	o.ready = append(o.ready, datagram{to, start, len(o.data)})
	bits := int64(8 * (len(o.data) - start))
	o.Tally.Packets++
	o.Tally.Bits += bits
	return bits
}

// Drain hands over each datagram, oldest first. It lasts until send returns.
func (o *Outbox) Drain(send func(to netip.AddrPort, datagram []byte)) {
	for i := 0; i < len(o.ready); i++ {
		d := o.ready[i]
		send(d.to, o.data[d.start:d.end:d.end])
	}
	o.data, o.ready = o.data[:0], o.ready[:0]
}

// An Inbox opens datagrams.
type Inbox struct {
	Dialect *wire.Dialect
	// Frame and Reader describe the last datagram opened.
	Frame  wire.Frame
	Reader bitio.Reader
	// Encryption is nil for an endpoint that has no key.
	Encryption *Encryption

	buffer [wire.MaxPacketBytes + bitio.Slack]byte
}

// Open reads a datagram's frame, and reports whether it has one.
func (in *Inbox) Open(datagram []byte) bool {
	if len(datagram) > wire.MaxPacketBytes {
		return false
	}
	n := copy(in.buffer[:], datagram)
	if in.Encryption == nil {
		in.Frame.Read(&in.Reader, in.buffer[:], n, in.Dialect)
		return in.Reader.OK()
	}
	in.Frame.ReadOuter(&in.Reader, in.buffer[:], n, in.Dialect)
	if !in.Frame.Handshake {
		in.Encryption.open(&in.Reader, in.buffer[:])
	}
	return in.Reader.OK()
}
