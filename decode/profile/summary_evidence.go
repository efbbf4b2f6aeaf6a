package profile

import (
	"cmp"
	"maps"
	"slices"

	"repprof/decode/span"
)

const (
	maxBunches = 32
	// leastShare is the part of its direction below which no row is worth curing.
	leastShare = 0.05
)

func (s *summary) writeEvidence() {
	s.writeBuffers()
	s.writeBunches()
	for _, m := range s.p.Mismatches {
		s.addSample(m.Class, s.mismatches[s.classes.byKey[m.Class]].first)
	}
	for i, ref := range s.lineOrder {
		if clues := ref.line.sides[ref.dir].clues; clues != nil {
			s.writeClues(i, ref, clues)
		}
	}
	s.p.Samples = s.p.Samples[:min(len(s.p.Samples), maxSamples-len(s.largest))]
	for _, largest := range s.largest {
		s.addSample("", largest)
	}
}

func (s *summary) addSample(subject string, p proof) {
	if p.sample == nil || len(s.p.Samples) >= maxSamples {
		return
	}
	sample := *p.sample
	sample.Place, sample.Subject = s.place(p.spot), subject
	if !slices.ContainsFunc(s.p.Samples, func(have Sample) bool { return have.Place == sample.Place && have.Subject == subject }) {
		s.p.Samples = append(s.p.Samples, sample)
	}
}

func (s *summary) writeBuffers() {
	e := &s.p.Evidence
	for _, subject := range slices.Sorted(maps.Keys(s.ledger.overflows)) {
		o := s.ledger.overflows[subject]
		e.Overflows = append(e.Overflows, Overflow{s.bufferOf(o.buffer), s.place(o.close.spot), o.stated, o.connections})
		s.addSample(subject, o.close)
	}
	buffers := slices.SortedFunc(maps.Values(s.ledger.buffers), func(a, b *buffer) int {
		return cmp.Or(cmp.Compare(b.Depth, a.Depth), cmp.Compare(a.Subject, b.Subject), cmp.Compare(a.proof.at, b.proof.at))
	})
	for _, u := range buffers[:min(len(buffers), maxCulprits)] {
		s.p.Buffers = append(s.p.Buffers, s.bufferOf(u))
		s.addSample(u.Subject, u.proof)
	}
	for _, key := range slices.SortedFunc(maps.Keys(s.stalls), func(a, b stallKey) int {
		return cmp.Or(cmp.Compare(a.subject, b.subject), cmp.Compare(a.dir, b.dir))
	}) {
		st := s.stalls[key]
		e.Stalls = append(e.Stalls, Stall{key.subject, s.place(st.spot), directions[key.dir], st.channel, st.wait.Seconds()})
		if st.wait >= 2*leastStall {
			s.addSample(key.subject, st.proof)
		}
	}
}

func (s *summary) writeBunches() {
	var list []*largeBunch
	for _, ref := range s.lineOrder {
		if record := ref.line.sides[ref.dir].bunch; record != nil {
			list = append(list, record)
		}
	}
	slices.SortStableFunc(list, func(a, b *largeBunch) int { return cmp.Compare(b.Bits, a.Bits) })
	for _, record := range list[:min(len(list), maxBunches)] {
		u := record.Bunch
		u.Place = s.place(record.proof.spot)
		s.p.Bunches = append(s.p.Bunches, u)
		s.addSample(u.Contents[0].Subject, record.proof)
	}
}

func (s *summary) writeClues(cost int, ref sideRef, c *clues) {
	e, l := &s.p.Evidence, ref.line
	side := &l.sides[ref.dir]
	witness := func(p proof) Witness {
		s.addSample(l.subject, p)
		return Witness{cost, s.place(p.spot)}
	}
	connections := s.worstOf(&side.meter, ref.dir).connections
	s.addSample(l.subject, c.fastArray.most)
	if v := c.saturation; v.limit > 0 {
		e.Saturations = append(e.Saturations, Saturation{witness(v.proof), v.limit, v.rate, v.debt, v.burst, v.share})
	}
	if v := c.streak; v.rate > 0 {
		e.Streaks = append(e.Streaks, Streak{witness(v.proof), v.rate})
	}
	if v := c.shift; v.updates > 0 {
		e.Shifts = append(e.Shifts, Shift{witness(v.proof), v.updates, v.moved, v.fastBits})
	}
	if v := c.split; v.oneActor > 1 {
		e.Splits = append(e.Splits, Split{witness(v.proof), v.updates, v.promoted, v.oneActor, v.pieces})
	}
	if v := c.multicast; v.pairs > 0 {
		e.Multicasts = append(e.Multicasts, Multicast{witness(v.proof), v.updates, v.pairs, v.mostCalls, connections})
	}
	if state, f := s.commonestFollower(&c.followers); f.count > 0 {
		e.Races = append(e.Races, Race{witness(f.first), state, c.followers.calls, f.count})
	}
	if v := s.ledger.unmapped[l]; v.references > 0 && ref.dir == span.Down {
		e.Unmapped = append(e.Unmapped, Unmapped{witness(v.first), v.references, v.inItems})
	}
	if float64(side.bits) < leastShare*float64(s.p.Traffic(directions[ref.dir]).Bits) {
		return
	}
	if v := c.repeat; v.unchanged > 0 {
		// Resends are taken to be as wasteful as the updates that they repeat.
		bits := int64(float64(v.laterBits) * ratio(float64(v.wastedBits), float64(v.judgedBits)))
		e.Repeats = append(e.Repeats, Repeat{witness(v.proof), v.items, v.unchanged, bits})
	}
	if v := s.ledger.audiences[l]; v.otherBits > 0 && l.game {
		e.Audiences = append(e.Audiences, Audience{witness(c.largest), v.ownerBits, v.otherBits, connections})
	}
	if fields := valueFields(nil, &l.own, "", 0, ref.dir); l.game && slices.ContainsFunc(fields, Field.notable) {
		held := heldStruct(l.row.Type)
		e.Values = append(e.Values, Values{
			Witness: witness(c.largest), Items: c.items, NewItems: c.newItems, ChangedItems: c.changedItems,
			Packable: isArray(l.row.Type) && held != nil && !held.NetSerialize, Fields: fields,
		})
	}
}

func (s *summary) commonestFollower(all *followers) (cost int, most follower) {
	for l, f := range all.rows {
		if i := s.costs[&l.sides[span.Down]]; f.count > most.count || f.count == most.count && i < cost {
			cost, most = i, f
		}
	}
	return cost, most
}

func (f Field) notable() bool { return f.Needed > 0 || f.Distinct > 0 }

// valueFields lists a row's direct members, and whatever is notable elsewhere in it.
func valueFields(list []Field, f *field, path string, depth int, dir span.Direction) []Field {
	sums := &f.sums[dir]
	out := Field{Name: path, Count: sums.count, Bits: sums.bits, Direct: depth == 1}
	if f.row != nil {
		out.Type, out.Source = describeRow(f.row)
	}
	if n := &sums.numbers; n.count > 0 && !n.wide {
		out.Width, out.Needed, out.Numbers = n.width, n.needed(), n.count
	}
	if !sums.constancy.varies {
		out.Distinct = len(sums.constancy.values)
	}
	if out.notable() || out.Direct && out.Count > 0 {
		list = append(list, out)
	}
	if depth > 0 {
		path += "."
	}
	for _, child := range f.children {
		list = valueFields(list, child, path+child.name, depth+1, dir)
	}
	return list
}
