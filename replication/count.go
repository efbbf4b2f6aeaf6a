package replication

import (
	"cmp"
	"slices"
)

// A Count is the server's own account of all that it has sent, in the terms of a
// profile's down direction. Its categories add up to Bits after each Tick and after Close.
type Count struct {
	Packets, Bunches, Bits int64
	// Categories has bits by a profile's keys, from "handshake" to "rpc".
	Categories map[string]int64
	// Costs is in order of class and name.
	Costs []Cost
	// Actors has, by class, the bits of all bunches on the channels of its actors.
	Actors map[string]int64
}

// A Cost is one property, fast array or RPC of one class.
type Cost struct {
	// Kind is "property", "fast_array" or "rpc".
	Kind, Class, Name string
	// ValueBits leaves out the handle or field header; Bits and MaxBits do not.
	Count, Bits, ValueBits, MaxBits int64
}

const (
	kindProperty  = "property"
	kindFastArray = "fast_array"
	kindRPC       = "rpc"
)

func (c *Cost) subject() string { return c.Class + "." + c.Name }

// A ledger counts the payloads of bunches.
type ledger struct {
	control, export, spawn, blockHeader int64
	rows                                map[rowKey]*Cost
	actors                              map[string]*int64
}

type rowKey struct{ kind, class, name string }

func (w *world) row(kind, class, name string) *Cost {
	key := rowKey{kind, class, name}
	if w.ledger.rows[key] == nil {
		w.ledger.rows[key] = &Cost{Kind: kind, Class: class, Name: name}
	}
	return w.ledger.rows[key]
}

func (w *world) actorBits(class string) *int64 {
	if w.ledger.actors[class] == nil {
		w.ledger.actors[class] = new(int64)
	}
	return w.ledger.actors[class]
}

// Count returns what the server has sent so far.
func (s *Server) Count() Count {
	t, l := &s.outbox.Tally, &s.ledger
	count := Count{Packets: t.Packets, Bunches: t.Bunches, Bits: t.Bits, Categories: map[string]int64{
		"handshake": t.Handshake, "packet_header": t.PacketHeader, "bunch_header": t.BunchHeader, "resent": t.Resent,
		"control": l.control, "export": l.export, "spawn": l.spawn, "block_header": l.blockHeader,
		kindProperty: 0, kindFastArray: 0, kindRPC: 0,
	}, Actors: map[string]int64{}}
	for class, bits := range l.actors {
		count.Actors[class] = *bits
	}
	for _, row := range l.rows {
		if row.Count > 0 {
			count.Costs = append(count.Costs, *row)
			count.Categories[row.Kind] += row.Bits
		}
	}
	slices.SortFunc(count.Costs, func(a, b Cost) int {
		return cmp.Or(cmp.Compare(a.Class, b.Class), cmp.Compare(a.Name, b.Name), cmp.Compare(a.Kind, b.Kind))
	})
	return count
}

// ConnStats describe what one side of a connection has sent since the handshake.
type ConnStats struct {
	Packets, Bits, LostPackets, ResentBunches int64
	// ReliablePeak is the deepest that one channel's reliable buffer has been.
	ReliablePeak int
}

// A Refusal counts something that was dropped in silence, and so is in no capture.
type Refusal struct {
	// Reason is one of the Refused constants.
	Reason string
	// Name is the RPC, or the largest row of an update, as "Class.Member".
	Name  string
	Count int
}

// The reasons for a [Refusal].
const (
	RefusedOversize  = "oversize bunch"
	RefusedMulticast = "surplus multicast"
	RefusedUnowned   = "unowned actor"
	RefusedSaturated = "saturated connection"
	RefusedNoChannel = "no channel"
)

func (w *world) refuse(reason, name string) { w.refusals[Refusal{Reason: reason, Name: name}]++ }

// Refusals returns what this side has dropped, in order of reason and name.
func (w *world) Refusals() []Refusal {
	var list []Refusal
	for refusal, count := range w.refusals {
		refusal.Count = count
		list = append(list, refusal)
	}
	slices.SortFunc(list, func(a, b Refusal) int {
		return cmp.Or(cmp.Compare(a.Reason, b.Reason), cmp.Compare(a.Name, b.Name))
	})
	return list
}
