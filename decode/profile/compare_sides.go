package profile

import "slices"

// noChange, in bits, is what rounding can leave of two equal means.
const noChange = 1e-6

// A scale turns one profile's sums into rates per client.
type scale struct {
	*Profile
	steady bool
}

// An entry is one side of a Change.
type entry struct {
	key                 Key
	rate                Rate
	source              string
	inferred, estimated bool
	members             []MemberChange // with the figure in New
}

// parts lists the members, and what they leave of one send.
func (e entry) parts() []MemberChange {
	left := MemberChange{Name: Framing, New: e.rate.MeanBits}
	if len(e.members) == 0 {
		left.Name = "(whole)"
	}
	for _, m := range e.members {
		left.New -= m.New
	}
	if left.New < noChange {
		return slices.Clone(e.members)
	}
	return append(slices.Clone(e.members), left)
}

// leavesOutJoin reports whether the size of a send is measured after the warm-up.
// That of something sent only on joining cannot be.
func (s scale) leavesOutJoin(u *Usage) bool {
	return s.steady && u.Count > u.JoinCount && u.Bits > u.JoinBits
}

// perSend is a part's mean cost in one send of its holder, over the same sends as the holder's MeanBits.
func (s scale) perSend(bits, joinBits int64, holder *Usage) float64 {
	if s.leavesOutJoin(holder) {
		return ratio(float64(bits-joinBits), float64(holder.Count-holder.JoinCount))
	}
	return ratio(float64(bits), float64(holder.Count))
}

func (s scale) rate(u *Usage, instances float64) Rate {
	bits, count, seconds := u.Bits, u.Count, s.ClientSeconds
	if s.steady {
		bits, count, seconds = bits-u.JoinBits, count-u.JoinCount, seconds-s.JoinSeconds
	}
	r := Rate{MeanBits: s.perSend(u.Bits, u.JoinBits, u), MaxBits: u.MaxBits, Instances: instances,
		JoinBits: ratio(float64(u.JoinBits), float64(s.Totals.Connections))}
	if s.steady && u.Spreads != nil {
		r.Spread = new(u.Spreads.Rate)
	}
	if count > 0 && bits > 0 {
		r.Bits, r.Sends = ratio(float64(bits), seconds), ratio(float64(count), seconds)
	}
	return r
}

// perPacket measures bits that have no sends of their own by their mean share of one packet.
func perPacket(t *Traffic, bits, joinBits int64) *Usage {
	return &Usage{Count: t.Count, JoinCount: t.JoinCount, Bits: bits, JoinBits: joinBits}
}

func (s scale) rows() []entry {
	var list []entry
	for i := range s.Costs {
		c := &s.Costs[i]
		rate := s.rate(&c.Usage, senders(c))
		rate.ValueBits = max(rate.MeanBits-ratio(float64(c.Bits-c.ValueBits), float64(c.Count)), 0)
		list = append(list, entry{c.Key, rate, c.Source, c.Inferred, c.EstimatedBits > 0, s.memberMeans(nil, "", c.Members, &c.Usage)})
	}
	// The headers of bunches and blocks come with each block, however many of those a packet holds.
	for _, dir := range []Direction{Down, Up} {
		t := s.Traffic(dir)
		var blocks Usage
		for _, k := range s.Classes {
			if k.Direction == dir {
				blocks.Count, blocks.JoinCount = blocks.Count+k.Count, blocks.JoinCount+k.JoinCount
				blocks.Bits, blocks.JoinBits = blocks.Bits+k.Bits, blocks.JoinBits+k.JoinBits
			}
		}
		joins := t.JoinCategories.Overhead()
		for i, share := range t.Categories.Overhead() {
			if share.Bits > 0 {
				u := perPacket(t, share.Bits, joins[i].Bits)
				u.Spreads = t.ByCategory[share.Name].Spreads
				if (share.Name == "bunch_header" || share.Name == "block_header") && s.rate(&blocks, 1).Sends > 0 {
					u.Count, u.JoinCount = blocks.Count, blocks.JoinCount
				}
				list = append(list, entry{key: Key{Kind: KindOverhead, Name: share.Name, Direction: dir}, rate: s.rate(u, 1)})
			}
		}
	}
	return list
}

// senders is how many objects a client has that can send a row. What passes only
// between an object and its owner does not grow with the objects that a client sees.
func senders(c *Cost) float64 {
	if c.Direction == Up || c.To == "client" || c.Condition == "owner_only" || c.Condition == "autonomous_only" {
		return min(c.Instances, 1)
	}
	return c.Instances
}

func (s scale) structs() []entry {
	instances := map[Key]float64{}
	for _, c := range s.Classes {
		instances[Key{Class: c.Name, Direction: c.Direction}] = c.Instances
	}
	var list []entry
	for i := range s.Structs {
		st := &s.Structs[i]
		for _, dir := range []Direction{Down, Up} {
			u := st.Usage(dir)
			if u.Count == 0 {
				continue
			}
			holders := 0.0
			for _, class := range st.Classes {
				holders += instances[Key{Class: class, Direction: dir}]
			}
			if dir == Up {
				holders = min(holders, 1)
			}
			e := entry{key: Key{Kind: KindStruct, Name: st.Name, Direction: dir}, rate: s.rate(u, holders), source: st.Source}
			if u.Count == st.Count { // members are not kept apart by direction
				e.members = s.memberMeans(nil, "", st.Members, u)
			}
			list = append(list, e)
		}
	}
	return list
}

// memberMeans lists the leaves, each with its mean cost in one send of their holder.
func (s scale) memberMeans(list []MemberChange, prefix string, members []Member, holder *Usage) []MemberChange {
	for _, m := range members {
		if len(m.Members) > 0 {
			list = s.memberMeans(list, prefix+m.Name+".", m.Members, holder)
		} else {
			list = append(list, MemberChange{Name: prefix + m.Name, New: s.perSend(m.Bits, m.JoinBits, holder), Source: m.Source})
		}
	}
	return list
}

// everyShare lists all categories by key.
func everyShare(c Categories) []Share {
	return append(c.Overhead(), Share{string(KindProperty), c.Property}, Share{string(KindFastArray), c.FastArray},
		Share{string(KindRPC), c.RPC}, Share{string(KindUnattributed), c.Unattributed})
}

func (s scale) categories() (list []entry) {
	for _, dir := range []Direction{Down, Up} {
		t := s.Traffic(dir)
		joins := everyShare(t.JoinCategories)
		for i, share := range everyShare(t.Categories) {
			if share.Bits > 0 {
				key := Key{Kind: KindCategory, Name: share.Name, Direction: dir}
				u := perPacket(t, share.Bits, joins[i].Bits)
				u.Spreads = t.ByCategory[share.Name].Spreads
				list = append(list, entry{key: key, rate: s.rate(u, 1)})
			}
		}
	}
	return list
}

func (s scale) actors() (list []entry) {
	for _, dir := range []Direction{Down, Up} {
		t := s.Traffic(dir)
		unowned := perPacket(t, t.Bits, t.JoinBits)
		for i := range s.Actors {
			if a := &s.Actors[i]; a.Direction == dir {
				list = append(list, s.actor(a))
				unowned.Bits, unowned.JoinBits = unowned.Bits-a.Bits, unowned.JoinBits-a.JoinBits
			}
		}
		if unowned.Bits > 0 {
			list = append(list, entry{key: Key{Kind: KindActor, Name: Unowned, Direction: dir}, rate: s.rate(unowned, 1)})
		}
	}
	return list
}

func (s scale) actor(a *Actor) entry {
	instances := a.Instances
	if a.Direction == Up {
		instances = min(instances, 1)
	}
	e := entry{key: Key{Kind: KindActor, Name: a.Class, Direction: a.Direction}, rate: s.rate(&a.Usage, instances), inferred: a.Inferred}
	joins := a.JoinCategories.Overhead()
	for i, share := range a.Categories.Overhead() {
		e.members = append(e.members, MemberChange{Name: share.Name, New: s.perSend(share.Bits, joins[i].Bits, &a.Usage)})
	}
	for _, row := range a.Rows {
		c := &s.Costs[row.Cost]
		e.members = append(e.members, MemberChange{Name: c.Subject(), New: s.perSend(row.Bits, row.JoinBits, &a.Usage), Source: c.Source})
	}
	return e
}
