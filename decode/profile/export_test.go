package profile

import (
	"context"

	"repprof/capture"
	"repprof/decode/internal/shard"
	"repprof/decode/profile/internal/sum"
	"repprof/decode/span"
)

// A Builder lets tests hand in spans that no decoder made.
type Builder struct{ all *builders }

func NewBuilder(opts Options) *Builder { return &Builder{newBuilders(opts, 1, 0, 0)} }

func (b *Builder) Packet(p *span.Packet) { b.all.each[0].Packet(p) }

func (b *Builder) Profile() *Profile {
	return b.all.profile(Source{Kind: SourceCapture, Files: []string{"test.pcap"}})
}

// FromShards is FromCapture with the connections dealt to so many shards in another way.
func FromShards(src capture.Source, opts Options, shards int, deal func(index int) int) (*Profile, error) {
	f, err := newFeed(opts, shards, func(s *shard.Sinks) { s.Deal = deal })
	if err != nil {
		return nil, err
	}
	return f.run(context.Background(), src)
}

const (
	MaxRows        = sum.MaxRows
	MaxConnections = sum.MaxConnections
)

// FromSpans is FromCapture without the fast path of briefs.
func FromSpans(src capture.Source, opts Options) (*Profile, error) {
	f, err := newFeed(opts, shard.Count, inFull)
	if err != nil {
		return nil, err
	}
	return f.run(context.Background(), src)
}
