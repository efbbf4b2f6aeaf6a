package handler

import (
	"slices"

	"repprof/internal/wire"
)

// enoughShaped is how many packets must fit a shape before it is believed without a key.
const enoughShaped = 3

// A Sample is one datagram of a flow.
type Sample struct {
	// Data is the payload and bitio.Slack more bytes.
	Data []byte
	// End is the end of the flow that sent it: 0 or 1.
	End int
}

// Handlers are those that a flow's packets have been through.
type Handlers struct {
	// Decrypted is the handler that a key has undone, or None.
	Decrypted Kind
	// Shape is the handler that still hides some packets.
	Shape Shape
}

// LacksKey reports whether the packets that are hidden are encrypted.
func (h Handlers) LacksKey() bool { return h.Shape.Kind != None && !h.Shape.Kind.Compresses() }

// A Detection is what the first datagrams of a flow show of its handlers.
type Detection struct {
	Handlers
	// Hidden is how many samples the Shape hides.
	Hidden int
	// Plain is the samples that are not hidden, decrypted where they had to be.
	Plain []Sample

	opened []Sample // Plain and Hidden together
}

// WithoutShape returns the detection as it would be if no sample had looked like a handler's.
func (d *Detection) WithoutShape() Detection {
	return Detection{Handlers: Handlers{Decrypted: d.Decrypted}, Plain: d.opened, opened: d.opened}
}

// Found reports whether any handler was at work.
func (d *Detection) Found() bool { return d.Decrypted != None || d.Shape.Kind != None }

// PrefixBits is the least that the handlers' flags take in a plain packet.
func (d *Detection) PrefixBits() int {
	if d.Shape.Kind != None {
		return d.Shape.FlagsBits()
	}
	return Shape{Kind: d.Decrypted}.FlagsBits()
}

// Detect decrypts a flow's samples, and recognises the handler of those that stay
// unreadable. Only the frame of the dialect need be known. The keyring may be nil.
func Detect(samples []Sample, frame wire.Dialect, keyring *Keyring) Detection {
	found := Detection{Plain: samples}
	d := decrypter{keyring: keyring}
	if keyring != nil && d.findKey(samples, &frame) {
		found.Decrypted, found.Plain = d.cipher.kind, d.decryptAll(samples, &frame)
	}
	found.opened = found.Plain
	found.recognise(&frame)
	return found
}

// findKey looks for a key that opens the first samples that look encrypted. Nothing
// can be parsed yet, so an AES key has to give several of them good padding.
func (d *decrypter) findKey(samples []Sample, frame *wire.Dialect) bool {
	const maxTried, enoughPadded = 8, 5
	for _, c := range ciphers {
		var flagged int
		var fitting []Sample
		for _, s := range samples {
			r := body(s.Data, frame)
			if isSet(r, c.form.FlagBits()) {
				flagged++
			}
			if c.form.Fits(r) {
				fitting = append(fitting, s)
			}
		}
		// This spares the flows of other programs a trial of every key.
		if len(fitting) == 0 || 4*len(fitting) < flagged {
			continue
		}
		fitting = fitting[:min(len(fitting), maxTried)]
		needed := 1
		if c.kind == AES {
			needed = max(min(len(fitting), enoughPadded), 2)
		}
		keys, _ := d.keyring.current(true)
		opened := make([]int, len(keys))
		for _, s := range fitting {
			d.sealed.Read(s.Data, body(s.Data, frame), c.form)
			for i := range keys {
				if _, _, ok := d.sealed.Open(keys[i].Cipher); ok {
					opened[i]++
				}
				if opened[i] == needed {
					d.key, d.cipher = &keys[i], c
					return true
				}
			}
		}
	}
	return false
}

// decryptAll leaves out the samples that the key does not open.
func (d *decrypter) decryptAll(samples []Sample, frame *wire.Dialect) (plain []Sample) {
	for _, s := range samples {
		r := body(s.Data, frame)
		if !isSet(r, d.cipher.form.FlagBits()) {
			plain = append(plain, s)
		} else if d.sealed.Read(s.Data, r, d.cipher.form) && d.open(s.Data, r.Pos(), d.key, d.cipher) {
			plain = append(plain, Sample{slices.Clone(d.plain.Padded()), s.End})
		}
	}
	return plain
}

// recognise finds the handler that nearly all changed packets look like.
func (d *Detection) recognise(frame *wire.Dialect) {
	const anyPrefix = 32
	var s survey
	for _, sample := range d.Plain {
		s.observe(body(sample.Data, frame), sample.End, anyPrefix, d.Decrypted != None)
	}
	shape, fitting := s.best(d.Decrypted != None)
	if fitting < enoughShaped {
		return
	}
	plain := slices.DeleteFunc(slices.Clone(d.Plain), func(sample Sample) bool {
		return isSet(body(sample.Data, frame), shape.FlagsBits())
	})
	if hidden := len(d.Plain) - len(plain); 8*fitting >= 7*hidden {
		d.Shape, d.Hidden, d.Plain = shape, hidden, plain
	}
}
