package trials

import (
	"fmt"
	"math/rand/v2"
	"net/netip"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"repprof/capture"
	"repprof/decode"
	"repprof/internal/simnet"
	"repprof/inventory"
	"repprof/replication"
)

// A game is a whole capture, and the schema that is true of it.
type game struct {
	name      string
	datagrams []capture.Datagram
	options   decode.Options
	declared  declarations // nil for a scenario of the reference game
}

// tap adds a datagram to the game, with a time of its own that a pcap file can hold.
func (g *game) tap(at time.Time, src, dst netip.AddrPort, payload []byte) {
	at = at.Truncate(time.Microsecond)
	if n := len(g.datagrams); n > 0 && !at.After(g.datagrams[n-1].Time) {
		at = g.datagrams[n-1].Time.Add(time.Microsecond)
	}
	g.datagrams = append(g.datagrams, capture.Datagram{Time: at, Src: src, Dst: dst, Payload: slices.Clone(payload), Transport: 28, Frame: int64(len(g.datagrams) + 1)})
}

func pick[T any](random *rand.Rand, list ...T) T { return list[random.IntN(len(list))] }

func drawGame(t testing.TB, random *rand.Rand) *game {
	if random.IntN(3) == 0 {
		return drawScenario(t, random)
	}
	return playDeclared(t, random, drawDeclarations(random))
}

func drawScenario(t testing.TB, random *rand.Rand) *game {
	play, err := inventory.New(pick(random, inventory.Scenarios()...).Name)
	if err != nil {
		t.Fatal(err)
	}
	play.Seed, play.WithFix, play.Clients, play.Duration = random.Uint64(), random.IntN(2) == 0, 1+random.IntN(2), time.Duration(5+random.IntN(4))*time.Second
	play.Loss = pick(random, play.Loss, 0, 0.03)
	return simulate(t, play)
}

func simulate(t testing.TB, play inventory.Game) *game {
	g := &game{name: fmt.Sprintf("%+v", play), options: decode.Options{Maps: inventory.Schema, MapNames: inventory.Maps()}}
	if _, err := play.Simulate(t.Context(), g.tap); err != nil {
		t.Fatal(err)
	}
	return g
}

// playDeclared plays a game in which much is small and steady, and a few updates are large.
func playDeclared(t testing.TB, random *rand.Rand, declared declarations) *game {
	w := newWorld(t, random, declared, random.IntN(5) == 0)
	w.large = pick(random, 3, 30, 150)
	w.OnTick(w.tick)
	link := simnet.Link{Latency: time.Duration(5+random.IntN(60)) * time.Millisecond, Jitter: 3 * time.Millisecond, Loss: pick(random, 0, 0, 0.01, 0.03)}
	return w.play(1+random.IntN(2), link, time.Duration(5+random.IntN(3))*time.Second)
}

// A world is a server with one object of each class, and a Hero for each client.
type world struct {
	*replication.Server
	*game
	settings replication.Settings
	random   *rand.Rand
	objects  []*replication.Object
	large    int // how many times larger a rare update is
}

func newWorld(t testing.TB, random *rand.Rand, declared declarations, encrypted bool) *world {
	g := &game{options: decode.Options{Schema: declared.parse(t)}, declared: declared}
	compiled, err := g.options.Schema.Compile(0)
	if err != nil {
		t.Fatal(err)
	}
	w := &world{game: g, settings: replication.Defaults(compiled), random: random, large: 1}
	w.settings.Seed = random.Uint64()
	if encrypted {
		w.settings.Key, g.options.KeyFile = &[32]byte{1, 2, 3}, filepath.Join(t.TempDir(), "keys")
		if err := os.WriteFile(g.options.KeyFile, fmt.Appendf(nil, "%x\n", *w.settings.Key), 0o666); err != nil {
			t.Fatal(err)
		}
	}
	w.Server = replication.NewServer(w.settings)
	w.OnJoin(func(c *replication.Conn) {
		hero := w.spawn("Hero")
		w.objects = append(w.objects, hero.AddComponent("Pouch", "Belt"), hero.AddComponent("Pouch", "Stash"))
		c.Possess(hero)
	})
	for _, class := range []string{"Chest", "BigChest", "Lamp"} {
		w.spawn(class)
	}
	return w
}

func (w *world) play(clients int, link simnet.Link, length time.Duration) *game {
	network := simnet.New(w.random.Uint64(), w.Server)
	start := time.Date(2026, time.January, 1, 0, 0, 0, 0, time.UTC)
	network.Tap = func(at time.Duration, src, dst netip.AddrPort, payload []byte) {
		w.tap(start.Add(at), src, dst, payload)
	}
	for range clients {
		w.settings.Seed++
		client := replication.NewClient(w.settings, simnet.ServerAddr)
		client.OnTick(func(time.Duration) {
			if hero := client.Pawn(); hero != nil && w.random.IntN(20) == 0 {
				hero.Call("ServerSay", w.text(w.amount()))
			}
		})
		network.Join(client, link)
	}
	network.Run(length)
	network.Close()
	w.name = fmt.Sprintf("a drawn game with %d clients on %+v, encrypted: %v", clients, link, w.settings.Key != nil)
	return w.game
}

func (w *world) spawn(class string) *replication.Object {
	o := w.Spawn(class)
	o.SetPolicy(replication.Policy{AlwaysRelevant: true})
	w.objects = append(w.objects, o)
	return o
}

func (w *world) amount() int {
	if w.random.IntN(25) == 0 {
		return 1 + w.random.IntN(w.large)
	}
	return 1
}

func (w *world) text(amount int) string {
	return strings.Repeat(string(rune('a'+w.random.IntN(26))), amount*(2+w.random.IntN(20)))
}

func (w *world) tick(time.Duration) {
	for _, o := range w.objects {
		if o.Destroyed() {
			continue
		}
		for _, p := range w.declared.properties(o.Class()) {
			if w.random.IntN(10) == 0 {
				w.change(o, p)
			}
		}
		if o.Class() == "Hero" && w.random.IntN(15) == 0 {
			o.Call("ClientTile", []byte(w.text(w.amount())))
		}
		if o.Class() == "Hero" && w.random.IntN(15) == 0 {
			o.Call("MulticastWave", w.random.Float64())
		}
	}
}

func (w *world) change(o *replication.Object, p member) {
	switch p.kind {
	case "fastarray<Item>":
		items := o.FastArray(p.name)
		for items.Len() > 20 {
			items.Remove(items.At(0))
		}
		for range w.amount() {
			items.Add(replication.Fields{"Label": w.text(1), "Count": w.random.IntN(1000), "Rare": w.random.IntN(2) == 0}).MarkDirty()
		}
	case "array<uint16>":
		list := make([]int, w.amount()*(1+w.random.IntN(4)))
		for i := range list {
			list[i] = w.random.IntN(60000)
		}
		o.Set(p.name, list)
	case "string":
		o.Set(p.name, w.text(w.amount()))
	case "Aim":
		o.Set(p.name, replication.Fields{"Yaw": w.random.Float64(), "Steady": w.random.IntN(2) == 0})
	default:
		o.Set(p.name, w.random.IntN(200))
	}
}
