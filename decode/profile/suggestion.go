package profile

// A Suggestion is a change to the game, priced on the traffic of its profile. It
// is advice and not a fault, so it fails no gate. Its figures are estimates, from
// the profile's sums and a sample of its packets; WhatIf prices it on every packet.
type Suggestion struct {
	ID string `json:"id"` // the kind of change, such as "narrower-type"
	// Subject is "Class.Field", a struct, an actor's class or an export's path.
	Subject   string    `json:"subject"`
	Direction Direction `json:"direction"`
	// Action says what to do, and Tradeoff what that costs the game. Each is a whole
	// sentence that does not repeat the subject.
	Action   string `json:"action"`
	Tradeoff string `json:"tradeoff"`
	// SavingBits is over the whole profile; Profile.PerClient makes a rate of it. Bits
	// that two suggestions would both save count for only one, so these add up.
	SavingBits int64 `json:"saving_bits"`
	// AloneBits is the saving if no other suggestion is taken.
	AloneBits int64 `json:"alone_bits"`
	// Parts divides SavingBits among rows, paths or categories, most bits first.
	Parts []Share `json:"parts,omitempty"`
	// Inferred is set if the subject's class is a guess.
	Inferred bool `json:"inferred,omitempty"`
	// Code is the Unreal code or the setting to write, and Source the file:line to change.
	Code   string `json:"code,omitempty"`
	Source string `json:"source,omitempty"`
	// Change is the text of a file with which repprof whatif shows the saving, on one line.
	Change string `json:"change,omitempty"`
}
