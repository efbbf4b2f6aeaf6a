package replication_test

import (
	"net/netip"
	"strconv"
	"testing"
	"time"

	"repprof/internal/simnet"
	"repprof/internal/wire"
	"repprof/replication"
	"repprof/replication/internal/transport"
	"repprof/replication/schema"
)

func speaking(netVersion int) func(*replication.Settings) {
	return func(s *replication.Settings) { *s = replication.Defaults(must(testSet().Compile(netVersion))) }
}

func TestEveryReleaseLogsInAndReplicates(t *testing.T) {
	for _, release := range schema.Releases() {
		t.Run(release.Engine, func(t *testing.T) {
			r := newRig(t, speaking(release.NetVersion))
			p := r.join()
			p.hero.Set("Numbers", make([]int, 2000)) // in pieces
			p.hero.Set("Gold", 7)
			r.settle()
			check(t, "gold", p.Pawn().Get("Gold").Int(), 7)
			check(t, "numbers", p.Pawn().Get("Numbers").Len(), 2000)
		})
	}
}

func TestAClientOfAnotherReleaseIsTurnedAway(t *testing.T) {
	r := newRig(t, speaking(43))
	speaking(42)(&r.settings)
	p := r.dial(simnet.Link{})
	r.settle()
	check(t, "reason", p.Reason(), "the server has another network version")
}

// While the client's acks are lost, more packets reach it than its history holds.
func TestResynchronisingLosesNoAck(t *testing.T) {
	r := newRig(t, speaking(44))
	p := r.join()
	var want []string
	p.Handle("Hero.ClientCount", func(c *replication.Call) { r.note(c.Get("N").Int()) })
	d, resyncing := wire.Stock(44), 0
	p.host.Tap = func(_ time.Duration, src, _ netip.AddrPort, payload []byte) {
		in, h := transport.Inbox{Dialect: &d}, wire.PacketHeader{}
		in.Open(payload)
		if h.Read(&in.Reader, &d, src == simnet.ServerAddr); h.Resyncing {
			resyncing++
		}
		if !h.Anchored() {
			t.Errorf("the anchor is wrong in %+v", h)
		}
	}
	p.host.Up.Loss = 1
	for n := range 300 {
		p.hero.Call("ClientCount", n)
		want = append(want, strconv.Itoa(n))
		r.frames(1)
	}
	received := len(r.log)
	if received > wire.HistoryBits || resyncing == 0 {
		t.Fatalf("%d calls arrived, and %d packets resynchronise", received, resyncing)
	}
	p.host.Up.Loss = 0
	r.expect(want...)
	if resent := p.conn.Stats().ResentBunches; resent < int64(300-received) || resent > int64(2*(300-received)) {
		t.Errorf("%d calls were discarded, and %d sent again", 300-received, resent)
	}
	resyncing = 0
	r.settle()
	check(t, "packets that still resynchronise", resyncing, 0)
}
