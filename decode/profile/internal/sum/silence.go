package sum

import "time"

const (
	// LongSilence is worth a word whatever follows it, and ShortSilence if the other side
	// then closes. Even an idle side sends five packets a second.
	LongSilence  = 2 * time.Second
	ShortSilence = 500 * time.Millisecond
	// A side that sends less often than this is not going on either.
	goingOn = time.Second
	// A client that blocks this soon after it connects, and has no actor yet, is loading the map.
	loadingStart = 10 * time.Second
)

// A Silence is a time in which one side sent nothing while the other went on.
type Silence struct {
	Position // of the silent side's last packet
	Length   time.Duration
	// Packets and Bits are what the other side sent meanwhile, and Depth is its deepest reliable buffer.
	Packets, Bits int64
	Depth         uint16
	// Final is set if the side was not heard again, and Closed if the other then closed.
	Final, Closed bool
	loading       bool
}

// notable reports whether it is a sign of trouble.
func (q *Silence) notable() bool {
	return !q.loading && (q.Length >= LongSilence || q.Closed && q.Length >= ShortSilence)
}

// isWorse puts one that ended a connection before any other.
func (q *Silence) isWorse(than *Silence) bool {
	if q.Final != than.Final {
		return q.Final
	}
	return q.Length > than.Length || q.Length == than.Length && q.Before(&than.Position)
}

// Silences is the worst notable Silence of one side, and how many connections had any.
type Silences struct {
	Silence
	Connections int
}

func (s *Silences) merge(other Silences) {
	if other.Connections > 0 && (s.Connections == 0 || other.isWorse(&s.Silence)) {
		s.Silence = other.Silence
	}
	s.Connections += other.Connections
}

// silences follows one side of a connection.
type silences struct {
	current, longest Silence
}

// listen takes the packet in hand, before it becomes the connection's last.
func (s *Sum) listen() {
	c, p := s.Conn, s.Packet
	if c.Close != "" {
		return
	}
	own, other := &s.Flow.silences, &c.Flows[1-s.Dir&1].silences.current
	if own.current.Length >= ShortSilence && own.current.Length > own.longest.Length && !own.current.loading {
		own.longest = own.current
	}
	own.current = Silence{}
	own.current.Position = s.Position
	own.current.loading = c.objects == nil && !c.Src.Late && s.At-c.First.At < loadingStart
	switch gap := s.At - c.Last.At; {
	case p.Missed > 0: // the other side did send, and the capture lacks it
		other.Length, other.Packets, other.Bits = 0, 0, 0
	case other.Frame != 0 && gap <= goingOn:
		other.Length += gap
		other.Packets++
		other.Bits += int64(p.Bits)
	}
}

// settleSilences enters a connection's in its account, and in the ledger.
func (s *Sum) settleSilences(c *Conn, a *Account) {
	for dir := range c.Flows {
		last, worst := c.Flows[dir].silences.current, c.Flows[dir].silences.longest
		last.Final, last.Closed = c.end == c.Last.At, c.Close != ""
		a.Silent = max(a.Silent, worst.Length)
		if last.Length >= ShortSilence {
			a.Silent = max(a.Silent, last.Length)
		}
		if last.Final && last.Length >= LongSilence {
			a.Vanished[dir] = last.Position
		}
		if last.notable() && last.isWorse(&worst) {
			worst = last
		}
		if worst.notable() {
			s.Silences[dir].merge(Silences{worst, 1})
		}
	}
}
