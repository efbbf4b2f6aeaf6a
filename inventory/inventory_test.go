package inventory_test

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"log"
	"math"
	"net"
	"net/netip"
	"strings"
	"sync"
	"testing"
	"time"

	"repprof/inventory"
	"repprof/replication"
)

func newGame(t testing.TB, scenario string) inventory.Game {
	t.Helper()
	g, err := inventory.New(scenario)
	if err != nil {
		t.Fatal(err)
	}
	return g
}

func ExampleGame_Simulate() {
	game, err := inventory.New("huge-inventory")
	if err != nil {
		log.Fatal(err)
	}
	game.Clients = 1
	outcome, err := game.Simulate(context.Background(), nil)
	if err != nil {
		log.Fatal(err)
	}
	for _, r := range outcome.BotRefusals {
		fmt.Println("refused:", r.Name, r.Count)
	}
	// Output: refused: StashComponent.ServerSaveStash 1
}

func TestTheSeedDecidesEveryByte(t *testing.T) {
	for _, s := range inventory.Scenarios() {
		digest := func(seed uint64) string {
			g, hash := newGame(t, s.Name), sha256.New()
			g.Seed, g.Clients, g.Duration, g.Loss = seed, 3, 3*time.Second, 0.1
			if _, err := g.Simulate(t.Context(), func(at time.Time, src, dst netip.AddrPort, payload []byte) {
				fmt.Fprintln(hash, at.UnixNano(), src, dst, len(payload))
				hash.Write(payload)
			}); err != nil {
				t.Fatal(err)
			}
			return string(hash.Sum(nil))
		}
		if first := digest(5); first != digest(5) || first == digest(6) {
			t.Errorf("%s: one seed gives different traffic, or two seeds the same", s.Name)
		}
	}
}

func TestAGameThatCannotBePlayed(t *testing.T) {
	for want, spoil := range map[string]func(*inventory.Game){
		"did you mean":     func(g *inventory.Game) { g.Scenario = "plain-aray" },
		"not 0":            func(g *inventory.Game) { g.Clients = 0 },
		"not 1001":         func(g *inventory.Game) { g.Clients = 1001 },
		"cannot be -1s":    func(g *inventory.Game) { g.Duration = -time.Second },
		"needs a duration": func(g *inventory.Game) { g.Duration = 0 },
		"negative":         func(g *inventory.Game) { g.Jitter = -1 },
		"not NaN":          func(g *inventory.Game) { g.Loss = math.NaN() },
	} {
		g := newGame(t, "inventory")
		spoil(&g)
		if _, err := g.Simulate(t.Context(), nil); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want an error with %q", err, want)
		}
	}
}

func TestASimulationEndsWithItsContext(t *testing.T) {
	g := newGame(t, "inventory")
	g.Duration = 1000 * time.Hour
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	if _, err := g.Simulate(ctx, func(time.Time, netip.AddrPort, netip.AddrPort, []byte) { cancel() }); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}

// serve runs a server on loopback until stop is called. It closes busy once each
// of some clients has sent more than a login takes.
func serve(t *testing.T, g inventory.Game) (addr netip.AddrPort, busy <-chan struct{}, stop func() *inventory.Outcome) {
	socket, err := replication.Listen("127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	const enough = 40
	addr = socket.Addr()
	packets, waiting, ready := map[netip.AddrPort]int{}, g.Clients, make(chan struct{})
	socket.Tap = func(_ time.Time, src, _ netip.AddrPort, _ []byte) {
		if packets[src]++; src != addr && packets[src] == enough {
			if waiting--; waiting == 0 {
				close(ready)
			}
		}
	}
	ctx, cancel := context.WithCancel(t.Context())
	ended := make(chan *inventory.Outcome, 1)
	go func() {
		g.Duration = 0
		outcome, err := g.Serve(ctx, socket)
		if err != nil {
			t.Error(err)
		}
		ended <- outcome
	}()
	return addr, ready, func() *inventory.Outcome { cancel(); return <-ended }
}

func TestBotsPlayOnSockets(t *testing.T) {
	t.Parallel()
	g := newGame(t, "match")
	g.Clients, g.Duration = 3, time.Minute
	addr, busy, stop := serve(t, g)
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	go func() {
		select {
		case <-busy:
			cancel()
		case <-ctx.Done():
		}
	}()
	played, err := g.Play(ctx, addr)
	served := stop()
	if err != nil || played.Joined != 3 || served.Joined != 3 || len(played.Disconnects) > 0 {
		t.Errorf("the bots: %+v, %v; the server: %+v", played, err, served)
	}
}

func TestBotsNoticeAnotherGame(t *testing.T) {
	t.Parallel()
	other := newGame(t, "plain-array")
	other.WithFix = true
	addr, _, stop := serve(t, other)
	defer stop()
	_, err := newGame(t, "inventory").Play(t.Context(), addr)
	if err == nil || err.Error() != "the server plays plain-array with its fix" {
		t.Errorf("got %v", err)
	}
}

func TestBotsFollowAServerOverOneConnectionEach(t *testing.T) {
	t.Parallel()
	theirs := newGame(t, "pickup-race")
	theirs.Clients, theirs.Duration, theirs.WithFix = 1, time.Minute, true
	// A second connection would also count, had it only logged in.
	var clients sync.Map
	socket, err := replication.Listen("127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	addr := socket.Addr()
	socket.Tap = func(_ time.Time, src, _ netip.AddrPort, _ []byte) {
		if src != addr {
			clients.Store(src, true)
		}
	}
	server, err := theirs.NewServer()
	if err != nil {
		t.Fatal(err)
	}
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	server.Handle("SlotInventoryComponent.ServerPickUp", func(*replication.Call) { cancel() })
	go socket.Run(t.Context(), server)

	played, err := newGame(t, "inventory").Follow(ctx, addr, func(scenario string, withFix bool) (inventory.Game, error) {
		if scenario != theirs.Scenario || !withFix {
			t.Errorf("told of %s, with its fix: %v", scenario, withFix)
		}
		return theirs, nil
	})
	if err != nil || played.Joined != 1 || ctx.Err() == nil {
		t.Fatalf("no bot picked anything up: %+v, %v", played, err)
	}
	connections := 0
	for range clients.Range {
		connections++
	}
	if connections != 1 {
		t.Errorf("one bot made %d connections", connections)
	}
}

func TestBotsNoticeAServerThatOnlyNamesTheirMap(t *testing.T) {
	t.Parallel()
	const mapName = "/Game/RepProf/V1/Inventory"
	classes, err := inventory.Schema(mapName).Compile(43)
	if err != nil {
		t.Fatal(err)
	}
	settings := replication.Defaults(classes)
	settings.Map = mapName
	server := replication.NewServer(settings)
	server.OnJoin(func(c *replication.Conn) { c.Possess(server.Spawn("Pawn")) })
	socket, err := replication.Listen("127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	go socket.Run(t.Context(), server)
	g := newGame(t, "inventory")
	g.Duration = time.Minute
	if _, err := g.Play(t.Context(), socket.Addr()); err == nil || !strings.Contains(err.Error(), "plays another game") {
		t.Errorf("got %v", err)
	}
}

func TestBotsNoticeThatNobodyAnswers(t *testing.T) {
	silent, err := net.ListenUDP("udp4", &net.UDPAddr{IP: net.IPv4(127, 0, 0, 1)})
	if err != nil {
		t.Fatal(err)
	}
	defer silent.Close()
	g := newGame(t, "inventory")
	g.Duration = 100 * time.Millisecond
	if _, err := g.Play(t.Context(), silent.LocalAddr().(*net.UDPAddr).AddrPort()); err == nil || !strings.Contains(err.Error(), "no server answered") {
		t.Errorf("got %v", err)
	}
}
