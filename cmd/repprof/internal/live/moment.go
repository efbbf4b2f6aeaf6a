// Package live shows a session as it runs: in a terminal, as lines in a pipe, or
// on a web page. Every view reads from a Board, so none can hold up the capture.
package live

import (
	"fmt"

	"repprof/capture"
	"repprof/cmd/repprof/internal/session"
	"repprof/decode/profile"
	"repprof/internal/safetext"
	"repprof/internal/units"
)

// maxRows bounds the rows of one direction. The rest are summed.
const maxRows = 200

// A Moment is all that the views show at one time. Rates are bits a second over
// the last few seconds, and assets/types.d.ts describes it for the page.
type Moment struct {
	// Seconds is the time since the session began, and Window what the rates cover.
	Seconds float64 `json:"seconds"`
	Window  float64 `json:"window"`
	Packets int64   `json:"packets"`
	Dropped int64   `json:"dropped"`
	// Stalled is for how many seconds the source has given nothing, once that is unusual.
	Stalled float64 `json:"stalled"`
	// Ended is set on the last moment of a session.
	Ended bool `json:"ended"`
	// Waiting says why there are no rates, if there are none.
	Waiting  string    `json:"waiting"`
	Down     Lane      `json:"down"`
	Up       Lane      `json:"up"`
	Clients  []Client  `json:"clients"` // the busiest first
	Deepest  Buffer    `json:"deepest"`
	Findings []Finding `json:"findings"`
	// Parents has, by class, what each that is not in the schema is read as.
	Parents map[string]string `json:"parents"`
}

// A Lane is one direction, per client. The rows and the parts below add up to Rate.
type Lane struct {
	Rate float64 `json:"rate"`
	Rows []Row   `json:"rows"` // the largest first
	// Rest is the rate of the rows past the limit, and RestRows their number.
	Rest         float64 `json:"rest"`
	RestRows     int     `json:"restRows"`
	Unattributed float64 `json:"unattributed"`
	Overhead     float64 `json:"overhead"`
}

// A Row is a property, fast array or RPC.
type Row struct {
	Name      string  `json:"name"`
	Inferred  bool    `json:"inferred"`
	Estimated bool    `json:"estimated"`
	Rate      float64 `json:"rate"`
	Sends     float64 `json:"sends"` // a second
	MeanBits  float64 `json:"meanBits"`
}

// marked is its name, with the sign of a guess.
func (r Row) marked() string {
	if r.Inferred || r.Estimated {
		return r.Name + " ~"
	}
	return r.Name
}

// A Client is one connection that is open.
type Client struct {
	Name  string  `json:"name"`
	Down  float64 `json:"down"`
	Up    float64 `json:"up"`
	Limit float64 `json:"limit"`
	Depth int     `json:"depth"`
}

// A Buffer is the deepest reliable buffer of the window.
type Buffer struct {
	Depth int    `json:"depth"`
	Limit int    `json:"limit"`
	Where string `json:"where"`
}

// A Finding is one of the findings of the whole session so far.
type Finding struct {
	ID       string           `json:"id"`
	Severity profile.Severity `json:"severity"`
	Subject  string           `json:"subject"`
	Message  string           `json:"message"`
	Advice   string           `json:"advice"`
}

func emptyMoment() *Moment {
	return &Moment{Waiting: "Waiting for traffic.", Down: Lane{Rows: []Row{}}, Up: Lane{Rows: []Row{}}, Clients: []Client{}, Findings: []Finding{}}
}

// moment works out what to show of a profile that has its findings.
func (w *window) moment(p *profile.Profile, stats capture.Stats) *Moment {
	m := emptyMoment()
	m.Packets, m.Dropped = stats.Datagrams, stats.Dropped
	w.measure(m, p)
	m.Stalled, m.Parents = w.stalled(stats), map[string]string{}
	for i := range p.Classes {
		if k := &p.Classes[i]; !k.Known && k.Parent != "" {
			m.Parents[safetext.Line(k.Name)] = safetext.Line(k.Parent)
		}
	}
	for _, f := range p.Findings {
		if f.Severity == profile.Info && p.DurationSeconds < windowSeconds {
			continue // a guess from the first seconds, which are all joins, seldom lasts
		}
		m.Findings = append(m.Findings, Finding{f.ID, f.Severity, safetext.Line(f.Subject), safetext.Line(f.Message), safetext.Line(f.Advice)})
	}
	switch {
	case m.Down.Rate+m.Up.Rate > 0:
		m.Waiting = ""
	case p.Totals.Packets > 0 && m.Stalled > 0:
		m.Waiting = fmt.Sprintf("No packet has come for %.0f s: the game is over, or the capture has stalled.", m.Stalled)
	case p.Totals.Packets > 0:
		m.Waiting = "The game is quiet."
	case stats.Datagrams > 0 || len(stats.Other) > 0:
		m.Waiting = "No game traffic yet. Seen so far: " + session.Seen(stats) + "."
	}
	return m
}

// top keeps the n largest rows, and sums the others.
func (l Lane) top(n int) Lane {
	n = min(n, len(l.Rows))
	for _, row := range l.Rows[n:] {
		l.Rest += row.Rate
		l.RestRows++
	}
	l.Rows = l.Rows[:n]
	return l
}

func (m *Moment) counts() string {
	return fmt.Sprintf("%s, %s dropped", units.Plural(m.Packets, "packet"), units.Count(m.Dropped))
}

func (b Buffer) String() string {
	if b.Depth == 0 {
		return "empty"
	}
	return fmt.Sprintf("%s of %s (%s)", units.Count(b.Depth), units.Count(b.Limit), b.Where)
}
