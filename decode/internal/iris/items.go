package iris

// An ending says how far a reading came. Lower is better.
type ending uint8

const (
	endsExactly ending = iota
	endsEarly          // at something of the game's own that has no length
	endsBadly
)

// An itemKind says what an item covers.
type itemKind uint8

const (
	itemFraming  itemKind = iota // a header or a flag
	itemDebug                    // an object's size or a sentinel, which only a debug variable adds
	itemExport                   // the export of object id, or with id 0 a token or a list's framing
	itemDestroy                  // of object id
	itemCreation                 // of object id
	itemState                    // of object id, and whatever it hides
	itemEnd                      // object id ends; it has no bits
	itemRPC                      // a call on object id, which may be on another root than its batch's
	itemPart                     // of a huge object or of a large RPC
	itemOpaque                   // something of the game's own: a stream, a token or a blob
	itemBad                      // it does not parse
)

// An item is a run of bits with one meaning. A reading's items add up to its size.
type item struct {
	kind        itemKind
	start, bits int32
	head        int32 // of a state, an RPC or a part: the bits before its data
	id          uint64

	creation creation
	call     call
	part     part
}

// A creation is what the header of a new object says.
type creation struct {
	protocol uint32
	present  bool
	spawned  bool
	// source is a spawned actor's archetype, a spawned sub-object's class, or else the object itself.
	source reference
}

// A call is the header of an RPC.
type call struct {
	root                 uint64
	descriptor, function uint16
	reliable             bool
}

// A part is the header of one slice of something large.
type part struct {
	sequence uint32
	// count, kind and reliable describe the whole, and are known in the first part.
	count    int32
	kind     uint8
	reliable bool
}

// A batch is the items that belong to one root object, or with root 0 to none.
type batch struct {
	root     uint64
	from, to int32
}

// A token is the number that stands for a string. Each direction has its own.
type token struct {
	index    uint32
	byServer bool
}

// A reference points at an object by its id, by the token of its path, or both.
type reference struct {
	id   uint64
	path token
}

// A text is where a string lies in the data, so that it is only decoded if needed.
type text struct {
	start, count int32
	width        uint8 // of a character, or of a byte of a wide string
	wide         bool
}

// A definition gives an object name's token its text.
type definition struct {
	token token
	text  text
}

// An export gives an object its name and its outer.
type export struct {
	id, outer uint64
	name      token
}

// A reading is all that a bunch, or a joined huge object, holds.
type reading struct {
	trial
	debug       uint8
	told        int  // the bits before this have their items
	isJoined    bool // it is of parts
	rootBits    int  // see hugeStart
	batches     []batch
	items       []item
	definitions []definition
	exports     []export
}
