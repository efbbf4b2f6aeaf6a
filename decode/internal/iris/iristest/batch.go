package iristest

import (
	"math/bits"

	"repprof/internal/bitio"
	"repprof/internal/wire"
)

func (w writer) batch(b Batch, sizeBits int) {
	if w.Bool(b.Notice != nil) {
		w.path(b.Notice)
		w.factory(0)
		w.sentinel()
		return
	}
	w.sentinel()
	w.packed(b.Root, 3)
	body := w.writer()
	body.Bool(b.Objects[0].ID == b.Root)
	hasExports := body.Bool(len(b.Tokens)+len(b.Exports)+len(b.Load) > 0)
	if w.Minor >= 8 {
		body.handles(b.Parents, 0)
	}
	for _, o := range b.Objects {
		one := w.writer()
		one.object(o, o.ID == b.Root)
		if w.Sizes {
			body.Uint(uint64(one.Len()), 32)
		}
		body.Append(one.Writer)
	}
	w.Uint(uint64(body.Len()), sizeBits)
	w.Append(body.Writer)
	if !hasExports {
		return
	}
	w.tokens(b.Tokens)
	for _, names := range b.Exports {
		w.Bool(true)
		w.path(names)
	}
	w.Bool(false)
	if w.Minor >= 7 {
		w.handles(b.Load, 2)
	} else {
		w.handles(b.Load, 0)
	}
}

func (w writer) handles(ids []uint64, priorityBits int) {
	for _, id := range ids {
		w.Bool(true)
		w.Uint(1, priorityBits)
		w.handle(id)
		priorityBits = 0
	}
	w.Bool(false)
}

func (w writer) object(o Object, isRoot bool) {
	if !isRoot {
		w.packed(o.ID, 3)
	}
	if o.ID != 0 {
		w.Uint(o.End, 3)
	}
	if w.Bool(o.State > 0) {
		w.sentinel()
		if w.Bool(o.Creation != nil) {
			w.creation(o.Creation, isRoot)
		}
		w.noise(o.State)
		w.sentinel()
	}
	ordered := len(o.Calls) + len(o.Parts)
	if !w.Bool(ordered+len(o.Unordered) > 0) {
		return
	}
	isHuge := len(o.Parts) > 0 && o.Parts[0].Kind == KindHuge
	if o.ID == 0 && w.Minor >= 8 {
		w.Bool(!isHuge)
	}
	if o.ID == 0 {
		w.Bool(isHuge)
	}
	w.Bool(ordered > 0)
	w.Bool(len(o.Unordered) > 0)
	for i := range ordered {
		if w.Bool(i == 0) {
			w.Uint(700, 10)
		}
		w.Bool(true)
		if i < len(o.Calls) {
			w.blobHeader(KindRPC, o.Calls[i].Reliable)
			w.call(o.Calls[i], o.ID == 0)
		} else {
			w.part(o.Parts[i-len(o.Calls)])
		}
		w.Bool(i < ordered-1)
	}
	for i, c := range o.Unordered {
		w.blobHeader(KindRPC, c.Reliable)
		w.call(c, o.ID == 0)
		w.Bool(i < len(o.Unordered)-1)
	}
}

func (w writer) creation(c *Creation, isRoot bool) {
	if w.Bool(c.Delta) {
		w.Uint(1, 2)
	}
	if isRoot {
		w.factory(0)
	} else {
		w.factory(1)
	}
	w.Uint(c.Protocol, 32)
	w.Bool(c.Spawned)
	if c.Spawned && isRoot && w.Minor >= 8 && w.Bool(c.Source == 0) {
		return
	}
	w.reference(c.Source)
}

func (w writer) blobHeader(kind uint64, reliable bool) {
	if w.Bool(kind != 0) {
		w.Uint(kind, 7)
	}
	w.Bool(reliable)
}

func (w writer) call(c Call, ownQueue bool) {
	body, nibbles := w.writer(), (bits.Len64(c.Descriptor|c.Function|1)+3)/4
	if ownQueue {
		body.reference(c.Object)
		body.reference(c.SubObject)
	}
	body.Uint(uint64(nibbles-1), 2)
	body.Uint(c.Descriptor, 4*nibbles)
	body.Uint(c.Function, 4*nibbles)
	if !ownQueue {
		body.reference(c.SubObject)
	}
	body.noise(c.Parameters)
	w.Uint(uint64(24+body.Len()), 24)
	w.Append(body.Writer)
}

func (w writer) part(p Part) {
	w.blobHeader(1, true)
	w.packed(p.Sequence, 2)
	if w.Bool(p.Count > 0) {
		w.packed(p.Count-1, 1)
		w.blobHeader(p.Kind, true)
	}
	w.packed(uint64(p.Data.Len()), 1)
	w.Append(p.Data)
}

// Datagram returns a packet that has each payload in an unreliable bunch of channel 2.
func Datagram(d wire.Dialect, h wire.PacketHeader, payloads ...*bitio.Writer) []byte {
	var w bitio.Writer
	var frame wire.Frame
	frame.Write(&w, &d)
	h.Write(&w, &d, true)
	for _, payload := range payloads {
		(&wire.BunchHeader{Channel: 2, Bits: int32(payload.Len())}).Write(&w, &d)
		w.Append(payload)
	}
	frame.Finish(&w, &d)
	return w.Bytes()
}
