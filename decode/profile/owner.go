package profile

// An Actor is everything in the bunches of the channels of one actor class, in
// one direction: bunch headers, exports, spawns, block headers, resends, and the
// rows of the actor and of its sub-objects. One count is one bunch, with all
// its pieces. With Traffic.Unowned, the actors add up to their direction.
type Actor struct {
	Class     string    `json:"class"`
	Direction Direction `json:"direction"`
	Usage
	Categories Categories `json:"categories"`
	// JoinCategories is the part of Categories that was sent during warm-ups.
	JoinCategories Categories `json:"join_categories"`
	// Instances is the mean number of them that a client has, and Opens how many
	// channels were opened for them, which only the server does.
	Instances float64 `json:"instances"`
	Opens     int64   `json:"opens"`
	// Inferred is set if the class itself is a guess, as for a channel that opened before the capture.
	Inferred bool `json:"inferred,omitempty"`
	// Rows are the rows of Profile.Costs that were sent on these channels, most bits first.
	Rows []ActorRow `json:"rows,omitempty"`
	// Series is in bits. Only the largest actors have one.
	Series Series `json:"series,omitzero"`
}

// An ActorRow is the part of a row that one actor class carried.
type ActorRow struct {
	Cost     int   `json:"cost"` // index in Profile.Costs
	Count    int64 `json:"count"`
	Bits     int64 `json:"bits"`
	JoinBits int64 `json:"join_bits"`
}

// An Export is one name that GUID exports carried. The rows add up to the
// category export: the one with an empty Path has the counts, the references
// with no name and the must-be-mapped lists.
type Export struct {
	// Path has the name's outers, joined by "."; a dynamic outer is written as its class.
	Path  string `json:"path"`
	Count int64  `json:"count"`
	Bits  int64  `json:"bits"`
	// Repeats and RepeatBits are the part that went to a connection which had been sent it before.
	Repeats    int64 `json:"repeats"`
	RepeatBits int64 `json:"repeat_bits"`
	// JoinBits and JoinRepeatBits are the part that was sent during warm-ups.
	JoinBits       int64 `json:"join_bits"`
	JoinRepeatBits int64 `json:"join_repeat_bits"`
	// FirstRepeat is the first packet that repeats it.
	FirstRepeat Place `json:"first_repeat,omitzero"`
	// Actors are the classes whose bunches carried it, most bits first.
	Actors []Share `json:"actors,omitempty"`
	// Series is in bits. Only the largest exports have one.
	Series Series `json:"series,omitzero"`
}
