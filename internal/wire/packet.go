package wire

import (
	"encoding/binary"

	"repprof/internal/bitio"
)

// Sequence numbers, and the ack history.
const (
	SeqBits         = 14
	SeqMask         = 1<<SeqBits - 1
	MaxHistoryWords = 8
	HistoryBits     = 32 * MaxHistoryWords
	AnchorBits      = 16
	// resyncCode stands in place of the history's size while its sender resynchronises.
	resyncCode = 15
	// NoJitterClock is the jitter clock that a receiver ignores.
	NoJitterClock = 1023
)

// SeqDiff returns how far packet sequence a is ahead of b; negative if behind.
func SeqDiff(a, b int) int { return (a-b+1<<(SeqBits-1))&SeqMask - 1<<(SeqBits-1) }

// A Frame leads every datagram.
//
//	magic       0-32
//	session id  2     with SessionIDs
//	client id   3     with SessionIDs
//	handshake   1     with Handlers
type Frame struct {
	SessionID, ClientID uint8
	Handshake           bool
}

// Read reads the frame of the datagram in the first n bytes of buf, and leaves r
// on what lies between it and the terminators. The magic is not compared.
func (f *Frame) Read(r *bitio.Reader, buf []byte, n int, d *Dialect) {
	f.ReadOuter(r, buf, n, d)
	if f.Handshake || !r.OK() {
		return
	}
	r.Advance(d.PrefixBits)
	if d.Handlers {
		DropTerminator(r)
	}
}

// ReadOuter is Read for a packet that handlers may have changed. It leaves r on
// what they wrote, from their flags up to the last terminator.
func (f *Frame) ReadOuter(r *bitio.Reader, buf []byte, n int, d *Dialect) {
	r.Reset(buf, 0, bitio.Terminated(buf[:n]))
	*f = Frame{}
	r.Advance(d.MagicBits)
	if d.SessionIDs {
		f.SessionID, f.ClientID = uint8(r.Uint(2)), uint8(r.Uint(3))
	}
	if d.Handlers {
		f.Handshake = r.Bool()
	}
}

// PeekHandshake reports whether a datagram, which ends in bitio.Slack, has the handshake bit
// of a dialect with Handlers.
func PeekHandshake(buf []byte, d *Dialect) bool {
	at := d.MagicBits
	if d.SessionIDs {
		at += 5
	}
	return buf[at>>3]>>(at&7)&1 != 0
}

// DropTerminator takes the set bit that ends a packet off the end of r.
func DropTerminator(r *bitio.Reader) {
	if r.Left() <= 0 || r.PeekAt(r.End()-1)&1 == 0 {
		r.Fail()
		return
	}
	r.Seek(r.Pos(), r.End()-1)
}

// Write starts a datagram.
func (f *Frame) Write(w *bitio.Writer, d *Dialect) {
	w.Uint(uint64(d.Magic), d.MagicBits)
	if d.SessionIDs {
		w.Uint(uint64(f.SessionID), 2)
		w.Uint(uint64(f.ClientID), 3)
	}
	if d.Handlers {
		w.Bool(f.Handshake)
	}
	if !f.Handshake {
		w.Uint(0, d.PrefixBits)
	}
}

// Finish ends a datagram with its terminators.
func (f *Frame) Finish(w *bitio.Writer, d *Dialect) {
	if d.Handlers && !f.Handshake {
		w.Bool(true)
	}
	w.Bool(true)
}

// A PacketHeader follows the Frame of a data packet.
//
//	history words - 1  4   from net version 44, 15 is 8 words while resynchronising
//	ack                14
//	sequence           14
//	history            32 a word
//	history anchor     16  from net version 44
//	has info           1
//	jitter clock       10  with info
//	has frame time     1   with info
//	frame time         8   with that bit, from the server only
type PacketHeader struct {
	Seq, Ack     int
	HistoryWords int
	History      [MaxHistoryWords]uint32
	// A side is Resyncing when it has more to ack than its history holds. It then
	// discards what arrives: Ack goes on rising, but the history stays at the Anchor.
	// At other times the Anchor is Ack, and Write ignores it.
	Resyncing    bool
	Anchor       int
	HasInfo      bool
	JitterClock  uint16
	HasFrameTime bool
	FrameTime    uint8
}

// Delivered reports whether the history says that packet Ack - back arrived.
func (h *PacketHeader) Delivered(back int) bool {
	if h.Resyncing {
		back -= SeqDiff(h.Ack, h.Anchor)
	}
	return back >= 0 && back < 32*h.HistoryWords && h.History[back>>5]>>(back&31)&1 != 0
}

// Reach is how many packets, from Ack back, the header tells the fate of.
func (h *PacketHeader) Reach() int {
	if h.Resyncing {
		return SeqDiff(h.Ack, h.Anchor) + HistoryBits
	}
	return 32 * h.HistoryWords
}

// Anchored reports whether h, read at net version 44, has an anchor that an engine
// would write. In an older packet those bits hold the clock.
func (h *PacketHeader) Anchored() bool {
	return h.Anchor == h.Ack || h.Resyncing && h.Anchor <= SeqMask && SeqDiff(h.Ack, h.Anchor) > 0
}

// PeekSequences reads no more than the sequence and the ack of a data packet, which
// ends in bitio.Slack. It reports false if the packet is too short to hold them.
func PeekSequences(buf []byte, d *Dialect) (seq, ack int, ok bool) {
	at := d.MagicBits + d.PrefixBits + 4
	if d.SessionIDs {
		at += 5
	}
	if d.Handlers {
		at++
	}
	if at+2*SeqBits > 8*(len(buf)-bitio.Slack) {
		return 0, 0, false
	}
	word := binary.LittleEndian.Uint64(buf[at>>3:]) >> (at & 7)
	return int(word>>SeqBits) & SeqMask, int(word) & SeqMask, true
}

// Read overwrites h.
func (h *PacketHeader) Read(r *bitio.Reader, d *Dialect, fromServer bool) {
	*h = PacketHeader{}
	h.HistoryWords, h.Ack, h.Seq = int(r.Uint(4))+1, int(r.Uint(SeqBits)), int(r.Uint(SeqBits))
	anchored := d.NetVersion >= VersionHistoryAnchor
	switch {
	case h.HistoryWords <= MaxHistoryWords:
	case anchored:
		h.Resyncing, h.HistoryWords = h.HistoryWords-1 == resyncCode, MaxHistoryWords
	default:
		h.HistoryWords = 0
		r.Fail()
	}
	for i := range h.HistoryWords {
		h.History[i] = uint32(r.Uint(32))
	}
	if anchored {
		h.Anchor = int(r.Uint(AnchorBits))
	}
	r.Advance(d.AfterHistoryBits)
	if h.HasInfo = r.Bool(); h.HasInfo {
		h.JitterClock = uint16(r.Uint(10))
		if h.HasFrameTime = r.Bool(); h.HasFrameTime && fromServer {
			h.FrameTime = uint8(r.Uint(8))
		}
	}
}

// Write writes at least one history word.
func (h *PacketHeader) Write(w *bitio.Writer, d *Dialect, fromServer bool) {
	words := max(h.HistoryWords, 1)
	code, anchor := words-1, h.Ack
	if h.Resyncing {
		words, code, anchor = MaxHistoryWords, resyncCode, h.Anchor
	}
	w.Uint(uint64(code), 4)
	w.Uint(uint64(h.Ack), SeqBits)
	w.Uint(uint64(h.Seq), SeqBits)
	for _, word := range h.History[:words] {
		w.Uint(uint64(word), 32)
	}
	if d.NetVersion >= VersionHistoryAnchor {
		w.Uint(uint64(anchor), AnchorBits)
	}
	w.Uint(0, d.AfterHistoryBits)
	if w.Bool(h.HasInfo) {
		w.Uint(uint64(h.JitterClock), 10)
		if w.Bool(h.HasFrameTime) && fromServer {
			w.Uint(uint64(h.FrameTime), 8)
		}
	}
}
