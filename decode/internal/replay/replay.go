// Package replay turns an Unreal replay into labelled spans of bits.
//
// A replay names its own properties and gives each value's length, but the
// class of an object that was placed in a map has to be inferred from all that
// it ever sends. So the frames are walked twice: a survey gathers the names and
// the evidence, and a teller then labels the bits.
package replay

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"repprof/internal/span"
)

// Decode hands every packet to sink. The warnings say what could not be read.
func (f *File) Decode(ctx context.Context, name string, sink span.Sink) (warnings []string, err error) {
	s, err := f.survey(ctx)
	if err != nil {
		return nil, err
	}
	if s.packets == 0 {
		return nil, errors.New(strings.Join(append([]string{"the replay holds no packets"}, append(f.warnings, s.warnings...)...), "; "))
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
	warnings = append(f.warnings, w.warnings...)
	if w.faults > 0 {
		warnings = append(warnings, fmt.Sprintf("%d packets, bunches or blocks do not parse at net version %d, the first in packet %d; the game may have changed the format",
			w.faults, f.netVersion, w.firstFault))
	}
	return warnings, nil
}

// survey walks the file with each layout that its version allows, and keeps the one with the fewest faults.
func (f *File) survey(ctx context.Context) (best *survey, err error) {
	for _, l := range f.layouts() {
		s := &survey{knowledge: newKnowledge(), layout: l}
		w := newWalker(f, l, s.knowledge, s)
		if err := w.run(ctx); err != nil {
			return nil, err
		}
		if s.packets, s.faults, s.warnings = w.p.Frame, w.faults, w.warnings; best == nil || s.faults < best.faults {
			best = s
		}
		if s.faults == 0 {
			break
		}
	}
	return best, nil
}
