package findings

import (
	"fmt"

	"repprof/decode/profile"
	"repprof/internal/units"
)

// A silence is a finding from this length, or from the shorter one if the other side then closes.
const (
	silentSeconds      = 2
	silentCloseSeconds = 0.5
)

// connection finds one by its id. It is empty if that one is not listed.
func (j *judge) connection(id string) *profile.Connection {
	for i := range j.Connections {
		if j.Connections[i].ID == id {
			return &j.Connections[i]
		}
	}
	return &profile.Connection{}
}

func (j *judge) silentClient() {
	for i := range j.Evidence.Silences {
		s := &j.Evidence.Silences[i]
		f := profile.Finding{
			ID: "silent-client", Severity: profile.Warning, Subject: "client", Place: s.Place, Direction: s.Direction,
			Value: s.LengthSeconds, Limit: silentSeconds, Unit: "s", Dump: dumpAt(s.Place, "--from", fmt.Sprintf("%.3fs", max(s.Seconds-0.001, 0))),
			Advice: "Look in that client's log for a hitch, a blocking load or a crash at that time, and otherwise at its network. " +
				"A client that is silent sends no acks, so everything reliable piles up on the server.",
		}
		silent, other, sending := s.Connection, "the server", profile.Down
		if s.Direction == profile.Down {
			f.Subject, silent, other, sending = "server", "the server", s.Connection, profile.Up
			f.Advice = "Look in the server's log for a hitch, a blocking load or a crash at that time, and otherwise at the network. " +
				"A server that is silent sends no acks, so the client's reliable RPCs pile up."
		}
		var end string
		switch {
		case s.Closed:
			f.Limit, end = silentCloseSeconds, ", until "+other+" closed the connection"
		case s.Final:
			end = ", nor ever again"
		}
		f.Message = fmt.Sprintf("Nothing came from %s for %s after %s%s. Meanwhile %s sent %s (%s)%s.",
			silent, duration(s.LengthSeconds), clock(s.Place), end, other, units.Plural(s.Packets, "packet"), units.Size(s.Bits), j.piledUp(s, sending))
		if s.Connections > 1 {
			f.Message += fmt.Sprintf(" %s had such a silence.", units.Plural(s.Connections, "connection"))
		}
		j.raise(f)
	}
}

// piledUp is a clause on the other side's reliable buffer, or else empty.
func (j *judge) piledUp(s *profile.Silence, sending profile.Direction) string {
	if s.Depth < 2 {
		return ""
	}
	clause := fmt.Sprintf(", and %d reliable bunches piled up on one channel", s.Depth)
	u := j.connection(s.Connection).Flow(sending).Buffer
	if u != nil && u.Seconds >= s.Seconds && u.Seconds <= s.Seconds+s.LengthSeconds+1 {
		clause += ", mostly " + u.Subject
	}
	return clause
}

// silenceBefore is a sentence on the silence that filled a buffer, or else empty.
func (j *judge) silenceBefore(o *profile.Overflow) string {
	for _, s := range j.Evidence.Silences {
		if s.Closed && s.Connection == o.Close.Connection && s.Direction != o.Buffer.Direction {
			return fmt.Sprintf(" No ack had come for %s.", duration(s.LengthSeconds))
		}
	}
	return ""
}
