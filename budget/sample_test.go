package budget

import (
	"fmt"
	"strings"
	"testing"

	"repprof/decode/profile"
	"repprof/replication/schema"
)

const sampleSchema = `
tags: {fast: true, bits: 9}
structs:
  Item:
    source: "Item.h:8"
    members:
      - {name: Tag, type: GameplayTag, source: "Item.h:10"}
      - {name: Quantity, type: int32, source: "Item.h:12"}
  Aim: {members: [{name: Yaw, type: float}, {name: Pitch, type: float}]}
classes:
  Bag:
    parent: ActorComponent
    properties: [{name: Items, type: fastarray<Item>, max_items: 10}, {name: Gold, type: int32}]
    rpcs: [{name: ServerAdd, params: [{name: Count, type: int32}]}]
  BigBag: {parent: Bag}
  Hero:
    parent: Pawn
    properties: [{name: Aim, type: Aim}]
`

func compile(t testing.TB, overlay string) *schema.Schema {
	t.Helper()
	first, err := schema.Parse("game.yaml", []byte(sampleSchema))
	if err != nil {
		t.Fatal(err)
	}
	second, err := schema.Parse("overlay.yaml", []byte("version: 1\n"+overlay))
	if err != nil {
		t.Fatal(err)
	}
	s, err := first.Then(second).Compile(0)
	if err != nil {
		t.Fatal(err)
	}
	return s
}

// usage has figures that all differ, so that a test sees which one was taken.
func usage(size int64) profile.Usage {
	at := func(value, packet int64) profile.Figure {
		return profile.Figure{Value: value, Place: profile.Place{Connection: "c1", Packet: packet}}
	}
	return profile.Usage{
		Count: 100, Bits: 100 * size, MaxBits: size, P99Bits: size - 1, JoinBits: 10 * size, Largest: at(0, 7).Place,
		Worst: profile.Worst{MeanRate: at(5*size, 8), PeakRate: at(9*size, 9), PeakCalls: at(9, 10), JoinBits: at(6*size, 0)},
	}
}

// sample is a small healthy profile of sampleSchema, with two clients for 10 s.
func sample(t testing.TB) *profile.Profile {
	row := func(kind profile.Kind, class, name string, d profile.Direction, size int64) profile.Cost {
		return profile.Cost{Key: profile.Key{Kind: kind, Class: class, Name: name, Direction: d}, Usage: usage(size)}
	}
	connection := func(id string, size int64, depth int) profile.Connection {
		return profile.Connection{
			ID: id, Seconds: 10, SteadySeconds: 8,
			Down: profile.Flow{Packets: 100, Usage: usage(size), ReliablePeak: 3},
			Up:   profile.Flow{Packets: 100, Usage: usage(200), ReliablePeak: depth},
		}
	}
	members := []profile.Member{
		{Name: "Quantity", Source: "Item.h:12", Count: 100, Bits: 4000, MaxBits: 40},
		{Name: "Tag", Source: "Item.h:10", Count: 100, Bits: 1800, MaxBits: 18},
	}
	p := Input{Schema: compile(t, "")}.merged()
	p.Source, p.WarmupSeconds, p.ClientSeconds, p.JoinSeconds, p.SteadySeconds = profile.Source{Kind: profile.SourceCapture}, 2, 20, 4, 16
	p.Totals = profile.Totals{Packets: 400, Connections: 2, BlockPayloadBits: 100000}
	p.Connections = []profile.Connection{connection("c1", 1000, 4), connection("c2", 800, 64)}
	p.Costs = []profile.Cost{
		row(profile.KindFastArray, "Bag", "Items", profile.Down, 400),
		row(profile.KindRPC, "Bag", "ServerAdd", profile.Up, 44),
		row(profile.KindProperty, "Hero", "Aim.Yaw", profile.Down, 40),
		row(profile.KindProperty, "Hero", "Aim.Pitch", profile.Down, 40),
	}
	p.Costs[0].Members, p.Costs[2].Property, p.Costs[3].Property = members, "Aim", "Aim"
	p.Properties = []profile.Cost{row(profile.KindProperty, "Hero", "Aim", profile.Down, 80)}
	p.Classes = []profile.Class{
		{Name: "Bag", Direction: profile.Down, Usage: usage(410), Known: true},
		{Name: "Bag", Direction: profile.Up, Usage: usage(45), Known: true},
		{Name: "Hero", Direction: profile.Down, Usage: usage(90), Known: true},
	}
	p.Structs = []profile.Struct{{Name: "Item", Source: "Item.h:8", Down: usage(99), Members: members, Classes: []string{"Bag"}}}
	return p
}

func check(t testing.TB, text string, in Input) *Verdict {
	t.Helper()
	b, err := Parse("b.yaml", []byte(text))
	if err != nil {
		t.Fatal(err)
	}
	return b.Check(in)
}

// outline writes each result of a verdict on a line.
func outline(v *Verdict) string {
	var b strings.Builder
	for _, r := range v.Results {
		fmt.Fprintf(&b, "%s %s %s: %s", r.Status, r.Subject, r.Check, r.Message)
		for _, m := range r.Members {
			fmt.Fprintf(&b, " [%s %s]", m.Name, m.Text)
		}
		fmt.Fprintf(&b, " %s\n", r.Source)
	}
	return b.String()
}

func expect(t testing.TB, v *Verdict, code int, texts ...string) {
	t.Helper()
	got := outline(v)
	for _, text := range texts {
		if !strings.Contains(got, text) {
			t.Errorf("the verdict lacks %q:\n%s", text, got)
		}
	}
	if v.ExitCode() != code {
		t.Errorf("exit %d, want %d:\n%s", v.ExitCode(), code, got)
	}
}
