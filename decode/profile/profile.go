// Package profile sums decoded traffic into a Profile: what each property, fast
// array and RPC costs, and the evidence for findings. Reports, budgets and diffs
// read a Profile and nothing else, so a saved one serves as well as its capture.
//
// Sizes are whole bits and rates are bits a second, unless a name says otherwise.
// Times are seconds from the game's first packet. Names come from the wire and
// from schemas, and may hold any text.
package profile

import (
	"time"

	"repprof/replication/schema"
)

// The format and version that a profile file states.
const (
	Format  = "repprof.profile"
	Version = 1
)

// Other names whatever was summed together because a list was full.
const Other = "other"

// A Direction is the way that traffic travels.
type Direction string

// Down is from the server to the client.
const (
	Down Direction = "down"
	Up   Direction = "up"
)

// A Profile is everything that was measured of one capture or replay. Its size
// does not grow with the capture's length.
type Profile struct {
	Format  string `json:"format"`
	Version int    `json:"version"`
	// StartedAt is the time of the game's first packet, in UTC. A replay has none.
	StartedAt       time.Time `json:"started_at,omitzero"`
	DurationSeconds float64   `json:"duration_seconds"`
	WarmupSeconds   float64   `json:"warmup_seconds"`
	// ClientSeconds is the time connected, summed over connections. SteadySeconds
	// leaves out each one's warm-up, and those that have no mean.
	ClientSeconds float64 `json:"client_seconds"`
	SteadySeconds float64 `json:"steady_seconds"`
	// JoinSeconds is the part of ClientSeconds that lies in warm-ups.
	JoinSeconds float64 `json:"join_seconds"`

	// Labels are the user's own words for the run, such as its build and its map.
	Labels map[string]string `json:"labels,omitempty"`
	// Runs and Spreads are set in a sum of profiles. Past a cap, Runs lists the
	// earliest, and each that a Place or a Connection names.
	Runs    []Run       `json:"runs,omitempty"`
	Spreads *RunSpreads `json:"spreads,omitempty"`

	Source Source `json:"source"`
	Engine Engine `json:"engine"`
	Limits Limits `json:"limits"`
	Totals Totals `json:"totals"`
	Gaps   Gaps   `json:"gaps"`

	Iris     Iris     `json:"iris,omitzero"`
	Handlers Handlers `json:"handlers,omitzero"`

	// Connections are in order of appearance. Past the first 1,024, those that have ended
	// are summed in a last one named Other.
	Connections []Connection `json:"connections"`
	// Costs, Properties, Classes and Structs each have the most bits first.
	Costs []Cost `json:"costs"`
	// Properties sums the Costs of each flattened struct or static array, under
	// the property's own name. One count is one update of any of its members.
	Properties []Cost   `json:"properties,omitempty"`
	Classes    []Class  `json:"classes,omitempty"`
	Structs    []Struct `json:"structs"`
	// Actors and Exports give the overhead its owners, most bits first. A profile
	// that has no Actors at all did not measure them.
	Actors  []Actor  `json:"actors,omitempty"`
	Exports []Export `json:"exports,omitempty"`
	// Declared has the sizes that the schema allows: all of the game's, sent or
	// not, and those of the engine's that were sent.
	Declared []schema.Size `json:"declared,omitempty"`
	// Parents gives the parent of the game's classes and of their ancestors.
	Parents    map[string]string `json:"parents,omitempty"`
	Mismatches []Mismatch        `json:"mismatches,omitempty"`
	// Incomplete has the classes and structs that the schema itself marks as lacking something.
	Incomplete []Incomplete `json:"incomplete,omitempty"`

	// Suggestions are the changes that would save most, the largest saving first.
	Suggestions []Suggestion `json:"suggestions,omitempty"`

	Timeline Timeline `json:"timeline"`
	// Breakdowns has those of all connections, and then, if there are several, each one's.
	Breakdowns []Breakdown `json:"breakdowns,omitempty"`
	// Buffers has, deepest first, the fullest reliable buffer of each culprit.
	Buffers []Buffer `json:"reliable_buffers,omitempty"`
	// Bunches has, largest first, the largest joined bunch of each culprit.
	Bunches  []Bunch  `json:"largest_bunches,omitempty"`
	Samples  []Sample `json:"samples,omitempty"`
	Evidence Evidence `json:"evidence,omitzero"`

	// Findings is output only, and empty in a Profile that was just made or read.
	// Set it from budget.Findings.
	Findings []Finding `json:"findings"`
}

// The kinds of Source.
const (
	SourceCapture = "capture"
	SourceReplay  = "replay" // it has its own update rate and framing, and no acks
)

// Source says what a profile was made from.
type Source struct {
	Kind  string   `json:"kind"`
	Files []string `json:"files"` // base names
	// Runs is how many profiles were summed, or 0 if this is no sum.
	Runs int `json:"runs,omitempty"`
	// Identified is set if the profile holds addresses and close messages.
	Identified bool     `json:"identified,omitempty"`
	Servers    []string `json:"servers,omitempty"` // addresses, if Identified
	// These are set if only a part was profiled. Connection is an id, or "one"
	// where the filter was an address that must stay private, or "some" in a sum
	// whose runs differ in it.
	FromSeconds  float64 `json:"from_seconds,omitempty"`
	UntilSeconds float64 `json:"until_seconds,omitempty"`
	Connection   string  `json:"connection,omitempty"`
	// Ignored counts the frames that were not the game's, by what they are: "TCP".
	Ignored map[string]int64 `json:"ignored,omitempty"`
	// Warnings say what a replay holds that could not be read.
	Warnings []string `json:"warnings,omitempty"`
}

// Engine is the dialect of the busiest server.
type Engine struct {
	Release    string `json:"release,omitempty"` // "5.7"; empty if unknown
	NetVersion int    `json:"net_version"`
	// Oldest and Newest are the range of net versions that fit the traffic.
	Oldest     int  `json:"oldest_net_version"`
	Newest     int  `json:"newest_net_version"`
	Detected   bool `json:"detected"` // false if a schema gave the version
	MagicBits  int  `json:"magic_bits,omitempty"`
	PrefixBits int  `json:"prefix_bits,omitempty"`
	SessionIDs bool `json:"session_ids"`
	Handlers   bool `json:"handlers"`
	// OldestRelease is set if the traffic fits that release as well as Release.
	OldestRelease string `json:"oldest_release,omitempty"`
	// TagBits is the width of a fast gameplay tag, if the traffic showed another than
	// the schema gives, or the schema gives none.
	TagBits int `json:"tag_bits,omitempty"`
	// Overruled has what the schema gave, where the traffic proved otherwise.
	Overruled Overruled `json:"overruled,omitzero"`
}

// Overruled is the settings of a schema that were not used. Each is zero if it was.
type Overruled struct {
	Release    string `json:"release,omitempty"`
	NetVersion int    `json:"net_version,omitempty"`
	TagBits    int    `json:"tag_bits,omitempty"`
}

// Limits are the engine's settings, as the schema has them.
type Limits struct {
	ReliableBuffer           int `json:"reliable_buffer"`
	MaxBunchBytes            int `json:"max_bunch_bytes"`
	PartialReliableThreshold int `json:"partial_reliable_threshold"`
	FastArrayChanges         int `json:"fast_array_changes"`
	ClientRate               int `json:"client_rate"` // bytes a second
	// MulticastsPerUpdate is 0 in a profile from before it could be set, when it was 2.
	MulticastsPerUpdate int `json:"multicasts_per_update,omitempty"`
	// Assumed lists, by the keys above, the limits that are guesses.
	Assumed []string `json:"assumed,omitempty"`
}

// Totals are sums over all connections and both directions.
type Totals struct {
	Packets       int64      `json:"packets"`
	Bunches       int64      `json:"bunches"`
	Bits          int64      `json:"bits"`           // UDP payload
	TransportBits int64      `json:"transport_bits"` // IP and UDP headers
	Categories    Categories `json:"categories"`     // they add up to Bits
	// BlockPayloadBits is the payload of all content blocks: the game's data.
	BlockPayloadBits int64 `json:"block_payload_bits"`
	// Connections counts all of them, and MostConnections the most at once.
	Connections     int     `json:"connections"`
	MostConnections int     `json:"most_connections"`
	Down            Traffic `json:"down"`
	Up              Traffic `json:"up"`
}

// Traffic is one direction of all connections. One count is one packet.
type Traffic struct {
	Usage
	Categories Categories `json:"categories"`
	// JoinCategories is the part of Categories that was sent during warm-ups.
	JoinCategories Categories `json:"join_categories"`
	// Unowned is the part of Categories that lies on no actor's channel: the
	// handshake, packet headers, and the control and voice channels.
	Unowned Categories `json:"unowned,omitzero"`
	// ByCategory has, by its key, each category that was sent. One count is one
	// packet that holds any of it. A profile that has none did not measure them.
	ByCategory map[string]Usage `json:"by_category,omitempty"`
}

// Categories are the parts that a UDP payload divides into, in bits.
type Categories struct {
	Handshake    int64 `json:"handshake"`
	PacketHeader int64 `json:"packet_header"`
	BunchHeader  int64 `json:"bunch_header"`
	Resent       int64 `json:"resent"`
	Control      int64 `json:"control"`
	Export       int64 `json:"export"`
	Spawn        int64 `json:"spawn"`
	BlockHeader  int64 `json:"block_header"`
	Property     int64 `json:"property"`
	FastArray    int64 `json:"fast_array"`
	RPC          int64 `json:"rpc"`
	Unattributed int64 `json:"unattributed"`
}

// A Share is a named number of bits.
type Share struct {
	Name string `json:"name"`
	Bits int64  `json:"bits"`
}

// Overhead lists, by key, the categories that have no rows in Costs.
func (c Categories) Overhead() []Share {
	return []Share{{"handshake", c.Handshake}, {"packet_header", c.PacketHeader}, {"bunch_header", c.BunchHeader},
		{"resent", c.Resent}, {"control", c.Control}, {"export", c.Export}, {"spawn", c.Spawn}, {"block_header", c.BlockHeader}}
}

// Sum adds up all categories.
func (c Categories) Sum() int64 {
	sum := c.Property + c.FastArray + c.RPC + c.Unattributed
	for _, s := range c.Overhead() {
		sum += s.Bits
	}
	return sum
}

// Gaps is what the capture lacks, or holds and could not be read.
type Gaps struct {
	LateConnections   int      `json:"late_connections,omitempty"` // the capture starts after their handshake
	OneWayConnections int      `json:"one_way_connections,omitempty"`
	MissedPackets     int64    `json:"missed_packets,omitempty"`    // acked, yet not in the capture
	DroppedPackets    int64    `json:"dropped_packets,omitempty"`   // the capture tool says that it lost them
	CutPackets        int64    `json:"cut_packets,omitempty"`       // by a short snap length
	BrokenPackets     int64    `json:"broken_packets,omitempty"`    // they did not parse
	OversizedPackets  int64    `json:"oversized_packets,omitempty"` // above the MTU: a sign of UDP offload
	CutFiles          []string `json:"cut_files,omitempty"`         // they end inside a record
	// RepeatedPackets are copies of a packet that the capture already held. No other figure counts them.
	RepeatedPackets int64 `json:"repeated_packets,omitempty"`
	// ClockSteps counts the jumps of the capture's clock, and the seconds sum them by
	// direction. A step back is taken out of the times. A step forward stays in them,
	// since a pause of the whole game looks the same, and so makes mean rates too low.
	ClockSteps          int     `json:"clock_steps,omitempty"`
	ClockBackSeconds    float64 `json:"clock_back_seconds,omitempty"`
	ClockForwardSeconds float64 `json:"clock_forward_seconds,omitempty"`
	// First is the first packet that shows one of the gaps above, if any does.
	First Place `json:"first,omitzero"`
	// UnreadableConnections have a good handshake, then data that mostly does not
	// parse. Cause is "encryption", "compression", "iris" or "dialect".
	UnreadableConnections int    `json:"unreadable_connections,omitempty"`
	UnreadableCause       string `json:"unreadable_cause,omitempty"`
	FirstUnreadable       Place  `json:"first_unreadable,omitzero"`
}

// A Place is one packet.
type Place struct {
	Connection string  `json:"connection"`
	Packet     int64   `json:"packet"`         // Wireshark's frame number
	File       string  `json:"file,omitempty"` // only where the source has several
	Seconds    float64 `json:"seconds"`
	Run        string  `json:"run,omitempty"` // in a sum: the ID of one of Profile.Runs
}

// Traffic returns the totals of one direction.
func (p *Profile) Traffic(d Direction) *Traffic {
	if d == Up {
		return &p.Totals.Up
	}
	return &p.Totals.Down
}

// PerClient turns a sum over the whole profile, of bits or of sends, into an
// amount per client and per second. Warm-ups are included.
func (p *Profile) PerClient(sum int64) float64 { return ratio(float64(sum), p.ClientSeconds) }

// UnattributedShare is the part of the game's data, from 0 to 1, that has no
// name. Packets and bunches that could not be read count as game data.
func (p *Profile) UnattributedShare() float64 {
	c := p.Totals.Categories
	whole := max(p.Totals.BlockPayloadBits, c.Property+c.FastArray+c.RPC+c.Unattributed)
	return ratio(float64(c.Unattributed), float64(whole))
}

func ratio(a, b float64) float64 {
	if b <= 0 {
		return 0
	}
	return a / b
}
