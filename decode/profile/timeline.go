package profile

// Timeline gives the buckets that every Series of a profile shares. Bucket i
// begins at StartSeconds + i*BucketSeconds; the last may be cut short.
type Timeline struct {
	StartSeconds  float64 `json:"start_seconds"`
	BucketSeconds float64 `json:"bucket_seconds"`
	Buckets       int     `json:"buckets"`
	// ClientMillis is the time connected within each bucket, summed over clients.
	// Bits divided by it give a rate per client, for any range of buckets.
	ClientMillis Series `json:"client_millis,omitzero"`
	Down         Lane   `json:"down"`
	Up           Lane   `json:"up"`
	Marks        []Mark `json:"marks,omitempty"` // by time; findings have their own
}

// Lane returns one direction of the timeline.
func (t *Timeline) Lane(d Direction) *Lane {
	if d == Up {
		return &t.Up
	}
	return &t.Down
}

// A Lane is one direction of all connections. The bits of Overhead, of Rest and
// of the Series in Costs add up to the direction's total.
type Lane struct {
	Overhead Series `json:"overhead,omitzero"` // the categories that have no rows
	Rest     Series `json:"rest,omitzero"`     // the rows that have no Series
	Depth    Series `json:"depth,omitzero"`    // the deepest reliable buffer in each bucket
}

// A Series has a value for each bucket from First on. Other buckets are 0.
type Series struct {
	First  int     `json:"first"`
	Values []int64 `json:"values"`
}

// At returns the value of any bucket.
func (s Series) At(bucket int) int64 {
	if i := bucket - s.First; i >= 0 && i < len(s.Values) {
		return s.Values[i]
	}
	return 0
}

// The kinds of Mark.
const (
	MarkJoin  = "join"
	MarkLeave = "leave" // Text is Connection.Close
	MarkMap   = "map"   // Text is the map's name, without its path
)

// A Mark is an event on the timeline.
type Mark struct {
	Kind string `json:"kind"`
	Place
	Text string `json:"text,omitempty"`
}

// A Sample is one packet, with names and sizes but no values.
type Sample struct {
	Place
	Direction Direction `json:"direction"`
	Bits      int64     `json:"bits"`
	// Subject is the row that it is evidence of, or empty for one of the largest packets.
	Subject string `json:"subject,omitempty"`
	Parts   []Part `json:"parts"` // they add up to Bits
	// Joined has the bunches that this packet completes, but does not hold whole.
	Joined []Part `json:"joined,omitempty"`
}

// A Part is a run of bits. If it has Parts they are in wire order, and add up to it.
type Part struct {
	// Kind is the key of a category, or "bunch", "piece" (the payload of a bunch
	// that a later packet completes) or "block". Below a row it is the row's kind.
	Kind  string `json:"kind"`
	Name  string `json:"name"` // of a row: its Subject
	Bits  int64  `json:"bits"`
	Parts []Part `json:"parts,omitempty"`
}
