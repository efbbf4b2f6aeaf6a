package profile

import (
	"encoding/json"
	"io"
)

// predictionFormat is the format that a Prediction's file states. Its version is 1.
const predictionFormat = "repprof.whatif"

// A Prediction is what some traffic would have cost after a change to the game.
type Prediction struct {
	Format  string `json:"format"`
	Version int    `json:"version"`
	// Profile is that of the traffic as it was.
	Profile *Profile `json:"-"`
	// Change is the base name of the change's file.
	Change        string  `json:"change"`
	ClientSeconds float64 `json:"client_seconds"`
	// Predicted is the UDP payload of both directions. Rows and Overhead make up its difference.
	Predicted
	Down PredictedTraffic `json:"down"`
	Up   PredictedTraffic `json:"up"`
	// Rows are the rows of Profile.Costs that change, or lose values, the largest saving first.
	Rows []PredictedRow `json:"rows"`
	// Overhead has the other categories that change.
	Overhead []PredictedOverhead `json:"overhead"`
	// HeldBackBits is the part of AfterBits that the server held back at a client's
	// rate limit, and would now have room for.
	HeldBackBits int64 `json:"held_back_bits,omitempty"`
	// Notes say, in sentences, why a figure is an estimate and what is left out.
	Notes []string `json:"notes,omitempty"`
}

// Predicted is a figure before a change and after it.
type Predicted struct {
	BeforeBits int64 `json:"before_bits"`
	AfterBits  int64 `json:"after_bits"`
	Exact      bool  `json:"exact"` // if not, AfterBits is an estimate
}

// SavingBits is negative for a change that costs more.
func (p Predicted) SavingBits() int64 { return p.BeforeBits - p.AfterBits }

// PredictedTraffic is the UDP payload of one direction.
type PredictedTraffic struct {
	Predicted
	BeforePackets int64 `json:"before_packets"`
	AfterPackets  int64 `json:"after_packets"`
}

// A PredictedRow is one property, fast array or RPC.
type PredictedRow struct {
	Class     string    `json:"class"`
	Name      string    `json:"name"`
	Direction Direction `json:"direction"`
	Predicted
	// ValuesThatDoNotFit counts each time that one was sent. ValuesRounded is
	// those of them that would only lose a fraction.
	ValuesThatDoNotFit int64 `json:"values_that_do_not_fit"`
	ValuesRounded      int64 `json:"values_rounded,omitempty"`
}

// PredictedOverhead is one category, by its key in Categories.
type PredictedOverhead struct {
	Category  string    `json:"category"`
	Direction Direction `json:"direction"`
	Predicted
}

// Traffic returns the figures of one direction.
func (p *Prediction) Traffic(d Direction) *PredictedTraffic {
	if d == Up {
		return &p.Up
	}
	return &p.Down
}

// WriteJSON writes the prediction's file.
func (p *Prediction) WriteJSON(w io.Writer) error {
	e := json.NewEncoder(w)
	e.SetIndent("", "  ")
	e.SetEscapeHTML(false)
	return e.Encode(p)
}
