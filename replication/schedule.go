package replication

import (
	"cmp"
	"slices"
	"time"

	"repprof/internal/wire"
)

// A Policy says who gets an actor, and how urgently. Its owner always does.
type Policy struct {
	// CullDistance is how far from a player's pawn it is relevant. 0 is the engine's 15,000.
	CullDistance float64
	// AlwaysRelevant sends it to everyone, and OwnerOnly to no one else.
	AlwaysRelevant, OwnerOnly bool
	// Priority weighs the time that it has waited on a saturated connection. 0 is 1.
	Priority float64
	// Frequency is the most updates in a second. 0 is every frame.
	Frequency float64
}

const (
	defaultCullDistance = 15000
	// spawnWait is how long an actor without a channel is taken to have waited.
	spawnWait = time.Second
	// ownerBoost puts a player's own actors ahead of others.
	ownerBoost = 4
)

// SetPolicy sets the policy of the object's actor.
func (o *Object) SetPolicy(p Policy) {
	p.CullDistance, p.Priority = cmp.Or(p.CullDistance, defaultCullDistance), cmp.Or(p.Priority, 1)
	o.actor.policy = p
}

// ForceUpdate has the object's actor replicated in this frame, whatever its frequency.
func (o *Object) ForceUpdate() { o.actor.nextUpdate = 0 }

// A standing is what decides an actor's relevancy, laid out to be scanned once
// for each connection.
type standing struct {
	actor    *Object
	owner    *Conn
	location Vector
	// reach is the square of the cull distance, and negative for owner only.
	reach       float64
	always, due bool
}

func standingOf(actor *Object) standing {
	p := &actor.policy
	s := standing{actor: actor, owner: actor.Conn(), location: actor.movement.Location, reach: p.CullDistance * p.CullDistance, always: p.AlwaysRelevant}
	if p.OwnerOnly {
		s.reach = -1
	}
	return s
}

func (s *standing) relevantTo(c *Conn, viewpoint *Vector) bool {
	x, y, z := s.location.X-viewpoint.X, s.location.Y-viewpoint.Y, s.location.Z-viewpoint.Z
	// The conversions forbid fused arithmetic, so that every machine agrees.
	return s.always || s.owner == c || float64(x*x)+float64(y*y)+float64(z*z) < s.reach
}

func (c *Conn) viewpoint() Vector { return cmp.Or(c.Pawn(), c.controller).Location() }

// A frame is the storage that one round of replication reuses.
type frame struct {
	standings []standing // by slot
	queue     []candidate
}

type candidate struct {
	priority float64
	slot     int
}

// A view is one connection's state for one actor.
type view struct {
	channel    *actorChannel
	relevantAt time.Duration
	// waiting is how long it has had something to send that could not go.
	waiting time.Duration
}

func (f *frame) gather(s *Server) {
	f.standings = f.standings[:0]
	for _, actor := range s.actors {
		var st standing
		if actor != nil {
			st = standingOf(actor)
			// Half a frame of slack keeps a jittery clock from skipping an update.
			if st.due = s.now+s.Interval()/2 >= actor.nextUpdate; st.due && actor.policy.Frequency > 0 {
				actor.nextUpdate = s.now + time.Duration(float64(time.Second)/actor.policy.Frequency)
			}
		}
		f.standings = append(f.standings, st)
	}
}

func (c *Conn) view(slot int) *view {
	if missing := slot + 1 - len(c.views); missing > 0 {
		c.views = append(c.views, make([]view, missing)...)
	}
	return &c.views[slot]
}

// replicate sends actors in order of priority, until the connection is saturated.
func (c *Conn) replicate(f *frame) {
	c.indices.reclaim(c.world.now)
	c.prioritize(f)
	slices.SortFunc(f.queue, func(a, b candidate) int {
		if a.priority == b.priority {
			return a.slot - b.slot
		}
		return cmp.Compare(b.priority, a.priority)
	})
	for _, next := range f.queue {
		if c.closed || c.conn.Saturated() {
			return
		}
		st := &f.standings[next.slot]
		if ch := c.channelFor(st.actor); ch != nil && ch.ready() {
			ch.update(st.owner == c)
			c.views[next.slot].waiting = 0
		}
	}
}

// prioritize queues the actors that have something to send, and closes the
// channels of those that have long been irrelevant.
func (c *Conn) prioritize(f *frame) {
	now, interval, viewpoint := c.world.now, c.world.Interval(), c.viewpoint()
	f.queue = f.queue[:0]
	c.view(len(f.standings))
	for slot := range f.standings {
		st, v := &f.standings[slot], &c.views[slot]
		switch {
		case !st.due && v.waiting == 0:
			continue
		case st.relevantTo(c, &viewpoint):
			v.relevantAt = now
		case v.channel == nil:
			v.waiting = 0
			continue
		case now-v.relevantAt >= c.world.settings.RelevantTimeout && v.channel.Unacked() == 0:
			// With nothing unacked, only the close can cross the actor's next opening.
			c.closeActor(v, wire.ClosedRelevancy)
			continue
		case st.reach < 0:
			continue // a former owner keeps the channel for a while, but hears no more
		}
		owned := st.owner == c
		if v.channel != nil && !v.channel.behind(owned) {
			v.waiting = 0
			continue
		}
		v.waiting += interval
		wait := v.waiting
		if v.channel == nil {
			wait += spawnWait
		}
		if owned {
			wait *= ownerBoost
		}
		f.queue = append(f.queue, candidate{float64(wait) * st.actor.policy.Priority, slot})
	}
}
