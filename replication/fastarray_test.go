package replication_test

import (
	"testing"
	"time"

	"repprof/replication"
)

const fastArrayHeader = 129

// watch notes the callbacks of one of the Hero's fast arrays, with its length at the time.
func (r *rig) watch(p *player, name string) {
	tell := func(what string) func(*replication.Item) {
		return func(it *replication.Item) { r.note(what, it.ID(), it.Get("Count"), "of", it.Array().Len()) }
	}
	p.OnItems("Hero."+name, replication.ItemCallbacks{PreRemove: tell("remove"), PostAdd: tell("add"), PostChange: tell("change")})
}

func TestOnlyWhatIsMarkedIsSent(t *testing.T) {
	for _, name := range []string{"Stacks", "Plain"} {
		r := newRig(t)
		p := r.join()
		r.watch(p, name)
		a := p.hero.FastArray(name)
		first, second := a.Add(stack{Count: 1}), a.Add(stack{Count: 2})
		r.expect()
		a.MarkDirty()
		r.expect("add 1 1 of 2", "add 2 2 of 2")

		first.Set("Count", 10)
		second.Set("Count", 20)
		second.MarkDirty()
		r.expect("change 2 20 of 2")
		a.Remove(second)
		r.expect()
		a.MarkDirty()
		r.expect("remove 2 20 of 2")
		check(t, "the unmarked change", items(p.Pawn().FastArray(name)), "1 {Kind:0 Count:1 Maker:#0}")
		first.MarkDirty()
		r.expect("change 1 10 of 1")
	}
}

func TestAFastArrayHeedsItsCondition(t *testing.T) {
	r := newRig(t)
	owner, other := r.join(), r.join()
	bag := owner.hero.AddComponent("Bag", "Bag")
	bag.FastArray("Stacks").Add(nil).MarkDirty()
	r.settle()
	check(t, "owner", owner.of(bag).FastArray("Stacks").Len(), 1)
	check(t, "other", other.of(bag).FastArray("Stacks").Len(), 0)
}

func TestFastArrayCosts(t *testing.T) {
	r := newRig(t)
	p := r.join()
	for name, want := range map[string][3]int64{
		"Stacks": {41 + (8 + 16) + (8 + 32) + (8 + 8), 41 + 8 + 32, 33},
		"Plain":  {32 + 56, 32 + 56, 32 + 56},
	} {
		a := p.hero.FastArray(name)
		item := a.Add(stack{})
		spent := func(change func()) int64 { return r.spent("Hero."+name, change) - fastArrayHeader }
		check(t, name+" new", spent(item.MarkDirty), want[0])
		check(t, name+" one member", spent(func() { item.Set("Count", 1); item.MarkDirty() }), want[1])
		check(t, name+" no change", spent(item.MarkDirty), want[2])
		check(t, name+" key alone", spent(a.MarkDirty), 0)
		check(t, name+" delete", spent(func() { a.Remove(item); a.MarkDirty() }), 32)
	}
}

func TestAPackedItemHasOneHandle(t *testing.T) {
	r := newRig(t)
	p := r.join()
	item := p.hero.FastArray("Hits").Add(replication.Fields{"Damage": 5})
	item.Set("Damage", 6)
	check(t, "bits", r.spent("Hero.Hits", item.MarkDirty), fastArrayHeader+41+8+12)
	check(t, "damage", p.Pawn().FastArray("Hits").At(0).Get("Damage").Int(), 6)
}

func TestLossIsMendedWithAnImplicitDelete(t *testing.T) {
	r := newRig(t)
	p := r.join()
	r.watch(p, "Stacks")
	a := p.hero.FastArray("Stacks")
	kept := a.Add(stack{Count: 1})
	kept.MarkDirty()
	r.expect("add 1 1 of 1")

	// With the acks held up, a second update arrives before the server knows that the first was lost.
	p.host.Up.Loss = 1
	a.Add(stack{Count: 2}).MarkDirty()
	r.lose(p)
	brief := a.Add(stack{Count: 3})
	brief.MarkDirty()
	kept.Set("Count", 10)
	kept.MarkDirty()
	r.expect("change 1 10 of 2", "add 3 3 of 2")

	a.Remove(brief)
	a.MarkDirty()
	r.lose(p)
	p.host.Up.Loss = 0
	spent := r.spent("Hero.Stacks", func() { r.Run(time.Second) })
	r.expect("remove 3 3 of 3", "add 2 2 of 2")
	check(t, "one change and one add, with no delete", spent, fastArrayHeader+(41+40)+(41+80))
	check(t, "items", items(p.Pawn().FastArray("Stacks")), items(a))
}

func TestTooManyChangesInOneUpdateAreRejected(t *testing.T) {
	for count, want := range map[int]string{2048: "", 2049: "an update of Hero.Plain has 2049 changes or deletes, and the limit is 2048"} {
		r := newRig(t)
		p := r.join()
		for range count {
			p.hero.FastArray("Plain").Add(nil).MarkDirty()
		}
		r.settle()
		check(t, "reason", p.Reason(), want)
		check(t, "arrived", p.Pawn().FastArray("Plain").Len() == count, want == "")
	}
}
