package profile

// Evidence is what findings are judged on, beyond the sums. Each list has at
// most one entry for a row, but for the Races and Saturations of a sum of profiles.
type Evidence struct {
	Overflows   []Overflow   `json:"overflows,omitempty"`
	Stalls      []Stall      `json:"stalls,omitempty"`
	Saturations []Saturation `json:"saturations,omitempty"`
	Splits      []Split      `json:"splits,omitempty"`
	Streaks     []Streak     `json:"streaks,omitempty"`
	Multicasts  []Multicast  `json:"multicasts,omitempty"`
	Races       []Race       `json:"races,omitempty"`
	Shifts      []Shift      `json:"shifts,omitempty"`
	Repeats     []Repeat     `json:"repeats,omitempty"`
	Values      []Values     `json:"values,omitempty"`
	Audiences   []Audience   `json:"audiences,omitempty"`
	Unmapped    []Unmapped   `json:"unmapped,omitempty"`
	Resyncs     []Resync     `json:"resyncs,omitempty"`
	Silences    []Silence    `json:"silences,omitempty"`
	EqualCalls  []EqualCalls `json:"equal_calls,omitempty"`
}

// A Silence is the worst time in which one Direction sent nothing while the other went
// on. Its Place is the last packet before that.
type Silence struct {
	Place
	Direction     Direction `json:"direction"`
	LengthSeconds float64   `json:"length_seconds"`
	// Final is set if that side was not heard again, and Closed if the other then closed.
	Final  bool `json:"final,omitempty"`
	Closed bool `json:"closed,omitempty"`
	// Packets and Bits are what the other side sent meanwhile, and Depth is its deepest reliable buffer.
	Packets     int64 `json:"packets"`
	Bits        int64 `json:"bits"`
	Depth       int   `json:"depth"`
	Connections int   `json:"connections"` // that had any such silence
}

// EqualCalls counts an RPC's calls that had the object and the arguments of an earlier one in their packet.
type EqualCalls struct {
	Witness
	Calls int64 `json:"calls"`
	Bits  int64 `json:"bits"`
	Most  int   `json:"most"` // equal calls in one packet, the first included
}

// A Resync is the packets that one direction sent while resynchronising, from net
// version 44. Its Place is the first of them.
type Resync struct {
	Place
	Direction   Direction `json:"direction"`
	Packets     int64     `json:"packets"`
	Connections int       `json:"connections"`
}

// A Witness is the row that a piece of evidence is about, and the packet that
// shows it best.
type Witness struct {
	Cost int `json:"cost"` // index in Profile.Costs
	Place
}

// An Overflow is a connection that a full reliable buffer closed.
type Overflow struct {
	Buffer Buffer `json:"buffer"`
	Close  Place  `json:"close"`
	// Stated is set if a peer said so. Otherwise the close came within a second
	// of a nearly full buffer.
	Stated      bool `json:"stated"`
	Connections int  `json:"connections"` // how many the same culprit closed
}

// A Stall is the longest that reliable bunches waited behind a lost one.
type Stall struct {
	Subject string `json:"subject"` // what the lost bunch held
	Place
	Direction   Direction `json:"direction"`
	Channel     uint32    `json:"channel"`
	WaitSeconds float64   `json:"wait_seconds"`
}

// A Saturation is traffic at a connection's rate limit, after its warm-up or with
// a debt that outlasts it. Its row is the largest of that second, or of the warm-up.
// Figures include IP and UDP headers.
type Saturation struct {
	Witness
	RateLimit int `json:"rate_limit"` // bytes a second
	// Rate is the mean of three busy seconds. For a Burst it is of one second.
	Rate int64 `json:"rate"`
	// DebtBits is the most that had been sent ahead of the limit.
	DebtBits int64 `json:"debt_bits"`
	// Burst is set if no property was sent while that debt was paid off.
	Burst bool    `json:"burst,omitempty"`
	Share float64 `json:"share"` // the row's part of that second's payload
}

// A Split counts a row's unreliable updates that were too large for one bunch.
type Split struct {
	Witness
	Updates  int64 `json:"updates"`
	Promoted int64 `json:"promoted"`  // those of them that were made reliable
	OneActor int64 `json:"one_actor"` // the most on one channel
	Pieces   int   `json:"pieces"`    // the most in one update
}

// A Streak is the fastest that a reliable RPC was called on one channel for two
// seconds. Only 15 or more calls in a second begin one.
type Streak struct {
	Witness
	CallRate float64 `json:"call_rate"` // calls a second
}

// A Multicast counts the updates of an object that held an unreliable multicast.
type Multicast struct {
	Witness
	Updates     int64 `json:"updates"`
	Pairs       int64 `json:"pairs"`      // those with as many calls as Limits.MulticastsPerUpdate
	MostCalls   int   `json:"most_calls"` // in one update
	Connections int   `json:"connections"`
}

// A Race is a client RPC, and the row of an owned actor that most often changed
// just after a call and not just before it.
type Race struct {
	Witness
	State    int   `json:"state"` // index in Profile.Costs
	Calls    int64 `json:"calls"`
	Followed int64 `json:"followed"`
}

// A Shift counts a plain array's updates that resent 8 or more elements which
// had only moved.
type Shift struct {
	Witness
	Updates int64 `json:"updates"`
	Moved   int   `json:"moved"` // the most in one update
	// FastBits estimates what all the row's updates would cost as a fast array.
	FastBits int64 `json:"fast_bits"`
}

// A Repeat counts the fast-array items that told a client nothing new. An
// array's first update and its resends are left out.
type Repeat struct {
	Witness
	Items     int64 `json:"items"`
	Unchanged int64 `json:"unchanged"`
	// Bits is what the row would lose if all that told nothing were not sent.
	Bits int64 `json:"bits"`
	// Readded counts the Unchanged that were added in the update that deleted an equal item.
	Readded int64 `json:"readded,omitempty"`
	// Of the Updates, EmptyUpdates had no change and no delete.
	Updates      int64 `json:"updates,omitempty"`
	EmptyUpdates int64 `json:"empty_updates,omitempty"`
}

// Values describes the values that a row carried, but holds none of them.
type Values struct {
	Witness
	// Items counts the array items or elements that carried any member, and
	// NewItems the fast-array items that a client had not had.
	Items    int64 `json:"items,omitempty"`
	NewItems int64 `json:"new_items,omitempty"`
	// ChangedItems counts the times that an item which a client had was changed.
	ChangedItems int64 `json:"changed_items,omitempty"`
	// Packable is set if those are a struct that has no serializer of its own.
	Packable bool    `json:"packable,omitempty"`
	Fields   []Field `json:"fields"`
}

// A Field is one of the Values of a row: the row's own, or a member's.
type Field struct {
	Name   string `json:"name,omitempty"` // the member's path
	Type   string `json:"type,omitempty"`
	Source string `json:"source,omitempty"`
	Count  int64  `json:"count"`
	Bits   int64  `json:"bits"` // with its handle or send bit
	// Direct is set for a member of the row's own items or elements.
	Direct bool `json:"direct,omitempty"`
	// Width and Needed are set for a number that was always whole, and always
	// fitted in half its width. Numbers is how many were sent.
	Width   int   `json:"width,omitempty"`
	Needed  int   `json:"needed,omitempty"`
	Numbers int64 `json:"numbers,omitempty"`
	// Distinct is set for a member that never changed within a fast-array item,
	// and had few values over all items: it is how many.
	Distinct int `json:"distinct,omitempty"`
}

// An Audience tells how much of an array went to the clients that own its actor.
type Audience struct {
	Witness
	OwnerBits   int64 `json:"owner_bits"`
	OtherBits   int64 `json:"other_bits"`
	Connections int   `json:"connections"`
}

// Unmapped counts a row's references to objects that the client still lacked a
// second later, on the connection that had most.
type Unmapped struct {
	Witness
	References int  `json:"references"`
	InItems    bool `json:"in_items,omitempty"` // they were inside an array's items
}
