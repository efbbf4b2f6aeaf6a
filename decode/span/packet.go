package span

import (
	"net/netip"
	"time"

	"repprof/internal/wire"
	"repprof/replication/schema"
)

// A Direction is the way that a packet travels.
type Direction uint8

// Down is from the server to the client.
const (
	Down Direction = iota
	Up
)

func (d Direction) String() string { return [...]string{"down", "up"}[d] }

// A Category is one of the parts that a profile's bits add up from.
type Category uint8

// The categories. The last four are told as spans, and the rest as overhead.
const (
	Handshake Category = iota
	PacketHeader
	BunchHeader
	Resent
	Control
	Export
	Spawn
	BlockHeader
	Property
	FastArray
	RPC
	Unattributed
	Categories // how many there are
)

// String is the category's key in a profile.
func (c Category) String() string {
	return [...]string{"handshake", "packet_header", "bunch_header", "resent", "control", "export",
		"spawn", "block_header", "property", "fast_array", "rpc", "unattributed"}[c]
}

// A Server is what was learnt about one game server, or about one replay.
type Server struct {
	Addr    netip.AddrPort
	Dialect wire.Dialect
	// Oldest and Newest are the range of net versions that fit the traffic.
	Oldest, Newest int
	OldestRelease  string // that fits the traffic: "5.2"
	Detected       bool   // false if a schema gave the version
	// Overruled is the release that a schema gave, if the traffic proved another.
	Overruled schema.Release
	// TagBits is the width of a fast gameplay tag, once the traffic has shown one that
	// the schema does not give. Read values with Conn.Schema.WithTagBits(TagBits).
	TagBits int
	// Unreadable is the likely cause when data does not parse: "encryption",
	// "compression", "iris" or "dialect". It is empty otherwise.
	Unreadable string
	// Replay is set for an Unreal replay, with the engine that it names, if any.
	Replay       bool
	ReplayEngine string
}

// A Conn is one client's connection, from its handshake to its end. A rejoin
// from the same address is a new Conn.
type Conn struct {
	Index  int // from 0, in order of appearance: 0 is "c1"
	Client netip.AddrPort
	Server *Server
	Late   bool // the capture starts after its handshake
	// Schema is what it is decoded with; Welcome may replace it. Nil in a replay.
	Schema *schema.Schema
	// Iris is empty unless it replicates with Iris. Then it is the release whose
	// layout its bunches fit best, such as "5.6".
	Iris string
}

// A Packet is one datagram, or one packet of a replay.
type Packet struct {
	Conn  *Conn
	Dir   Direction
	Time  time.Duration // from the first packet of the game
	Frame int64         // Wireshark's frame number; in a replay, the packet's number
	File  string

	// Bits is the UDP payload. It is 0 for a packet that was never sent, which
	// the decoder makes to tell what was still held when a connection ended, or
	// that the capture has a Duplicate.
	Bits          int
	TransportBits int
	Handshake     bool
	Seq, Ack      int  // its sequence, and the newest of the other direction that it settles, as on the wire
	Stale         bool // older than one already seen: the receiver drops it
	Cut           bool // the snap length cut it short
	Broken        bool // it did not parse, and is unattributed whole

	// Lost and Missed count the packets of the other direction that this one's
	// acks settle as NAKed, and as delivered yet absent from the capture.
	Lost, Missed int
	// Echo is the time since the newest packet that this one acks passed the
	// capture point, or 0. The means of both directions add up to the round trip.
	Echo time.Duration

	// Handled is nil unless a packet handler had encrypted or compressed it. Once it
	// is decrypted, Data holds it as it would be with that handler idle.
	Handled *Handled
	Iris    IrisBits

	Overhead [Property]int32 // bits, by category
	Bunches  []Bunch
	Blocks   []Block
	Spans    []Span
	Events   []Event
	Exports  []ExportedName
	// Created and Destroyed are the objects that come and go with this packet. A
	// block's object is always between the two: one that is used after its channel
	// has closed is in both once more. A connection's end destroys nothing.
	Created, Destroyed []*Object
	// Spawns has the dynamic actors among those created whose opening was read.
	Spawns []Spawned
	// Renamed has the objects of earlier packets that are taken for another class from this one on.
	Renamed []Renaming
	// Loose is the range of Spans that lie in no block. All are unattributed.
	Loose Range

	// Data holds the datagram, then the payloads of bunches that were joined or
	// held. Every Start is a bit offset into it. It suits bitio.Reader.Reset.
	Data []byte
}

// Spawned is a dynamic actor, and where it spawned.
type Spawned struct {
	Actor    *Object
	Location [3]float64
}

// Location returns where an actor of Spawns spawned. For any other it is the origin.
func (p *Packet) Location(actor *Object) [3]float64 {
	for i := range p.Spawns {
		if p.Spawns[i].Actor == actor {
			return p.Spawns[i].Location
		}
	}
	return [3]float64{}
}

// Handled says what packet handlers had done to a packet. One that could not be
// decrypted, or that is compressed, is also Broken.
type Handled struct {
	// Encryption is "AES-GCM", "AES" or "DTLS": the handler that was undone, or that
	// the packet looks like. It is empty if the packet was only compressed.
	Encryption string
	// At most one of these is set, if it stays encrypted. Damaged means that its
	// connection's key is known, and does not open it.
	NoKey, WrongKey, Damaged bool
	// WereDamaged is how many of the connection's WrongKey packets this one shows to have been Damaged.
	WereDamaged int32
	// These are its sizes after and before Oodle compression, or 0.
	CompressedBytes, PlainBytes int32
}

// IrisBits are parts of what a packet reports of Iris. The profile's Iris explains them.
type IrisBits struct{ CombinedBits, UnknownClassBits, DebugBits int32 }

// A Renaming is a new inference of the class of an object whose opening or name the capture lacks.
type Renaming struct {
	Object   *Object
	From, To *Class
}

// A Range is the part [From:To] of one of a packet's slices.
type Range struct{ From, To int32 }

// A Bunch is a bunch that is in this packet, or whose content is told here.
// Most are both.
type Bunch struct {
	Flags   BunchFlags
	Pieces  uint16 // if Delivered: how many pieces, exports included; 1 if not partial
	Slices  uint16 // if Delivered: how many of those held data
	Depth   uint16 // if OnWire and Reliable: the reliable buffer's depth now; 0 if unknown
	Channel uint32
	// Seq is a reliable bunch's channel sequence, unwrapped. For a joined bunch
	// it is that of the last piece.
	Seq        int32
	Start      int32 // of the payload; the header lies just before, if OnWire
	HeaderBits int32 // if OnWire
	Bits       int32 // of the payload; the joined size for a joined bunch
	// ExportBits and SpawnBits are its parts of the packet's Overhead.
	ExportBits, SpawnBits int32
	Blocks                Range // if Delivered
	// Actor is set if it is Delivered on an actor channel, and if it is Repeated
	// on one whose actor is known. Class is that actor's.
	Actor *Object
	Class *Class
}

// BunchFlags describe a Bunch.
type BunchFlags uint16

// The flags.
const (
	OnWire    BunchFlags = 1 << iota // its header and payload are in this packet
	Delivered                        // its content is told here
	Reliable
	Repeated // a reliable bunch that was seen before
	Open
	Close
	Partial // a piece if OnWire, the joined whole if Delivered
	Exports // it holds GUID exports
	NoActor // its channel is not an actor channel
	// Iris marks a bunch of the DataStream channel, which has NoActor and no blocks. Each
	// actor's batch in it follows as a bunch that is Iris and Delivered, but not OnWire.
	Iris
	// With Close, at most one of these gives the reason. With none, the actor was destroyed.
	Dormant
	LevelUnloaded
	Irrelevant
	TornOff
)

// Has reports whether all of want are set.
func (f BunchFlags) Has(want BunchFlags) bool { return f&want == want }

// A Block is one content block.
type Block struct {
	Object        *Object
	Class         *Class // what its rows are grouped under
	Start, Bits   int32  // of the payload
	HeaderBits    int32  // just before Start
	HasProperties bool
	Deleted       bool // it deletes the sub-object, and has no payload
	Iris          bool // it is a state or an RPC of Iris, and a single span
	Spans         Range
}

// An ExportedName is one name that a bunch carried. It is reported when that bunch is
// delivered, since only then is it known whose it was.
type ExportedName struct {
	// Path has the name's outers, joined by "."; a dynamic outer is written as its class.
	Path string
	GUID uint64
	// Actor is the class of the channel's actor; nil on any other channel.
	Actor   *Class
	Channel uint32
	// Bits leaves out any outer that has a GUID of its own.
	Bits int32
	// Repeat is set if the connection had been sent this name before.
	Repeat bool
	// Time and Frame are those of the packet that carried it.
	Time  time.Duration
	Frame int64
}

// An EventKind says what an Event reports.
type EventKind uint8

// The events, with the fields that each one uses.
const (
	Message   EventKind = iota // a control message: ID; Text is its first string, Value its first number
	Mapped                     // the receiver now knows the GUID in Value, by an export or a spawn; Text is its name, and Bits the size of an export
	Stall                      // bunch Value on Channel, of direction Dir, held up later ones for Wait
	Mismatch                   // Object's block contradicts the schema at the handle or field in Value; Text says how
	Closed                     // this packet closes the control channel
	Drained                    // the reliable buffer of Channel, in direction Dir, is acked up to its last bunch, Value
	Ended                      // nothing more will come of this connection
	Resyncing                  // the sender of this packet is resynchronising, and discards what it receives
	Token                      // a custom export: the token in Value stands for Text
	Duplicate                  // this frame is a copy of an earlier one, of Value bits. It holds nothing else
	Lost                       // this packet NAKs the one of direction Dir whose Seq is Value
)

// An Event is something that a packet says besides its spans. Text comes from
// the wire, and may hold anything.
type Event struct {
	Kind    EventKind
	ID      wire.MessageID
	Dir     Direction
	Channel uint32
	Bits    int32
	Value   int64
	Wait    time.Duration
	Text    string
	Object  *Object
}
