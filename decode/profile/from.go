package profile

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"time"

	"repprof/capture"
	"repprof/decode"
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
}

// maxOption keeps sums of times from overflowing.
const maxOption = 365 * 24 * time.Hour

func (o *Options) check() error {
	switch {
	case min(o.From, o.Until, o.Warmup) < 0:
		return errors.New("from, until and warmup cannot be negative")
	case max(o.From, o.Until, o.Warmup) > maxOption:
		return errors.New("from, until and warmup can be a year at most")
	case o.Until > 0 && o.Until <= o.From:
		return fmt.Errorf("until (%v) must be later than from (%v): both count from the first packet", o.Until, o.From)
	}
	return nil
}

// FromCapture profiles all of src, which it does not close.
func FromCapture(ctx context.Context, src capture.Source, opts Options) (*Profile, error) {
	if err := opts.check(); err != nil {
		return nil, err
	}
	b := newBuilder(opts)
	summary, err := decode.Run(ctx, src, opts.Decode, b)
	if err != nil {
		return nil, err
	}
	return b.nonEmpty(b.captureProfile(src.Stats(), summary.OtherDatagrams))
}

// A Feed profiles datagrams as they come. It is not safe for concurrent use.
type Feed struct {
	builder *builder
	decoder *decode.Decoder
}

// NewFeed returns an empty Feed.
func NewFeed(opts Options) (*Feed, error) {
	if err := opts.check(); err != nil {
		return nil, err
	}
	b := newBuilder(opts)
	d, err := decode.New(opts.Decode, b)
	if err != nil {
		return nil, err
	}
	return &Feed{b, d}, nil
}

// Datagram takes in d, and keeps nothing of it. After an error the Feed takes no more.
func (f *Feed) Datagram(d *capture.Datagram) error { return f.decoder.Datagram(d) }

// Snapshot returns the profile so far, which the Feed will not change. The stats
// are those of the datagrams' source.
func (f *Feed) Snapshot(stats capture.Stats) *Profile { return f.builder.captureProfile(stats, 0) }

// Close returns what FromCapture would, given the same datagrams.
func (f *Feed) Close(stats capture.Stats) (*Profile, error) {
	summary, err := f.decoder.Close()
	if err != nil {
		return nil, err
	}
	return f.builder.nonEmpty(f.builder.captureProfile(stats, summary.OtherDatagrams))
}

func (b *builder) captureProfile(stats capture.Stats, otherDatagrams int64) *Profile {
	source := Source{Kind: SourceCapture, Files: baseNames(stats.Files)}
	ignore := func(what string, frames int64) {
		if frames > 0 {
			put(&source.Ignored, what, source.Ignored[what]+frames)
		}
	}
	for what, frames := range stats.Other {
		ignore(what, frames)
	}
	ignore("other UDP", otherDatagrams)
	ignore("seen twice", stats.Duplicates)
	p := b.profile(source)
	p.Gaps.DroppedPackets, p.Gaps.OversizedPackets, p.Gaps.CutFiles = stats.Dropped, stats.Oversized, baseNames(stats.Cut)
	return p
}

func baseNames(paths []string) []string {
	var names []string
	for _, path := range paths {
		names = append(names, tidy(filepath.Base(path)))
	}
	return names
}

func (b *builder) nonEmpty(p *Profile) (*Profile, error) {
	switch {
	case p.Totals.Packets > 0:
		return p, nil
	case !b.counted:
		return nil, fmt.Errorf("there is no game traffic from %v on: it ends at %s", b.opts.From, units.Duration(b.last))
	case b.opts.Until > 0:
		return nil, fmt.Errorf("there is no game traffic from %v until %v", b.opts.From, b.opts.Until)
	}
	return nil, errors.New("there is no game traffic to profile")
}
