package profile

// A Suggestion is a change to the game, priced on the traffic of its profile. It
// is advice and not a fault, so it fails no gate. No two suggestions of a profile
// count the same bits, so their savings add up.
type Suggestion struct {
	ID string `json:"id"` // the kind of change, such as "narrower-type"
	// Subject is "Class.Field", a struct's member, an actor's class or an export's path.
	Subject   string    `json:"subject"`
	Direction Direction `json:"direction"`
	// Action says what to do, and Tradeoff what that costs the game. Each is a whole
	// sentence that does not repeat the subject.
	Action   string `json:"action"`
	Tradeoff string `json:"tradeoff"`
	// SavingBits is over the whole profile, headers included. Profile.PerClient makes a rate of it.
	SavingBits int64 `json:"saving_bits"`
	Exact      bool  `json:"exact"` // if not, the saving is an estimate
	// Parts divides the saving among rows, members, paths or categories, most bits first.
	Parts []Share `json:"parts,omitempty"`
	// Inferred is set if the subject's class is a guess.
	Inferred           bool  `json:"inferred,omitempty"`
	ValuesThatDoNotFit int64 `json:"values_that_do_not_fit,omitempty"`
	// Code is the Unreal code or the setting to write, and Source the file:line to change.
	Code   string `json:"code,omitempty"`
	Source string `json:"source,omitempty"`
	// Change is the text of a file with which repprof whatif shows the saving, best
	// on one line. It is empty if no such file can say the change.
	Change string `json:"change,omitempty"`
}
