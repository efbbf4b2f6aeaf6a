package transport

import (
	"crypto/sha256"
	"fmt"

	"repprof/internal/bitio"
	"repprof/internal/encryption"
	"repprof/internal/engine"
	"repprof/internal/wire"
)

// encryptionBits is the most that the handler adds to a packet: its nonce and tag,
// its flag, and padding.
const encryptionBits = 8 * (encryption.NonceBytes + encryption.TagBytes + 2)

// An Encryption is the AES-GCM handler of one endpoint. With it every data packet
// has the handler's flag, whether or not it is encrypted.
type Encryption struct {
	cipher *encryption.Cipher
	form   encryption.Form

	packet bitio.Writer // the one being sent, before encryption
	sealed encryption.Sealed
}

// NewEncryption returns the handler in the form that the engine has at a net version.
func NewEncryption(key encryption.Key, netVersion int) (*Encryption, error) {
	cipher, err := encryption.NewCipher(key)
	e := &Encryption{cipher: cipher, form: encryption.GCMByte}
	if netVersion < engine.UE5_6.Release().NetVersion {
		e.form = encryption.GCMBit
	}
	return e, err
}

// sealer draws its nonces from the cookie, which no two connections share.
func (e *Encryption) sealer(link Link) *encryption.Sealer {
	return encryption.NewSealer(e.cipher, e.form, sha256.Sum256(fmt.Append(link.Cookie[:], link.Server)))
}

// open moves r, which reads data from the handler's flag on, to the packet inside
// and up to its terminator. It fails r if the packet does not decrypt.
func (e *Encryption) open(r *bitio.Reader, data []byte) {
	if !e.sealed.Read(data, *r, e.form) {
		if r.Uint(e.form.FlagBits()) != 0 {
			r.Fail()
		}
		wire.DropTerminator(r)
		return
	}
	packet, bits, ok := e.sealed.Open(e.cipher)
	if !ok {
		r.Fail()
		return
	}
	r.Reset(packet, 0, bits)
	wire.DropTerminator(r)
}

// Encrypt sends what is waiting as it is, and encrypts from then on. The Outbox
// must have an Encryption.
func (c *Conn) Encrypt() {
	if c.body.Len() > 0 {
		c.flush()
	}
	c.encrypting = true
}

// writeHandled writes a packet through the handler.
func (c *Conn) writeHandled(w *bitio.Writer, h *wire.PacketHeader) {
	e := c.out.Encryption
	e.packet.Reset()
	h.Write(&e.packet, c.out.Dialect, c.server)
	e.packet.Append(&c.body)
	e.packet.Bool(true)
	if c.encrypting {
		c.sealer.Seal(w, &e.packet)
		return
	}
	w.Uint(0, e.form.FlagBits())
	w.Append(&e.packet)
}
