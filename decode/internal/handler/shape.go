package handler

import (
	"repprof/internal/bitio"
	"repprof/internal/encryption"
	"repprof/internal/wire"
)

// A Kind is one of the engine's packet handlers, in one of its forms.
type Kind uint8

// The kinds.
const (
	None Kind = iota
	GCMByte
	AES
	GCMBit
	DTLS
	OodleByte
	OodleBit
)

// String is the handler's name in a profile.
func (k Kind) String() string {
	return [...]string{"", "AES-GCM", "AES", "AES-GCM", "DTLS", "Oodle", "Oodle"}[k]
}

// Compresses reports whether the handler is Oodle, and not one that encrypts.
func (k Kind) Compresses() bool { return k >= OodleByte }

// A Shape is a handler, and the number of idle flag bits before its own.
type Shape struct {
	Kind   Kind
	offset int
}

// FlagsBits is the prefix that a plain packet has at least, beside this shape.
func (s Shape) FlagsBits() int {
	if s.Kind == GCMByte || s.Kind == OodleByte {
		return s.offset + 8
	}
	return s.offset + 1
}

// shapes lists what a packet can look like. Encryption is always outermost. Where
// two fit equally well the earlier is the one that fewer packets would fit by chance.
var shapes = [...]Shape{
	{DTLS, 0}, {GCMByte, 0}, {AES, 0}, {GCMBit, 0},
	{OodleBit, 0}, {OodleBit, 1}, {OodleBit, 2}, {OodleBit, 8}, {OodleBit, 9},
	{OodleByte, 0}, {OodleByte, 1}, {OodleByte, 2}, {OodleByte, 8}, {OodleByte, 9},
}

// body returns a reader of what lies between a data packet's frame and the handler
// terminator. The datagram is data without its bitio.Slack.
func body(data []byte, d *wire.Dialect) (r bitio.Reader) {
	var frame wire.Frame
	frame.ReadOuter(&r, data, len(data)-bitio.Slack, d)
	if !d.Handlers || frame.Handshake {
		r.Fail()
	}
	return r
}

// A survey counts the packets of a connection that fit each shape.
type survey struct {
	fits [len(shapes)]int
	// nonces has the last byte-form nonce of each end.
	nonces [2]nonce
}

// A nonce of the byte form has a counter between parts that never change.
type nonce struct{ fixed, counter uint64 }

// observe counts a packet that one end sent, for each shape that it fits and whose
// flag lies within prefixBits. Decryption may have cut zero bits off its end.
func (s *survey) observe(r bitio.Reader, end, prefixBits int, decrypted bool) {
	for i, shape := range shapes {
		if shape.FlagsBits() <= prefixBits && s.fit(shape, r, end, decrypted) {
			s.fits[i]++
		}
	}
}

// best returns the shape that most packets have fitted, and how many did. Behind
// encryption that is undone, only compression can lie.
func (s *survey) best(decrypted bool) (best Shape, packets int) {
	for i, n := range s.fits {
		// Each end's first nonce fits whatever it is, so it is the weaker evidence.
		better := n > packets || n == packets && best.Kind == GCMByte && n < enoughShaped
		if better && (!decrypted || shapes[i].Kind.Compresses()) {
			best, packets = shapes[i], n
		}
	}
	return best, packets
}

func (s *survey) fit(shape Shape, r bitio.Reader, end int, decrypted bool) bool {
	switch shape.Kind {
	case GCMByte:
		return encryption.GCMByte.Fits(r) && s.countsOn(r, end)
	case GCMBit:
		return encryption.GCMBit.Fits(r)
	case AES:
		return encryption.AES.Fits(r)
	case DTLS:
		return isDTLS(r)
	}
	_, _, ok := shape.oodleSizes(r, decrypted)
	return ok
}

// countsOn reports whether the nonce at r follows on from that end's last one.
func (s *survey) countsOn(r bitio.Reader, end int) bool {
	const maxGap = 1 << 20
	first, counter := r.Uint(8), r.Wide(64)
	last, next := s.nonces[end], nonce{first | r.Uint(24)<<8, counter}
	s.nonces[end] = next
	return last.fixed == 0 || last.fixed == next.fixed && next != last && next.counter-last.counter+maxGap < 2*maxGap
}

// isDTLS looks for the handler's two flags, and then the header of a record.
func isDTLS(r bitio.Reader) bool {
	const (
		firstType, lastType = 20, 23
		versionMajor        = 0xFE
	)
	active, _ := r.Bool(), r.Bool()
	recordType, major := r.Uint(8), r.Uint(8)
	r.Advance(8 * (1 + 2 + 6)) // minor version, epoch, sequence
	length := int(r.Uint(8)<<8 | r.Uint(8))
	return active && recordType >= firstType && recordType <= lastType && major == versionMajor && r.Left()%8 == 0 && 8*length <= r.Left()
}

// oodleSizes returns a compressed packet's size in bytes, and its size before.
//
//	bit form   1 bit; the plain size - 1, in 10 bits
//	byte form  the plain size b; from 252 on a byte c follows, and the size is b + 4c
func (s Shape) oodleSizes(r bitio.Reader, decrypted bool) (compressed, plain int, ok bool) {
	const firstLong = 252
	if r.Uint(s.offset) != 0 {
		return 0, 0, false
	}
	if s.Kind == OodleByte {
		if plain = int(r.Uint(8)); plain >= firstLong {
			plain += 4 * int(r.Uint(8))
		}
	} else if r.Bool() {
		plain = int(r.Uint(10)) + 1
	}
	compressed = (r.Left() + 7) / 8
	// A packet that would not shrink is left plain.
	return compressed, plain, r.Left() > 0 && (r.Left()%8 == 0 || decrypted && s.offset == 8) && compressed <= plain
}
