package decode

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"net/netip"
	"strings"
	"testing"

	"repprof/capture"
	"repprof/decode/internal/route"
	"repprof/decode/span"
	"repprof/internal/wire"
)

type datagram = capture.Datagram

// play is a short game with what tells net versions apart.
func (c *session) play() {
	c.send(down, c.open(3, "PlayerController", uintN(0, 8), uintN(0, wire.ControllerBits(c.dialect.NetVersion)-8), c.properties(packed(13), packed(6)))...)
	c.send(down, c.open(4, "Chest")...)
	movement, playerState := uint64(12), uint64(17)
	if c.dialect.NetVersion < 30 {
		movement = 6
	}
	if c.dialect.NetVersion >= 42 {
		playerState = 18
	}
	c.send(down, c.open(5, "Pawn", c.properties(packed(playerState), packed(200)))...)
	for range 20 {
		c.send(down, unreliable(4, c.gold()), unreliable(5, c.properties(packed(movement), c.movement(false))))
		c.send(up)
	}
}

func TestDialects(t *testing.T) {
	dialects := map[string]func(*wire.Dialect){
		"stock":            func(*wire.Dialect) {},
		"idle handler":     func(d *wire.Dialect) { d.PrefixBits = 1 },
		"prefix bytes":     func(d *wire.Dialect) { d.PrefixBits = 17 },
		"after history":    func(d *wire.Dialect) { d.AfterHistoryBits = 16 },
		"large packets":    func(d *wire.Dialect) { d.BunchLengthBound = 1 << 14 },
		"no handlers":      func(d *wire.Dialect) { d.Handlers, d.SessionIDs, d.NetVersion = false, false, 17 },
		"old, with magic":  func(d *wire.Dialect) { d.MagicBits, d.SessionIDs, d.NetVersion = 5, false, 17 },
		"5.0 with a flag":  func(d *wire.Dialect) { d.SessionIDs, d.NetVersion, d.PrefixBits = false, 23, 1 },
		"magic and prefix": func(d *wire.Dialect) { d.MagicBits, d.PrefixBits = 8, 2 },
	}
	for magic := 1; magic <= 32; magic++ {
		dialects[fmt.Sprint("magic ", magic)] = func(d *wire.Dialect) { d.MagicBits = magic }
	}
	for _, v := range []int{14, 16, 17, 23, 30, 32, 34, 36, 42} {
		dialects[fmt.Sprint("net version ", v)] = func(d *wire.Dialect) { d.NetVersion, d.SessionIDs = v, v >= 30 }
	}
	for name, change := range dialects {
		t.Run(name, func(t *testing.T) {
			s := newScript(t)
			change(&s.dialect)
			want := s.dialect
			s.dialect.Magic = 0xa5c3f1e7
			s.join(5000).play()
			got := s.decode(withSchema(t))
			found := got.summary.Servers[0]
			if found.Oldest > want.NetVersion || found.Newest < want.NetVersion || found.Addr != serverAddr || found.Unreadable != "" {
				t.Errorf("found %+v", found)
			}
			if want.NetVersion = found.Dialect.NetVersion; found.Dialect != want {
				t.Errorf("found %+v, want %+v", found.Dialect, want)
			}
			if got.categories[span.Unattributed] != 0 || got.row("property Pawn.ReplicatedMovement down").Count != 20 || got.conns[0].Late {
				t.Errorf("rows %v, late %v", got.rows, got.conns[0].Late)
			}
		})
	}
}

func TestServerIsFoundWithoutHandshakeOrUsualPort(t *testing.T) {
	s := newScript(t)
	s.join(80).play()
	s.datagrams = s.datagrams[7:]
	for i := range s.datagrams {
		for _, addr := range []*netip.AddrPort{&s.datagrams[i].Src, &s.datagrams[i].Dst} {
			if *addr == serverAddr {
				*addr = netip.AddrPortFrom(addr.Addr(), 60000)
			}
		}
	}
	if got := s.decode(withSchema(t)); got.summary.Servers[0].Addr.Port() != 60000 || got.row(goldRow).Count != 20 {
		t.Errorf("server %v, rows %v", got.summary.Servers[0].Addr, got.rows)
	}
}

func noise(random *rand.Rand) []byte {
	data := make([]byte, 1+random.IntN(200))
	for i := range data {
		data[i] = byte(random.Uint32())
	}
	return data
}

func TestRandomBytesAfterAHandshake(t *testing.T) {
	for seed := range uint64(20) {
		random := rand.New(rand.NewPCG(seed, 0))
		c := newScript(t).session(5000, 100, 200).handshake()
		count := []int{3, 40, 2000}[seed%3]
		for i := range count {
			c.record(span.Direction(i%2), noise(random))
		}
		got := c.decode(withSchema(t))
		if s := got.summary.Servers[0]; s.Unreadable != "encryption" || got.packets != 4+count || len(got.conns) != 1 {
			t.Errorf("seed %d: %d packets of %d connections, %+v", seed, got.packets, len(got.conns), s)
		}
		for key := range got.rows {
			if !strings.HasPrefix(key, "unattributed") {
				t.Errorf("seed %d: invented %s", seed, key)
			}
		}
	}
}

func TestCausesOfUnreadable(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 0))
	for cause, play := range map[string]func(*session){
		"compression": func(c *session) {
			c.send(down)
			c.send(up)
			c.record(down, append(noise(random), noise(random)...))
			c.miss(down)
		},
		"iris": func(c *session) {
			b := c.numbered(down, unreliable(2, uintN(5, 60)))
			b.Name = wire.NameDataStream
			c.send(down, b)
		},
		"dialect": func(c *session) {
			_, payload := c.build(down)
			c.record(down, append(append(payload[:9], noise(random)...), 0xff))
		},
	} {
		c := newScript(t).join(5000)
		for range 60 {
			play(c)
		}
		if got := c.decode(Options{}).summary.Servers[0].Unreadable; got != cause {
			t.Errorf("got %q, want %q", got, cause)
		}
	}
}

func TestOneBadPacketCostsOnlyItself(t *testing.T) {
	c := chest(t)
	c.send(down, unreliable(3, c.gold()))
	c.record(down, []byte{1, 2, 3, 0})
	c.send(down, unreliable(3, c.gold()), unreliable(3, uintN(3, 5)))
	got := c.decode(withSchema(t))
	got.wantRows(map[string]int{goldRow: 80, "unattributed (packets).packet does not parse down": 32, "unattributed Chest.bunch does not parse down": 5})
	if cause := got.summary.Servers[0].Unreadable; cause != "" {
		t.Errorf("unreadable: %s", cause)
	}
}

func (s *script) strangers(flows, each int) {
	random := rand.New(rand.NewPCG(2, 0))
	for i := range flows {
		c := s.session(uint16(i), 0, 0)
		c.client = netip.AddrPortFrom(netip.AddrFrom4([4]byte{10, byte(i >> 16), byte(i >> 8), byte(i)}), 53)
		for k := range each {
			c.record(span.Direction(k%2), noise(random))
		}
	}
}

func TestOtherTrafficIsLeftAside(t *testing.T) {
	s := newScript(t)
	s.strangers(100, 50)
	s.join(5000).play()
	game := len(s.datagrams) - 5000
	s.strangers(route.MaxFlows+1000, 1)
	got := s.decode(withSchema(t))
	if got.packets != game || got.summary.OtherDatagrams != int64(len(s.datagrams)-game) || !got.summary.Start.Equal(s.datagrams[5000].Time) {
		t.Errorf("%d of %d packets, %+v", got.packets, game, got.summary)
	}
}

func TestNoGame(t *testing.T) {
	s := newScript(t)
	s.strangers(3, 40)
	if _, err := s.tryDecode(Options{}); !errors.Is(err, ErrNoGame) || !strings.Contains(err.Error(), "120 UDP datagrams") {
		t.Errorf("got %v", err)
	}
	s.join(5000).play()
	if _, err := s.tryDecode(Options{Port: 9}); !errors.Is(err, ErrNoGame) || !strings.Contains(err.Error(), "port 9") {
		t.Errorf("got %v", err)
	}
}

func TestChoosingAConnection(t *testing.T) {
	s := newScript(t)
	s.join(5000).play()
	s.join(5001).play()
	for choice, want := range map[string]int{"": 2, "c2": 1, "198.51.100.9:5001": 1, "198.51.100.9": 2} {
		got := s.decode(Options{Connection: choice})
		if len(got.conns) != want || got.conns[want-1].Index != 1 || got.conns[0].Server.Dialect.NetVersion != 43 {
			t.Errorf("%q: got %+v", choice, got.conns)
		}
	}
	for choice, want := range map[string]string{"c3": "c1 to c2", "bob": "should be an id"} {
		if _, err := s.tryDecode(Options{Connection: choice}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v", choice, err)
		}
	}
}
