package profile

import "time"

// A Run is one of the profiles that a sum was made from.
type Run struct {
	// ID comes from the profile's content. It is the run of an export to Parquet too.
	ID              string            `json:"id"`
	Files           []string          `json:"files,omitempty"`
	StartedAt       time.Time         `json:"started_at,omitzero"`
	Labels          map[string]string `json:"labels,omitempty"`
	DurationSeconds float64           `json:"duration_seconds"`
	ClientSeconds   float64           `json:"client_seconds"`
	Connections     int               `json:"connections"`
}

// A Spread says how one figure differs between the runs of a sum.
type Spread struct {
	Runs  int     `json:"runs"` // how many have the figure
	Least float64 `json:"least"`
	Most  float64 `json:"most"`
	Mean  float64 `json:"mean"`
	// StdDev is the sample standard deviation, and 0 for one run.
	StdDev float64 `json:"std_dev"`
}

// RunSpreads says how large the runs of a sum were.
type RunSpreads struct {
	DurationSeconds Spread `json:"duration_seconds"`
	ClientSeconds   Spread `json:"client_seconds"`
	MostConnections Spread `json:"most_connections"`
}

// UsageSpreads has the Spread of each figure of a Usage, over the runs that sent it.
// Those of rates leave out a run in which no connection outlasts its warm-up.
type UsageSpreads struct {
	// Rate is bits per client and per second, after the warm-up. Unlike the others,
	// it counts a run that never sent it, as 0.
	Rate    Spread `json:"rate,omitzero"`
	Count   Spread `json:"count"`
	MaxBits Spread `json:"max_bits"`
	P99Bits Spread `json:"p99_bits"`
	// These are of each run's Worst.
	MeanRate  Spread `json:"mean_rate,omitzero"`
	PeakRate  Spread `json:"peak_rate,omitzero"`
	PeakCalls Spread `json:"peak_calls,omitzero"`
	JoinBits  Spread `json:"join_bits"`
}
