package runs

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"maps"
	"slices"
	"time"

	"repprof/decode/profile"
)

// ID names a profile by its content, in 16 hex digits. A capture and the profile
// that was saved from it have the same ID, with or without addresses.
func ID(p *profile.Profile) string {
	// What is hashed is fixed, so that a key which the model gains renames no run.
	h := sha256.New()
	source := &p.Source
	fmt.Fprintf(h, "%q %q %d %g %g %q\n", source.Kind, source.Files, source.Runs, source.FromSeconds, source.UntilSeconds, source.Connection)
	fmt.Fprintf(h, "%s %q\n", p.StartedAt.UTC().Format(time.RFC3339Nano), p.Labels)
	fmt.Fprintln(h, p.DurationSeconds, p.WarmupSeconds, p.ClientSeconds, p.Totals.Packets, p.Totals.Bunches, p.Totals.Bits)
	for i := range p.Connections {
		c := &p.Connections[i]
		fmt.Fprintln(h, c.StartSeconds, c.EndSeconds, c.Down.Bits, c.Up.Bits, c.Down.LostPackets, c.Up.LostPackets)
	}
	for i := range p.Costs {
		c := &p.Costs[i]
		fmt.Fprintf(h, "%q %q %q %q %d %d %d\n", c.Kind, c.Class, c.Name, c.Direction, c.Count, c.Bits, c.MaxBits)
	}
	return hex.EncodeToString(h.Sum(nil)[:8])
}

// asSum returns a copy of p in the form of a sum, if need be of one run.
func asSum(p *profile.Profile) *profile.Profile {
	next := new(*p)
	dropLeftOut(next)
	next = clone(next)
	const engineDefault = 2
	next.Limits.MulticastsPerUpdate = cmp.Or(next.Limits.MulticastsPerUpdate, engineDefault)
	if next.Source.Runs > 0 {
		return next
	}
	run := profile.Run{
		ID: ID(p), Files: slices.Clone(p.Source.Files), StartedAt: p.StartedAt, Labels: maps.Clone(p.Labels),
		DurationSeconds: p.DurationSeconds, ClientSeconds: p.ClientSeconds, Connections: p.Totals.Connections,
	}
	next.Source.Runs, next.Runs = 1, []profile.Run{run}
	nameRun(next, run)
	startSpreads(next)
	return next
}

// nameRun makes every record say which run it is from. Each run has a c1, so a
// connection's id gains the start of its run's.
func nameRun(p *profile.Profile, run profile.Run) {
	suffix := "@" + run.ID[:8]
	visit(p, func(v any, _ string) {
		switch v := v.(type) {
		case *profile.Place:
			if v.Connection != "" {
				v.Connection += suffix
			}
			if v.Packet != 0 && len(run.Files) == 1 {
				v.File = run.Files[0]
			}
			if *v != (profile.Place{}) {
				v.Run = run.ID
			}
		case *profile.Connection:
			if v.Merged == 0 {
				v.ID, v.Run = v.ID+suffix, run.ID
			}
		}
	})
}
