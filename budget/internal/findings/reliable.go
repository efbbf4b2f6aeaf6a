package findings

import (
	"cmp"
	"fmt"
	"strings"

	"repprof/decode/profile"
	"repprof/internal/units"
)

const (
	spamCalls    = 15 // a second
	stallSeconds = 0.5
)

// aboutBuffer begins a finding on a reliable buffer, with a message that says what it held.
func (j *judge) aboutBuffer(id string, severity profile.Severity, u *profile.Buffer) profile.Finding {
	c := j.row(u.Subject, u.Direction)
	f := profile.Finding{
		ID: id, Severity: severity, Subject: u.Subject, Place: u.Place, Direction: u.Direction, Source: c.Source,
		Value: float64(u.Depth), Limit: float64(j.Limits.ReliableBuffer), Unit: "bunches",
		Advice: bufferAdvice(c), Contents: u.Contents, Dump: dumpAt(u.Place, "--unacked"),
	}
	if u.Depth == 0 {
		f.Message = "What filled it is not known, since the acks are not in the capture."
		return f
	}
	channel := fmt.Sprintf("Channel %d", u.Channel)
	if !strings.EqualFold(channel, u.Class) {
		channel += " (" + cmp.Or(u.Class, "no actor") + ")"
	}
	f.Message = fmt.Sprintf("%s had %d of %d reliable bunches unacknowledged", channel, u.Depth, j.Limits.ReliableBuffer)
	for _, content := range u.Contents {
		if content.Subject == u.Subject && c.Kind == profile.KindUnattributed {
			f.Message += fmt.Sprintf(". What %d of them held could not be read (%s)", content.Count, c.Name)
			break
		}
		if content.Subject == u.Subject {
			f.Message += fmt.Sprintf(", %d of them %s", content.Count, c.Name)
			break
		}
	}
	f.Message += "."
	return f
}

func bufferAdvice(c *profile.Cost) string {
	switch {
	case c.Kind == profile.KindRPC && c.MaxBits > onePacketBits:
		return "Each call takes many bunches. Send the data in pages, and the next page only once the last is answered."
	case c.Kind == profile.KindRPC:
		return "Make the RPC Unreliable if it is cosmetic, or replicate its result as a property. If it must be Reliable, batch or pace the calls."
	case c.Kind == profile.KindProperty || c.Kind == profile.KindFastArray:
		return "Large updates and new sub-objects are sent reliably, a bunch for each kilobyte. Add the data over several frames."
	}
	return "Send fewer reliable RPCs on this actor, or make the cosmetic ones Unreliable. A schema for its class would name them."
}

func (j *judge) reliableOverflow() {
	for i := range j.Evidence.Overflows {
		o := &j.Evidence.Overflows[i]
		f := j.aboutBuffer("reliable-overflow", profile.Error, &o.Buffer)
		lead := fmt.Sprintf("A full reliable buffer disconnected %s at %s.", o.Close.Connection, clock(o.Close))
		if o.Connections > 1 {
			lead = fmt.Sprintf("A full reliable buffer disconnected %s, %s at %s.", units.Plural(o.Connections, "client"), o.Close.Connection, clock(o.Close))
		}
		f.Place, f.Message = o.Close, lead+" "+f.Message+j.silenceBefore(o)
		if !o.Stated {
			f.Message += " The cause is inferred: the close came within a second of that." + j.assumed("reliable_buffer")
		}
		j.raise(f)
	}
}

func (j *judge) reliablePressure() {
	for i := range j.Buffers {
		u := &j.Buffers[i]
		if severity := nearing(int64(u.Depth), int64(j.Limits.ReliableBuffer)); severity != "" {
			f := j.aboutBuffer("reliable-pressure", severity, u)
			f.Message += " A full buffer closes the connection." + j.assumed("reliable_buffer")
			j.raise(f)
		}
	}
}

func (j *judge) reliableSpam() {
	for _, s := range j.Evidence.Streaks {
		// Timestamps jitter, so a rate counts to the nearest tenth.
		if s.CallRate < spamCalls-0.05 {
			continue
		}
		f, _ := j.about("reliable-spam", profile.Warning, s.Witness)
		f.Value, f.Limit, f.Unit = max(s.CallRate, spamCalls), spamCalls, "calls/s"
		f.Message = fmt.Sprintf("This reliable RPC was called %s times a second on one actor, for two seconds or more. After one lost packet every later call waits, and fills the reliable buffer.",
			units.Decimal(f.Value))
		f.Advice = "Make it Unreliable, or replicate the state as a property. If it must be Reliable, call it on change and not from Tick or input."
		j.raise(f)
	}
}

func (j *judge) reliableStall() {
	for _, s := range j.Evidence.Stalls {
		if s.WaitSeconds < stallSeconds {
			continue
		}
		j.raise(profile.Finding{
			ID: "reliable-stall", Severity: profile.Warning, Subject: s.Subject, Place: s.Place, Direction: s.Direction,
			Source: j.row(s.Subject, s.Direction).Source, Value: 1000 * s.WaitSeconds, Limit: 1000 * stallSeconds, Unit: "ms",
			Message: fmt.Sprintf("A lost bunch of it held up the later reliable bunches on channel %d for %s.", s.Channel, duration(s.WaitSeconds)),
			Advice:  "Reliable RPCs on one actor arrive in order. Make those that need no order Unreliable, or move urgent ones to an actor of their own.",
			Dump:    dumpPacket(s.Place),
		})
	}
}
