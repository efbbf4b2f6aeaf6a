package playback

import (
	"bytes"
	"context"
	"fmt"
	"maps"
	"net/netip"
	"slices"
	"strings"
	"testing"
	"time"

	"repprof/capture"
	"repprof/decode"
	"repprof/internal/simnet"
	"repprof/inventory"
	"repprof/replication"
	"repprof/replication/schema"
)

// A tape is a capture in memory.
type tape struct {
	t      *testing.T
	file   bytes.Buffer
	writer *capture.Writer
}

func newTape(t *testing.T) *tape {
	tp := &tape{t: t}
	tp.writer = capture.NewWriter(&tp.file, "tape.pcap")
	return tp
}

func (tp *tape) tap(at time.Time, src, dst netip.AddrPort, payload []byte) {
	must(tp.t, tp.writer.Write(&capture.Datagram{Time: at, Src: src, Dst: dst, Payload: payload}))
}

func (tp *tape) load(opts decode.Options) (*Recording, error) {
	must(tp.t, tp.writer.Close())
	src, err := capture.NewReader("tape.pcap", &tp.file)
	must(tp.t, err)
	defer src.Close()
	return Load(tp.t.Context(), src, opts)
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// playVirtually is Play on virtual time.
func playVirtually(t *testing.T, r *Recording, server *replication.Server, link simnet.Link, speed float64) Result {
	t.Helper()
	p, network := r.perform(simnet.ServerAddr, speed), simnet.New(99, server)
	var players []*player
	for _, s := range r.scripts {
		client, err := p.newPlayer(s)
		must(t, err)
		network.Join(client, link)
		network.RunUntil(time.Minute, client.Joined)
		players = append(players, client)
	}
	network.RunUntil(10*time.Minute, func() bool {
		return !slices.ContainsFunc(players, func(p *player) bool { return !p.Closed() })
	})
	network.Close()
	for _, client := range players {
		must(t, p.tally(client, false))
	}
	return p.result
}

// watchStacks logs, for each player, its inventory calls and then what it is left with.
func watchStacks(server *replication.Server) map[string][]string {
	log := map[string][]string{}
	for _, rpc := range []string{"ServerAddItem", "ServerRemoveItem"} {
		server.Handle("InventoryComponent."+rpc, func(c *replication.Call) {
			log[c.Conn.Name()] = append(log[c.Conn.Name()], rpc+c.Params().String())
		})
	}
	server.OnLeave(func(c *replication.Conn) {
		for _, item := range c.Pawn().Component("Inventory").FastArray("Inventory").Items() {
			log[c.Name()] = append(log[c.Name()], "left with "+item.Value().String())
		}
	})
	return log
}

// serve runs a fresh server on loopback while play does, and returns its watchStacks.
func serve(t *testing.T, game inventory.Game, tap inventory.Tap, play func(netip.AddrPort) error) map[string][]string {
	server, err := game.NewServer()
	must(t, err)
	log := watchStacks(server)
	socket, err := replication.Listen(":0")
	must(t, err)
	socket.Tap = tap
	addr := socket.Addr()
	ctx, stop := context.WithCancel(t.Context())
	served := make(chan error)
	go func() { served <- socket.Run(ctx, server) }()
	err = play(addr)
	stop()
	must(t, <-served)
	must(t, err)
	return log
}

func TestInventoryPlaysAgainOverSockets(t *testing.T) {
	game, err := inventory.New("inventory")
	must(t, err)
	game.Clients, game.Duration = 6, 3*time.Second
	tp := newTape(t)
	want := serve(t, game, tp.tap, func(addr netip.AddrPort) error {
		_, err := game.Play(t.Context(), addr)
		return err
	})
	recording, err := tp.load(decode.Options{Maps: inventory.Schema})
	must(t, err)
	var result Result
	got := serve(t, game, nil, func(addr netip.AddrPort) (err error) {
		result, err = recording.Play(t.Context(), addr, 4)
		return err
	})
	if result.Joined != len(want) || result.Unmapped+result.Unplayed+len(result.Failures) != 0 {
		t.Errorf("result %+v", result)
	}
	if !strings.Contains(fmt.Sprint(want), "Item{") || !maps.EqualFunc(got, want, slices.Equal) {
		t.Errorf("the second game has\n%v\nand the first had\n%v", got, want)
	}
}

const shop = `
version: 1
classes:
  Shopper:
    parent: Pawn
    rpcs:
      - {name: ServerWave, to: server, reliable: true, params: [{name: Times, type: %s}]}
  Cart:
    parent: Actor
    properties: [{name: Label, type: string}]
    rpcs:
      - {name: ServerLoad, to: server, reliable: true, params: [{name: From, type: object}, {name: Goods, type: array<object>}]}
  Stall: {parent: Actor, properties: [{name: Label, type: string}, {name: Sells, type: object}]}
  Wheel:
    properties: [{name: Label, type: string}]
    rpcs: [{name: ServerOil, to: server, reliable: true, params: []}]
`

// A market is a game whose GUIDs depend on how many objects come before it.
type market struct {
	set      *schema.Set
	settings replication.Settings
	server   *replication.Server
	log      []string
}

func newMarket(t *testing.T, timesType string, decoys, carts int) *market {
	set, err := schema.Parse("shop.yaml", fmt.Appendf(nil, shop, timesType))
	must(t, err)
	compiled, err := set.Compile(43)
	must(t, err)
	m := &market{set: set, settings: replication.Defaults(compiled)}
	m.settings.Map = "/Game/" + timesType
	s := replication.NewServer(m.settings)
	for i := range decoys {
		s.Spawn("Actor")
		s.Asset(fmt.Sprintf("/Game/Decoy.Decoy%d", i))
	}
	for _, goods := range []string{"Figs", "Salt"} {
		stall := s.Spawn("Stall")
		stall.Set("Label", "stall of "+goods)
		stall.Set("Sells", s.Asset("/Game/Goods."+goods))
	}
	s.OnJoin(func(c *replication.Conn) {
		c.Possess(s.Spawn("Shopper"))
		for i := range carts {
			cart := s.Spawn("Cart")
			cart.SetOwner(c.Pawn())
			cart.Set("Label", fmt.Sprintf("%s's cart %d", c.Name(), i))
			for _, side := range []string{"left", "right"} {
				cart.AddSubObject("Wheel").Set("Label", side)
			}
		}
	})
	label := func(o *replication.Object) string { return o.Get("Label").String() }
	s.Handle("Shopper.ServerWave", func(c *replication.Call) { m.log = append(m.log, c.Conn.Name()+" waves "+c.Get("Times").String()) })
	s.Handle("Wheel.ServerOil", func(c *replication.Call) { m.log = append(m.log, label(c.Object.Actor())+" oils "+label(c.Object)) })
	s.Handle("Cart.ServerLoad", func(c *replication.Call) {
		m.log = append(m.log, label(c.Object)+" takes "+c.Get("Goods").Index(0).Object().Name()+" from "+label(c.Get("From").Object()))
	})
	m.server = s
	return m
}

// recordMarket has two shoppers each make three calls, and returns the server's log.
func recordMarket(t *testing.T, opts decode.Options) (*Recording, []string) {
	m, tp := newMarket(t, "uint8", 0, 2), newTape(t)
	network := simnet.New(1, m.server)
	network.Tap = func(at time.Duration, src, dst netip.AddrPort, payload []byte) {
		tp.tap(time.Unix(0, 0).Add(at), src, dst, payload)
	}
	for _, name := range []string{"Ann", "Bo"} {
		m.settings.Name = name
		c := replication.NewClient(m.settings, simnet.ServerAddr)
		network.Join(c, simnet.Link{})
		network.Run(time.Second)
		labelled := func(text string) *replication.Object {
			return nth(c.Objects(), 0, func(o *replication.Object) bool {
				return (o.Is("Cart") || o.Is("Stall")) && o.Get("Label").String() == text
			})
		}
		cart, stall := labelled(name+"'s cart 1"), labelled("stall of Salt")
		cart.Call("ServerLoad", stall, []*replication.Object{stall.Get("Sells").Object()})
		cart.SubObjects()[1].Call("ServerOil")
		c.Pawn().Call("ServerWave", 3)
		network.Run(time.Second)
	}
	network.Close()
	recording, err := tp.load(opts)
	must(t, err)
	slices.Sort(m.log)
	return recording, m.log
}

func marketMaps(t *testing.T) decode.Options {
	return decode.Options{Maps: func(name string) *schema.Set {
		return newMarket(t, strings.TrimPrefix(name, "/Game/"), 0, 0).set
	}}
}

func TestObjectsAreMappedByClassAndOwnership(t *testing.T) {
	recording, want := recordMarket(t, marketMaps(t))
	again := newMarket(t, "uint8", 5, 2)
	result := playVirtually(t, recording, again.server, simnet.Link{Latency: 80 * time.Millisecond, Loss: 0.1}, 1)
	if slices.Sort(again.log); len(want) != 6 || !slices.Equal(again.log, want) || result.Calls != 6 || result.Unmapped != 0 {
		t.Errorf("got %q and %+v, want %q", again.log, result, want)
	}
}

func TestCallsKeepTheirTimes(t *testing.T) {
	recording, _ := recordMarket(t, marketMaps(t))
	first := recording.scripts[0]
	for _, speed := range []float64{0.25, 1, 4} {
		m := newMarket(t, "uint8", 0, 2)
		var joined, waved []time.Duration
		m.server.OnJoin(func(*replication.Conn) { joined = append(joined, m.server.Now()) })
		m.server.Handle("Shopper.ServerWave", func(*replication.Call) { waved = append(waved, m.server.Now()) })
		playVirtually(t, recording, m.server, simnet.Link{}, speed)
		got, want := waved[0]-joined[0], scaled(first.calls[2].at-first.joined, speed)
		if (got - want).Abs() > 4*m.server.Interval() {
			t.Errorf("at speed %v the call came %v after the join, want %v", speed, got, want)
		}
	}
}

func TestCallsThatCannotBeMappedAreCounted(t *testing.T) {
	recording, _ := recordMarket(t, marketMaps(t))
	for name, c := range map[string]struct {
		market *market
		want   map[string]int
	}{
		"a missing object":  {newMarket(t, "uint8", 0, 1), map[string]int{"Cart.ServerLoad": 2, "Wheel.ServerOil": 2}},
		"another signature": {newMarket(t, "int8", 0, 2), map[string]int{"Shopper.ServerWave": 2}},
	} {
		result := playVirtually(t, recording, c.market.server, simnet.Link{}, 1)
		if !maps.Equal(result.UnmappedBy, c.want) || result.Calls+result.Unmapped != 6 || len(c.market.log) != result.Calls {
			t.Errorf("%s: %+v, and the server ran %q", name, result, c.market.log)
		}
	}
}

func TestCallsThatNoSchemaExplainsAreCounted(t *testing.T) {
	recording, _ := recordMarket(t, decode.Options{})
	if result := recording.perform(simnet.ServerAddr, 1).result; result.Unmapped != 6 {
		t.Errorf("result %+v", result)
	}
}

func TestAClientThatIsCutOffIsReported(t *testing.T) {
	recording, _ := recordMarket(t, marketMaps(t))
	m := newMarket(t, "uint8", 0, 2)
	m.server.Validate("Shopper.ServerWave", func(c *replication.Call) bool { return c.Conn.Name() != "Bo" })
	result := playVirtually(t, recording, m.server, simnet.Link{}, 1)
	if want := []string{"c2: Shopper.ServerWave failed validation"}; !slices.Equal(result.Failures, want) {
		t.Errorf("failures %q, want %q", result.Failures, want)
	}
}

func TestASilentServerIsAnError(t *testing.T) {
	recording, _ := recordMarket(t, marketMaps(t))
	m := newMarket(t, "uint8", 0, 2)
	p, network := recording.perform(simnet.ServerAddr, 1), simnet.New(1, m.server)
	client, err := p.newPlayer(recording.scripts[0])
	must(t, err)
	network.Join(client, simnet.Link{Loss: 1})
	network.RunUntil(time.Minute, client.Closed)
	if err := p.tally(client, false); err == nil || !strings.Contains(err.Error(), "did not answer") {
		t.Errorf("error %v", err)
	}
}

func TestCancelAndBadSpeed(t *testing.T) {
	recording, _ := recordMarket(t, marketMaps(t))
	socket, err := replication.Listen(":0")
	must(t, err)
	defer socket.Close()
	if _, err := recording.Play(t.Context(), socket.Addr(), 0); err == nil {
		t.Error("a speed of 0 was taken")
	}
	ctx, cancel := context.WithTimeout(t.Context(), 50*time.Millisecond)
	defer cancel()
	if result, err := recording.Play(ctx, socket.Addr(), 1); err != nil || result.Unplayed != 6 {
		t.Errorf("result %+v, error %v", result, err)
	}
}
