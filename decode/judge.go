package decode

import (
	"cmp"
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
func (d *Decoder) judge(f *flow, now bool) bool {
	q := f.inquiry
	s, end := d.servers.of(f)
	if s != nil && q.greeting != nil && s.settled && end == q.server {
		f.server, f.serverEnd = s, end
		return true
	}
	if !now && len(q.samples) < q.dueSamples && d.now < q.dueTime {
		return false
	}
	q.dueSamples, q.dueTime = 2*max(len(q.samples), firstLook/2), d.now+lookEvery
	if q.greeting != nil {
		return d.judgeGreeted(f, now)
	}
	now = now || d.now-q.start > strangerWait && !q.playing
	if s != nil {
		fit := probe.Fit(q.samples, s.facts.Dialect, end)
		if fit.Parsed >= enoughParsed-1 && fit.Readable() || len(q.samples) == 0 && now {
			f.server, f.serverEnd = s, end
		}
		return now || f.server != nil || fit.Packets >= enoughToDismiss
	}
	return d.judgeStranger(f, now)
}

// judgeStranger judges a flow that has no handshake, and no known server.
func (d *Decoder) judgeStranger(f *flow, now bool) bool {
	q, given := f.inquiry, d.schemas.given.Wire()
	if len(q.samples) < enoughParsed {
		return now
	}
	known, likely := -1, 0
	for end, addr := range f.ends {
		if addr.Port() == d.port && f.ends[1-end].Port() != d.port {
			known = end
		}
	}
	// Clients are given high ports.
	if a, b := f.ends[0].Port(), f.ends[1].Port(); b == defaultPort || b < a && a != defaultPort {
		likely = 1
	}
	framing := probe.FindFraming(q.samples, &given, nil, known, likely)
	if framing.Parsed < enoughParsed || !framing.Readable() {
		return now || len(q.samples) >= enoughToDismiss
	}
	if !d.heardEnough(q, true) && !now {
		return false
	}
	d.adopt(f, &framing, probe.Try(q.samples, &framing, framing.Dialect.NetVersion, nil))
	return true
}

// judgeGreeted judges a flow whose handshake has shown it to be a game's.
func (d *Decoder) judgeGreeted(f *flow, now bool) bool {
	q, given := f.inquiry, d.schemas.given.Wire()
	framing := probe.FindFraming(q.samples, &given, q.greeting, q.server, q.server)
	trial := probe.Try(q.samples, &framing, framing.Dialect.NetVersion, nil)
	switch {
	case now, d.now-q.start > loadingWait, d.now-f.last > silenceWait:
	case !framing.Readable() && framing.Packets >= enoughUnread:
	case trial.Map != "" && d.schemas.own(trial.Map) != nil:
	case d.heardEnough(q, framing.Actors+trial.Spawns > 0):
	default:
		return false
	}
	d.adopt(f, &framing, trial)
	return true
}

// heardEnough reports whether enough has followed the first data of actors.
func (d *Decoder) heardEnough(q *inquiry, playing bool) bool {
	if playing && !q.playing {
		q.playing, q.playingSince, q.playingFrom = true, d.now, len(q.samples)
	}
	return q.playing && (d.now-q.playingSince > playingWait || len(q.samples)-q.playingFrom >= playingSamples)
}

// adopt makes f a game's flow, and tells its server what the flow has shown.
func (d *Decoder) adopt(f *flow, framing *probe.Framing, trial probe.Trial) {
	q := f.inquiry
	s, err := d.servers.at(f.ends[framing.Server])
	if err != nil {
		d.fail(err)
		return
	}
	f.server, f.serverEnd = s, framing.Server
	if s.inquiries++; s.inquiries > 1 && trial.Parsed == 0 {
		s.settled = s.inquiries >= maxInquiries
		return
	}
	s.mapName = cmp.Or(trial.Map, s.mapName)
	given := d.schemas.wire(s.mapName).NetVersion
	var versions probe.Versions
	if given != nil {
		versions = probe.Versions{Best: *given, Oldest: *given, Newest: *given}
	} else {
		versions, err = probe.FindVersions(q.samples, framing, q.greeting, func(netVersion int) (*schema.Schema, error) {
			return d.schemas.compile(s.mapName, netVersion)
		})
		d.fail(err)
	}
	s.facts.Dialect, s.facts.Oldest, s.facts.Newest = framing.Dialect, versions.Oldest, versions.Newest
	s.facts.Dialect.NetVersion, s.facts.Detected = versions.Best, d.schemas.given.Wire().NetVersion == nil
	s.opaque = !framing.Readable()
	// A later join can still teach more to a server that was met without one.
	conclusive := trial.Spawns > 0 || given != nil && trial.Parsed > 0 || s.opaque
	s.settled = q.greeting != nil && conclusive || s.inquiries >= maxInquiries
	d.publish(s)
}
