package handler

import (
	"slices"

	"repprof/internal/bitio"
	"repprof/internal/encryption"
	"repprof/internal/wire"
)

// A cipher is a handler that a key can open.
type cipher struct {
	kind Kind
	form encryption.Form
}

var ciphers = [...]cipher{{GCMByte, encryption.GCMByte}, {GCMBit, encryption.GCMBit}, {AES, encryption.AES}}

// patience is how many packets in a row are tried with every key. One failure may
// be damage, but after many the old keys are tried ever more rarely.
const patience = 16

// A decrypter finds one connection's key among the user's, and keeps it.
type decrypter struct {
	keyring *Keyring
	// key is nil until one has opened a packet.
	key    *key
	cipher cipher
	// tried is the newest serial that has failed, and failures the packets in a row that have.
	tried, failures int
	// refusals has the value of tried for each of the first packets that no key opened.
	refusals []int

	sealed encryption.Sealed
	plain  bitio.Writer
}

// decrypt tries the connection's key, and then the others, on the packet whose
// body r reads. It leaves the plain datagram in d.plain.
func (d *decrypter) decrypt(data []byte, r bitio.Reader, dialect *wire.Dialect) bool {
	if d.key != nil && d.sealed.Read(data, r, d.cipher.form) && d.open(data, r.Pos(), d.key, d.cipher) {
		d.failures = 0
		return true
	}
	if d.keyring == nil || !slices.ContainsFunc(ciphers[:], func(c cipher) bool { return c.form.Fits(r) }) {
		return false
	}
	d.failures++
	afresh := d.failures <= patience || d.failures&(d.failures-1) == 0
	keys, newest := d.keyring.current(afresh)
	tried := d.tried
	if afresh {
		tried = 0
	}
	d.tried = newest
	for _, c := range ciphers {
		if tried == newest || !d.sealed.Read(data, r, c.form) {
			continue
		}
		for i := range keys {
			// AES has no tag, so the proof of its key is a packet that parses.
			k := &keys[i]
			if k.serial > tried && d.open(data, r.Pos(), k, c) && (c.kind != AES || parses(d.plain.Padded(), dialect)) {
				d.key, d.cipher, d.failures = k, c, 0
				return true
			}
		}
	}
	return false
}

// open decrypts d.sealed into d.plain, behind the frame of data and an idle flag.
func (d *decrypter) open(data []byte, frameBits int, k *key, c cipher) bool {
	packet, bits, ok := d.sealed.Open(k.Cipher)
	if !ok {
		return false
	}
	d.plain.Reset()
	d.plain.Copy(data, 0, frameBits)
	d.plain.Uint(0, c.form.FlagBits())
	d.plain.Copy(packet, 0, bits)
	d.plain.Bool(true)
	return true
}

// refused notes a packet that was put down to a wrong key.
func (d *decrypter) refused() {
	if d.failures <= patience && len(d.refusals) < patience {
		d.refusals = append(d.refusals, d.tried)
	}
}

// takeDamaged returns how many of the refused packets had the key tried on them.
func (d *decrypter) takeDamaged() (n int32) {
	for _, tried := range d.refusals {
		if d.key.serial <= tried {
			n++
		}
	}
	d.refusals = nil
	return n
}
