package wire

import (
	"encoding/binary"
	"math"

	"repprof/internal/bitio"
	"repprof/internal/engine"
)

// A HandshakeType is a step of the stateless handshake.
type HandshakeType uint8

// The steps.
const (
	HandshakeInitial HandshakeType = iota
	HandshakeChallenge
	HandshakeResponse
	HandshakeAck
	HandshakeRestartRequest
	HandshakeRestartResponse
	HandshakeUpgrade
)

// The handshake versions that a 5.7 engine speaks, and its random filler in bytes.
const (
	HandshakeSessionIDs = 3 // the version that brought them
	HandshakeLowest     = HandshakeSessionIDs
	HandshakeLatest     = 4
	MinFiller           = 8
	MaxFiller           = 16
)

// HandshakeVersion returns the one that an unchanged engine speaks at a net version.
func HandshakeVersion(netVersion int) uint8 {
	switch {
	case speaks(netVersion, engine.UE5_2):
		return HandshakeLatest
	case speaks(netVersion, engine.UE5_1):
		return HandshakeSessionIDs
	}
	return 0
}

// FeatureIris is the feature bit of a game that replicates with Iris.
const FeatureIris = 1

const (
	cookieBits = 160
	bodyBits   = 1 + 64 + cookieBits
)

// A Cookie proves a client's address, and seeds the sequence numbers.
type Cookie [cookieBits / 8]byte

// Sequences returns the first packet sequence of the server and of the client.
func (c *Cookie) Sequences() (server, client int) {
	return int(binary.LittleEndian.Uint16(c[0:]) & SeqMask), int(binary.LittleEndian.Uint16(c[2:]) & SeqMask)
}

// A Handshake follows a Frame whose handshake bit is set.
//
//	restart          1
//	lowest version   8    from version 1, as are the next three
//	version          8
//	type             8
//	send count       8
//	checksum         32   from version 2
//	features         16   from version 4
//	secret id        1    but not in a restart request, nor are the next two
//	timestamp        64
//	cookie           160
//	original cookie  160  in a restart response
//	filler           8-16 bytes, from version 1
type Handshake struct {
	Restart         bool
	Lowest, Version uint8
	Type            HandshakeType
	SendCount       uint8
	Checksum        uint32
	Features        uint16
	SecretID        bool
	Timestamp       float64
	Cookie          Cookie
	OriginalCookie  Cookie
}

// Read overwrites h, and reads r to its end. Version 0 has no type: there a
// Response reads as a Challenge, and only the direction tells them apart.
func (h *Handshake) Read(r *bitio.Reader) {
	*h = Handshake{Restart: r.Bool()}
	// Version 0 is told by its size: filler makes every later one longer.
	if left := r.Left(); left == bodyBits && !h.Restart || h.Restart && (left == 0 || left == bodyBits || left == bodyBits+cookieBits) {
		h.readUnversioned(r)
		return
	}
	h.Lowest, h.Version, h.Type, h.SendCount = uint8(r.Uint(8)), uint8(r.Uint(8)), HandshakeType(r.Uint(8)), uint8(r.Uint(8))
	if h.Version == 0 || h.Version > HandshakeLatest || h.Lowest > h.Version || h.Type > HandshakeUpgrade {
		r.Fail()
		return
	}
	if h.Version >= 2 {
		h.Checksum = uint32(r.Uint(32))
	}
	if h.Version >= 4 {
		h.Features = uint16(r.Uint(16))
	}
	if h.Type != HandshakeRestartRequest && h.Type != HandshakeUpgrade {
		h.readBody(r)
	}
	r.Skip(r.Left())
}

func (h *Handshake) readUnversioned(r *bitio.Reader) {
	switch r.Left() {
	case 0:
		h.Type = HandshakeRestartRequest
		return
	case bodyBits + cookieBits:
		h.Type = HandshakeRestartResponse
	}
	h.readBody(r)
	switch {
	case h.Type == HandshakeRestartResponse:
	case h.Timestamp > 0:
		h.Type = HandshakeChallenge
	case h.Timestamp < 0:
		h.Type = HandshakeAck
	}
}

func (h *Handshake) readBody(r *bitio.Reader) {
	h.SecretID, h.Timestamp = r.Bool(), math.Float64frombits(r.Wide(64))
	r.Bytes(h.Cookie[:])
	if h.Type == HandshakeRestartResponse {
		r.Bytes(h.OriginalCookie[:])
	}
}

// Write writes h, and from version 1 the filler.
func (h *Handshake) Write(w *bitio.Writer, filler []byte) {
	w.Bool(h.Restart)
	if h.Version >= 1 {
		w.WriteBytes([]byte{h.Lowest, h.Version, byte(h.Type), h.SendCount})
	}
	if h.Version >= 2 {
		w.Uint(uint64(h.Checksum), 32)
	}
	if h.Version >= 4 {
		w.Uint(uint64(h.Features), 16)
	}
	if h.Type != HandshakeRestartRequest && h.Type != HandshakeUpgrade {
		w.Bool(h.SecretID)
		w.Uint(math.Float64bits(h.Timestamp), 64)
		w.WriteBytes(h.Cookie[:])
	}
	if h.Type == HandshakeRestartResponse {
		w.WriteBytes(h.OriginalCookie[:])
	}
	if h.Version >= 1 {
		w.WriteBytes(filler)
	}
}
