package profile

import (
	"iter"
	"slices"
	"strconv"
	"time"

	"repprof/decode/profile/internal/sum"
	"repprof/decode/span"
)

// leastRate is the engine's floor on a client's Netspeed, in bytes a second.
const leastRate = 1800

// rateLimit is in bytes a second.
func rateLimit(c *span.Conn, netspeed int) int {
	limit := limitsOf(c.Schema).ClientRate
	if netspeed > 0 {
		return min(max(netspeed, leastRate), limit)
	}
	return limit
}

func connectionID(index int) string { return "c" + strconv.Itoa(index+1) }

// accounts has the listed connections, and then the sum of the rest if there are any.
func (s *summary) accounts() []*sum.Account {
	if s.Unlisted.Connections > 0 {
		return append(slices.Clip(s.Accounts), &s.Unlisted)
	}
	return s.Accounts
}

// connections yields the profile's, each with its index; -1 for the one named Other.
func (s *summary) connections() iter.Seq2[int, *Connection] {
	return func(yield func(int, *Connection) bool) {
		for i, a := range s.accounts() {
			index := -1
			if a.Src != nil {
				index = a.Src.Index
			}
			if !yield(index, &s.p.Connections[i]) {
				return
			}
		}
	}
}

func (s *summary) writeConnections() {
	p := s.p
	var connected, steady time.Duration
	for _, a := range s.accounts() {
		c := Connection{
			StartSeconds: a.Start.Seconds(), EndSeconds: a.End.Seconds(), Seconds: a.Time.Seconds(), SteadySeconds: a.Steady.Seconds(),
			Unreadable: a.Unreadable, RoundTripMS: float64(a.RoundTrip.Microseconds()) / 1000, Close: s.endings[a].how,
			ExportAckMS: float64(a.ExportAck.Microseconds()) / 1000, SilentSeconds: a.Silent.Seconds(),
			Down: s.flow(&a.Flows[span.Down]), Up: s.flow(&a.Flows[span.Up]),
		}
		if a.Src != nil {
			c.ID, c.Late, c.RateLimit = connectionID(a.Src.Index), a.Src.Late, rateLimit(a.Src, a.Netspeed)
		} else {
			c.ID, c.Merged, c.RateLimit = Other, a.Connections, rateLimit(&span.Conn{Schema: s.setup.Schema}, a.Netspeed)
		}
		if s.opts.Identify {
			c.CloseText = a.CloseText
		}
		if s.opts.Identify && a.Src != nil && a.Src.Client.IsValid() {
			c.Address = a.Src.Client.String()
		}
		p.Connections = append(p.Connections, c)
		p.Totals.Connections += a.Connections
		p.Totals.TransportBits += c.Down.TransportBits + c.Up.TransportBits
		connected, steady = connected+a.Time, steady+a.Steady
	}
	p.ClientSeconds, p.SteadySeconds, p.JoinSeconds = connected.Seconds(), steady.Seconds(), s.JoinTime.Seconds()
	p.Totals.MostConnections = s.mostAtOnce()
}

func (s *summary) flow(a *sum.FlowAccount) Flow {
	f := Flow{
		Packets: a.Count, Usage: s.amountUsage(a.Amount, a.Largest, &a.Worst),
		TransportBits: a.TransportBits, LostPackets: a.Lost, MissedPackets: a.Missed, ResentBunches: a.Resent,
		Series: s.series(&a.Series), Depth: s.series(&a.Depth),
	}
	f.P99Bits, f.PeakRows = a.P99Bits, peakRows(&a.Worst)
	for _, row := range a.Rows {
		if cost, listed := s.costs[row.Key]; listed {
			f.Rows = append(f.Rows, FlowRow{cost, row.Count, row.Bits, row.JoinBits, row.PeakRate, row.PeakCalls})
		}
	}
	return f
}

func peakRows(w *sum.Worst) (rows []Share) {
	for _, row := range w.PeakRows {
		rows = append(rows, Share{Key{Class: row.Key.Class, Name: row.Key.Name}.Subject(), row.Bits})
	}
	return rows
}

// mostAtOnce is exact while every connection is listed. After that it is at least
// the mean of the timeline's busiest bucket.
func (s *summary) mostAtOnce() (most int) {
	var starts, ends []time.Duration
	for _, a := range s.Accounts {
		starts, ends = append(starts, a.Start), append(ends, a.End)
	}
	slices.Sort(starts)
	slices.Sort(ends)
	for i, start := range starts {
		ended, _ := slices.BinarySearch(ends, start)
		most = max(most, i+1-ended)
	}
	_, buckets := s.ClientTime.Values(&s.Clock)
	for _, connected := range buckets {
		most = max(most, int((time.Duration(connected)+s.Clock.Width()-1)/s.Clock.Width()))
	}
	return most
}
