package span

import "repprof/replication/schema"

// A Class is the name that rows are grouped under: an object's own class, or
// else its name without an instance suffix, or else "channel N".
type Class struct {
	ID   int32 // dense, from 0
	Name string
	// Schema is nil unless the schema knows this very class.
	Schema *schema.Class
	// Instance is set if Name is an object's name, since its class is never sent.
	Instance bool
	Actor    bool
	// StandIn is set if Name groups Iris objects whose class the capture lacks.
	StandIn bool
	// Inferred is set if the capture lacks the class of its objects, and this one fits their blocks.
	Inferred bool
	// Alternatives has, sorted, the other known classes that fit any of those objects. For a
	// class that the schema lacks it has those that explain it best, from which Parent comes.
	Alternatives []string
	// Parent is the known class that explains it best at the moment, or "".
	Parent string
	// RuledOut has known classes that its blocks contradict. Their children are ruled out with them.
	RuledOut []string
	// Learnt has, so far, the values of unknown size that have always had one width or type.
	Learnt []Learnt
}

// Learnt is what the values of one handle have turned out to be.
type Learnt struct {
	Handle int // from 1
	// Types has their width, as bits(N), or else each type that fits them all. For an
	// array they are those of the unknown value in its elements.
	Types   []string
	Samples int // different blocks that agree
}

// An Object is an actor or a sub-object as one connection sees it, from the
// opening of its channel to the close.
type Object struct {
	GUID    uint64  // the same on every connection of a server; 0 if unknown
	Name    string  // of a stably named object
	Class   *Class  // it may change if the capture lacks it: see Packet.Renamed
	Actor   *Object // whose channel it is on; itself for an actor
	Channel uint32
	// Controller is set for an actor that spawned as this client's player controller.
	Controller bool
}

// A Row is a line of the cost table, or a member or parameter below one. It
// serves both directions. Rows that differ only in ID are the same line: that
// happens when connections use different schemas, or an inference changes.
type Row struct {
	ID       int32    // dense, from 0, over rows at all levels
	Kind     Category // Property, FastArray, RPC or Unattributed; below the top, that of the top
	Class    *Class   // nil for a struct's row
	Name     string   // "Property.Member"; a member's name; a struct's name; or a Reason
	Inferred bool
	// Estimated is set if its spans lie at or after a value of unknown size, so that their
	// place was worked out from other blocks. Opaque is also set for such a value itself,
	// whose bits are not to be read as its Type.
	Estimated, Opaque bool
	Parent            *Row // nil at the top

	// These are nil where there is no schema, as in a replay.
	Type     *schema.Type   // of the value; nil for an RPC
	Member   *schema.Member // the leaf that declares the value
	Property *schema.Member // at the top: the class's property, of which Member may be a part
	RPC      *schema.RPC
	Struct   *schema.Struct  // for a struct's row
	Movement schema.Movement // for a RepMovement value
}

// A Kind says what a Span covers.
type Kind uint8

// The kinds. Only Top spans count toward a category; all others overlap them.
const (
	// Top is one property, fast-array update, RPC call or unattributed run.
	Top Kind = iota
	// Member is a parameter, or a member of an item, element or net_serialize
	// struct. Its Row lies below the row of the Top or Member that holds it.
	Member
	// Element is one element of a plain array. Value is its index. An element
	// that is no struct has no Member spans: Row.Type.Elem is its type.
	Element
	// Header is a fast array's leading bit, keys and counts. Its last 128 bits
	// are four int32: array key, base key, deletes and changes.
	Header
	// Delete is one deleted fast-array item. Value is its id.
	Delete
	// Item is one changed fast-array item, whole. Value is its id, and Head is 32.
	// A net_serialize item has its members as Member spans, like any other.
	Item
	// Struct is one instance of a declared struct. Row is that struct's row. It
	// comes after its members, at no set depth, and has no Start. Value is how
	// many of the next items or elements are the same size, and have no such span.
	Struct
)

// A Span is a labelled run of bits. Within a block a span comes before the
// spans that it holds, which are one deeper.
type Span struct {
	// Row is, for Element, Header, Delete and Item, the row of their array.
	Row   *Row
	Start int32
	Bits  int32 // the head included
	// Value is given with each Kind. For the Top or Member of a plain array it is
	// the new element count, and for an unknown field the least number of fields
	// that its class can have. For an Iris RPC it is 1 if the call is reliable.
	// For an unfinished partial bunch it is the most bits that the whole can have had, or 0.
	Value int32
	// Head is the handle, field header or send bit that comes before the value.
	// A parameter that was not sent has Bits equal to Head.
	Head  uint16
	Kind  Kind
	Depth uint8 // 0 for Top
}

// The reasons that name unattributed rows.
const (
	ReasonUnknownClass   = "unknown class"
	ReasonUnknownHandle  = "unknown property"
	ReasonUnknownField   = "unknown field"
	ReasonOpaque         = "opaque value"
	ReasonMismatch       = "schema mismatch"
	ReasonNotOpened      = "channel opened before the capture"
	ReasonBadBunch       = "bunch does not parse"
	ReasonBadPacket      = "packet does not parse"
	ReasonUnfinished     = "unfinished partial bunch"
	ReasonCut            = "cut by the snap length"
	ReasonUnreadable     = "unreadable"
	ReasonPropertySums   = "property checksums"
	ReasonTooManyObjects = "past a decoder limit"
)

// NoClass is the class name of unattributed bits that belong to no object.
const NoClass = "(packets)"
