package profile

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"time"

	"repprof/capture"
	"repprof/decode"
	"repprof/decode/internal/route"
	"repprof/decode/internal/shard"
	"repprof/decode/profile/internal/sum"
	"repprof/decode/span"
	"repprof/internal/units"
)

// DefaultWarmup is the warm-up that the repprof command uses unless told another.
const DefaultWarmup = 2 * time.Second

// Options say what to profile. The zero value takes everything, with no warm-up.
type Options struct {
	Decode decode.Options
	// From and Until count from the game's first packet. An Until of 0 is the end.
	From, Until time.Duration
	// Warmup is how much of each connection's start is left out of rates.
	Warmup time.Duration
	// Identify adds addresses, and the text of close messages.
	Identify bool
	// Periods lets a Feed give the profile of each stretch of a session too. See Feed.EndPeriod.
	Periods bool
}

// maxOption keeps sums of times from overflowing.
const maxOption = 365 * 24 * time.Hour

func (o *Options) check() error {
	switch {
	case min(o.From, o.Until, o.Warmup) < 0:
		return errors.New("from, until and warmup cannot be negative")
	case max(o.From, o.Until, o.Warmup) > maxOption:
		return errors.New("from, until and warmup can be a year at most")
	case o.Periods && max(o.From, o.Until) > 0:
		return errors.New("periods cannot go with from or until")
	case o.Until > 0 && o.Until <= o.From:
		return fmt.Errorf("until (%v) must be later than from (%v): both count from the first packet", o.Until, o.From)
	}
	return nil
}

// FromCapture profiles all of src, which it does not close. It uses all cores.
func FromCapture(ctx context.Context, src capture.Source, opts Options) (*Profile, error) {
	f, err := NewFeed(opts)
	if err != nil {
		return nil, err
	}
	return f.run(ctx, src)
}

// A Feed profiles datagrams as they come. It is not safe for concurrent use.
type Feed struct {
	builders *builders
	router   *route.Router
	period   *period // nil without Options.Periods
}

// NewFeed returns an empty Feed.
func NewFeed(opts Options) (*Feed, error) { return newFeed(opts, shard.Count, nil) }

func newFeed(opts Options, shards int, adjust func(*shard.Sinks)) (*Feed, error) {
	if err := opts.check(); err != nil {
		return nil, err
	}
	f := &Feed{builders: newBuilders(opts, shards, 0, 0)}
	sinks := f.builders.sinks()
	if opts.Periods {
		sinks = f.withPeriods(sinks)
	}
	if adjust != nil {
		adjust(&sinks)
	}
	var err error
	f.router, err = route.New(route.Options(opts.Decode), sinks)
	if err != nil {
		return nil, err
	}
	if opts.Periods {
		f.beginPeriod(capture.Stats{})
	}
	return f, nil
}

// inFull has the sinks given every span, and no briefs.
func inFull(sinks *shard.Sinks) {
	for i, sink := range sinks.Each {
		sinks.Each[i] = struct{ span.Sink }{sink}
	}
}

func (f *Feed) run(ctx context.Context, src capture.Source) (*Profile, error) {
	summary, err := f.router.Run(ctx, src, f.builders.opts.Until)
	if err != nil {
		return nil, err
	}
	return f.builders.nonEmpty(f.profile(src.Stats(), summary.OtherDatagrams))
}

// Datagram takes in d, and keeps nothing of it. After an error the Feed takes no more.
func (f *Feed) Datagram(d *capture.Datagram) error { return f.router.Datagram(d) }

// Snapshot returns the profile so far, which the Feed will not change. To be quick
// it has no Breakdowns. The stats are those of the datagrams' source.
func (f *Feed) Snapshot(stats capture.Stats) *Profile {
	f.router.Drain() // its error comes again from the next Datagram, or from Close
	f.builders.glancing = true
	defer func() { f.builders.glancing = false }()
	return f.profile(stats, 0)
}

// Close returns what FromCapture would, given the same datagrams.
func (f *Feed) Close(stats capture.Stats) (*Profile, error) {
	summary, err := f.router.Close(nil)
	if err != nil {
		return nil, err
	}
	return f.builders.nonEmpty(f.profile(stats, summary.OtherDatagrams))
}

func (f *Feed) profile(stats capture.Stats, otherDatagrams int64) *Profile {
	p := f.builders.profile(sourceOf(stats, otherDatagrams))
	p.StartedAt = f.router.Start().UTC()
	p.Gaps.addStats(stats)
	p.addSteps(f.router.Steps(), 0)
	return p
}

func sourceOf(stats capture.Stats, otherDatagrams int64) Source {
	source := Source{Kind: SourceCapture, Files: baseNames(stats.Files)}
	ignore := func(what string, frames int64) {
		if frames > 0 {
			sum.Put(&source.Ignored, what, source.Ignored[what]+frames)
		}
	}
	for what, frames := range stats.Other {
		ignore(what, frames)
	}
	ignore("other UDP", otherDatagrams)
	ignore("seen twice", stats.Duplicates)
	return source
}

// addStats adds what the source of the datagrams knows that it lacks.
func (g *Gaps) addStats(stats capture.Stats) {
	g.DroppedPackets, g.OversizedPackets, g.CutFiles = stats.Dropped, stats.Oversized, baseNames(stats.Cut)
}

func baseNames(paths []string) []string {
	var names []string
	for _, path := range paths {
		names = append(names, sum.Tidy(filepath.Base(path)))
	}
	return names
}

func (all *builders) nonEmpty(p *Profile) (*Profile, error) {
	var last time.Duration
	for _, b := range all.each {
		last = max(last, b.Last)
	}
	switch {
	case p.Totals.Packets > 0:
		return p, nil
	case last < all.opts.From:
		return nil, fmt.Errorf("there is no game traffic from %v on: it ends at %s", all.opts.From, units.Duration(last))
	case all.opts.Until > 0:
		return nil, fmt.Errorf("there is no game traffic from %v until %v", all.opts.From, all.opts.Until)
	}
	return nil, errors.New("there is no game traffic to profile")
}
