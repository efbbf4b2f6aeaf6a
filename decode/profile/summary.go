package profile

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"repprof/decode/profile/internal/sum"
	"repprof/decode/profile/internal/tally"
	"repprof/decode/span"
	"repprof/replication/schema"
)

var directions = [...]Direction{span.Down: Down, span.Up: Up}

// A summary writes a Profile from the merged sums and evidence of all shards.
type summary struct {
	*sum.Sum
	*builders
	evidence   []any // by kind
	p          *Profile
	costs      map[sum.Key]int // index in p.Costs
	categories [2]categorySums // by direction
	setup      sum.Setup       // the busiest
	endings    map[*sum.Account]ending
	offers     []offer
}

// profile sums all packets so far, and leaves the builders as they were.
func (all *builders) profile(source Source) *Profile {
	s := &summary{builders: all, p: &Profile{Format: Format, Version: Version, Source: source}, costs: map[sum.Key]int{}}
	var sums []*sum.Sum
	for _, b := range all.each {
		b.CatchUp()
		sums = append(sums, b.Sum)
	}
	s.Sum = sum.Merge(sums...)
	for cost, row := range s.Rows.List {
		s.costs[row.Own.Key] = cost
	}
	for i, kind := range evidenceKinds {
		s.evidence = append(s.evidence, kind.create())
		for _, b := range all.each {
			kind.merge(s.evidence[i], b.evidence[i], b)
		}
	}
	s.writeSetup()
	s.findEndings()
	s.writeConnections()
	s.writeSilences()
	s.writeSource()
	s.writeCosts()
	s.writeTotals()
	s.writeClasses()
	s.writeStructs()
	s.writeDeclared()
	s.writeActors()
	s.writeExports()
	s.writeIris()
	s.writeHandlers()
	s.writeTimeline()
	if !all.glancing {
		s.writeBreakdowns()
	}
	for i, kind := range evidenceKinds {
		kind.write(s.evidence[i], s)
	}
	s.writeSuggestions()
	s.writeSamples()
	return s.p
}

func (s *summary) place(at sum.Position) Place {
	p := Place{Connection: connectionID(int(at.Conn)), Packet: at.Frame, Seconds: at.At.Seconds()}
	if len(s.p.Source.Files) > 1 && at.File >= 0 {
		p.File = sum.Tidy(s.files.Name(at.File))
	}
	return p
}

func (s *summary) figure(f sum.Figure) Figure {
	if f.Value == 0 {
		return Figure{}
	}
	return Figure{f.Value, s.place(f.Position)}
}

func (s *summary) amountUsage(a sum.Amount, largest sum.Figure, w *sum.Worst) Usage {
	return Usage{
		Count: a.Count, Bits: a.Bits, JoinCount: a.JoinCount, JoinBits: a.JoinBits,
		MaxBits: largest.Value, Largest: s.figure(largest).Place,
		Worst: Worst{s.figure(w.MeanRate), s.figure(w.PeakRate), s.figure(w.PeakCalls), s.figure(w.JoinBits)},
	}
}

func (s *summary) usage(m *sum.Meter) Usage {
	u := s.amountUsage(m.Amount, m.Largest, &m.Worst)
	u.P99Bits, u.Sizes = m.Sizes.P99(u.MaxBits), m.Sizes.Pairs(u.MaxBits)
	return u
}

func (s *summary) series(from *tally.Series) Series {
	first, values := from.Values(&s.Clock)
	for len(values) > 0 && values[len(values)-1] == 0 {
		values = values[:len(values)-1]
	}
	if len(values) == 0 {
		return Series{}
	}
	return Series{first, values}
}

func (s *summary) writeSource() {
	p, g := s.p, &s.Gaps
	p.DurationSeconds, p.WarmupSeconds = max(s.Last-s.opts.From, 0).Seconds(), s.opts.Warmup.Seconds()
	p.Source.FromSeconds, p.Source.UntilSeconds = s.opts.From.Seconds(), s.opts.Until.Seconds()
	p.Source.Identified = s.opts.Identify
	switch {
	case s.opts.Decode.Connection == "":
	case p.Totals.Connections == 1:
		p.Source.Connection = p.Connections[0].ID
	default: // an address may pick several
		p.Source.Connection = "one"
	}
	p.Gaps = Gaps{
		LateConnections: g.Late, OneWayConnections: g.OneWay, UnreadableConnections: g.Unreadable,
		MissedPackets: g.Missed, CutPackets: g.Cut, BrokenPackets: g.Broken,
	}
	if g.First.Frame != 0 {
		p.Gaps.First = s.place(g.First)
	}
	if g.Unreadable > 0 {
		p.Gaps.FirstUnreadable, p.Gaps.UnreadableCause = s.place(g.FirstUnreadable), cmp.Or(g.Cause, "dialect")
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
		all, join := overheadSums(&s.Traffic[dir].Overhead)
		for _, row := range s.Rows.List {
			if key := row.Own.Key; key.Dir == span.Direction(dir) {
				all[key.Kind] += row.Bits
				join[key.Kind] += row.JoinBits
			}
		}
		for category, bits := range all {
			both[category] += bits
		}
		s.categories[dir] = all
		traffic := s.p.Traffic(direction)
		*traffic = Traffic{Usage: s.usage(&s.Traffic[dir].Meter), Categories: all.export(), JoinCategories: join.export()}
		traffic.Bits, traffic.JoinBits = traffic.Categories.Sum(), traffic.JoinCategories.Sum()
		for category := range span.Categories {
			if m := &s.Traffic[dir].Categories[category]; m.Count > 0 {
				usage := s.usage(m)
				usage.Sizes = nil
				sum.Put(&traffic.ByCategory, category.String(), usage)
			}
		}
		t.Packets += traffic.Count
	}
	t.Categories = both.export()
	t.Bits, t.Bunches, t.BlockPayloadBits = t.Categories.Sum(), s.Bunches, s.BlockBits
}

func (s *summary) writeTimeline() {
	t := &s.p.Timeline
	t.StartSeconds, t.BucketSeconds = s.opts.From.Seconds(), s.Clock.Width().Seconds()
	if s.p.Totals.Packets == 0 && s.p.Totals.Bits == 0 {
		return
	}
	t.Buckets, t.ClientMillis = s.Clock.Bucket+1, s.series(&s.ClientTime)
	for i, connected := range t.ClientMillis.Values {
		t.ClientMillis.Values[i] = time.Duration(connected).Round(time.Millisecond).Milliseconds()
	}
	var rest [2]tally.Series
	for i, row := range s.Rows.List {
		if i < maxSeries {
			s.p.Costs[i].Series = s.series(&row.Series)
		} else {
			rest[row.Own.Key.Dir].Merge(&s.Clock, &row.Series)
		}
	}
	for dir, direction := range directions {
		*t.Lane(direction) = Lane{s.series(&s.Traffic[dir].OverheadSeries), s.series(&rest[dir]), s.series(&s.Traffic[dir].Depth)}
	}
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
	busiest := &s.setup
	servers := map[string]bool{}
	for _, one := range s.Setups {
		if busiest.Server == nil || one.Bits > busiest.Bits || one.Bits == busiest.Bits && one.First < busiest.First {
			*busiest = one
		}
		if s.opts.Identify && one.Server.Addr.IsValid() {
			servers[one.Server.Addr.String()] = true
		}
	}
	s.p.Source.Servers = slices.Sorted(maps.Keys(servers))
	s.p.Limits = Limits(*limitsOf(busiest.Schema))
	s.p.Limits.Assumed = slices.Clone(s.p.Limits.Assumed)
	if server := busiest.Server; server != nil {
		d := server.Dialect
		s.p.Engine = Engine{
			Release: sum.Tidy(server.ReplayEngine), NetVersion: d.NetVersion, Oldest: server.Oldest, Newest: server.Newest,
			Detected: server.Detected, MagicBits: d.MagicBits, PrefixBits: d.PrefixBits, SessionIDs: d.SessionIDs, Handlers: d.Handlers,
		}
	}
	if busiest.Schema != nil {
		s.p.Engine.Release = busiest.Schema.Engine
		s.p.Engine.noteFit(busiest.Server, busiest.Schema)
	}
}

// noteFit says where the traffic left the release open, and where it overruled the schema.
func (e *Engine) noteFit(server *span.Server, in *schema.Schema) {
	if server.OldestRelease != e.Release {
		e.OldestRelease = server.OldestRelease
	}
	e.Overruled = Overruled{Release: server.Overruled.Engine, NetVersion: server.Overruled.NetVersion}
	e.TagBits = server.TagBits
	if e.TagBits != 0 && e.TagBits != in.Tags.Bits && !in.Tags.BitsAssumed {
		e.Overruled.TagBits = in.Tags.Bits
	}
}
