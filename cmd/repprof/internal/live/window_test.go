package live

import (
	"math"
	"strings"
	"testing"

	"repprof/capture"
	"repprof/decode/profile"
)

// A play is a profile of two clients that grows a second at a time.
type play struct{ profile.Profile }

func newPlay() *play {
	p := new(play)
	p.Timeline.BucketSeconds, p.Limits.ReliableBuffer = 1, 512
	p.Connections = []profile.Connection{{ID: "c1"}, {ID: "c2"}}
	for _, name := range []string{"Early", "Late"} {
		p.Costs = append(p.Costs, profile.Cost{Key: profile.Key{Kind: profile.KindProperty, Class: "Pawn", Name: name, Direction: profile.Down}})
	}
	return p
}

// second sends a row in ten packets to c1, and in twice the bits to c2.
func (p *play) second(row int, bits, depth int64) {
	const header = 100
	p.DurationSeconds++
	for i := range p.Connections {
		c, sent := &p.Connections[i], bits*int64(i+1)
		c.Seconds++
		c.Down.Bits += sent + header
		c.Down.Depth.Values = append(c.Down.Depth.Values, depth*int64(i))
		p.ClientSeconds++
		p.Totals.Packets += 10
		p.Totals.Down.Categories.Property += sent
		p.Totals.Down.Categories.PacketHeader += header
		p.Costs[row].Bits += sent
		p.Costs[row].Count += 10
	}
}

func TestRatesCoverOnlyTheLastSeconds(t *testing.T) {
	var w window
	var m *Moment
	p := newPlay()
	look := func() { m = w.moment(&p.Profile, capture.Stats{Datagrams: p.Totals.Packets}) }
	for range 20 {
		p.second(0, 80_000, 400)
		look()
	}
	if m.Deepest != (Buffer{400, 512, "c2"}) || m.Down.Rate != 120_100 {
		t.Errorf("at first: %+v", m)
	}
	for range 5 {
		p.second(1, 1000, 3)
		look()
	}
	if len(m.Down.Rows) != 1 || m.Down.Rows[0] != (Row{Name: "Pawn.Late", Rate: 1500, Sends: 10, MeanBits: 150}) ||
		m.Down.Overhead != 100 || m.Down.Rate != 1600 || m.Window != 5 || m.Deepest.Depth != 3 {
		t.Errorf("later: %+v", m)
	}
	if len(m.Clients) != 2 || m.Clients[0] != (Client{Name: "c2", Down: 2100, Depth: 3}) || m.Clients[1].Down != 1100 {
		t.Errorf("clients: %+v", m.Clients)
	}
	p.Connections[1].Close = profile.ClosedByClient
	if look(); len(m.Clients) != 1 {
		t.Errorf("after a close: %+v", m.Clients)
	}
	for range quietLooks {
		look()
	}
	if !strings.HasPrefix(m.Waiting, "No packet has come for") || m.Stalled == 0 || len(m.Clients) > 0 || math.IsNaN(m.Down.Rate) {
		t.Errorf("in silence: %+v", m)
	}
	w.end()
	if look(); m.Deepest.Depth != 3 || m.Down.Rate != 1600 {
		t.Errorf("at the end: %+v", m)
	}
}
