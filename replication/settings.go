// Package replication is a server and a client that speak Unreal's replication
// protocol, for any game that a schema describes and at that schema's release.
//
// The server spawns actors and sets their properties; clients see them arrive,
// and call back through RPCs. Both are an [Endpoint], which takes time and
// datagrams as arguments and gives the same bytes for the same input. A
// [Socket] runs one on UDP.
//
// Nothing here is safe for concurrent use: once an endpoint runs, game code
// belongs in its hooks. A mistake in that code, such as a name that the schema
// lacks, panics. Nothing that arrives from the network does.
package replication

import (
	"fmt"
	"net/netip"
	"time"

	"repprof/replication/schema"
)

// Settings configure a server or a client. Start from [Defaults].
type Settings struct {
	// Schema has the classes. Its net version is the one that is spoken.
	Schema *schema.Schema
	// Map is the map that the server names in its Welcome.
	Map string
	// Name is the player's name, which a client gives at login.
	Name string
	// Seed decides cookies and filler, and with them the first sequence numbers.
	Seed uint64
	// Limits are the engine's. ClientRate is the cap on a server, and what a client asks for.
	Limits schema.Limits
	// TickRate is the number of frames in a second.
	TickRate int
	// MulticastsPerUpdate caps the calls of one unreliable multicast on one
	// object between two of its updates.
	MulticastsPerUpdate int
	// MaxClients caps a server's players. One more is told that the server is full.
	MaxClients int
	// Timeout is how long a peer may stay silent, and how long a login may take.
	Timeout time.Duration
	// RelevantTimeout is how long a channel outlives its actor's relevancy.
	RelevantTimeout time.Duration
	// ControllerClass is spawned for each client that joins.
	ControllerClass string
	// Key turns on the engine's AES-GCM handler. A server and its clients need the
	// same one. Nonces follow from Seed, so it must be a key that protects nothing.
	Key *[32]byte
}

// Defaults returns the engine's defaults, with the limits of s.
func Defaults(s *schema.Schema) Settings {
	return Settings{
		Schema:              s,
		Map:                 "/Game/Maps/Entry",
		Name:                "Player",
		Limits:              s.Limits,
		TickRate:            30,
		MulticastsPerUpdate: s.Limits.MulticastsPerUpdate,
		MaxClients:          256,
		Timeout:             30 * time.Second,
		RelevantTimeout:     5 * time.Second,
		ControllerClass:     "PlayerController",
	}
}

// maxReliableBuffer is half the range of a channel sequence. Past it, a repeat
// could not be told from an early arrival.
const maxReliableBuffer = 512

func (s *Settings) check() {
	switch {
	case s.Schema == nil:
		misuse("there is no Schema; start from Defaults")
	case s.TickRate < 1 || s.Timeout <= 0 || s.Limits.ClientRate < 1 || s.Limits.MaxBunchBytes < 1:
		misuse("TickRate, Timeout, ClientRate and MaxBunchBytes must be positive; start from Defaults")
	case len(s.Map) > maxPath:
		misuse("Map is longer than %d bytes", maxPath)
	case s.Limits.ReliableBuffer < 4 || s.Limits.ReliableBuffer > maxReliableBuffer:
		misuse("a reliable buffer holds 4 to %d bunches, not %d", maxReliableBuffer, s.Limits.ReliableBuffer)
	}
}

// misuse reports a mistake in the game's code.
func misuse(format string, args ...any) {
	panic("replication: " + fmt.Sprintf(format, args...))
}

// An Endpoint is a [Server] or a [Client]. Times count from any fixed moment
// before the first call, and never fall.
type Endpoint interface {
	// Receive takes one datagram, and does not keep it.
	Receive(now time.Duration, from netip.AddrPort, datagram []byte)
	// Tick runs one frame. It is due once in each Interval.
	Tick(now time.Duration)
	Interval() time.Duration
	// Drain hands over the datagrams that are ready. Each lasts until send returns.
	Drain(send func(to netip.AddrPort, datagram []byte))
	// Close says goodbye, in datagrams that the next Drain hands over.
	Close()
	Closed() bool
}
