package tally

import "encoding/binary"

// An Entry is what one thing, known by a small number, came to in one step.
type Entry struct {
	ID          int32
	Count, Bits int64
}

// A log keeps nearly every entry in one word of five bytes, whose lowest bit is 0. That is much
// quicker than varints, in which any other follows a byte of 1.
const (
	idBits, countBits, bitsBits = 12, 9, 18

	wordBytes     = (1 + idBits + countBits + bitsBits) / 8
	maxEntryBytes = 1 + binary.MaxVarintLen32 + 2*binary.MaxVarintLen64
)

// pack writes as many entries as there is sure to be room for. It returns how many, and their size.
func pack(room []byte, entries []Entry) (n, size int) {
	for ; n < len(entries) && len(room)-size >= maxEntryBytes; n++ {
		id, count, bits := uint64(uint32(entries[n].ID)), uint64(entries[n].Count), uint64(entries[n].Bits)
		if id>>idBits|count>>countBits|bits>>bitsBits == 0 {
			binary.LittleEndian.PutUint64(room[size:], ((bits<<countBits|count)<<idBits|id)<<1)
			size += wordBytes
		} else {
			size = len(binary.AppendUvarint(binary.AppendUvarint(binary.AppendUvarint(append(room[:size], 1), id), count), bits))
		}
	}
	return n, size
}

// unpack fills entries with what pack wrote.
func unpack(entries []Entry, packed []byte) {
	next := func() int64 {
		v, size := binary.Uvarint(packed)
		packed = packed[size:]
		return int64(v)
	}
	for i := range entries {
		e, word := &entries[i], binary.LittleEndian.Uint64(packed)
		if word&1 == 0 {
			e.ID, e.Count, e.Bits = int32(word>>1%(1<<idBits)), int64(word>>(1+idBits)%(1<<countBits)), int64(word>>(1+idBits+countBits)%(1<<bitsBits))
			packed = packed[wordBytes:]
		} else {
			packed = packed[1:]
			*e = Entry{int32(next()), next(), next()}
		}
	}
}
