package profile

// DiffFormat is the format that a diff's JSON states, at Version.
const DiffFormat = "repprof.diff"

// A Diff compares two profiles per client and per second, so that their lengths
// and numbers of clients need not match.
type Diff struct {
	Format  string `json:"format"`
	Version int    `json:"version"`
	Old     Side   `json:"old"`
	New     Side   `json:"new"`
	// Steady is set if rates leave out the warm-ups, as they do when both profiles
	// go on past theirs. What joining costs is then in each Rate's JoinBits.
	Steady bool `json:"steady"`
	// Down and Up are whole directions. Their parts are the sums of their Rows'.
	Down Change `json:"down"`
	Up   Change `json:"up"`
	// Rows has every row of either profile, and each category of overhead, with the
	// largest change first. Structs overlaps it.
	Rows    []Change `json:"rows"`
	Structs []Change `json:"structs"`
	// Categories divides the totals in another way, and so does Actors, with one
	// entry named Unowned. Actors is empty unless both profiles measured them.
	Categories []Change `json:"categories,omitempty"`
	Actors     []Change `json:"actors,omitempty"`
	// Raised has the findings that only the new profile has, or has at a higher
	// severity. Cured has those that only the old one has.
	Raised []Finding `json:"raised"`
	Cured  []Finding `json:"cured"`
	// Notes are sentences on what makes the two hard to compare.
	Notes []string `json:"notes,omitempty"`
}

// A Side describes one of the profiles of a Diff.
type Side struct {
	Source          Source  `json:"source"`
	DurationSeconds float64 `json:"duration_seconds"`
	Connections     int     `json:"connections"`
	// LacksJoins is set if its JoinBits are not what joining costs. See Profile.HoldsJoins.
	LacksJoins bool `json:"lacks_joins,omitempty"`
}

// The kinds that only a Change has. None has a class.
const (
	KindOverhead Kind = "overhead" // its name is the category's key
	KindStruct   Kind = "struct"
	KindCategory Kind = "category" // its name is the category's key
	KindActor    Kind = "actor"    // its name is the actor's class
)

// The names of what is left over.
const (
	// Framing is what members leave of their holder: handles, lengths, ids and headers.
	Framing = "(framing)"
	// Unowned is what actors leave of their direction.
	Unowned = "(no actor)"
)

// A Change is how one row differs.
type Change struct {
	Key
	Old Rate `json:"old"`
	New Rate `json:"new"`
	// Status is "added", "removed", or empty for a row that both have.
	Status string `json:"status,omitempty"`
	// Delta is New.Bits minus Old.Bits. BySize, ByFrequency and ByInstances add up to it.
	Delta       float64 `json:"delta"`
	BySize      float64 `json:"by_size"`
	ByFrequency float64 `json:"by_frequency"`
	ByInstances float64 `json:"by_instances"`
	// Noise is set if the sides are sums of three runs or more in all, and have this rate's spread.
	Noise *Noise `json:"noise,omitempty"`
	// Inferred and Estimated are set if either side is.
	Inferred  bool `json:"inferred,omitempty"`
	Estimated bool `json:"estimated,omitempty"`
	// Members has those whose cost changed, largest change first. With Framing, their
	// changes add up to that of MeanBits. An actor's members are its rows and its overhead.
	Members []MemberChange `json:"members,omitempty"`
	Source  string         `json:"source,omitempty"`
}

// A Rate is one side of a Change, per client.
type Rate struct {
	Bits     float64 `json:"bits_per_second"`
	Sends    float64 `json:"sends_per_second"`
	MeanBits float64 `json:"mean_bits"`
	// ValueBits is the part of MeanBits that is not handle or field header. Only rows have it.
	ValueBits float64 `json:"value_bits,omitempty"`
	MaxBits   int64   `json:"max_bits"`
	Instances float64 `json:"instances"`
	JoinBits  float64 `json:"join_bits"` // sent during one client's warm-up
	// Spread is that of Bits between the runs of a sum.
	Spread *Spread `json:"spread,omitempty"`
}

// A MemberChange is a member's mean cost in one send of what holds it, in bits.
type MemberChange struct {
	Name   string  `json:"name"`
	Old    float64 `json:"old_bits"`
	New    float64 `json:"new_bits"`
	Source string  `json:"source,omitempty"`
}
