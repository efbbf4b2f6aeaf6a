package trials

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"repprof/replication/schema"
)

// declarations are a schema in a form that is easy to spoil.
type declarations []declaration

// A declaration is a class, or a struct if it has no parent.
type declaration struct {
	name, parent    string
	instances, rpcs []string
	members         []member
}

type member struct{ name, kind string }

// drawDeclarations gives no class two properties of one type: no capture can tell those apart.
func drawDeclarations(random *rand.Rand) declarations {
	items := member{"Items", "fastarray<Item>"}
	draw := func(more ...member) []member {
		all := []member{{"Gold", "int32"}, {"Level", "uint8"}, {"Note", "string"}, {"Slots", "array<uint16>"}, {"Aim", "Aim"}, {"Score", "int64"}}
		random.Shuffle(len(all), func(i, j int) { all[i], all[j] = all[j], all[i] })
		all = all[:1+random.IntN(4)]
		return slices.Insert(all, random.IntN(len(all)+1), more...)
	}
	return declarations{
		{name: "Item", members: []member{{"Label", "string"}, {"Count", "int32"}, {"Rare", "bool"}}},
		{name: "Aim", members: []member{{"Yaw", "float"}, {"Steady", "bool"}}},
		{name: "Hero", parent: "Pawn", members: draw(), rpcs: []string{
			"{name: ClientTile, to: client, reliable: true, params: [{name: Bytes, type: array<uint8>}]}",
			"{name: MulticastWave, to: multicast, reliable: false, params: [{name: Angle, type: float}]}",
			"{name: ServerSay, to: server, reliable: true, params: [{name: Text, type: string}]}",
		}},
		{name: "Pouch", parent: "ActorComponent", instances: []string{"Belt", "Stash"}, members: draw(items)},
		{name: "Chest", parent: "Actor", members: draw(items)},
		{name: "BigChest", parent: "Chest", members: []member{{"Lock", "uint16"}, {"Motto", "string"}}[:random.IntN(3)]},
		{name: "Lamp", parent: "Actor", members: draw()},
	}
}

func (all declarations) properties(class string) []member {
	i := slices.IndexFunc(all, func(d declaration) bool { return d.name == class })
	if i < 0 {
		return nil
	}
	return slices.Concat(all.properties(all[i].parent), all[i].members)
}

func (all declarations) String() string {
	var structs, classes strings.Builder
	for _, d := range all {
		var members []string
		for _, m := range d.members {
			members = append(members, fmt.Sprintf("{name: %s, type: %s}", m.name, m.kind))
		}
		if d.parent == "" {
			fmt.Fprintf(&structs, "  %s: {members: [%s]}\n", d.name, strings.Join(members, ", "))
		} else {
			fmt.Fprintf(&classes, "  %s: {parent: %s, instances: [%s], properties: [%s], rpcs: [%s]}\n",
				d.name, d.parent, strings.Join(d.instances, ", "), strings.Join(members, ", "), strings.Join(d.rpcs, ", "))
		}
	}
	return "version: 1\nengine: \"5.7\"\nstructs:\n" + structs.String() + "classes:\n" + classes.String()
}

func (all declarations) parse(t testing.TB) *schema.Set {
	set, err := schema.Parse("game.yaml", []byte(all.String()))
	if err != nil {
		t.Fatal(err)
	}
	return set
}

// stale returns the declarations as they were before some change to the game, and says what they lack.
func (all declarations) stale(random *rand.Rand) (declarations, string) {
	old := slices.Clone(all)
	without := func(list []member, i int) []member { return slices.Delete(slices.Clone(list), i, i+1) }
	for {
		i := random.IntN(len(old))
		d := &old[i]
		at := random.IntN(max(len(d.members), 1))
		switch change := random.IntN(7); {
		case change <= 1 && d.parent != "":
			name := d.name
			return slices.DeleteFunc(old, func(d declaration) bool { return d.name == name || d.parent == name }), "no " + name
		case change == 2 && len(d.instances) > 0:
			d.instances = []string{pick(random, d.instances...)}
			return old, "only the instance " + d.instances[0]
		case change == 3 && len(d.rpcs) > 0:
			at = random.IntN(len(d.rpcs))
			d.rpcs = slices.Delete(slices.Clone(d.rpcs), at, at+1)
			return old, fmt.Sprintf("no RPC %d", at)
		case len(d.members) == 0:
		case change == 4:
			what := "no " + d.name + "." + d.members[at].name
			d.members = without(d.members, at)
			return old, what
		case change == 5 && d.members[at].name != "Items" && d.members[at].name != "Aim" && d.members[at].name != "Slots":
			d.members = slices.Clone(d.members)
			d.members[at].kind = "opaque"
			return old, "an opaque " + d.name + "." + d.members[at].name
		case change == 6 && strings.Contains(d.members[at].kind, "int") && d.members[at].name != "Slots":
			d.members = slices.Clone(d.members)
			d.members[at].kind = "bits(5)"
			return old, "a narrower " + d.name + "." + d.members[at].name
		}
	}
}
