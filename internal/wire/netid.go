package wire

import "repprof/internal/bitio"

const (
	netIDEncoded = 1
	netIDEmpty   = 2
)

// The platform types that have a layout of their own.
const (
	netIDAccount   = 30 // an account of Online Services
	netIDOtherType = 31
)

// A UniqueNetID is a player's id on an online platform.
//
//	encoded, empty, padded  1, 1, 1
//	platform type           5
//	type name               string  for type 31
//	service                 8       for type 30, encoded
//	id                      if encoded, a length and bytes; otherwise a string.
//	                        The length has 8 bits, or 32 after a service
type UniqueNetID struct {
	Type     uint8 // 1 is the NULL platform
	TypeName string
	Service  uint8
	Encoded  bool
	ID       string // the raw bytes if Encoded
}

// Read overwrites u.
func (u *UniqueNetID) Read(r *bitio.Reader) { u.read(r, true) }

// SkipUniqueNetID moves past a UniqueNetID.
func SkipUniqueNetID(r *bitio.Reader) { new(UniqueNetID).read(r, false) }

func (u *UniqueNetID) read(r *bitio.Reader, keep bool) {
	text := func() string {
		if keep {
			return ReadString(r)
		}
		SkipString(r)
		return ""
	}
	flags := r.Uint(8)
	*u = UniqueNetID{Type: uint8(flags >> 3), Encoded: flags&netIDEncoded != 0}
	if u.Encoded && flags&netIDEmpty != 0 {
		return
	}
	if u.Type == netIDOtherType {
		u.TypeName = text()
	}
	if !u.Encoded {
		u.ID = text()
		return
	}
	length := int(r.Uint(8))
	if u.Type == netIDAccount {
		u.Service, length = uint8(length), int(r.Int32())
	}
	bytes := r.Sub(8 * length)
	if keep && r.OK() {
		id := make([]byte, length)
		bytes.Bytes(id)
		u.ID = string(id)
	}
}

// Write writes u. An encoded id has at most 255 bytes, unless it is an account's.
func (u *UniqueNetID) Write(w *bitio.Writer) {
	if u.ID == "" {
		w.Uint(netIDEncoded|netIDEmpty, 8)
		return
	}
	w.Bool(u.Encoded)
	w.Uint(uint64(u.Type)<<2, 7)
	if u.Type == netIDOtherType {
		WriteString(w, u.TypeName)
	}
	switch {
	case !u.Encoded:
		WriteString(w, u.ID)
		return
	case u.Type == netIDAccount:
		w.Uint(uint64(u.Service), 8)
		w.Int32(int32(len(u.ID)))
	default:
		w.Uint(uint64(len(u.ID)), 8)
	}
	w.WriteBytes([]byte(u.ID))
}
