package profile

// Handlers describes the packets that the engine's packet handlers had encrypted
// or compressed. Those that stayed unreadable are unattributed whole.
type Handlers struct {
	// Encryption is "AES-GCM", "AES" or "DTLS": the handler that was undone, or else
	// the one that the packets look like.
	Encryption       string `json:"encryption,omitempty"`
	DecryptedPackets int64  `json:"decrypted_packets,omitempty"`
	// NoKeyPackets had no key to try, and WrongKeyPackets none that fitted.
	NoKeyPackets    int64 `json:"no_key_packets,omitempty"`
	WrongKeyPackets int64 `json:"wrong_key_packets,omitempty"`
	// DamagedPackets do not decrypt with the key that the rest of their connection has.
	DamagedPackets int64 `json:"damaged_packets,omitempty"`
	// CompressedPackets are Oodle's. They took CompressedBits, and UncompressedBits before.
	CompressedPackets int64 `json:"compressed_packets,omitempty"`
	CompressedBits    int64 `json:"compressed_bits,omitempty"`
	UncompressedBits  int64 `json:"uncompressed_bits,omitempty"`
}

func (s *summary) writeHandlers() {
	h := &s.Handlers
	s.p.Handlers = Handlers{
		Encryption: h.Encryption, DecryptedPackets: h.Decrypted, NoKeyPackets: h.NoKey, WrongKeyPackets: h.WrongKey, DamagedPackets: h.Damaged,
		CompressedPackets: h.Compressed, CompressedBits: h.CompressedBits, UncompressedBits: h.UncompressedBits,
	}
}
