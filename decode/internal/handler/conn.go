// Package handler undoes Unreal's packet handlers as far as that can be done: it
// decrypts with the keys that the user gave, and recognises what it cannot open.
//
// A decrypted datagram is rewritten as it would be with the handler idle, so that
// nothing after this package knows of encryption.
package handler

import (
	"repprof/internal/bitio"
	"repprof/internal/wire"
)

// An Outcome says what became of a packet.
type Outcome uint8

// The outcomes.
const (
	Plain      Outcome = iota // it was never encrypted, or it is decrypted
	NoKey                     // encrypted, and there is no key to try
	WrongKey                  // encrypted, and none of the keys fits
	Damaged                   // the connection's key does not open it
	Compressed                // by Oodle
)

// A Result describes one packet.
type Result struct {
	Outcome Outcome
	// Encryption is the handler that decrypted it, or that it looks like.
	Encryption Kind
	// CompressedBytes and PlainBytes are its sizes after and before Oodle.
	CompressedBytes, PlainBytes int32
	// WereDamaged is how many earlier packets were called WrongKey, although the key
	// that opens this one was tried on them.
	WereDamaged int32
}

// A Conn undoes the handlers of one connection. Plain and encrypted packets may
// mix, so each packet's own flag decides.
type Conn struct {
	dialect wire.Dialect
	survey  survey
	decrypter
	// ownPrefix counts the packets that parse although their prefix is not idle, and
	// handled those that a handler has left unreadable.
	ownPrefix, handled int
}

// NewConn returns nil for a dialect that has no handler's flag, whose packets are
// all plain. likely is what the server's first connection showed. The keyring may be nil.
func NewConn(d wire.Dialect, keyring *Keyring, likely Handlers) *Conn {
	if d.PrefixBits == 0 || !d.Handlers {
		return nil
	}
	c := &Conn{dialect: d, decrypter: decrypter{keyring: keyring}}
	for i, shape := range shapes {
		if shape == likely.Shape || shape == (Shape{Kind: likely.Decrypted}) {
			c.survey.fits[i] = enoughShaped
		}
	}
	if likely.Shape.Kind != None {
		c.handled = enoughShaped
	}
	return c
}

// Open returns a data packet as its sender had it before encryption, in the same
// storage. Both end in bitio.Slack. The end that sent it is 0 or 1.
func (c *Conn) Open(data []byte, end int) ([]byte, Result) {
	var result Result
	r := body(data, &c.dialect)
	if c.idle(r) {
		return data, result
	}
	decrypted := c.decrypt(data, r, &c.dialect)
	if decrypted {
		data = append(data[:0], c.plain.Padded()...)
		r = body(data, &c.dialect)
		result.Encryption, result.WereDamaged = c.cipher.kind, c.takeDamaged()
	} else if c.key != nil && isSet(r, c.cipher.form.FlagBits()) {
		return data, Result{Outcome: Damaged, Encryption: c.cipher.kind}
	}
	if c.idle(r) || c.hasOwnPrefix(data) {
		return data, result
	}
	c.survey.observe(r, end, c.dialect.PrefixBits, decrypted)
	return data, c.explain(r, result)
}

// Peek returns a data packet, decrypted in other storage if the connection's key opens
// it, and reports whether its header can then be read. It learns nothing from it.
func (c *Conn) Peek(data []byte) (plain []byte, ok bool) {
	r := body(data, &c.dialect)
	if c.key != nil && c.sealed.Read(data, r, c.cipher.form) && c.open(data, r.Pos(), c.key, c.cipher) {
		data = c.plain.Padded()
		r = body(data, &c.dialect)
	}
	return data, c.idle(r) || c.ownPrefix > c.handled
}

// explain completes the result of a packet that stays unreadable. One that looks
// like no handler's is left Plain, and will not parse.
func (c *Conn) explain(r bitio.Reader, result Result) Result {
	shape, _ := c.survey.best(c.key != nil)
	switch {
	case shape.Kind == None:
		return result
	case shape.Kind.Compresses():
		compressed, plain, ok := shape.oodleSizes(r, result.Encryption != None)
		if !ok {
			return result
		}
		result.Outcome, result.CompressedBytes, result.PlainBytes = Compressed, int32(compressed), int32(plain)
	case c.tried > 0 && shape.Kind != DTLS:
		result.Outcome, result.Encryption = WrongKey, shape.Kind
		c.refused()
	default:
		result.Outcome, result.Encryption = NoKey, shape.Kind
	}
	c.handled++
	return result
}

func (c *Conn) idle(r bitio.Reader) bool { return !isSet(r, min(c.dialect.PrefixBits, bitio.MaxPeek)) }

// isSet reports whether any of the next n bits is.
func isSet(r bitio.Reader, n int) bool { return r.OK() && r.Peek()&(1<<n-1) != 0 }

// hasOwnPrefix reports whether a packet is plain although its prefix is not zero, as
// when a game puts bytes of its own there. Ciphertext now and then parses by
// chance, so the first packets settle it for the connection.
func (c *Conn) hasOwnPrefix(data []byte) bool {
	if max(c.ownPrefix, c.handled) >= enoughShaped {
		return c.ownPrefix > c.handled
	}
	if !parses(data, &c.dialect) {
		return false
	}
	c.ownPrefix++
	return true
}

// parses reports whether a datagram ends on its last bit, from either side.
func parses(data []byte, d *wire.Dialect) bool {
	for _, fromServer := range [...]bool{true, false} {
		var r bitio.Reader
		var frame wire.Frame
		var packet wire.PacketHeader
		frame.Read(&r, data, len(data)-bitio.Slack, d)
		for packet.Read(&r, d, fromServer); r.Left() > 0; {
			var bunch wire.BunchHeader
			bunch.Read(&r, d)
			r.Advance(int(bunch.Bits))
		}
		if r.Done() {
			return true
		}
	}
	return false
}
