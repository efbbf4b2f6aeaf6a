package wire

import "repprof/internal/bitio"

// A BlockHeader leads each content block of an actor channel.
//
//	has properties  1
//	is actor        1          if set, go to the length
//	sub-object      reference  a client's block goes on to the length
//	stably named    1          if set, go to the length
//	destroy         1          from net version 30; if set, 8 bits end the block
//	class           reference  null deletes the sub-object, and ends the block
//	outer is actor  1          from net version 18
//	outer           reference  unless it is the actor
//	payload bits    packed
type BlockHeader struct {
	Object, Class uint64
	Outer         uint64 // null for the actor
	Bits          int
	HasProperties bool
	IsActor       bool
	Stable        bool
	Deleted       bool
	DeleteReason  uint8
}

// Read overwrites h. It fails unless the payload is there too.
func (h *BlockHeader) Read(r *bitio.Reader, d *Dialect, fromServer bool) {
	flags := r.Uint(2)
	*h = BlockHeader{}
	h.HasProperties, h.IsActor = flags&1 != 0, flags&2 != 0
	if !h.IsActor {
		h.Object = ReadObject(r)
		if h.Stable = fromServer && r.Bool(); fromServer && !h.Stable {
			if h.readClass(r, d); h.Deleted {
				return
			}
		}
	}
	h.Bits = r.Length()
}

// PeekActorBlock returns the sizes of the actor's own block that begins with these
// bits. Its header is 0 bits if it is another kind, or longer than a packet can be.
func PeekActorBlock(head uint64) (headerBits, bits int32, hasProperties bool) {
	switch {
	case head&0b110 == 0b010:
		return 2 + 8, int32(head >> 3 & 0x7f), head&1 != 0
	case head&0b100_00000_110 == 0b110:
		return 2 + 16, int32(head>>3&0x7f | head>>4&0x3f80), head&1 != 0
	}
	return 0, 0, false
}

func (h *BlockHeader) readClass(r *bitio.Reader, d *Dialect) {
	if d.NetVersion >= VersionDestroy && r.Bool() {
		h.Deleted, h.DeleteReason = true, uint8(r.Uint(8))
		return
	}
	h.Class = ReadObject(r)
	h.Deleted = h.Class == NullGUID
	if !h.Deleted && d.NetVersion >= VersionOuter && !r.Bool() {
		h.Outer = ReadObject(r)
	}
}

// Write writes h. The payload is the caller's to add.
func (h *BlockHeader) Write(w *bitio.Writer, d *Dialect, fromServer bool) {
	w.Bool(h.HasProperties)
	if !w.Bool(h.IsActor) {
		w.Packed(h.Object)
		if fromServer && !w.Bool(h.Stable && !h.Deleted) {
			if h.writeClass(w, d); h.Deleted {
				return
			}
		}
	}
	w.Packed(uint64(h.Bits))
}

func (h *BlockHeader) writeClass(w *bitio.Writer, d *Dialect) {
	switch {
	case d.NetVersion >= VersionDestroy && w.Bool(h.Deleted):
		w.Uint(uint64(h.DeleteReason), 8)
	case h.Deleted:
		w.Packed(NullGUID)
	default:
		w.Packed(h.Class)
		if d.NetVersion >= VersionOuter && !w.Bool(h.Outer == NullGUID) {
			w.Packed(h.Outer)
		}
	}
}

// A property stream is a checksum bit, then pairs of a packed handle and a
// value, then handle 0. An array's value is a count and a stream of its own.
const (
	ArrayCountBits = 16
	MaxArrayCount  = 65534
)

// ReadField reads the header of an RPC or custom delta, in a class that has
// total fields. It fails unless the payload is there too.
func ReadField(r *bitio.Reader, total int) (index, bits int) {
	return int(r.Ranged(uint64(total) + 1)), r.Length()
}

// WriteField writes a field's header. The payload is the caller's to add.
func WriteField(w *bitio.Writer, index, total, bits int) {
	w.Ranged(uint64(index), uint64(total)+1)
	w.Packed(uint64(bits))
}

// FastArrayHeaderBits is the size of a FastArrayHeader.
const FastArrayHeaderBits = 4 * 32

// A FastArrayHeader follows a fast array's delta-struct bit and, in a static
// array, its packed index. Then come the deleted ids, and each changed item's id and body.
type FastArrayHeader struct {
	ArrayKey, BaseKey, Deletes, Changes int32
}

// Read overwrites h. It fails unless there is room for the ids that it counts.
func (h *FastArrayHeader) Read(r *bitio.Reader) {
	h.ArrayKey, h.BaseKey, h.Deletes, h.Changes = r.Int32(), r.Int32(), r.Int32(), r.Int32()
	if h.Deletes < 0 || h.Changes < 0 || 32*(int64(h.Deletes)+int64(h.Changes)) > int64(r.Left()) {
		h.Deletes, h.Changes = 0, 0
		r.Fail()
	}
}

// Write writes h.
func (h *FastArrayHeader) Write(w *bitio.Writer) {
	w.Int32(h.ArrayKey)
	w.Int32(h.BaseKey)
	w.Int32(h.Deletes)
	w.Int32(h.Changes)
}
