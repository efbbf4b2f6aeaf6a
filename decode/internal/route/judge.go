package route

import (
	"cmp"
	"slices"
	"time"

	"repprof/decode/internal/probe"
	"repprof/replication/schema"
)

// When the evidence on a flow is weighed, and how much of it is enough.
const (
	firstLook = 8 // samples; then at every doubling
	lookEvery = 250 * time.Millisecond

	// Even an idle connection sends five packets a second each way.
	strangerWait = 2 * time.Second
	// Without a handshake, this many packets must parse to make a flow a game's.
	enoughParsed    = 3
	enoughToDismiss = 16
	enoughUnread    = 32

	// A client may load its map for a long time, and only then is it sent the
	// actors that tell the net version.
	loadingWait    = 2 * time.Minute
	silenceWait    = 5 * time.Second
	playingWait    = 1500 * time.Millisecond
	playingSamples = 512
)

// defaultPort is the engine's.
const defaultPort = 7777

// judge reports whether the inquiry into f is over. If f is a game's, it then has a server.
func (r *Router) judge(f *flow, now bool) bool {
	q := f.inquiry
	s, end := r.servers.of(f)
	if s != nil && q.greeting != nil && s.settled && end == q.server {
		f.server, f.serverEnd = s, end
		return true
	}
	if !now && len(q.samples) < q.dueSamples && r.now < q.dueTime {
		return false
	}
	q.dueSamples, q.dueTime = 2*max(len(q.samples), firstLook/2), r.now+lookEvery
	if q.greeting != nil {
		return r.judgeGreeted(f, now)
	}
	now = now || r.now-q.start > strangerWait && !q.playing
	if s != nil {
		fit := r.flowOf(q, end, end).Fit(s.Dialect)
		if fit.Parsed+fit.Iris >= enoughParsed-1 && fit.Readable() || fit.Hidden > 0 || len(q.samples) == 0 && now {
			f.server, f.serverEnd = s, end
		}
		return now || f.server != nil || fit.Packets >= enoughToDismiss
	}
	return r.judgeStranger(f, now)
}

// flowOf returns what the probe needs of an inquiry.
func (r *Router) flowOf(q *inquiry, server, likely int) *probe.Flow {
	given := r.Schemas.given.Wire()
	return &probe.Flow{Samples: q.samples, Given: &given, Greeting: q.greeting, Keyring: r.keyring, Server: server, Likely: likely}
}

// judgeStranger judges a flow that has no handshake, and no known server.
func (r *Router) judgeStranger(f *flow, now bool) bool {
	q := f.inquiry
	if len(q.samples) < enoughParsed && r.port == 0 {
		return now
	}
	known, likely := -1, 0
	for end, addr := range f.ends {
		if addr.Port() == r.port && f.ends[1-end].Port() != r.port {
			known = end
		}
	}
	// Clients are given high ports.
	if a, b := f.ends[0].Port(), f.ends[1].Port(); b == defaultPort || b < a && a != defaultPort {
		likely = 1
	}
	found := r.flowOf(q, known, likely).Examine()
	// A single bunch of Iris has more in it that noise would get wrong than several classic packets.
	if (found.Parsed < enoughParsed && found.Iris == 0 || !found.Readable()) && found.Hidden == 0 {
		return now || len(q.samples) >= enoughToDismiss
	}
	if (!r.heardEnough(q, true) || r.awaitsMap(q)) && !now {
		return false
	}
	if end := r.serverByAddress(f); known < 0 && !found.Sure && end == 1-found.Server {
		if turned := probe.Fit(found.Plain, found.Dialect, end); turned.Parsed >= found.Parsed {
			found.Server = end
		}
	}
	r.adopt(f, &found, probe.Try(found.Plain, &found.Framing, found.Dialect.NetVersion, nil))
	return true
}

// firstClientPort is the lowest that Linux gives to a client. Other systems start higher.
const firstClientPort = 32768

// serverByAddress returns the end of f that its addresses show to be the server, or -1.
func (r *Router) serverByAddress(f *flow) int {
	var shared [2]bool // with another flow: a server has many clients, and a client one server
	for i := range r.lookahead.queue.Len() {
		if other := (*r.lookahead.queue.At(i)).flow; other != f {
			for end, addr := range f.ends {
				shared[end] = shared[end] || addr == other.ends[0] || addr == other.ends[1]
			}
		}
	}
	a, b := f.ends[0].Port(), f.ends[1].Port()
	for _, sign := range [...][2]bool{shared, {a == defaultPort, b == defaultPort}, {a < firstClientPort, b < firstClientPort}} {
		if sign[0] != sign[1] {
			return slices.Index(sign[:], true)
		}
	}
	return -1
}

// judgeGreeted judges a flow whose handshake has shown it to be a game's.
func (r *Router) judgeGreeted(f *flow, now bool) bool {
	q := f.inquiry
	found := r.flowOf(q, q.server, q.server).Examine()
	trial := probe.Try(found.Plain, &found.Framing, found.Dialect.NetVersion, nil)
	switch {
	case now, r.now-q.start > loadingWait, r.now-f.last > silenceWait:
	case !found.Readable() && found.Packets >= enoughUnread, found.Hidden >= enoughUnread:
	case trial.Map != "" && r.Schemas.own(trial.Map) != nil:
	case r.heardEnough(q, found.Actors+trial.Spawns > 0):
	default:
		return false
	}
	r.adopt(f, &found, trial)
	return true
}

// heardEnough reports whether enough has followed the first data of actors.
func (r *Router) heardEnough(q *inquiry, playing bool) bool {
	if playing && !q.playing {
		q.playing, q.playingSince, q.playingFrom = true, r.now, len(q.samples)
	}
	return q.playing && (r.now-q.playingSince > playingWait || len(q.samples)-q.playingFrom >= playingSamples)
}

// adopt makes f a game's flow, and tells its server what the flow has shown.
func (r *Router) adopt(f *flow, found *probe.Finding, trial probe.Trial) {
	q, framing := f.inquiry, &found.Framing
	s, err := r.servers.at(f.ends[framing.Server])
	if err != nil {
		r.fail(err)
		return
	}
	f.server, f.serverEnd = s, framing.Server
	if found.LacksKey() && s.inquiries > 0 {
		return
	}
	if s.inquiries++; s.inquiries > 1 && trial.Parsed == 0 {
		s.settled = s.inquiries >= maxInquiries
		return
	}
	s.mapName = cmp.Or(trial.Map, s.mapName)
	guesses := s.mapName == "" && q.greeting == nil && r.Schemas.mayGuessMap()
	if guesses {
		s.mapName = r.guessMap(f, found, schema.Release{})
	}
	given := r.Schemas.wire(s.mapName)
	releases, err := probe.FindRelease(found.Plain, framing, q.greeting, &given, func(release schema.Release) (*schema.Schema, error) {
		return r.Schemas.compile(s.mapName, release)
	})
	r.fail(err)
	if guesses && s.mapName == "" && given.NetVersion == nil {
		s.mapName = r.guessMap(f, found, releases.Best)
	}
	s.release, s.Dialect, s.Overruled = releases.Best, framing.Dialect, releases.Overruled
	s.Dialect.NetVersion, s.Oldest, s.Newest = releases.Best.NetVersion, releases.Oldest.NetVersion, releases.Newest.NetVersion
	s.OldestRelease = releases.Oldest.Engine
	s.Detected = r.Schemas.given.Wire().NetVersion == nil || releases.Overruled != schema.Release{}
	s.opaque, s.handlers = !framing.Readable() && found.Hidden == 0, found.Handlers
	// A later join can still teach more to a server that was met without one.
	conclusive := trial.Spawns > 0 || r.Schemas.own(s.mapName) != nil && given.NetVersion != nil && trial.Parsed > 0 || s.opaque
	if found.Hidden > 0 {
		conclusive = r.keyring == nil || !found.LacksKey() // the next client's key may be there
	}
	s.settled = q.greeting != nil && conclusive || s.inquiries >= maxInquiries
}
