// Package dump shows decoded packets with their values, as text or JSON.
package dump

import "repprof/replication/schema"

// A packet is one datagram, as far as the filter keeps it.
type packet struct {
	Packet     int64   `json:"packet"`
	File       string  `json:"file,omitempty"`
	Seconds    float64 `json:"seconds"`
	Connection string  `json:"connection"`
	Address    string  `json:"address,omitempty"`
	Direction  string  `json:"direction"`
	Bits       int     `json:"bits"`
	Sequence   *int    `json:"sequence,omitempty"`
	// Ack is the newest sequence of the other direction that it acks or NAKs.
	Ack  *int `json:"ack,omitempty"`
	Lost bool `json:"lost,omitempty"` // a later packet NAKs it
	// Notes are what is unusual about it: "handshake", "stale".
	Notes    []string         `json:"notes,omitempty"`
	Overhead map[string]int32 `json:"overhead,omitempty"`
	Events   []event          `json:"events,omitempty"`
	Bunches  []bunch          `json:"bunches,omitempty"`
	// Unattributed is what lies in no block.
	Unattributed []*field `json:"unattributed,omitempty"`

	fate *fate
}

type event struct {
	Kind string `json:"kind"`
	Text string `json:"text"`
	Bits int32  `json:"bits,omitempty"` // of a GUID export

	guid uint64
}

type bunch struct {
	Channel     uint32   `json:"channel"`
	Flags       []string `json:"flags,omitempty"`
	Sequence    *int32   `json:"sequence,omitempty"`
	HeaderBits  int32    `json:"header_bits"`
	Bits        int32    `json:"bits"`
	Pieces      uint16   `json:"pieces,omitempty"`
	Depth       uint16   `json:"reliable_depth,omitempty"`
	Actor       *actor   `json:"actor,omitempty"`
	CloseReason string   `json:"close_reason,omitempty"`
	Exports     []export `json:"exports,omitempty"`
	Blocks      []block  `json:"blocks,omitempty"`
}

// An actor is the one whose channel a bunch is on. The bunch that opens it has its spawn.
type actor struct {
	Class     string      `json:"class"`
	Name      string      `json:"name,omitempty"`
	GUID      uint64      `json:"guid,omitempty"`
	SpawnBits int32       `json:"spawn_bits,omitempty"`
	Location  *[3]float64 `json:"location,omitempty"`
}

// An export is one name that a bunch brought with it.
type export struct {
	GUID   uint64 `json:"guid"`
	Path   string `json:"path"`
	Bits   int32  `json:"bits"`
	Repeat bool   `json:"repeat,omitempty"`
	Packet int64  `json:"packet,omitempty"` // that carried it, if that is an earlier one
}

type block struct {
	Class      string   `json:"class"`
	Object     string   `json:"object,omitempty"`
	GUID       uint64   `json:"guid,omitempty"`
	HeaderBits int32    `json:"header_bits"`
	Bits       int32    `json:"bits"`
	Deleted    bool     `json:"deleted,omitempty"`
	Fields     []*field `json:"fields,omitempty"`
}

// A field is a property, fast array or RPC, or a part of one.
type field struct {
	Kind      string `json:"kind"`
	Name      string `json:"name,omitempty"`
	Inferred  bool   `json:"inferred,omitempty"`
	Estimated bool   `json:"estimated,omitempty"`
	Bits      int32  `json:"bits"`
	Index     *int32 `json:"index,omitempty"` // of an element
	ID        *int32 `json:"id,omitempty"`    // of a fast array's item
	// Value is whatever suits the type; see values.read.
	Value   any      `json:"value,omitempty"`
	Members []*field `json:"members,omitempty"`

	typ *schema.Type
}
