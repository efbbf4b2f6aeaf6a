// Package probe finds out whether a flow of datagrams is a game's, which end is
// the server, and the dialect, none of which is ever sent.
package probe

import (
	"repprof/internal/bitio"
	"repprof/internal/wire"
	"repprof/replication/schema"
)

// The sizes between which a datagram can be a handshake, and the widest magic header.
const (
	minHandshakeBytes = 29
	maxHandshakeBytes = 128
	maxMagicBits      = 32
)

// ReadHandshake reports whether a datagram is a handshake in that dialect, and
// reads it. The datagram is data without its bitio.Slack.
func ReadHandshake(h *wire.Handshake, data []byte, d *wire.Dialect) bool {
	n := len(data) - bitio.Slack
	if !d.Handlers || n > maxHandshakeBytes || !wire.PeekHandshake(data, d) {
		return false
	}
	var r bitio.Reader
	var f wire.Frame
	if f.Read(&r, data, n, d); !f.Handshake {
		return false
	}
	if h.Read(&r); !r.OK() || d.SessionIDs && h.Version == 0 {
		return false
	}
	const maxUptime = 1e10 // seconds
	switch h.Type {
	case wire.HandshakeInitial:
		return h.Timestamp == 0 && (h.Restart || h.Cookie == wire.Cookie{})
	case wire.HandshakeAck:
		return h.Timestamp == -1
	case wire.HandshakeChallenge, wire.HandshakeResponse, wire.HandshakeRestartResponse:
		return h.Timestamp > 1/maxUptime && h.Timestamp < maxUptime
	}
	return true
}

// A Greeting is a handshake that is proof of a game.
type Greeting struct {
	// Dialect has the frame that the handshake came in.
	Dialect    wire.Dialect
	Version    uint8
	FromServer bool
}

// FindGreeting tries every frame on a datagram that may be a handshake.
func FindGreeting(data []byte, given *schema.Wire) (Greeting, bool) {
	if n := len(data) - bitio.Slack; n < minHandshakeBytes || n > maxHandshakeBytes || !allows(given.Handlers, true) {
		return Greeting{}, false
	}
	var h wire.Handshake
	for magic := range maxMagicBits + 1 {
		for _, ids := range [...]bool{true, false} {
			d := wire.Dialect{MagicBits: magic, SessionIDs: ids, Handlers: true}
			if !allows(given.MagicBits, magic) || !allows(given.SessionIDs, ids) || !ReadHandshake(&h, data, &d) {
				continue
			}
			// Without a type, a challenge has too little that noise would get wrong.
			vague := h.Type > wire.HandshakeAck || h.Version == 0 && h.Type == wire.HandshakeChallenge
			if !vague && (given.SessionIDs != nil || ids == (h.Version >= wire.HandshakeSessionIDs)) {
				return Greeting{d, h.Version, h.Type == wire.HandshakeChallenge || h.Type == wire.HandshakeAck}, true
			}
		}
	}
	return Greeting{}, false
}

// allows reports whether a schema leaves a setting open, or gives that value.
func allows[T comparable](given *T, value T) bool { return given == nil || *given == value }

// options returns the value that a schema gives, or else the ones to try.
func options[T any](given *T, tried ...T) []T {
	if given != nil {
		return []T{*given}
	}
	return tried
}

// ClientID returns the count of connections that a client puts in each frame, or 0.
func ClientID(data []byte, d *wire.Dialect) uint8 {
	var r bitio.Reader
	var f wire.Frame
	f.Read(&r, data, len(data)-bitio.Slack, d)
	return f.ClientID
}
