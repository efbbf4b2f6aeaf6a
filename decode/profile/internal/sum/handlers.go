package sum

import "repprof/decode/span"

// Handlers counts the packets that packet handlers had changed.
type Handlers struct {
	Decrypted, NoKey, WrongKey, Damaged int64
	Compressed                          int64
	CompressedBits, UncompressedBits    int64
	// Encryption is the handler of the connection with the most encrypted packets, which weight counts.
	Encryption string
	weight     int64
}

func (h *Handlers) count(p *span.Handled) {
	switch {
	case p.NoKey:
		h.NoKey++
	case p.WrongKey:
		h.WrongKey++
	case p.Damaged:
		h.Damaged++
	case p.Encryption != "":
		h.Decrypted++
	}
	if p.Encryption != "" {
		h.Encryption = p.Encryption
		h.weight++
	}
	wereDamaged := min(int64(p.WereDamaged), h.WrongKey)
	h.WrongKey, h.Damaged = h.WrongKey-wereDamaged, h.Damaged+wereDamaged
	if p.PlainBytes > 0 {
		h.Compressed++
		h.CompressedBits += 8 * int64(p.CompressedBytes)
		h.UncompressedBits += 8 * int64(p.PlainBytes)
	}
}

// cause says which handler makes a connection unreadable, or is empty. Oodle does so
// although it leaves the many small packets as they are.
func (h *Handlers) cause() string {
	switch locked := h.NoKey + h.WrongKey; {
	case h.Compressed >= max(leastData, locked):
		return "compression"
	case locked > h.Decrypted:
		return "encryption"
	}
	return ""
}

func (h *Handlers) merge(other *Handlers) {
	h.Decrypted, h.NoKey, h.WrongKey, h.Damaged = h.Decrypted+other.Decrypted, h.NoKey+other.NoKey, h.WrongKey+other.WrongKey, h.Damaged+other.Damaged
	h.Compressed += other.Compressed
	h.CompressedBits += other.CompressedBits
	h.UncompressedBits += other.UncompressedBits
	if other.weight > h.weight || other.weight == h.weight && other.Encryption > h.Encryption {
		h.Encryption, h.weight = other.Encryption, other.weight
	}
}
