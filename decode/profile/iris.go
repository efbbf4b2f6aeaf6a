package profile

import "repprof/decode/internal/iris"

// StateRow is the name of a class's row of Iris state. A state has no length, so the
// row holds the class's properties and whatever follows them in their batch.
const StateRow = iris.StateRow

// Iris describes the traffic of the connections that replicate with Iris. Any
// property, struct or RPC of theirs may lie unseen in a StateRow, and the RPCs that
// do have rows are named by number.
type Iris struct {
	Connections int `json:"connections"`
	// Layout is the release whose layout the bunches fit best, such as "5.6".
	Layout string `json:"layout,omitempty"`
	// StateBits is the sum of the rows named StateRow.
	StateBits int64 `json:"state_bits"`
	// CombinedBits is the part of StateBits that was sent without a size for each
	// object. It is in the row of an actor's class, and includes its components.
	CombinedBits int64 `json:"combined_bits"`
	// UnknownClassBits is the part of the states and RPCs whose class the capture
	// does not give. It may belong to any class.
	UnknownClassBits int64 `json:"unknown_class_bits"`
	// DebugBits is the part of the category block_header that the engine's debug
	// variables add, and that normal traffic lacks.
	DebugBits int64 `json:"debug_bits,omitempty"`
}

func (s *summary) writeIris() {
	from := &s.Iris
	s.p.Iris = Iris{
		Connections: from.Connections, Layout: from.Layout,
		CombinedBits: from.CombinedBits, UnknownClassBits: from.UnknownClassBits, DebugBits: from.DebugBits,
	}
	for i := range s.p.Costs {
		if c := &s.p.Costs[i]; c.Name == StateRow && from.Connections > 0 {
			s.p.Iris.StateBits += c.Bits
		}
	}
}
