package profile

// A Breakdown follows each part of one direction's traffic over time, for one
// connection or for all. The smallest parts may have no track, but a track that is
// there is exact.
type Breakdown struct {
	Connection string    `json:"connection,omitempty"` // empty for all of them
	Direction  Direction `json:"direction"`
	// StepBuckets is how many buckets of the timeline one value of a track covers.
	StepBuckets int `json:"step_buckets"`
	// Cut is set if tracks were left out. Otherwise a part without one was not sent.
	Cut    bool    `json:"cut,omitempty"`
	Tracks []Track `json:"tracks"`
}

// BreakdownOf finds that of a connection, or with "" that of all. It returns nil if the profile has none.
func (p *Profile) BreakdownOf(connection string, d Direction) *Breakdown {
	if p.Totals.Connections == 1 {
		connection = ""
	}
	for i := range p.Breakdowns {
		if b := &p.Breakdowns[i]; b.Connection == connection && b.Direction == d {
			return b
		}
	}
	return nil
}

// A TrackKind says which list of a Profile a Track follows an entry of.
type TrackKind string

// The kinds of Track. The rows and the total's categories add up to the total, and
// so do the actors with what no actor owns.
const (
	TrackTotal  TrackKind = "total"
	TrackRow    TrackKind = "row"    // of Costs
	TrackStruct TrackKind = "struct" // of Structs
	TrackActor  TrackKind = "actor"  // of Actors
	TrackExport TrackKind = "export" // of Exports
)

// A Track is one part of a Breakdown.
type Track struct {
	Kind  TrackKind `json:"kind"`
	Index int       `json:"index,omitempty"` // in its list
	// Path, if any, leads to a part of that entry: the names of a row's members from
	// the outermost in, or the key of a category of the total's or an actor's overhead.
	Path []string `json:"path,omitempty"`
	// Bits and Count have a value for each step from First on. A category has no Count.
	First int     `json:"first,omitempty"`
	Bits  []int64 `json:"bits"`
	Count []int64 `json:"count,omitempty"`
}
