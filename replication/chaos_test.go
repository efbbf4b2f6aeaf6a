package replication_test

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"net/netip"
	"slices"
	"strings"
	"testing"
	"time"

	"repprof/capture"
	"repprof/decode"
	"repprof/decode/profile"
	"repprof/internal/simnet"
	"repprof/replication"
)

var (
	roughLink  = simnet.Link{Latency: 40 * time.Millisecond, Jitter: 30 * time.Millisecond, Loss: 0.3, Reorder: 0.1, Duplicate: 0.1}
	heroArrays = []string{"Stacks", "Plain", "Hits", "Pages", "Belts[0]", "Belts[1]"}
)

// A chaos is a game that does everything at random, and checks each callback as it comes.
type chaos struct {
	*rig
	random *rand.Rand
	quiet  bool
	extras []*replication.Object
	// Reliable calls carry a number, which must come in order. These count by stream.
	sent, heard map[string]int
}

func newChaos(t testing.TB, seed uint64, link simnet.Link) *chaos {
	c := &chaos{
		rig:    newRig(t, func(s *replication.Settings) { s.Seed, s.RelevantTimeout = seed, 200*time.Millisecond }),
		random: rand.New(rand.NewPCG(seed, 1)), sent: map[string]int{}, heard: map[string]int{},
	}
	c.server.OnTick(func(time.Duration) {
		for i := 0; i < 4 && !c.quiet; i++ {
			c.act()
		}
	})
	c.server.Handle("Hero.ServerCount", c.hear)
	for range 3 {
		p := c.dial(link)
		p.Handle("Hero.ClientCount", c.hear)
		p.OnTick(func(time.Duration) {
			if pawn := p.Pawn(); pawn != nil && !c.quiet && c.random.IntN(3) == 0 {
				c.tell(pawn, "ServerCount")
				pawn.Call("ServerNudge")
			}
		})
		for _, name := range []string{"Stacks", "Plain", "Belts"} {
			p.OnItems("Hero."+name, c.shadowing())
		}
	}
	return c
}

func (c *chaos) tell(o *replication.Object, rpc string) {
	stream := fmt.Sprint(rpc, o.ID())
	check(c.t, "sent", o.Call(rpc, c.sent[stream]), true)
	c.sent[stream]++
}

func (c *chaos) hear(call *replication.Call) {
	stream := fmt.Sprint(call.Name, call.Object.ID())
	check(c.t, stream, call.Get("N").Int(), c.heard[stream])
	c.heard[stream]++
}

// shadowing keeps in each item's Data what the callbacks have told of it. The
// server never marks these items without changing them.
func (c *chaos) shadowing() replication.ItemCallbacks {
	return replication.ItemCallbacks{
		PostAdd: func(it *replication.Item) {
			check(c.t, "told before its add", it.Data, nil)
			it.Data = it.Value().String()
		},
		PostChange: func(it *replication.Item) {
			check(c.t, "a change that is none, or before the add", it.Data == nil || it.Data == it.Value().String(), false)
			it.Data = it.Value().String()
		},
		PreRemove: func(it *replication.Item) {
			check(c.t, "removed as last told", it.Data, any(it.Value().String()))
			check(c.t, "still there", slices.Contains(it.Array().Items(), it), true)
			it.Data = "removed"
		},
	}
}

func pick[T any](random *rand.Rand, list []T) T { return list[random.IntN(len(list))] }

func (c *chaos) act() {
	heroes := slices.DeleteFunc(c.server.Objects(), func(o *replication.Object) bool { return !o.Is("Hero") })
	if len(heroes) == 0 {
		return
	}
	o, n := pick(c.random, heroes), c.random.IntN
	switch n(16) {
	case 0:
		o.Set(pick(c.random, []string{"Gold", "Secret", "Rumour", "Last", "All.Ammo[1]"}), n(3))
	case 1:
		o.Set("All", pick(c.random, []any{everything, nil}))
		o.Set("Target", pick(c.random, []*replication.Object{nil, heroes[0], c.server.Asset(fmt.Sprintf("/Game/Thing%d.Thing", n(9)))}))
	case 2, 3:
		shelves := make([]replication.Fields, n(4))
		for i := range shelves {
			shelves[i] = replication.Fields{"Level": n(2), "Sizes": c.random.Perm(n(3))}
		}
		o.Set("Shelves", shelves)
		o.Set("Numbers", c.random.Perm(n(4)))
	case 4:
		o.SetMovement(replication.Movement{Location: replication.Vector{X: float64(n(3) * 10000)}})
	case 5:
		c.changeActors()
	case 6:
		c.changeSubObjects(o)
	case 7:
		o.Call("MulticastSpark", n(2), c.server.Asset(fmt.Sprintf("/Game/Sparks.Spark%d", n(50))))
		o.Call("MulticastCount", n(2))
	case 8, 9:
		if o.Owned() {
			c.tell(o, "ClientCount")
		}
	default:
		c.changeArray(o, pick(c.random, heroArrays))
	}
}

func (c *chaos) changeActors() {
	if len(c.extras) > 2 {
		c.extras[0].Destroy()
		c.extras = c.extras[1:]
	}
	c.extras = append(c.extras, c.server.Spawn("Champion"))
}

func (c *chaos) changeSubObjects(o *replication.Object) {
	switch subs := o.SubObjects(); {
	case len(subs) > 0 && c.random.IntN(2) == 0:
		pick(c.random, subs).Set("Gold", c.random.IntN(9))
	case len(subs) > 1:
		pick(c.random, subs).Destroy()
	case o.Component("Bag") == nil:
		o.AddComponent("Bag", "Bag")
	default:
		o.AddSubObject("Charm")
	}
}

func (c *chaos) changeArray(o *replication.Object, name string) {
	a, n := o.FastArray(name), c.random.IntN
	var value any = stack{Kind: n(2), Count: n(1 << 30)}
	switch name {
	case "Hits":
		value = replication.Fields{"bCritical": n(2) == 0, "Damage": n(1000), "Bonus": n(2)}
	case "Pages": // one piece, a few, or enough to be promoted
		value = replication.Fields{"Text": strings.Repeat("p", pick(c.random, []int{1, 2, 3, 4, 2000, 8000}))}
	}
	switch choice := n(3); {
	case a.Len() == 0 || choice == 0 && a.Len() < 4:
		a.Add(value).MarkDirty()
	case choice == 1:
		a.Remove(pick(c.random, a.Items()))
		a.MarkDirty()
	default:
		item := pick(c.random, a.Items())
		item.Assign(value)
		item.MarkDirty()
	}
}

// play runs the game, and then lets it come to rest on the same links.
func (c *chaos) play() {
	c.Run(10 * time.Second)
	c.quiet = true
	for _, o := range c.server.Objects() {
		o.SetLocation(replication.Vector{})
	}
	c.Run(25 * time.Second)
}

func describe(hero *replication.Object) string {
	var text strings.Builder
	for _, name := range []string{"Gold", "Last", "Target", "Numbers", "Shelves", "All"} {
		fmt.Fprintln(&text, name, hero.Get(name))
	}
	for _, name := range heroArrays {
		fmt.Fprintln(&text, name, strings.ReplaceAll(items(hero.FastArray(name)), strings.Repeat("p", 1000), "P"))
	}
	for _, sub := range hero.SubObjects() {
		fmt.Fprintln(&text, sub.ID(), sub.Class(), sub.Name(), sub.Get("Gold"))
	}
	return text.String()
}

func TestClientsConvergeOnARoughLink(t *testing.T) {
	for seed := range uint64(30) {
		c := newChaos(t, seed, roughLink)
		c.play()
		for _, p := range c.players {
			check(t, "reason", p.Reason(), "")
			check(t, "objects, less others' controllers", len(p.Objects()), len(c.server.Objects())-2)
			for _, o := range p.Objects() {
				if !o.Is("Hero") {
					continue
				}
				check(t, "hero", describe(o), describe(c.server.Object(o.ID())))
				for _, item := range o.FastArray("Stacks").Items() {
					check(t, "as the callbacks told it", item.Data, any(item.Value().String()))
				}
			}
		}
		check(t, "calls heard", fmt.Sprint(c.heard), fmt.Sprint(c.sent))
		if t.Failed() || len(c.sent) == 0 {
			t.Fatalf("with seed %d", seed)
		}
	}
}

func TestTheSameSeedGivesTheSameBytes(t *testing.T) {
	digest := func(seed uint64) string {
		c, sum := newChaos(t, seed, roughLink), sha256.New()
		c.Tap = func(at time.Duration, src, dst netip.AddrPort, payload []byte) {
			fmt.Fprint(sum, at, src, dst, payload)
		}
		c.Run(5 * time.Second)
		return string(sum.Sum(nil))
	}
	first := digest(1)
	check(t, "equal seeds agree", digest(1) == first, true)
	check(t, "others differ", digest(2) == first, false)
}

// profileOf profiles what passes the server's tap while run does.
func profileOf(r *rig, run func()) *profile.Profile {
	feed := must(profile.NewFeed(profile.Options{Decode: decode.Options{Schema: testSet()}}))
	frame := int64(0)
	r.Tap = func(at time.Duration, src, dst netip.AddrPort, payload []byte) {
		frame++
		check(r.t, "decoding", feed.Datagram(&capture.Datagram{Time: time.Unix(0, 0).Add(at), Src: src, Dst: dst, Payload: payload, Frame: frame}), nil)
	}
	run()
	r.Close()
	return must(feed.Close(capture.Stats{}))
}

func TestTheDecodersProfileEqualsTheServersCount(t *testing.T) {
	for seed := range uint64(9) {
		link := roughLink
		if seed%3 == 0 {
			link = simnet.Link{Latency: roughLink.Latency}
		}
		c := newChaos(t, seed, link)
		p := profileOf(c.rig, c.play)
		count := c.server.Count()

		var costs []replication.Cost
		for _, row := range p.Costs {
			if row.Kind == profile.KindUnattributed {
				t.Errorf("unattributed: %v, %d bits", row.Key, row.Bits)
			} else if row.Direction == profile.Down {
				costs = append(costs, replication.Cost{
					Kind: string(row.Kind), Class: row.Class, Name: row.Name, Count: row.Count, Bits: row.Bits, ValueBits: row.ValueBits, MaxBits: row.MaxBits,
				})
			}
		}
		check(t, "rows", len(costs), len(count.Costs))
		for _, want := range count.Costs {
			if !slices.Contains(costs, want) {
				t.Errorf("the profile lacks %+v", want)
			}
		}
		var categories map[string]int64
		check(t, "categories", json.Unmarshal(must(json.Marshal(p.Totals.Down.Categories)), &categories), nil)
		var sum int64
		for name, bits := range count.Categories {
			check(t, name, categories[name], bits)
			sum += bits
		}
		check(t, "the sum of the categories", sum, count.Bits)
		check(t, "bits", p.Totals.Down.Bits, count.Bits)

		var got, want []string
		for _, conn := range p.Connections {
			got = append(got, fmt.Sprint(conn.Down.ReliablePeak, conn.Down.ResentBunches, conn.Down.LostPackets))
		}
		for _, player := range c.players {
			stats := player.conn.Stats()
			want = append(want, fmt.Sprint(stats.ReliablePeak, stats.ResentBunches, stats.LostPackets))
		}
		slices.Sort(got)
		slices.Sort(want)
		check(t, "peak, resent and lost", fmt.Sprintf("%q", got), fmt.Sprintf("%q", want))
		if t.Failed() {
			t.Fatalf("with seed %d", seed)
		}
	}
}
