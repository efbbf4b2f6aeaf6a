package profile

import (
	"maps"
	"slices"
	"time"

	"repprof/capture"
	"repprof/decode/internal/route"
	"repprof/decode/internal/shape"
	"repprof/decode/internal/shard"
	"repprof/decode/span"
)

// A period is a stretch of a Feed that has a profile of its own. Its builders see
// the same packets as the Feed's, with times that count from its own first packet.
type period struct {
	builders *builders
	start    *route.Mark
	stats    capture.Stats // of the source, at its start
}

// Period returns the profile of the datagrams since the last EndPeriod, or nil if
// they held no game. Its times count from its own first packet, while connections
// and frames keep their numbers. It needs Options.Periods.
func (f *Feed) Period(stats capture.Stats) *Profile {
	if f.period == nil {
		return nil
	}
	f.router.Drain() // its error comes again from the next Datagram, or from Close
	stats = statsSince(&f.period.stats, stats)
	p := f.period.builders.profile(sourceOf(stats, 0))
	if p.Totals.Packets == 0 {
		return nil
	}
	p.StartedAt = f.router.Start().Add(f.period.start.Next).UTC()
	p.Gaps.addStats(stats)
	p.addSteps(f.router.Steps(), f.period.start.Next)
	return p
}

// EndPeriod returns what Period would, and begins the next one. The periods' bits add up to the Feed's.
func (f *Feed) EndPeriod(stats capture.Stats) *Profile {
	p := f.Period(stats)
	if f.period != nil {
		f.beginPeriod(stats)
	}
	return p
}

func (f *Feed) beginPeriod(stats capture.Stats) {
	start := f.router.Mark()
	stats.Other, stats.Cut = maps.Clone(stats.Other), slices.Clone(stats.Cut)
	open := 0
	for _, b := range f.builders.each {
		open += b.OpenConns()
	}
	f.period = &period{newBuilders(f.builders.opts, len(f.builders.each), start.Connections, open), start, stats}
}

func statsSince(before *capture.Stats, now capture.Stats) capture.Stats {
	now.Duplicates, now.Dropped, now.Oversized = now.Duplicates-before.Duplicates, max(now.Dropped-before.Dropped, 0), now.Oversized-before.Oversized
	now.Cut, now.Other = now.Cut[min(len(before.Cut), len(now.Cut)):], maps.Clone(now.Other)
	for what := range now.Other {
		now.Other[what] -= before.Other[what]
	}
	return now
}

// withPeriods has each shard's packets go to the period's builder too.
func (f *Feed) withPeriods(sinks shard.Sinks) shard.Sinks {
	for i := range sinks.Each {
		sinks.Each[i] = &periodSink{feed: f, shard: i}
	}
	return sinks
}

// A periodSink is the span.Sink of one shard of a Feed that has periods.
type periodSink struct {
	feed    *Feed
	shard   int
	shifted span.Packet
	exports []span.ExportedName
}

// Packet implements span.Sink.
func (s *periodSink) Packet(p *span.Packet) { s.BriefPacket(p, nil) }

// BriefPacket implements shape.Sink.
func (s *periodSink) BriefPacket(p *span.Packet, briefs *shape.Briefs) {
	period := s.feed.period
	whole, part := s.feed.builders.each[s.shard], period.builders.each[s.shard]
	// A packet that was held back from before the period counts at its start.
	offset := p.Time
	if period.start.Passed {
		offset = period.start.Next
	}
	shift := func(t time.Duration) time.Duration { return max(t-offset, 0) }

	resumed, original := part.Resume(p.Conn, whole.Sum, offset)
	if resumed != nil {
		*part.owners.Of(resumed) = whole.owners.Of(original).clone()
	}
	s.exports = append(s.exports[:0], p.Exports...)
	for i := range s.exports {
		s.exports[i].Time = shift(s.exports[i].Time)
	}
	s.shifted = *p
	s.shifted.Time, s.shifted.Exports = shift(p.Time), s.exports
	part.BriefPacket(&s.shifted, briefs)
	whole.BriefPacket(p, briefs)
}
