package profile

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
	"time"

	"repprof/decode/profile/internal/tally"
	"repprof/decode/span"
	"repprof/replication/schema"
)

var directions = [...]Direction{span.Down: Down, span.Up: Up}

// A summary writes a Profile from a builder, which it leaves as it was.
type summary struct {
	*builder
	ledger    *ledger
	p         *Profile
	costs     map[*side]int // index in p.Costs
	lineOrder []sideRef     // the reverse
}

type sideRef struct {
	line *line
	dir  span.Direction
}

// profile sums all packets so far.
func (b *builder) profile(source Source) *Profile {
	if !b.counted {
		b = &builder{opts: b.opts}
	}
	s := &summary{builder: b, ledger: b.ledger.clone(&b.clock), p: &Profile{Format: Format, Version: Version, Source: source}}
	live := slices.SortedFunc(slices.Values(b.live), func(x, y *conn) int { return cmp.Compare(x.src.Index, y.src.Index) })
	for _, c := range live {
		if c.packets > 0 {
			s.ledger.connections = append(s.ledger.connections, b.settle(s.ledger, c))
		}
	}
	slices.SortFunc(s.ledger.connections, func(x, y *account) int { return cmp.Compare(x.index, y.index) })

	s.writeSource()
	s.writeCosts()
	s.writeTotals()
	s.writeClasses()
	s.writeStructs()
	s.writeConnections()
	s.writeTimeline()
	s.writeSetup()
	s.writeEvidence()
	return s.p
}

func connectionID(index int32) string { return "c" + strconv.Itoa(int(index)+1) }

func (s *summary) place(at spot) Place {
	p := Place{Connection: connectionID(at.conn), Packet: at.frame, Seconds: at.at.Seconds()}
	if len(s.p.Source.Files) > 1 && at.file >= 0 {
		p.File = tidy(s.files[at.file])
	}
	return p
}

func (s *summary) figure(f figure) Figure {
	if f.value == 0 {
		return Figure{}
	}
	return Figure{f.value, s.place(f.spot)}
}

func (s *summary) worstOf(m *meter, dir span.Direction) *worst {
	if list := s.ledger.worst[dir]; int(m.id) < len(list) {
		return &list[m.id]
	}
	return &worst{}
}

func (s *summary) amountUsage(a amount, largest figure, w *worst) Usage {
	return Usage{
		Count: a.count, Bits: a.bits, JoinCount: a.joinCount, JoinBits: a.joinBits,
		MaxBits: largest.value, Largest: s.figure(largest).Place,
		Worst: Worst{s.figure(w.mean), s.figure(w.peak), s.figure(w.calls), s.figure(w.join)},
	}
}

func (s *summary) usage(m *meter, dir span.Direction) Usage {
	u := s.amountUsage(m.amount, figure{m.maxBits, m.largest}, s.worstOf(m, dir))
	u.P99Bits, u.Sizes = m.sizes.P99(m.maxBits), m.sizes.Pairs(m.maxBits)
	return u
}

func (s *summary) series(from *tally.Series) Series {
	first, values := from.Values(&s.clock)
	for len(values) > 0 && values[len(values)-1] == 0 {
		values = values[:len(values)-1]
	}
	if len(values) == 0 {
		return Series{}
	}
	return Series{first, values}
}

func (s *summary) writeSource() {
	p, l := s.p, s.ledger
	p.DurationSeconds, p.WarmupSeconds = max(s.last-s.opts.From, 0).Seconds(), s.opts.Warmup.Seconds()
	p.ClientSeconds, p.SteadySeconds, p.JoinSeconds = l.connected.Seconds(), l.steady.Seconds(), l.joining.Seconds()
	p.Source.FromSeconds, p.Source.UntilSeconds = s.opts.From.Seconds(), s.opts.Until.Seconds()
	p.Source.Identified = s.opts.Identify
	if s.opts.Decode.Connection != "" {
		// An address may pick several.
		if p.Source.Connection = "one"; l.count == 1 {
			p.Source.Connection = l.connections[0].ID
		}
	}
	p.Gaps = l.gaps
	if l.firstGap.frame != 0 {
		p.Gaps.First = s.place(l.firstGap)
	}
	if l.gaps.UnreadableConnections > 0 {
		p.Gaps.FirstUnreadable, p.Gaps.UnreadableCause = s.place(l.firstUnreadable), cmp.Or(l.gaps.UnreadableCause, "dialect")
	}
}

type categorySums [span.Categories]int64

func (c *categorySums) export() Categories {
	return Categories{
		Handshake: c[span.Handshake], PacketHeader: c[span.PacketHeader], BunchHeader: c[span.BunchHeader], Resent: c[span.Resent],
		Control: c[span.Control], Export: c[span.Export], Spawn: c[span.Spawn], BlockHeader: c[span.BlockHeader],
		Property: c[span.Property], FastArray: c[span.FastArray], RPC: c[span.RPC], Unattributed: c[span.Unattributed],
	}
}

// writeTotals takes its bits from the categories. They are those of the packets,
// except that a bunch in pieces across an end of the profile goes by its last.
func (s *summary) writeTotals() {
	t := &s.p.Totals
	var both categorySums
	for dir, direction := range directions {
		var all, join categorySums
		copy(all[:], s.traffic[dir].overhead[:])
		copy(join[:], s.traffic[dir].joinOverhead[:])
		for _, l := range s.lines.list {
			all[l.kind] += l.sides[dir].bits
			join[l.kind] += l.sides[dir].joinBits
		}
		for category, bits := range all {
			both[category] += bits
		}
		traffic := s.p.Traffic(direction)
		*traffic = Traffic{Usage: s.usage(&s.traffic[dir].meter, span.Direction(dir)), Categories: all.export(), JoinCategories: join.export()}
		traffic.Bits, traffic.JoinBits = traffic.Categories.Sum(), traffic.JoinCategories.Sum()
		t.Packets += traffic.Count
	}
	t.Categories = both.export()
	t.Bits, t.TransportBits, t.Bunches, t.BlockPayloadBits = t.Categories.Sum(), s.ledger.transportBits, s.bunches, s.blockBits
	t.Connections, t.MostConnections = s.ledger.count, s.mostAtOnce()
}

// mostAtOnce is exact while every connection is listed. After that, one that
// vanished without a close counts until it times out.
func (s *summary) mostAtOnce() (most int) {
	if s.ledger.other.Merged > 0 {
		return s.mostOpen
	}
	var starts, ends []float64
	for _, a := range s.ledger.connections {
		starts, ends = append(starts, a.StartSeconds), append(ends, a.EndSeconds)
	}
	slices.Sort(starts)
	slices.Sort(ends)
	for i, start := range starts {
		ended, _ := slices.BinarySearch(ends, start)
		most = max(most, i+1-ended)
	}
	return most
}

func (s *summary) writeConnections() {
	accounts := s.ledger.connections
	if s.ledger.other.Merged > 0 {
		accounts = append(accounts, &s.ledger.other)
	}
	for _, a := range accounts {
		c := a.Connection
		c.Down, c.Up = s.flow(&a.flows[span.Down], span.Down), s.flow(&a.flows[span.Up], span.Up)
		s.p.Connections = append(s.p.Connections, c)
	}
}

func (s *summary) flow(a *flowAccount, dir span.Direction) Flow {
	f := Flow{
		Packets: a.count, Usage: s.amountUsage(a.amount, figure{a.maxBits, a.largest}, &a.worst),
		TransportBits: a.transportBits, LostPackets: a.lost, MissedPackets: a.missed, ResentBunches: a.resent,
		Series: s.series(&a.series), Depth: s.series(&a.depth),
	}
	f.P99Bits = a.p99Bits
	if a.deepest != nil {
		f.ReliablePeak, f.Buffer = a.deepest.Depth, new(s.bufferOf(a.deepest))
	}
	for _, c := range a.rows {
		f.Rows = append(f.Rows, FlowRow{s.costs[&c.meter.line.sides[dir]], c.count, c.bits, c.joinBits, c.peakBits, c.peakCalls})
	}
	return f
}

func (s *summary) bufferOf(u *buffer) Buffer {
	out := u.Buffer
	out.Place, out.Contents = s.place(u.proof.spot), orEmpty(slices.Clone(u.Contents))
	return out
}

func (s *summary) writeTimeline() {
	t := &s.p.Timeline
	t.StartSeconds, t.BucketSeconds = s.opts.From.Seconds(), s.clock.Width().Seconds()
	if s.p.Totals.Packets == 0 && s.p.Totals.Bits == 0 {
		return
	}
	t.Buckets, t.ClientMillis = s.clock.Bucket+1, s.series(&s.ledger.clientTime)
	for i, micros := range t.ClientMillis.Values {
		t.ClientMillis.Values[i] = (time.Duration(micros) * time.Microsecond).Round(time.Millisecond).Milliseconds()
	}
	var rest [2]tally.Series
	for i, ref := range s.lineOrder {
		if from := &ref.line.sides[ref.dir].series; i < maxSeries {
			s.p.Costs[i].Series = s.series(from)
		} else {
			rest[ref.dir].Merge(&s.clock, from)
		}
	}
	for dir, direction := range directions {
		*t.Lane(direction) = Lane{s.series(&s.traffic[dir].overheadSeries), s.series(&rest[dir]), s.series(&s.traffic[dir].depth)}
	}
	for _, m := range s.marks {
		t.Marks = append(t.Marks, Mark{m.kind, s.place(m.spot), m.text})
	}
	for _, a := range s.ledger.connections {
		if a.Close != "" {
			t.Marks = append(t.Marks, Mark{MarkLeave, s.place(a.closed), a.Close})
		}
	}
	slices.SortStableFunc(t.Marks, func(x, y Mark) int { return cmp.Compare(x.Seconds, y.Seconds) })
}

// stockLimits are those of the newest engine, for a source that has no schema.
var stockLimits = schema.Limits{
	ReliableBuffer: 512, MaxBunchBytes: 65536, PartialReliableThreshold: 8, FastArrayChanges: 2048, ClientRate: 100000, MulticastsPerUpdate: 2,
}

func limitsOf(s *schema.Schema) *schema.Limits {
	if s == nil {
		return &stockLimits
	}
	return &s.Limits
}

// writeSetup describes the busiest server and schema.
func (s *summary) writeSetup() {
	var busiest setup
	servers := map[string]bool{}
	for _, one := range s.ledger.setups {
		if busiest.server == nil || one.bits > busiest.bits {
			busiest = one
		}
		if s.opts.Identify && one.server.Addr.IsValid() {
			servers[one.server.Addr.String()] = true
		}
	}
	s.p.Source.Servers = slices.Sorted(maps.Keys(servers))
	s.p.Limits = Limits(*limitsOf(busiest.schema))
	s.p.Limits.Assumed = slices.Clone(s.p.Limits.Assumed)
	if server := busiest.server; server != nil {
		d := server.Dialect
		s.p.Engine = Engine{
			Release: tidy(server.ReplayEngine), NetVersion: d.NetVersion, Oldest: server.Oldest, Newest: server.Newest,
			Detected: server.Detected, MagicBits: d.MagicBits, PrefixBits: d.PrefixBits, SessionIDs: d.SessionIDs, Handlers: d.Handlers,
		}
	}
	if busiest.schema != nil {
		s.p.Engine.Release = busiest.schema.Engine
		s.writeDeclared(busiest.schema)
	}
}
