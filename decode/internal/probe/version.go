package probe

import (
	"slices"

	"repprof/decode/internal/link"
	"repprof/decode/internal/shard"
	"repprof/decode/span"
	"repprof/internal/bitio"
	"repprof/internal/wire"
	"repprof/replication/schema"
)

// A Trial is what following a flow's samples under one net version showed.
type Trial struct {
	link.Counts
	Faults, Spawns int
	Map            string // from Welcome
	// named is the bits that the schema explained.
	named int
}

// Try follows the samples as one connection. With a schema it also reads the blocks.
func Try(samples []Sample, f *Framing, netVersion int, in *schema.Schema) Trial {
	var t Trial
	d := f.Dialect
	d.NetVersion = netVersion
	group := shard.NewGroup(shard.Sinks{Each: []span.Sink{&t}}, func(string, int) (*schema.Schema, error) { return in, nil })
	conn := group.Open(&span.Conn{Late: true, Schema: in}, 0, d, in != nil)
	for _, s := range samples {
		g := &shard.Datagram{Data: s.Data, Bits: int32(8 * (len(s.Data) - bitio.Slack))}
		if s.End != f.Server {
			g.Dir = span.Up
		}
		var h wire.Handshake
		if ReadHandshake(&h, s.Data, &d) {
			g.Handshake = new(h)
		}
		group.Add(conn, g)
	}
	group.EndWindow(0, true)
	group.Drain()
	t.Counts, t.Faults, t.Spawns, t.Map = conn.Counts, conn.Faults(), conn.Spawns(), conn.Map
	return t
}

// Packet implements span.Sink.
func (t *Trial) Packet(p *span.Packet) {
	for i := range p.Spans {
		if s := &p.Spans[i]; s.Kind == span.Top && s.Row.Kind == span.Property {
			t.named += int(s.Bits)
		}
	}
}

// Versions is the net versions that fit a flow.
type Versions struct{ Best, Oldest, Newest int }

// candidates lists the versions of the releases, and those between at which the
// layout changes, oldest first.
func candidates(greeting *Greeting) []int {
	list := []int{
		wire.VersionOuter, wire.VersionDoubleVector, wire.VersionServerFrame, wire.VersionFeatures,
		wire.VersionAcceleration, wire.VersionHandshakeID,
	}
	for _, r := range schema.Releases() {
		list = append(list, r.NetVersion)
	}
	slices.Sort(list)
	return slices.DeleteFunc(slices.Compact(list), func(v int) bool {
		// Session ids came after 5.0, and had come by 5.1.
		return v > wire.VersionLatest || greeting != nil && (greeting.Version == 0 && v >= wire.VersionDestroy || greeting.Version >= firstSessionVersion && v <= wire.VersionNewQuantize)
	})
}

// FindVersions narrows the net version: first by the headers, which is cheap,
// and then by how much of the blocks the schema explains under each that is left.
func FindVersions(samples []Sample, f *Framing, greeting *Greeting, compile func(netVersion int) (*schema.Schema, error)) (Versions, error) {
	fit := candidates(greeting)
	faults, spawns := map[int]int{}, 0
	for _, v := range fit {
		t := Try(samples, f, v, nil)
		faults[v], spawns = t.Broken+t.Faults, max(spawns, t.Spawns)
	}
	fewest := faults[slices.MinFunc(fit, func(a, b int) int { return faults[a] - faults[b] })]
	fit = slices.DeleteFunc(fit, func(v int) bool { return faults[v] > fewest })

	named, most := map[int]int{}, 0
	if len(fit) > 1 && spawns > 0 {
		for _, v := range fit {
			in, err := compile(v)
			if err != nil {
				return Versions{}, err
			}
			named[v] = Try(samples, f, v, in).named
			most = max(most, named[v])
		}
	}
	// A wrong layout can explain a few bits more by chance.
	chance := 64 + most/500
	fit = slices.DeleteFunc(fit, func(v int) bool { return named[v] < most-chance })
	best := fit[0]
	for _, v := range fit {
		if isRelease(v) || !isRelease(best) {
			best = v
		}
	}
	return Versions{best, fit[0], fit[len(fit)-1]}, nil
}

func isRelease(netVersion int) bool {
	return slices.ContainsFunc(schema.Releases(), func(r schema.Release) bool { return r.NetVersion == netVersion })
}
