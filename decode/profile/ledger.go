package profile

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"repprof/decode/profile/internal/tally"
	"repprof/decode/span"
	"repprof/replication/schema"
)

const (
	maxCulprits = 64 // of buffers, overflows and stalls
	maxFlowRows = 20 // so every row with a twentieth of a flow is listed
	maxServers  = 256
	// leastData is how many packets it takes to call a connection unreadable.
	leastData = 3
)

// A ledger holds what is only known once a connection or an object has ended. A
// snapshot ends them all in a copy, and so leaves the builder as it was.
type ledger struct {
	worst      [2][]worst      // by meter id
	objectTime []time.Duration // by class id
	audiences  map[*line]audience
	unmapped   map[*line]unmapped
	buffers    map[*line]*buffer
	overflows  map[string]overflowed

	connections []*account
	other       account
	count       int
	// These are summed over connections.
	connected, steady, joining time.Duration
	clientTime                 tally.Series
	transportBits              int64

	gaps                      Gaps
	firstGap, firstUnreadable spot
	setups                    []setup
}

type audience struct{ ownerBits, otherBits int64 }

type overflowed struct {
	buffer      *buffer
	close       proof
	stated      bool
	connections int
}

// A setup is a server and a schema, with the bits that they explain.
type setup struct {
	server *span.Server
	schema *schema.Schema
	bits   int64
}

// An account is a connection that has ended, or several.
type account struct {
	Connection // without its flows
	index      int32
	closed     spot
	flows      [2]flowAccount
}

type flowAccount struct {
	amount
	transportBits, lost, missed, resent int64
	maxBits, p99Bits                    int64
	largest                             spot
	worst                               worst
	deepest                             *buffer
	rows                                []cell
	series, depth                       tally.Series
}

func (l *ledger) clone(clock *tally.Clock) *ledger {
	c := *l
	c.worst = [2][]worst{slices.Clone(l.worst[0]), slices.Clone(l.worst[1])}
	c.objectTime, c.connections, c.setups = slices.Clone(l.objectTime), slices.Clone(l.connections), slices.Clone(l.setups)
	c.audiences, c.unmapped = maps.Clone(l.audiences), maps.Clone(l.unmapped)
	c.buffers, c.overflows = maps.Clone(l.buffers), maps.Clone(l.overflows)
	c.clientTime, c.other = tally.Series{}, account{}
	c.clientTime.Merge(clock, &l.clientTime)
	c.other.merge(&l.other, clock)
	return &c
}

// put is m[key] = value for a map that may be nil.
func put[K comparable, V any](m *map[K]V, key K, value V) {
	if *m == nil {
		*m = map[K]V{}
	}
	(*m)[key] = value
}

// grown returns list with room for index i.
func grown[T any](list []T, i int) []T {
	if i < len(list) {
		return list
	}
	return append(list, make([]T, i+1-len(list))...)
}

// addObject counts an object, with its sub-objects, that the client had until then.
func (l *ledger) addObject(c *conn, o *object, until time.Duration) {
	l.objectTime = grown(l.objectTime, o.class.id)
	l.objectTime[o.class.id] += max(until-max(o.since, c.first.at), 0)
	for _, a := range o.arrays {
		sums := l.audiences[a.line]
		if c.owns(o.actor) {
			sums.ownerBits += a.bits
		} else {
			sums.otherBits += a.bits
		}
		put(&l.audiences, a.line, sums)
	}
	for _, part := range o.parts {
		l.addObject(c, part, until)
	}
}

// addPeak counts a lane's peak, and returns it or the flow's deepest so far,
// whichever is deeper.
func (l *ledger) addPeak(ch *channel, dir span.Direction, deepest *buffer) *buffer {
	lane := ch.lanes[dir]
	beats := func(u *buffer) bool {
		return u == nil || lane.peak.depth > u.Depth || lane.peak.depth == u.Depth && lane.peak.at < u.proof.at
	}
	culprit := lane.culprit()
	record, known := l.buffers[culprit]
	isRecord := beats(record) && (known || len(l.buffers) < maxCulprits || lane.peak.sample != nil)
	if !isRecord && !beats(deepest) {
		return deepest
	}
	u := ch.describe(dir, culprit)
	if isRecord {
		put(&l.buffers, culprit, u)
	}
	if beats(deepest) {
		return u
	}
	return deepest
}

// settle enters a connection in l, and changes nothing else.
func (b *builder) settle(l *ledger, c *conn) *account {
	a := &account{index: int32(c.src.Index), closed: c.closedAt.spot, Connection: b.describe(c)}
	steady := c.steady()
	for dir := range c.flows {
		a.flows[dir] = b.settleFlow(l, c, span.Direction(dir))
	}
	for _, actor := range c.actors {
		l.addObject(c, actor, c.last.at)
	}
	l.count++
	l.connected += c.last.at - c.first.at
	l.steady += steady
	l.joining += max(min(c.steadyFrom, c.last.at)-c.first.at, 0)
	l.clientTime.Spread(&b.clock, c.first.at-b.opts.From, c.last.at-b.opts.From)
	l.addGaps(c)
	l.addSetup(c)
	if deepest := a.flows[c.overflow.dir].deepest; c.overflow.happened {
		l.addOverflow(c, deepest)
	}
	if c.complete() {
		for line, u := range c.unmapped {
			if u.references > l.unmapped[line].references {
				put(&l.unmapped, line, u)
			}
		}
	}
	return a
}

// list keeps the account of a connection that has ended.
func (l *ledger) list(a *account, clock *tally.Clock) {
	if len(l.connections) < maxConnections {
		l.connections = append(l.connections, a)
	} else {
		a.Merged = 1
		l.other.merge(a, clock)
	}
}

// steady is the time after the warm-up, or 0 if that is too short for a mean.
func (c *conn) steady() time.Duration {
	if steady := c.last.at - max(c.steadyFrom, c.first.at); steady >= time.Second {
		return steady
	}
	return 0
}

func (c *conn) unreadable() bool {
	cause := c.src.Server.Unreadable
	mostly := 2*c.broken > c.data-c.cut
	return cause == "iris" && c.data > 0 || mostly && (cause != "" || !c.src.Late && c.broken >= leastData)
}

func (c *conn) oneWay() bool {
	return c.data > 0 && !c.src.Server.Replay && !(c.heard[span.Down] && c.heard[span.Up])
}

// complete reports whether all that the server sent is known to have been read.
func (c *conn) complete() bool {
	return !c.src.Late && !c.oneWay() && c.flows[span.Down].missed+c.broken+c.cut == 0
}

func (b *builder) describe(c *conn) Connection {
	d := Connection{
		ID: connectionID(int32(c.src.Index)), StartSeconds: c.first.at.Seconds(), EndSeconds: c.last.at.Seconds(),
		Seconds: (c.last.at - c.first.at).Seconds(), SteadySeconds: c.steady().Seconds(),
		Late: c.src.Late, Unreadable: c.unreadable(), RateLimit: c.rateLimit(), Close: c.closing,
	}
	if down, up := &c.flows[span.Down], &c.flows[span.Up]; down.echoes > 0 && up.echoes > 0 {
		trip := down.echo/time.Duration(down.echoes) + up.echo/time.Duration(up.echoes)
		d.RoundTripMS = float64(trip.Microseconds()) / 1000
	}
	if b.opts.Identify {
		if d.CloseText = c.closeText; c.src.Client.IsValid() {
			d.Address = c.src.Client.String()
		}
	}
	return d
}

func (b *builder) settleFlow(l *ledger, c *conn, dir span.Direction) flowAccount {
	f, index := &c.flows[dir], int32(c.src.Index)
	a := flowAccount{
		transportBits: f.transportBits, lost: f.lost, missed: f.missed, resent: f.resent,
		maxBits: f.maxBits, p99Bits: min(8*f.sizes.P99(f.maxBits), f.maxBits), largest: f.largest,
		deepest: f.deepest, series: f.series, depth: f.depth,
	}
	l.transportBits += f.transportBits
	var rows []*cell
	for i := range f.cells.list {
		cell := &f.cells.list[i]
		l.worst[dir] = grown(l.worst[dir], int(cell.meter.id))
		l.worst[dir][cell.meter.id].include(cell, index, c.steady())
		if cell.meter.line != nil {
			rows = append(rows, cell)
		}
	}
	slices.SortStableFunc(rows, func(x, y *cell) int { return cmp.Compare(y.bits, x.bits) })
	for _, row := range rows[:min(len(rows), maxFlowRows)] {
		a.rows = append(a.rows, *row)
	}
	if whole := f.cells.find(&b.traffic[dir].meter); whole != nil {
		a.amount = whole.amount
		a.worst.include(whole, index, c.steady())
	}
	a.bits, a.joinBits = f.toldBits, min(a.joinBits, f.toldBits)

	var peaked []*channel
	for _, ch := range c.channels {
		if lane := ch.lanes[dir]; lane != nil && lane.peak.depth > 0 {
			peaked = append(peaked, ch)
		}
	}
	slices.SortFunc(peaked, func(x, y *channel) int { return cmp.Compare(x.index, y.index) })
	for _, ch := range peaked {
		a.deepest = l.addPeak(ch, dir, a.deepest)
	}
	return a
}

func (l *ledger) addOverflow(c *conn, deepest *buffer) {
	if deepest == nil { // the acks are not in the capture
		deepest = &buffer{proof: c.closedAt, Buffer: Buffer{Direction: directions[c.overflow.dir], Subject: "connection"}}
	}
	o, known := l.overflows[deepest.Subject]
	if !known && len(l.overflows) >= maxCulprits {
		return
	}
	if !known || c.overflow.stated && !o.stated || c.overflow.stated == o.stated && c.closedAt.at < o.close.at {
		o.buffer, o.close, o.stated = deepest, c.closedAt, c.overflow.stated
	}
	o.connections++
	put(&l.overflows, deepest.Subject, o)
}

func (l *ledger) addGaps(c *conn) {
	earliest := func(first *spot, s spot) {
		if s.frame != 0 && (first.frame == 0 || s.at < first.at) {
			*first = s
		}
	}
	g := &l.gaps
	if c.src.Late {
		g.LateConnections++
	}
	if c.oneWay() {
		g.OneWayConnections++
	}
	if c.src.Late || c.oneWay() {
		earliest(&l.firstGap, c.first)
	}
	g.MissedPackets += c.flows[span.Down].missed + c.flows[span.Up].missed
	g.CutPackets += c.cut
	earliest(&l.firstGap, c.firstGap)
	if !c.unreadable() {
		g.BrokenPackets += c.broken
		earliest(&l.firstGap, c.firstBroken)
		return
	}
	g.UnreadableConnections++
	g.UnreadableCause = cmp.Or(g.UnreadableCause, c.src.Server.Unreadable)
	earliest(&l.firstUnreadable, cmp.Or(c.firstBroken, c.first))
}

func (l *ledger) addSetup(c *conn) {
	i := slices.IndexFunc(l.setups, func(s setup) bool { return s.server == c.src.Server && s.schema == c.src.Schema })
	if i < 0 {
		if i = len(l.setups); i == maxServers {
			return
		}
		l.setups = append(l.setups, setup{server: c.src.Server, schema: c.src.Schema})
	}
	l.setups[i].bits += c.flows[span.Down].toldBits + c.flows[span.Up].toldBits
}

// merge sums other into the account that is named Other.
func (a *account) merge(other *account, clock *tally.Clock) {
	if a.Merged == 0 || other.StartSeconds < a.StartSeconds {
		a.StartSeconds = other.StartSeconds
	}
	a.ID, a.Merged = Other, a.Merged+other.Merged
	a.EndSeconds, a.RateLimit = max(a.EndSeconds, other.EndSeconds), max(a.RateLimit, other.RateLimit)
	a.Seconds += other.Seconds
	a.SteadySeconds += other.SteadySeconds
	for dir := range a.flows {
		f, o := &a.flows[dir], &other.flows[dir]
		f.amount = amount{f.count + o.count, f.bits + o.bits, f.joinCount + o.joinCount, f.joinBits + o.joinBits}
		f.transportBits += o.transportBits
		f.lost += o.lost
		f.missed += o.missed
		f.resent += o.resent
		if f.p99Bits = max(f.p99Bits, o.p99Bits); o.maxBits > f.maxBits {
			f.maxBits, f.largest = o.maxBits, o.largest
		}
		if o.deepest != nil && (f.deepest == nil || o.deepest.Depth > f.deepest.Depth) {
			f.deepest = o.deepest
		}
		f.worst.merge(&o.worst)
		f.series.Merge(clock, &o.series)
		f.depth.Merge(clock, &o.depth)
	}
}
