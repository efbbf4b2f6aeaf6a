package profile

import (
	"slices"
	"time"

	"repprof/decode/span"
	"repprof/replication/schema"
)

const (
	streakCalls = 15 // in one second
	streakTime  = 2 * time.Second
	maxSites    = 64 // reliable RPCs of one actor

	// raceTime is what counts as just before or just after a call. With both
	// alike, a row that changes on a timer follows at most half of all calls.
	raceTime     = 200 * time.Millisecond
	maxRaceCalls = 32 // within raceTime, on one connection
	maxFollowers = 64 // rows, for one RPC
)

// A site is one reliable RPC on one channel.
type site struct {
	line  *line
	dir   span.Direction
	times [streakCalls]time.Duration // of its latest calls
	calls int
	// A streak runs from start, and has had that many calls since.
	start     time.Duration
	intervals int
}

type streak struct {
	proof
	rate float64
}

type multicast struct {
	proof
	updates, pairs int64
	mostCalls      int
	block          int64 // the last that was counted, by the bits of all blocks up to it
}

// race is one connection's recent client RPCs, and when its owned rows last changed.
type race struct {
	calls   []call
	changed []time.Duration // by line id
}

type call struct {
	line *line
	proof
}

type followers struct {
	calls int64
	rows  map[*line]follower
}

type follower struct {
	count int64
	first proof
}

func (b *builder) watchCall(l *line, u *span.Bunch, k *span.Block, spans []span.Span) {
	rpc, reliable := spans[0].Row.RPC, u.Flags.Has(span.Reliable)
	if reliable {
		l.sides[b.dir].reliableCalls++
	}
	// An unreliable multicast rides in its actor's update, which may be reliable.
	if rpc != nil && rpc.Reliable != nil && !*rpc.Reliable {
		reliable = false
	}
	switch {
	case reliable:
		b.watchStreak(l, b.object(k.Object).actor)
	case rpc != nil && rpc.To == schema.ToMulticast:
		b.watchMulticast(l, spans)
	}
	if rpc != nil && rpc.To == schema.ToClient && l.game {
		b.watchRace(l)
	}
}

func (b *builder) watchStreak(l *line, actor *object) {
	i := 0
	for i < len(actor.sites) && (actor.sites[i].line != l || actor.sites[i].dir != b.dir) {
		i++
	}
	if i == maxSites {
		return
	}
	if i == len(actor.sites) {
		actor.sites = append(actor.sites, site{line: l, dir: b.dir})
	}
	s, now := &actor.sites[i], b.here.at
	s.times[s.calls%streakCalls] = now
	s.calls++
	oldest := s.times[s.calls%streakCalls]
	switch {
	case s.calls < streakCalls || now-oldest >= time.Second:
		s.intervals = 0
		return
	case s.intervals == 0:
		s.start, s.intervals = oldest, streakCalls-1
	default:
		s.intervals++
	}
	if now-s.start < streakTime {
		return
	}
	best := &b.cluesOf(l).streak
	if rate := float64(s.intervals) / (now - s.start).Seconds(); rate > best.rate {
		best.rate = rate
		b.prove(&best.proof)
	}
	s.intervals = 0
}

// watchMulticast counts all of a block's calls of one RPC when it meets the first.
func (b *builder) watchMulticast(l *line, spans []span.Span) {
	m := &b.cluesOf(l).multicast
	if m.block == b.blockBits {
		return
	}
	calls := 0
	for i := range spans {
		if spans[i].Kind == span.Top && spans[i].Row == spans[0].Row {
			calls++
		}
	}
	m.block, m.mostCalls = b.blockBits, max(m.mostCalls, calls)
	if m.updates++; calls == limitsOf(b.conn.src.Schema).MulticastsPerUpdate {
		if m.pairs++; m.pairs == 1 {
			b.prove(&m.proof)
		}
	}
}

func (b *builder) watchRace(l *line) {
	c := b.conn
	// Changes are followed from a connection's first call on, so that one cannot be judged.
	if !c.racing || b.joining {
		c.racing = true
		return
	}
	c.race.expire(b.here.at)
	if len(c.race.calls) < maxRaceCalls {
		all, next := &b.cluesOf(l).followers, call{l, proof{spot: b.here}}
		if all.calls++; all.calls <= sampledSuspects {
			b.prove(&next.proof)
		}
		c.race.calls = append(c.race.calls, next)
	}
}

func (r *race) expire(now time.Duration) {
	n := 0
	for n < len(r.calls) && now-r.calls[n].at > raceTime {
		n++
	}
	r.calls = slices.Delete(r.calls, 0, n)
}

// mayRace reports whether a change on that channel could follow a client RPC.
func (c *conn) mayRace(channel uint32) bool { return c.racing && c.ownedChannels>>(channel%64)&1 != 0 }

// watchChange notes that a row changed, for the calls that came just before.
func (b *builder) watchChange(l *line, k *span.Block) {
	if b.dir == span.Up || l.kind == span.Unattributed || !b.object(k.Object).actor.owned {
		return
	}
	r := &b.conn.race
	r.changed = grown(r.changed, l.id)
	before := r.changed[l.id]
	r.changed[l.id] = b.here.at
	r.expire(b.here.at)
	for _, call := range r.calls {
		if call.at-before <= raceTime {
			continue
		}
		all := &b.cluesOf(call.line).followers
		f, known := all.rows[l]
		if !known {
			if len(all.rows) >= maxFollowers {
				continue
			}
			f.first = call.proof
		}
		f.count++
		put(&all.rows, l, f)
	}
}
