package profile

// The ways in which a connection ends.
const (
	ClosedByServer = "closed by the server"
	ClosedByClient = "closed by the client"
	ClosedOverflow = "reliable buffer overflow"
	ClosedFailure  = "failure"

	// These have no close in the capture. A side has stopped if it sends nothing for 2 s.
	ClosedClientSilent = "the client stopped sending"
	ClosedServerSilent = "the server stopped sending"
	ClosedUnseen       = "both sides stopped sending"
	ClosedRejoined     = "the client connected again"
	ClosedInHandshake  = "nothing followed the handshake"
)

// A Connection is one client, from its handshake to its last packet.
type Connection struct {
	ID      string `json:"id"`                // "c1"; in a sum, with the start of its run's ID: "c1@1a2b3c4d"
	Run     string `json:"run,omitempty"`     // in a sum: the ID of one of Profile.Runs
	Address string `json:"address,omitempty"` // if Source.Identified
	Merged  int    `json:"merged,omitempty"`  // how many the one named Other sums

	StartSeconds float64 `json:"start_seconds"`
	EndSeconds   float64 `json:"end_seconds"`
	// Seconds is the time connected. SteadySeconds is the part after the warm-up,
	// or 0 if that is under a second: the connection then has no mean.
	Seconds       float64 `json:"seconds"`
	SteadySeconds float64 `json:"steady_seconds"`

	Late       bool `json:"late,omitempty"` // the capture starts after its handshake
	Unreadable bool `json:"unreadable,omitempty"`
	// RateLimit is in bytes a second: the client's Netspeed, within Limits.ClientRate.
	RateLimit   int     `json:"rate_limit"`
	RoundTripMS float64 `json:"round_trip_ms,omitempty"` // the mean; 0 if unknown
	// ExportAckMS is the mean time from a packet with GUID exports to its ack; 0 if unknown.
	ExportAckMS float64 `json:"export_ack_ms,omitempty"`
	// SilentSeconds is the longest that one side sent nothing while the other went on,
	// or 0 if that is under half a second.
	SilentSeconds float64 `json:"silent_seconds,omitempty"`
	// Close is one of the Closed constants, or empty if it is still open at the end.
	Close     string `json:"close,omitempty"`
	CloseText string `json:"close_text,omitempty"` // the peer's words, if Source.Identified

	Down Flow `json:"down"`
	Up   Flow `json:"up"`
}

// Flow returns one direction of the connection.
func (c *Connection) Flow(d Direction) *Flow {
	if d == Up {
		return &c.Up
	}
	return &c.Down
}

// A Flow is one direction of a connection. Its Usage is of UDP payloads, and
// Worst has this connection's own rates and join size.
type Flow struct {
	Packets int64 `json:"packets"`
	Usage
	TransportBits int64 `json:"transport_bits"`
	LostPackets   int64 `json:"lost_packets"`   // NAKed by the receiver
	MissedPackets int64 `json:"missed_packets"` // acked, yet not in the capture
	ResentBunches int64 `json:"resent_bunches"`
	// ReliablePeak is the deepest that one channel's reliable buffer got. It is 0
	// where the acks are not in the capture.
	ReliablePeak int `json:"reliable_peak"`
	// Buffer is what that buffer held then.
	Buffer *Buffer `json:"reliable_buffer,omitempty"`

	// PeakRows are the largest rows of its worst second, with their bits in that second.
	PeakRows []Share `json:"peak_rows,omitempty"`

	Rows   []FlowRow `json:"rows,omitempty"`  // its largest rows, largest first
	Series Series    `json:"series,omitzero"` // bits
	Depth  Series    `json:"depth,omitzero"`  // the deepest reliable buffer in each bucket
}

// A FlowRow is one row on one connection.
type FlowRow struct {
	Cost      int   `json:"cost"` // index in Profile.Costs
	Count     int64 `json:"count"`
	Bits      int64 `json:"bits"`
	JoinBits  int64 `json:"join_bits"`
	PeakRate  int64 `json:"peak_rate"`
	PeakCalls int64 `json:"peak_calls"`
}

// A Buffer is one channel's reliable buffer at its deepest.
type Buffer struct {
	Place
	Direction Direction `json:"direction"`
	Channel   uint32    `json:"channel"`
	Class     string    `json:"class,omitempty"` // of the channel's actor
	Depth     int       `json:"depth"`
	// Subject is the row with most bunches in it, or else the class or the channel.
	Subject string `json:"subject"`
	// Contents counts each bunch toward the largest row in it, most bunches first.
	Contents []Content `json:"contents"`
}

// A Bunch is one joined bunch.
type Bunch struct {
	Place
	Direction Direction `json:"direction"`
	Bits      int64     `json:"bits"`
	Pieces    int       `json:"pieces"`
	Reliable  bool      `json:"reliable"`
	// Items is how many elements or items its largest row carried.
	Items int64 `json:"items,omitempty"`
	// Contents has its largest rows, most bits first.
	Contents []Content `json:"contents"`
}

// Content is one row's part of a Buffer or a Bunch.
type Content struct {
	// Subject is "Class.Field", or words in parentheses for what is not a row.
	Subject string `json:"subject"`
	Kind    Kind   `json:"kind,omitempty"` // empty for what is not a row
	Count   int64  `json:"count"`          // bunches in a Buffer, sends in a Bunch
	Bits    int64  `json:"bits"`
}

// HoldsJoins reports whether the JoinBits of p are what joining costs. They are not if over a tenth
// of its connections began before the capture, or before the part of it that was measured.
func (p *Profile) HoldsJoins() bool {
	const rounding = 1e-4
	lacking := 0
	for i := range p.Connections {
		c := &p.Connections[i]
		if c.Late || c.SteadySeconds > 0 && c.Seconds-c.SteadySeconds < p.WarmupSeconds-rounding {
			lacking++
		}
	}
	return 10*lacking <= len(p.Connections)
}
