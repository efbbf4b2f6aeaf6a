// Package replay turns an Unreal replay into labelled spans of bits.
//
// A replay names its own properties and gives each value's length, but the
// class of an object that was placed in a map has to be inferred from all that
// it ever sends. So the frames are walked twice: a survey gathers the names and
// the evidence, and a teller then labels the bits.
package replay

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"repprof/decode/span"
)

// Decode hands every packet to sink. The warnings say what could not be read.
func (f *File) Decode(ctx context.Context, name string, sink span.Sink) (warnings []string, err error) {
	s, err := f.survey(ctx)
	if err != nil {
		return nil, err
	}
	if s.packets == 0 {
		return nil, errors.New(strings.Join(slices.Concat([]string{"the replay holds no packets"}, f.warnings, s.warnings), "; "))
	}
	s.infer()

	conn := &span.Conn{Server: &span.Server{
		Dialect: s.layout.bunch, Oldest: f.netVersion, Newest: f.netVersion, Detected: true, Replay: true, ReplayEngine: f.engine,
	}}
	conn.Server.Dialect.NetVersion = f.netVersion
	t := newTeller(s, sink)
	w := newWalker(f, s.layout, s.knowledge, t)
	w.p.Conn, w.p.File = conn, name
	if err := w.run(ctx); err != nil {
		return nil, err
	}
	warnings = slices.Concat(f.warnings, w.warnings)
	if w.faults > 0 {
		warnings = append(warnings, fmt.Sprintf("%d packets, bunches or blocks do not parse at net version %d, the first in packet %d; the game may have changed the format",
			w.faults, f.netVersion, w.firstFault))
	}
	return warnings, nil
}

// survey walks the file with each layout that its version allows, and keeps the one that reads most.
func (f *File) survey(ctx context.Context) (best *survey, err error) {
	for _, l := range layoutsOf(f.netVersion) {
		s := &survey{knowledge: newKnowledge(), layout: l}
		w := newWalker(f, l, s.knowledge, s)
		if err := w.run(ctx); err != nil {
			return nil, err
		}
		s.packets, s.outcome = w.p.Frame, w.outcome
		if best == nil || cmp.Or(cmp.Compare(s.unread, best.unread), cmp.Compare(s.faults, best.faults)) < 0 {
			best = s
		}
		if s.unread == 0 && s.faults == 0 {
			break
		}
	}
	return best, nil
}
