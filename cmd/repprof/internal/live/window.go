package live

import (
	"cmp"
	"slices"

	"repprof/capture"
	"repprof/decode/profile"
	"repprof/internal/safetext"
	"repprof/internal/units"
)

const (
	// windowSeconds is how far back the rates reach, in the capture's own time, so
	// that they do not depend on the speed of a replay.
	windowSeconds = 4.5
	// maxSamples shortens the window of a very slow replay.
	maxSamples = 64
	// quietLooks is after how many looks without a packet the game counts as quiet.
	quietLooks = 3
)

// A window turns a profile that grows into recent rates, by taking from its sums
// what they were some seconds ago.
type window struct {
	samples []sample // the oldest first
	quiet   int
	// busy is the samples as they were when the game last fell quiet.
	busy []sample
	// The source has given that many datagrams for so many looks.
	datagrams int64
	unchanged int
}

// stalled returns the seconds for which a source that once gave datagrams has given none, or 0 if those are few.
func (w *window) stalled(stats capture.Stats) float64 {
	w.unchanged++
	if stats.Datagrams != w.datagrams {
		w.datagrams, w.unchanged = stats.Datagrams, 0
	}
	if w.datagrams == 0 || w.unchanged < quietLooks {
		return 0
	}
	return float64(w.unchanged) * lookEvery.Seconds()
}

// A sample holds the sums of a profile.
type sample struct {
	seconds, clientSeconds float64
	packets                int64
	down, up               profile.Categories
	rows                   map[profile.Key]rowSums
	clients                map[string]clientSums
}

type rowSums struct{ count, bits int64 }

type clientSums struct {
	seconds  float64
	down, up int64
}

func newSample(p *profile.Profile) sample {
	s := sample{seconds: p.DurationSeconds, clientSeconds: p.ClientSeconds, packets: p.Totals.Packets,
		down: p.Totals.Down.Categories, up: p.Totals.Up.Categories,
		rows: make(map[profile.Key]rowSums, len(p.Costs)), clients: make(map[string]clientSums, len(p.Connections))}
	for i := range p.Costs {
		c := &p.Costs[i]
		s.rows[c.Key] = rowSums{c.Count, c.Bits}
	}
	for i := range p.Connections {
		c := &p.Connections[i]
		s.clients[c.ID] = clientSums{c.Seconds, c.Down.Bits, c.Up.Bits}
	}
	return s
}

// advance takes in the profile, and returns the sample at the window's start.
func (w *window) advance(p *profile.Profile) *sample {
	if w.samples == nil {
		w.samples = []sample{{}}
	}
	last := len(w.samples) - 1
	w.quiet++
	if w.samples[last].packets != p.Totals.Packets {
		w.samples, w.quiet, w.busy = append(w.samples, newSample(p)), 0, nil
	} else if w.quiet == quietLooks {
		w.samples, w.busy = w.samples[last:], w.samples
	}
	for len(w.samples) > maxSamples || len(w.samples) > 1 && p.DurationSeconds-w.samples[1].seconds >= windowSeconds {
		w.samples = w.samples[1:]
	}
	return &w.samples[0]
}

// end has the last moment show the last seconds of the game, however long it has been quiet since.
func (w *window) end() {
	if w.busy != nil {
		w.samples = w.busy
	}
	w.quiet = 0
}

// measure fills in a moment's rates.
func (w *window) measure(m *Moment, p *profile.Profile) {
	before := w.advance(p)
	m.Window, m.Deepest.Limit = p.DurationSeconds-before.seconds, p.Limits.ReliableBuffer
	active := m.addClients(p, before)
	seconds := max(p.ClientSeconds-before.clientSeconds, float64(active))
	m.Down = newLane(p, profile.Down, before.down, before.rows, seconds)
	m.Up = newLane(p, profile.Up, before.up, before.rows, seconds)
}

// perSecond spreads a sum over at least a second, or a client that has only just
// joined would seem to flood.
func perSecond(sum int64, seconds float64) float64 { return float64(sum) / max(seconds, 1) }

func overhead(c profile.Categories) int64 {
	return c.Sum() - c.Property - c.FastArray - c.RPC - c.Unattributed
}

func newLane(p *profile.Profile, d profile.Direction, before profile.Categories, rows map[profile.Key]rowSums, seconds float64) Lane {
	now := p.Traffic(d).Categories
	lane := Lane{Rows: []Row{}, Rate: perSecond(now.Sum()-before.Sum(), seconds), Overhead: perSecond(overhead(now)-overhead(before), seconds),
		Unattributed: perSecond(now.Unattributed-before.Unattributed, seconds)}
	for i := range p.Costs {
		c := &p.Costs[i]
		if c.Direction != d || c.Kind == profile.KindUnattributed {
			continue
		}
		if count, bits := c.Count-rows[c.Key].count, c.Bits-rows[c.Key].bits; bits > 0 {
			lane.Rows = append(lane.Rows, Row{safetext.Line(c.Subject()), c.Inferred, c.EstimatedBits > 0, perSecond(bits, seconds),
				perSecond(count, seconds), units.Ratio(bits, count)})
		}
	}
	slices.SortStableFunc(lane.Rows, func(a, b Row) int { return cmp.Compare(b.Rate, a.Rate) })
	return lane.top(maxRows)
}

// addClients returns how many had traffic in the window, closed ones included.
func (m *Moment) addClients(p *profile.Profile, before *sample) (active int) {
	firstBucket := int(units.Ratio(before.seconds, p.Timeline.BucketSeconds))
	for i := range p.Connections {
		c := &p.Connections[i]
		was := before.clients[c.ID]
		if c.Merged > 0 || c.Down.Bits+c.Up.Bits == was.down+was.up {
			continue
		}
		active++
		depth := max(m.noteDepth(c.ID, &c.Down, firstBucket), m.noteDepth(c.ID, &c.Up, firstBucket))
		// One that is only silent may yet come back, and is the one to watch.
		if c.Close != "" && c.Close != profile.ClosedClientSilent && c.Close != profile.ClosedServerSilent {
			continue
		}
		name, seconds := c.ID, c.Seconds-was.seconds
		if c.Address != "" {
			name += " " + c.Address
		}
		m.Clients = append(m.Clients, Client{name, perSecond(c.Down.Bits-was.down, seconds), perSecond(c.Up.Bits-was.up, seconds),
			8 * float64(c.RateLimit), depth})
	}
	slices.SortStableFunc(m.Clients, func(a, b Client) int { return cmp.Compare(b.Down, a.Down) })
	return active
}

// noteDepth returns the deepest that a flow's reliable buffer got from a bucket on.
func (m *Moment) noteDepth(id string, f *profile.Flow, firstBucket int) (depth int) {
	for _, value := range f.Depth.Values[min(max(firstBucket-f.Depth.First, 0), len(f.Depth.Values)):] {
		depth = max(depth, int(value))
	}
	if depth > m.Deepest.Depth {
		m.Deepest.Depth, m.Deepest.Where = depth, id
		// The profile keeps what a buffer held only at its deepest.
		if f.Buffer != nil && f.Buffer.Depth == depth && f.Buffer.Subject != "" {
			m.Deepest.Where += ", " + safetext.Line(f.Buffer.Subject)
		}
	}
	return depth
}
