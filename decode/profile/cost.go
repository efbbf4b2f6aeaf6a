package profile

// Usage is how much, how large and how fast something was sent, in one
// direction. It has every figure that a budget rule can limit.
type Usage struct {
	Count   int64 `json:"count"`
	Bits    int64 `json:"bits"`
	MaxBits int64 `json:"max_bits"`
	// P99Bits is exact up to 1,024 bits, and at most 1/32 too high above.
	P99Bits int64 `json:"p99_bits"`
	// JoinCount and JoinBits are the part that was sent during warm-ups.
	JoinCount int64 `json:"join_count"`
	JoinBits  int64 `json:"join_bits"`
	Largest   Place `json:"largest,omitzero"` // where MaxBits was first seen
	Worst     Worst `json:"worst,omitzero"`
	// Sizes holds pairs of a size and its count, by rising size. Above 1,024
	// bits a size is the top of its bucket. Connections have none.
	Sizes [][2]int64 `json:"sizes,omitempty"`
	// Spreads is set in a sum of profiles. Connections have none.
	Spreads *UsageSpreads `json:"spreads,omitempty"`
}

// MeanBits is the mean size.
func (u *Usage) MeanBits() float64 { return ratio(float64(u.Bits), float64(u.Count)) }

// Worst has each figure on the connection where it was highest, spilled ones
// included. A figure is zero where nothing was sent in its time; to tell whether
// any connection has a mean at all, see Profile.SteadySeconds.
type Worst struct {
	// MeanRate is over a connection's time after its warm-up, if that is a second
	// or more. Its packet is the one that ends that connection's peak second.
	MeanRate Figure `json:"mean_rate,omitzero"`
	// PeakRate and PeakCalls are exact, over any one second after the warm-up.
	// The packet is the one that ends that second.
	PeakRate  Figure `json:"peak_rate,omitzero"`
	PeakCalls Figure `json:"peak_calls,omitzero"`
	// JoinBits names a connection, but no packet.
	JoinBits Figure `json:"join_bits,omitzero"`
}

// A Figure is a whole number, rounded up, and where it was measured.
type Figure struct {
	Value int64 `json:"value"`
	Place
}

// A Kind is what a row of the cost table is.
type Kind string

// The kinds, which are also keys of Categories.
const (
	KindProperty     Kind = "property"
	KindFastArray    Kind = "fast_array"
	KindRPC          Kind = "rpc"
	KindUnattributed Kind = "unattributed" // the row's name is the reason
)

// A Key identifies a row.
type Key struct {
	Kind      Kind      `json:"kind"`
	Class     string    `json:"class"`
	Name      string    `json:"name"`
	Direction Direction `json:"direction"`
}

// Subject is "Class.Name", or the one of them that is not empty.
func (k Key) Subject() string {
	if k.Class == "" || k.Name == "" {
		return k.Class + k.Name
	}
	return k.Class + "." + k.Name
}

// A Cost is one property, fast array or RPC of one class, in one direction.
type Cost struct {
	Key
	Usage
	ValueBits int64 `json:"value_bits"` // Bits without the row's own handle or field header
	Inferred  bool  `json:"inferred"`
	// EstimatedBits is the part of Bits whose place was worked out from other
	// blocks, and not read from a known layout.
	EstimatedBits int64 `json:"estimated_bits,omitempty"`
	// MaxWholeBits is, for a row of unfinished partial bunches, the most that one of
	// them can have had with the pieces that the capture lacks.
	MaxWholeBits int64 `json:"max_whole_bits,omitempty"`
	// Instances is the mean number of the class's objects that a client has.
	Instances float64 `json:"instances"`
	// Property is set if this row is a member of one of Profile.Properties.
	Property  string `json:"property,omitempty"`
	Type      string `json:"type,omitempty"`
	Condition string `json:"condition,omitempty"`
	Source    string `json:"source,omitempty"` // file:line
	// To is an RPC's target, if known: "server", "client" or "multicast".
	To string `json:"to,omitempty"`
	// ReliableCount is how many of an RPC's calls went in reliable bunches.
	ReliableCount int64 `json:"reliable_count,omitempty"`

	Members   []Member   `json:"members,omitempty"`
	FastArray *FastArray `json:"fast_array,omitempty"`
	// Series is in bits. Only the largest rows have one; see Lane.Rest.
	Series Series `json:"series,omitzero"`
}

// A Member is a parameter, or a member of an item, element or struct. Members
// come largest first, and add up to no more than what holds them; the
// difference is framing.
type Member struct {
	Name     string   `json:"name"`
	Type     string   `json:"type,omitempty"`
	Source   string   `json:"source,omitempty"`
	Count    int64    `json:"count"`
	Bits     int64    `json:"bits"` // with its handle or send bit
	JoinBits int64    `json:"join_bits"`
	MaxBits  int64    `json:"max_bits"`
	Members  []Member `json:"members,omitempty"`
}

// FastArray is what a fast array's updates held.
type FastArray struct {
	// An opaque item has no id that can be read, and counts as a change.
	Adds    int64 `json:"adds"`
	Changes int64 `json:"changes"`
	Deletes int64 `json:"deletes"`
	// HeaderBits is the field header, keys and counts. With DeleteBits and
	// ItemBits it adds up to the row's bits, unless the items are opaque.
	HeaderBits int64 `json:"header_bits"`
	DeleteBits int64 `json:"delete_bits"`
	ItemBits   int64 `json:"item_bits"`
	// WholeBits estimates the cost of sending every item in each update. It is 0 if
	// some items were opaque.
	WholeBits int64 `json:"whole_bits"`
	MaxItems  int64 `json:"max_items"` // the most that one array held
	// MaxChanges, which counts adds too, and MaxDeletes are of one update.
	MaxChanges Figure `json:"max_changes,omitzero"`
	MaxDeletes Figure `json:"max_deletes,omitzero"`
}

// A Class is the sum of one class's rows in one direction, unattributed ones
// included. One count is one content block.
type Class struct {
	Name      string    `json:"name"`
	Direction Direction `json:"direction"`
	Usage
	// PeakRows are the largest rows of its worst second, with their bits in that second.
	PeakRows []Share `json:"peak_rows,omitempty"`

	UnattributedBits int64   `json:"unattributed_bits"`
	Instances        float64 `json:"instances"`
	Known            bool    `json:"known"`            // the schema declares it
	Parent           string  `json:"parent,omitempty"` // if not Known: the class that explains it best
	Actor            bool    `json:"actor,omitempty"`
	// StandIn is set if Name groups Iris objects whose class the capture lacks.
	StandIn bool `json:"stand_in,omitempty"`
	// ObjectName is set if Name is an object's name, since its class is never sent.
	ObjectName bool `json:"object_name,omitempty"`
	// InferredObjects is set if the capture lacks the class of some objects that are counted
	// here, as when their channels opened before it began. Alternatives then has every other
	// declared class that fits the blocks of any of them.
	InferredObjects bool     `json:"inferred_objects,omitempty"`
	Alternatives    []string `json:"alternatives,omitempty"`
	// RuledOut has, if not Known, declared classes that it cannot be or derive from,
	// since its blocks contradict them. Their children are ruled out with them.
	RuledOut []string `json:"ruled_out,omitempty"`
	// FastArrayLike is set if its unattributed bits hold something with the
	// shape of a fast array's update.
	FastArrayLike bool   `json:"fast_array_like,omitempty"`
	Source        string `json:"source,omitempty"`
}

// A Struct sums a declared struct wherever it occurs, so it overlaps Costs. One
// count is one instance in one update.
type Struct struct {
	Name string `json:"name"`
	// These four cover both directions.
	Count   int64 `json:"count"`
	Bits    int64 `json:"bits"`
	MaxBits int64 `json:"max_bits"`
	P99Bits int64 `json:"p99_bits"`

	Down    Usage    `json:"down,omitzero"`
	Up      Usage    `json:"up,omitzero"`
	Source  string   `json:"source,omitempty"`
	Members []Member `json:"members,omitempty"`
	Classes []string `json:"classes,omitempty"` // in whose rows it was seen
}

// Usage returns the struct's usage in one direction.
func (s *Struct) Usage(d Direction) *Usage {
	if d == Up {
		return &s.Up
	}
	return &s.Down
}

// A Mismatch is a known class whose blocks contradict the schema.
type Mismatch struct {
	Class  string `json:"class"`
	Blocks int64  `json:"blocks"`
	Bits   int64  `json:"bits"` // left unattributed by it
	// First, Handle and Detail describe the first such block.
	First  Place  `json:"first"`
	Handle int64  `json:"handle"` // or field index
	Detail string `json:"detail"`
	Source string `json:"source,omitempty"`
	// Structs lists every struct that the class's declarations reach.
	Structs []string `json:"structs,omitempty"`
}

// An Incomplete is a class or a struct of which the schema may lack a part.
type Incomplete struct {
	Kind   string `json:"kind"` // "class" or "struct"
	Name   string `json:"name"`
	Reason string `json:"reason"`
	Source string `json:"source,omitempty"`
}
