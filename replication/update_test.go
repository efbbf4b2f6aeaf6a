package replication_test

import (
	"testing"

	"repprof/replication"
)

var everything = replication.Fields{
	"Flag": true, "Small": -5, "Big": uint64(1<<64 - 1), "Single": 0.5, "Double": -0.1, "Odd": 9, "Loose": 300, "Mood": 4,
	"Words": "naïve 🐟", "Label": "Door_12", "Caption": "Hello", "Id": "player-1", "Tag": "Blue", "Tags": []string{"Red", "Green"},
	"Place": replication.Vector{X: 0.1, Y: -2, Z: 3}, "Near": replication.Vector{X: -1.25, Z: 900},
	"Facing": replication.Vector{Y: -1}, "Turn": replication.Rotator{Yaw: 90}, "Ammo": []int{1, 0, 3},
	"Hit":     replication.Fields{"bCritical": true, "Damage": 999, "Bonus": 2, "Where": replication.Vector{X: 4}},
	"Shelves": []replication.Fields{{"Level": 1, "Sizes": []int{-1, 0}}, {}},
}

func TestEveryTypeArrives(t *testing.T) {
	r := newRig(t)
	p := r.join()
	p.hero.Set("All", everything)
	p.hero.Set("Last", 1)
	r.settle()
	const want = "{Flag:true Small:-5 Big:18446744073709551615 Single:0.5 Double:-0.1 Odd:9 Loose:300 Mood:4 Words:naïve 🐟 Label:Door_12 " +
		"Caption:Hello Id:player-1 Tag:Blue Tags:[Red Green] Place:{0.1 -2 3} Near:{-1.25 0 900} Facing:{0 -1 0} Turn:{0 90 0} Ammo:[1 0 3] " +
		"Hit:{bCritical:true Damage:999 Bonus:2 Where:{4 0 0}} Shelves:[{Level:1 Sizes:[-1 0]} {Level:0 Sizes:[]}]}"
	check(t, "set", p.Pawn().Get("All").String(), want)
	check(t, "the handle after those that fast arrays reserve", p.Pawn().Get("Last").Int(), 1)

	r.server.Handle("Hero.ServerShow", func(c *replication.Call) { r.note(c.Get("All"), c.Get("Flag"), c.Get("Pair")) })
	r.server.Handle("Hero.ServerRaw", func(c *replication.Call) { r.note(c.Bytes()) })
	p.Pawn().Call("ServerShow", p.Pawn().Get("All"), true, []int{0, -7})
	p.Pawn().Call("ServerRaw", []byte{1, 2})
	r.expect(want+" true [0 -7]", "[1 2]")

	p.hero.Set("All", nil)
	r.settle()
	check(t, "cleared", p.Pawn().Get("All").String(), p.hero.Get("All").String())
}

func TestOnlyDifferencesAreSent(t *testing.T) {
	r := newRig(t)
	p := r.join()
	check(t, "a default", r.cost("Hero.Gold").Count, 0)
	check(t, "a change", r.spent("Hero.Gold", func() { p.hero.Set("Gold", 5) }), 32)
	check(t, "the same again", r.spent("Hero.Gold", func() { p.hero.Set("Gold", 5) }), 0)
	check(t, "there and back", r.spent("Hero.Gold", func() { p.hero.Set("Gold", 6); p.hero.Set("Gold", 5) }), 0)
	check(t, "a neighbour", r.spent("Hero.Gold", func() { p.hero.Set("Last", 1) }), 0)
}

func TestALostPropertyIsSentAgain(t *testing.T) {
	r := newRig(t)
	p := r.join()
	p.hero.Set("Last", 1)
	r.settle()
	p.hero.Set("Gold", 5)
	r.lose(p)
	check(t, "before the NAK", p.Pawn().Get("Gold").Int(), 0)
	r.settle()
	check(t, "after it", p.Pawn().Get("Gold").Int(), 5)
	check(t, "sends", r.cost("Hero.Gold").Count, 2)
	check(t, "sends of what was not lost", r.cost("Hero.Last").Count, 1)
	check(t, "resent bunches", p.conn.Stats().ResentBunches, 0)
}

func TestConditions(t *testing.T) {
	r := newRig(t)
	owner, other := r.join(), r.join()
	hero := r.server.Spawn("Hero")
	hero.SetOwner(owner.hero)
	has := func(p *player) [3]int {
		return [3]int{p.of(hero).Get("Secret").Int(), p.of(hero).Get("Rumour").Int(), p.of(hero).Get("Birth").Int()}
	}
	for _, value := range []int{1, 2} {
		for _, name := range []string{"Secret", "Rumour", "Birth"} {
			hero.Set(name, value)
		}
		r.settle()
		check(t, "owner", has(owner), [3]int{value, 0, 1})
		check(t, "other", has(other), [3]int{0, value, 1})
	}
	hero.SetOwner(other.hero)
	r.settle()
	check(t, "former owner", has(owner), [3]int{2, 2, 1})
	check(t, "new owner", has(other), [3]int{2, 2, 1})
}

func TestRepNotifyFiresOnceWithTheUpdateInPlace(t *testing.T) {
	r := newRig(t)
	p := r.join()
	p.OnSpawn("Hero", func(o *replication.Object) { r.note("spawn", o.Class(), o.Get("Gold"), o.Component("Bag").Get("Gold")) })
	p.OnRep("Hero.Gold", func(o *replication.Object) { r.note("gold", o.Get("Gold"), o.Get("Last")) })
	p.OnRep("Hero.All", func(*replication.Object) { r.note("all") })
	hero := r.server.Spawn("Champion")
	hero.Set("Gold", 1)
	hero.AddComponent("Bag", "Bag").Set("Gold", 9)
	check(t, "on the server", len(r.log), 0)
	r.expect("spawn Champion 1 9", "gold 1 0")
	hero.Set("Gold", 2)
	hero.Set("Last", 3)
	hero.Set("All", everything)
	r.expect("gold 2 3", "all")

	// The resend after this loss brings a value that the client has by then.
	hero.Set("Gold", 3)
	r.lose(p)
	hero.Set("Gold", 4)
	r.expect("gold 4 3")
	check(t, "sends", r.cost("Champion.Gold").Count, 5)
}

func TestAPlainArrayIsComparedByIndex(t *testing.T) {
	r := newRig(t)
	p := r.join()
	numbers := make([]int, 200)
	for i := range numbers {
		numbers[i] = i + 1
	}
	set := func(list []int) int64 { return r.spent("Hero.Numbers", func() { p.hero.Set("Numbers", list) }) }
	const frame = 16 + 8 // the count and the final 0
	set(numbers)
	check(t, "removing the last", set(numbers[:199]), frame)
	check(t, "appending", set(numbers), frame+16+32)
	check(t, "removing the first", set(numbers[1:]), frame+127*(8+32)+72*(16+32))
	numbers[1] = 0
	check(t, "a lost change", r.spent("Hero.Numbers", func() { p.hero.Set("Numbers", numbers[1:]); r.lose(p) }), 2*(frame+8+32))
	check(t, "elements", p.Pawn().Get("Numbers").String(), p.hero.Get("Numbers").String())
}

func TestAPackedStructTakesOneHandle(t *testing.T) {
	r := newRig(t)
	p := r.join()
	p.hero.Set("All.Hit", replication.Fields{"Damage": 7, "Bonus": 3})
	r.settle()
	check(t, "value", p.Pawn().Get("All.Hit").String(), "{bCritical:false Damage:7 Bonus:0 Where:{0 0 0}}")
	check(t, "bits", r.cost("Hero.All.Hit").Bits, 8+1+10+1)
}

func TestAReferenceResolvesWhenItsObjectArrives(t *testing.T) {
	r := newRig(t)
	p := r.join()
	p.OnRep("Hero.Target", func(o *replication.Object) { r.note("target", o.Get("Target").Object() != nil) })
	p.OnItems("Hero.Stacks", replication.ItemCallbacks{
		PostAdd:    func(it *replication.Item) { r.note("add", it.Get("Maker").Object() != nil) },
		PostChange: func(it *replication.Item) { r.note("change", it.Get("Maker").Object() != nil) },
	})
	far := r.server.Spawn("Actor")
	far.SetLocation(replication.Vector{X: 20000})
	p.hero.Set("Target", far)
	p.hero.FastArray("Stacks").Add(stack{Maker: far}).MarkDirty()
	r.expect("add false", "target false")
	r.server.Spawn("Actor")
	r.expect()
	far.SetLocation(replication.Vector{X: 100})
	r.expect("change true", "target true")
	check(t, "where it spawned", p.of(far).Location().X, 100)
}

func TestAnAssetIsExportedUntilThatIsAcked(t *testing.T) {
	r := newRig(t)
	p := r.join()
	sword := r.server.Asset("/Game/Items/Sword.Sword")
	p.hero.Set("Target", sword)
	r.lose(p)
	r.settle()
	check(t, "path", p.Pawn().Get("Target").Object().Name(), "/Game/Items/Sword.Sword")
	before := r.server.Count().Categories["export"]
	p.hero.FastArray("Stacks").Add(stack{Maker: sword}).MarkDirty()
	r.settle()
	check(t, "the must-be-mapped list alone", r.server.Count().Categories["export"]-before, 16+8)
	check(t, "in an item", p.Pawn().FastArray("Stacks").At(0).Get("Maker").Object(), p.Asset("/Game/Items/Sword.Sword"))
}

func TestSubObjectsComeAndGo(t *testing.T) {
	r := newRig(t)
	p := r.join()
	for _, class := range []string{"Bag", "Charm"} {
		p.OnSpawn(class, func(o *replication.Object) { r.note("+", o.Class(), o.Name(), o.Get("Gold")) })
		p.OnDestroy(class, func(o *replication.Object) { r.note("-", o.Class(), o.Name()) })
	}
	bag, charm := p.hero.AddComponent("Bag", "BagOne"), p.hero.AddSubObject("Charm")
	charm.Set("Gold", 3)
	p.hero.AddSubObject("Charm").Destroy()
	r.lose(p)
	r.expect("+ Bag BagOne 0", "+ Charm  3")
	charm.Destroy()
	r.lose(p)
	r.expect("- Charm")
	check(t, "what stays", p.Pawn().Component("BagOne"), p.of(bag))
	p.hero.Destroy()
	r.expect("- Bag BagOne")
}
