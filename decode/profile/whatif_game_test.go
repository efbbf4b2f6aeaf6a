package profile_test

import (
	"math/rand/v2"
	"net/netip"
	"slices"
	"testing"
	"time"

	"repprof/capture"
	"repprof/internal/simnet"
	"repprof/replication"
	"repprof/replication/schema"
)

// arenaSchema has a value of each shape that a change can touch.
const arenaSchema = `
version: 1
engine: "5.7"
structs:
  Stats:
    members:
      - {name: Health, type: int32}
      - {name: Ammo, type: int32, count: 3}
      - {name: Marks, type: array<int32>}
  Aim:
    net_serialize: true
    members:
      - {name: bLocked, type: bool}
      - {name: Pitch, type: int32}
      - {name: Target, type: Vector, when: bLocked}
      - {name: Zoom, type: int32, presence_bit: true}
  Loot:
    members:
      - {name: Kind, type: string}
      - {name: Count, type: int32}
      - {name: Aim, type: Aim}
classes:
  Fighter:
    parent: Pawn
    properties:
      - {name: Debug, type: int32}
      - {name: Spare, type: uint8, count: 110}
      - {name: Stats, type: Stats}
      - {name: Aim, type: Aim}
      - {name: Goal, type: Vector}
      - {name: Speed, type: float}
      - {name: Scores, type: array<int32>}
      - {name: Log, type: array<Loot>}
      - {name: Bag, type: fastarray<Loot>}
      - {name: Secret, type: int32, condition: owner_only}
    rpcs:
      - {name: MulticastHit, to: multicast, reliable: false, params: [{name: At, type: Vector}, {name: Damage, type: int32}, {name: Loot, type: Loot}]}
      - {name: ClientPing, to: client, reliable: true, params: [{name: Number, type: int32}]}
`

type (
	aim struct {
		BLocked bool `rep:"bLocked"`
		Pitch   int
		Target  replication.Vector
		Zoom    int
	}
	loot struct {
		Kind  string
		Count int
		Aim   aim
	}
	stats struct {
		Health int
		Ammo   [3]int
		Marks  []int
	}
)

// A fighter acts by its own seed, whatever the schema leaves of it.
type fighter struct {
	*replication.Object
	*rand.Rand
	class  *schema.Class
	stats  stats
	aim    aim
	scores []int
	log    []loot
}

func (f *fighter) has(name string) bool {
	return slices.ContainsFunc(f.class.Fields, func(field schema.Field) bool {
		return field.Property != nil && field.Property.Name == name || field.RPC != nil && field.RPC.Name == name
	})
}

func (f *fighter) set(name string, value any) {
	if f.has(name) {
		f.Set(name, value)
	}
}

func (f *fighter) call(name string, args ...any) {
	if f.has(name) {
		f.Call(name, args...)
	}
}

func (f *fighter) place() replication.Vector {
	return replication.Vector{X: 500 + float64(f.IntN(80000))/16, Y: float64(f.IntN(8000)) / 16, Z: 90}
}

func (f *fighter) loot() loot {
	return loot{[]string{"Sword", "Bow", "Arrows"}[f.IntN(3)], 1 + f.IntN(200), aim{Pitch: 1 + f.IntN(90)}}
}

func (f *fighter) act() {
	switch f.IntN(12) {
	case 0:
		f.set("Debug", 1+f.IntN(1000))
	case 1:
		f.stats.Health, f.stats.Ammo[f.IntN(3)] = 1+f.IntN(100), 1+f.IntN(30)
	case 2:
		f.stats.Marks = append(f.stats.Marks[min(len(f.stats.Marks), f.IntN(2)):], 1+f.IntN(9))
	case 3:
		f.aim.Pitch, f.aim.Zoom = 1+f.IntN(90), f.IntN(2)
	case 4:
		f.aim.BLocked, f.aim.Target = !f.aim.BLocked, f.place()
	case 5:
		f.set("Goal", f.place())
		f.set("Speed", float64(1+f.IntN(200)))
	case 6:
		f.scores = append(f.scores, 1+f.IntN(200))
	case 7:
		f.log = append(f.log, f.loot())
		f.log[f.IntN(len(f.log))].Count = 1 + f.IntN(200)
	case 8:
		f.useBag()
	case 9:
		f.call("MulticastHit", f.place(), f.IntN(3), f.loot())
	case 10:
		f.call("ClientPing", 1+f.IntN(200))
		f.set("Secret", 1+f.IntN(200))
	default:
		f.SetMovement(replication.Movement{Location: f.place()})
	}
	f.set("Stats", f.stats)
	f.set("Aim", f.aim)
	f.set("Scores", f.scores)
	f.set("Log", f.log)
}

func (f *fighter) useBag() {
	switch bag, next, pick := f.FastArray("Bag"), f.loot(), f.IntN(100); {
	case bag.Len() < 3:
		bag.Add(next).MarkDirty()
	case pick%3 == 0:
		bag.Remove(bag.At(pick % bag.Len()))
		bag.MarkDirty()
	default:
		bag.At(pick%bag.Len()).Set("Count", next.Count)
		bag.At(pick % bag.Len()).MarkDirty()
	}
}

func parsed(t testing.TB, text string) *schema.Set {
	t.Helper()
	set, err := schema.Parse("game.yaml", []byte(text))
	if err != nil {
		t.Fatal(err)
	}
	return set
}

// playArena records two players for some seconds.
func playArena(t testing.TB, set *schema.Set) (all reel) {
	t.Helper()
	classes, err := set.Compile(0)
	if err != nil {
		t.Fatal(err)
	}
	settings := replication.Defaults(classes)
	server := replication.NewServer(settings)
	var fighters []*fighter
	server.OnJoin(func(c *replication.Conn) {
		f := &fighter{Object: server.Spawn("Fighter"), Rand: rand.New(rand.NewPCG(1, uint64(c.Index()))), class: classes.Class("Fighter")}
		f.SetMovement(replication.Movement{Location: f.place()})
		c.Possess(f.Object)
		fighters = append(fighters, f)
	})
	server.OnTick(func(now time.Duration) {
		for _, f := range fighters {
			if now > time.Second {
				f.act()
			}
		}
	})
	network := simnet.New(1, server)
	network.Tap = func(at time.Duration, src, dst netip.AddrPort, payload []byte) {
		all = append(all, capture.Datagram{
			Time: time.Unix(1e9, 0).Add(at), Src: src, Dst: dst, Payload: slices.Clone(payload), Transport: 28, Frame: int64(len(all) + 1), File: "reel",
		})
	}
	for range 2 {
		network.Join(replication.NewClient(settings, simnet.ServerAddr), simnet.Link{Latency: 5 * time.Millisecond})
	}
	network.Run(8 * time.Second)
	return all
}
