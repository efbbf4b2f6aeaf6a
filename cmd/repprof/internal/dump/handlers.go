package dump

import (
	"fmt"
	"strings"

	"repprof/decode/span"
)

// handledNote says what packet handlers had done to a packet.
func handledNote(p *span.Packet) string {
	h := p.Handled
	if h == nil {
		return ""
	}
	isLocked := h.NoKey || h.WrongKey || h.Damaged
	return strings.Join(setWords([]word{
		{isLocked, "encrypted with " + h.Encryption},
		{h.NoKey && h.Encryption != "DTLS", "no key was given"}, {h.WrongKey, "none of the keys fits"}, {h.Damaged, "damaged"},
		{!isLocked && h.Encryption != "", "decrypted"},
		{h.PlainBytes > 0, fmt.Sprintf("compressed by Oodle from %d bytes to %d", h.PlainBytes, h.CompressedBytes)},
		{!isLocked && h.PlainBytes == 0 && p.Broken, "does not parse"},
	}), ", ")
}
