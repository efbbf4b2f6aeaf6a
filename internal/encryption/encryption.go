// Package encryption is the format of Unreal's encryption handlers, and the file
// that holds a user's keys for them.
package encryption

import (
	"crypto/aes"
	"crypto/cipher"
	"encoding/binary"
	"math/rand/v2"
	"slices"

	"repprof/internal/bitio"
)

// A Key is an AES-256 key. One serves both directions of a connection.
type Key = [32]byte

// A Form is one handler's layout. While it is idle, its flag is zero and the
// plain packet follows.
//
//	GCMByte  nonce (12 bytes, the first is the flag), tag (16), ciphertext
//	GCMBit   1 bit, nonce, tag, ciphertext of the packet and an added 1 bit
//	AES      1 bit, ECB ciphertext of the packet, an added 1 bit and PKCS#7 padding
type Form uint8

// The forms. The engine has GCMByte from 5.6, and GCMBit before.
const (
	GCMByte Form = iota
	GCMBit
	AES
)

// The sizes of what AES-GCM adds to a packet.
const (
	NonceBytes = 12
	TagBytes   = 16
)

// FlagBits is what the handler adds to a packet that it leaves plain.
func (f Form) FlagBits() int {
	if f == GCMByte {
		return 8
	}
	return 1
}

// A Cipher encrypts and decrypts with one key. It is safe for concurrent use.
type Cipher struct {
	block cipher.Block
	gcm   cipher.AEAD
}

// NewCipher expands a key.
func NewCipher(key Key) (*Cipher, error) {
	block, err := aes.NewCipher(key[:])
	if err != nil {
		return nil, err
	}
	gcm, err := cipher.NewGCM(block)
	return &Cipher{block, gcm}, err
}

// A Sealed is an encrypted packet, aligned to bytes so that many keys can be
// tried on it. The zero value is ready to use.
type Sealed struct {
	form    Form
	aligned bitio.Writer
	plain   []byte
}

// Read takes all that is left of r, a reader of data that stands at the
// handler's flag. It reports whether that is an encrypted packet of this form.
func (s *Sealed) Read(data []byte, r bitio.Reader, form Form) bool {
	if !form.Fits(r) {
		return false
	}
	if form != GCMByte {
		r.Advance(1)
	}
	s.form = form
	s.aligned.Reset()
	if form == AES {
		s.aligned.Copy(data, r.Pos(), r.Left())
		return true
	}
	// Go wants the tag after the ciphertext.
	const nonceBits, tagBits = 8 * NonceBytes, 8 * TagBytes
	s.aligned.Copy(data, r.Pos(), nonceBits)
	s.aligned.Copy(data, r.Pos()+nonceBits+tagBits, r.Left()-nonceBits-tagBits)
	s.aligned.Copy(data, r.Pos()+nonceBits, tagBits)
	return true
}

// Fits reports whether what is left of r has this form's flag set, and a size
// that it can have.
func (f Form) Fits(r bitio.Reader) bool {
	if !r.OK() || r.Peek()&(1<<f.FlagBits()-1) == 0 {
		return false
	}
	bits := r.Left() - f.FlagBits()%8
	if f == AES {
		return bits > 0 && bits%(8*aes.BlockSize) == 0
	}
	return bits%8 == 0 && bits > 8*(NonceBytes+TagBytes)
}

// Open decrypts s, and returns the packet with its size in bits. The packet lasts
// until the next call. AES has no tag, so about one wrong key in 256 opens it.
func (s *Sealed) Open(c *Cipher) (packet []byte, bits int, ok bool) {
	in := s.aligned.Bytes()
	s.plain = slices.Grow(s.plain[:0], len(in))
	if s.form == AES {
		packet = c.decryptBlocks(s.plain[:len(in)], in)
		bits = bitio.Terminated(packet)
		return packet, bits, bits >= 0
	}
	packet, err := c.gcm.Open(s.plain, in[:NonceBytes], in[NonceBytes:], nil)
	if err != nil {
		return nil, 0, false
	}
	bits = bitio.Terminated(packet)
	if s.form == GCMBit {
		return packet, bits, bits >= 0
	}
	// Nothing marks the end but the packet's own terminator, which a compressed one lacks.
	if bits < 0 {
		return packet, 8 * len(packet), true
	}
	return packet, bits + 1, true
}

// decryptBlocks returns nil if the padding is wrong. It starts with the last
// block, which is all that most wrong keys cost.
func (c *Cipher) decryptBlocks(out, in []byte) []byte {
	last := len(in) - aes.BlockSize
	c.block.Decrypt(out[last:], in[last:])
	padding := int(out[len(out)-1])
	if padding == 0 || padding > aes.BlockSize {
		return nil
	}
	for _, b := range out[len(out)-padding:] {
		if int(b) != padding {
			return nil
		}
	}
	for i := 0; i < last; i += aes.BlockSize {
		c.block.Decrypt(out[i:], in[i:])
	}
	return out[:len(out)-padding]
}

// A Sealer encrypts one sender's packets with AES-GCM.
type Sealer struct {
	form   Form
	cipher *Cipher
	random *rand.ChaCha8
	nonce  [NonceBytes]byte
	sealed []byte
}

// NewSealer draws its nonces from the seed, which no two senders with one key may
// share. The form is GCMByte or GCMBit.
func NewSealer(c *Cipher, form Form, seed [32]byte) *Sealer {
	s := &Sealer{form: form, cipher: c, random: rand.NewChaCha8(seed)}
	for s.nonce[0] == 0 {
		s.drawNonce()
	}
	return s
}

func (s *Sealer) drawNonce() { _, _ = s.random.Read(s.nonce[:]) } // it never fails

// Seal writes the flag and the encrypted packet to w. It may add to packet.
func (s *Sealer) Seal(w, packet *bitio.Writer) {
	if s.form == GCMByte {
		counter := s.nonce[1:9]
		binary.LittleEndian.PutUint64(counter, binary.LittleEndian.Uint64(counter)+1)
	} else {
		s.drawNonce()
		w.Bool(true)
		packet.Bool(true)
	}
	s.sealed = s.cipher.gcm.Seal(s.sealed[:0], s.nonce[:], packet.Bytes(), nil)
	tag := len(s.sealed) - TagBytes
	w.WriteBytes(s.nonce[:])
	w.WriteBytes(s.sealed[tag:])
	w.WriteBytes(s.sealed[:tag])
}
