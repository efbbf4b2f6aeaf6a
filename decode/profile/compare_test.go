package profile_test

import (
	"math"
	"slices"
	"strings"
	"testing"
	"time"

	"repprof/decode/profile"
	"repprof/decode/span"
)

// A load is a game in which each actor sends one property at a steady rate.
type load struct{ clients, seconds, actors, hertz, bits int }

func (l load) profile(t *testing.T) *profile.Profile {
	s := newStream(t, profile.Options{Warmup: time.Second})
	var senders []*client
	for range l.clients {
		c := s.join()
		c.update(blob("Gold", 5000))
		senders = append(senders, c)
	}
	heroes := map[*client][]*span.Object{}
	for _, c := range senders {
		heroes[c] = []*span.Object{c.hero}
		for i := 1; i < l.actors; i++ {
			c.hero = &span.Object{GUID: uint64(2 + 2*i), Class: &s.class, Channel: uint32(3 + i)}
			c.hero.Actor = c.hero
			c.send(span.Down, span.Bunch{Flags: span.Open})
			heroes[c] = append(heroes[c], c.hero)
		}
	}
	s.now = time.Second
	s.every(time.Second/time.Duration(l.hertz), l.seconds*l.hertz, func(int) {
		for _, c := range senders {
			for _, c.hero = range heroes[c] {
				c.update(blob("Blob", l.bits))
			}
		}
	})
	return s.profile()
}

func changeOf(t *testing.T, d *profile.Diff, name string) profile.Change {
	t.Helper()
	i := slices.IndexFunc(d.Rows, func(c profile.Change) bool { return c.Name == name })
	if i < 0 {
		t.Fatalf("the diff has no row %s", name)
	}
	return d.Rows[i]
}

func TestCompareSplitsAChange(t *testing.T) {
	before := load{clients: 2, seconds: 4, actors: 1, hertz: 10, bits: 100}.profile(t)
	for name, c := range map[string]struct {
		after load
		want  []float64 // the change, then by size, frequency and instances
	}{
		"more clients for longer": {load{5, 9, 1, 10, 100}, []float64{0, 0, 0, 0}},
		"size":                    {load{2, 4, 1, 10, 150}, []float64{500, 500, 0, 0}},
		"frequency":               {load{2, 4, 1, 5, 100}, []float64{-500, 0, -500, 0}},
		"instances":               {load{2, 4, 3, 10, 100}, []float64{2000, 0, 0, 2000}},
		"all doubled":             {load{2, 4, 2, 20, 200}, []float64{7000, 2333, 2333, 2333}},
	} {
		d := profile.Compare(before, c.after.profile(t))
		row := changeOf(t, d, "Blob")
		got := []float64{row.Delta, row.BySize, row.ByFrequency, row.ByInstances}
		for i := range got {
			got[i] = math.Round(got[i])
		}
		equal(t, name, got, c.want)
		equal(t, name+": value bits", row.New.ValueBits, float64(c.after.bits-8))
		equal(t, name+": the total less its parts", math.Round(d.Down.Delta-d.Down.BySize-d.Down.ByFrequency-d.Down.ByInstances), 0)
		join := changeOf(t, d, "Gold")
		equal(t, name+": what is only sent on joining", []float64{join.Delta, join.New.JoinBits}, []float64{0, 5000})
	}
}

func TestCompareBlamesOnlyWhatChanged(t *testing.T) {
	// A client sees more heroes, which fill the same packets, and moves its own as before.
	game := func(heroes int64) *profile.Profile {
		move := profile.Key{Kind: profile.KindRPC, Class: "Hero", Name: "Move", Direction: profile.Up}
		p := &profile.Profile{
			ClientSeconds: 1,
			Costs:         []profile.Cost{{Key: move, Usage: profile.Usage{Count: 30, Bits: 3000}, Instances: float64(heroes)}},
			Classes:       []profile.Class{{Name: "Hero", Direction: profile.Down, Usage: profile.Usage{Count: 30 * heroes, Bits: 3000 * heroes}}},
		}
		p.Totals.Down.Count, p.Totals.Down.Categories.BlockHeader = 30, 20*30*heroes
		return p
	}
	d := profile.Compare(game(2), game(8))
	move, headers := changeOf(t, d, "Move"), changeOf(t, d, "block_header")
	equal(t, "the client's own calls", []float64{move.ByFrequency, move.ByInstances}, []float64{0, 0})
	equal(t, "block headers", []float64{headers.BySize, math.Round(headers.ByFrequency)}, []float64{0, 3600})
}

func TestCompareListsRowsAndFindingsThatCameAndWent(t *testing.T) {
	calm := load{1, 2, 1, 10, 100}.profile(t)
	s := newStream(t, profile.Options{})
	fill(s.join(), 300)
	full := s.profile()

	worse, better := profile.Compare(calm, full), profile.Compare(full, calm)
	equal(t, "status", []string{changeOf(t, worse, "Hit").Status, changeOf(t, better, "Hit").Status}, []string{"added", "removed"})
	equal(t, "raised and cured", []int{len(worse.Raised), len(worse.Cured), len(better.Raised), len(better.Cured)}, []int{1, 0, 0, 1})
	if worse.Steady || !strings.Contains(strings.Join(worse.Notes, " "), "Rates include joining") {
		t.Errorf("a side with no steady time gave the notes %q", worse.Notes)
	}
}

func TestNothingIsCuredByBecomingUnreadable(t *testing.T) {
	before, after := load{1, 2, 1, 10, 32}.profile(t), load{1, 2, 1, 10, 32}.profile(t)
	before.Findings = []profile.Finding{{ID: "unchanged", Subject: "Hero.Blob"}}
	equal(t, "cured", len(profile.Compare(before, after).Cured), 1)
	after.Gaps.UnreadableConnections = 1
	equal(t, "cured when unreadable", len(profile.Compare(before, after).Cured), 0)
}

// owned is a profile of one client for 12 s, 2 of them its join, in which one actor
// class sends one row. A steady send is 40 bits of Quantity, framing, and a bunch header.
func owned(framing, instances int64) *profile.Profile {
	sends := 10 * instances
	row := profile.Usage{Count: sends + 1, JoinCount: 1, Bits: sends*(40+framing) + 9000, JoinBits: 9000}
	join := profile.Categories{FastArray: 9000, BunchHeader: 30}
	all := profile.Categories{FastArray: row.Bits, BunchHeader: 30 * row.Count}
	p := &profile.Profile{ClientSeconds: 12, JoinSeconds: 2, SteadySeconds: 10,
		Costs: []profile.Cost{{Key: profile.Key{Kind: profile.KindFastArray, Class: "Bag", Name: "Items", Direction: profile.Down}, Usage: row,
			Members: []profile.Member{{Name: "Quantity", Bits: sends*40 + 8000, JoinBits: 8000}}}},
		Actors: []profile.Actor{{Class: "Hero", Direction: profile.Down, Instances: float64(instances), Categories: all, JoinCategories: join,
			Usage: profile.Usage{Count: row.Count, JoinCount: 1, Bits: all.Sum(), JoinBits: join.Sum()},
			Rows:  []profile.ActorRow{{Count: row.Count, Bits: row.Bits, JoinBits: row.JoinBits}}}}}
	all.PacketHeader = 100 * sends
	p.Totals.Connections = 1
	p.Totals.Down = profile.Traffic{Categories: all, JoinCategories: join,
		Usage: profile.Usage{Count: sends + 1, JoinCount: 1, Bits: all.Sum(), JoinBits: join.Sum()}}
	return p
}

func TestThePartsOfAChangeAddUpToIt(t *testing.T) {
	after := owned(60, 3)
	after.Costs[0].Members[0].Bits += 30 * 8
	d := profile.Compare(owned(20, 1), after)
	want := []profile.MemberChange{{Name: profile.Framing, Old: 20, New: 52}, {Name: "Quantity", Old: 40, New: 48}}
	if got := changeOf(t, d, "Items").Members; !slices.Equal(got, want) {
		t.Errorf("members leave out the join, as their row does: got %v, want %v", got, want)
	}
	for name, list := range map[string][]profile.Change{"rows": d.Rows, "actors": d.Actors, "categories": d.Categories} {
		sum := 0.0
		for _, c := range list {
			sum += c.Delta
			members := 0.0
			for _, m := range c.Members {
				members += m.New - m.Old
			}
			if len(c.Members) > 0 && math.Abs(members-(c.New.MeanBits-c.Old.MeanBits)) > 1e-6 {
				t.Errorf("the members of %s change by %v, from %v to %v", c.Name, members, c.Old.MeanBits, c.New.MeanBits)
			}
		}
		if math.Abs(sum-d.Down.Delta) > 1e-6 {
			t.Errorf("the %s change by %v, and the total by %v", name, sum, d.Down.Delta)
		}
	}
	if hero := d.Actors[0]; hero.Name != "Hero" || hero.Delta != 300 || hero.ByInstances != 220 || hero.BySize != 80 {
		t.Errorf("the actor's change is %+v", hero)
	}

	after.Actors = nil
	if d := profile.Compare(owned(20, 1), after); len(d.Actors) > 0 || !strings.Contains(strings.Join(d.Notes, ""), "Actors are not compared") {
		t.Errorf("actors that were not measured seem removed: %v %q", d.Actors, d.Notes)
	}
}
