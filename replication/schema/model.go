// Package schema describes a game's replicated classes, and numbers their
// handles and fields as the engine does.
//
// Load reads schema files into a Set. A Set does not yet know its engine, which
// is often found from the traffic; Compile lays it over one engine's stock
// classes and gives a Schema. Nothing in a Schema may be changed.
package schema

// A Schema is a game's classes at one engine net version.
type Schema struct {
	Engine     string // the release whose stock classes lie underneath: "5.7"
	NetVersion int
	Limits     Limits
	Tags       Tags
	Classes    []*Class  // parents before children, and otherwise in a fixed order
	Structs    []*Struct // in a fixed order
	// Incomplete says why whole classes may be missing, as when an import could not
	// read some assets. It is "" if none is.
	Incomplete string

	index index
}

// Tags says how gameplay tags are written.
type Tags struct {
	Fast               bool
	Bits               int // width of a fast tag's index; 0 if unknown
	FirstSegment       int
	ContainerCountBits int
	Names              []string // by index; may be empty
	// Incomplete is set if the game may have tags that Names lacks, which shift the indices.
	Incomplete bool
	// BitsAssumed is set if Bits is only what such a list implies, so that the game's may be more.
	BitsAssumed bool
}

// Wire holds what schema files say about the dialect. Nil is left to detection.
type Wire struct {
	Engine           string // "" if no file names one
	NetVersion       *int   // from net_version, or else from engine
	MagicBits        *int
	SessionIDs       *bool
	Handlers         *bool
	PrefixBits       *int
	AfterHistoryBits *int
	BunchLengthBound *int
}

// A Kind is one way of writing a value.
type Kind uint8

// The kinds, with the fields of Type that each one uses.
const (
	Opaque       Kind = iota // size unknown
	Bool                     // Bits: 1, or 32 for bool32
	Int                      // Bits
	Uint                     // Bits; also bits(N), where N may pass 64
	Float                    // Bits: 32 or 64
	Enum                     // Bits, at the schema's net version; Max
	Ranged                   // int(M): Max is M
	Packed                   //
	String                   //
	Name                     //
	Text                     //
	Object                   //
	Vector                   // Bits: 96 or 192
	Quantized                // Scale: 1, 10 or 100
	Normal                   // Bits: 48
	Rotator                  //
	RepMovement              // written with the Movement of the class that holds it
	Tag                      //
	TagContainer             //
	UniqueNetID              //
	Composite                // Struct
	Array                    // Elem
	FastArray                // Elem, which is a Composite
	Delta                    // a custom delta of unknown layout
	List                     // Elem: a count of any integer type, then the elements, always whole
	Instanced                // a reference to a struct's type, then that struct
)

// A Type is the type of a property, member or parameter.
type Type struct {
	Kind   Kind
	Name   string // as a schema file spells it: "array<int32>"
	Bits   int    // the width, for the kinds whose width is fixed; otherwise 0
	Max    uint64
	Scale  int
	Struct *Struct
	Elem   *Type
	// Handles numbers one element of an Array, or one item of a FastArray.
	// Handles[0] is handle 1. It is empty for a struct with no members.
	Handles []Handle

	codecLink //lint:ignore U1000 package codec uses it
}

// A Member is a property of a class, a member of a struct or an RPC parameter.
type Member struct {
	Name      string
	Type      *Type
	Count     int    // elements of a static array; otherwise 1
	Condition string // "owner_only", "skip_owner", "initial_only" and so on; "" for none
	Reserved  int    // handles that a FastArray or Delta takes
	Plain     bool   // delta_struct: false
	MaxItems  int    // 0 if not given
	MaxLength int    // 0 if not given
	MaxBits   int    // 0 if not given
	Source    string // file:line

	// These apply in a net_serialize struct. When and Unless name an earlier bool,
	// or an earlier integer that the file compares with some values.
	PresenceBit  bool
	When, Unless string

	defaulted bool // MaxItems or MaxLength is from the defaults
}

// A Struct is a replicated struct.
type Struct struct {
	Name         string
	NetSerialize bool
	Members      []*Member
	Source       string
	Stock        bool // declared by the engine, and not changed by any file
	// Incomplete says why a member may be missing. It is "" if none is.
	Incomplete string

	codecLink //lint:ignore U1000 package codec uses it
}

// A Handle is one numbered value in a property stream. Structs without
// net_serialize and static arrays are flattened to one Handle for each leaf.
type Handle struct {
	// Name is the path joined by dots, with the index of a static array
	// element: "Attachment.Socket", "Ammo[2]". It is empty for the element of
	// an array that is not a flattened struct.
	Name string
	Type *Type
	// Path leads from the property, or the element's member, down to the leaf.
	// It is empty when Name is.
	Path []Step
}

// A Step is one level of a Handle's path.
type Step struct {
	Member *Member
	Index  int // within a static array
}

// A Target is the side on which an RPC runs.
type Target uint8

// The targets. A schema may leave one unknown.
const (
	ToUnknown Target = iota
	ToServer
	ToClient
	ToMulticast
)

// An RPC is a replicated function.
type RPC struct {
	Name     string
	To       Target
	Reliable *bool // nil if unknown
	Params   []*Member
	Whole    bool // the parameters are unknown, so a call is measured whole
	Source   string
}

// A Field is one index in a class's field table: a property or an RPC.
type Field struct {
	Property *Member
	RPC      *RPC
}

// Movement is how a class writes RepMovement.
type Movement struct {
	LocationScale, VelocityScale int
	ShortRotation                bool
}

// A Class is a replicated class.
type Class struct {
	Name       string
	Parent     *Class
	Properties []*Member // its own, in handle order
	RPCs       []*RPC    // its own, in field order
	Movement   Movement  // inherited unless it sets its own
	Source     string
	Stock      bool // declared by the engine; a file may have given it instances, and nothing else
	// NetUpdateFrequency is in updates a second, and inherited unless the class
	// sets its own. It is 0 if no file gives it.
	NetUpdateFrequency float64
	// Incomplete says why a property or an RPC of the class or of an ancestor may
	// be missing, and the rest misnumbered. It is "" if none is.
	Incomplete string
	// UnknownAncestor names one that no file declares. The class then lacks all that
	// it inherits from there, and its numbering is not the game's.
	UnknownAncestor string

	// Handles and Fields include what is inherited. Handles[0] is handle 1. A
	// handle that a FastArray or Delta reserves has that type, and is never sent.
	Handles []Handle
	Fields  []Field

	// FieldsAssumed says that the class or an ancestor is a stock class whose
	// fields are not certain for this engine. Field indices are then a guess.
	// HandlesAssumed says the same of the handles.
	FieldsAssumed, HandlesAssumed bool
}
