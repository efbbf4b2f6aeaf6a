package profile_test

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"net/netip"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"repprof/budget"
	"repprof/capture"
	"repprof/decode"
	"repprof/decode/internal/handler/handlertest"
	"repprof/decode/internal/iris/iristest"
	"repprof/decode/profile"
	"repprof/internal/testenv"
	"repprof/internal/wire"
)

func TestRealIrisPacketsHaveTheirBatches(t *testing.T) {
	var expected []struct {
		Batches []struct{ Root, Size int64 }
	}
	data, err := os.ReadFile(testenv.Shared(t, "unreal/iris/expected.json"))
	if err == nil {
		err = json.Unmarshal(data, &expected)
	}
	if err != nil {
		t.Fatal(err)
	}
	all := readDatagrams(t, "unreal/iris/updates.pcap")
	opts := profile.Options{Decode: decode.Options{Port: int(all[0].Src.Port())}}
	for _, part := range [][2]int{{0, 5}, {0, 1}, {1, 2}, {2, 3}, {3, 4}, {4, 5}} {
		want := map[profile.Key][2]int64{}
		for _, packet := range expected[part[0]:part[1]] {
			for _, b := range packet.Batches {
				const flagBits = 2 // the size counts them, and they are the batch's header
				key := profile.Key{Kind: profile.KindProperty, Class: fmt.Sprint("object ", b.Root), Name: profile.StateRow, Direction: profile.Down}
				want[key] = [2]int64{want[key][0] + 1, want[key][1] + b.Size - flagBits}
			}
		}
		p := profileDatagrams(t, all[part[0]:part[1]], opts)
		if got := bitsByRow(p); fmt.Sprint(got) != fmt.Sprint(want) || p.Iris.Layout != "5.6" || p.Iris.UnknownClassBits != p.Totals.Categories.Property {
			t.Errorf("packets %v: got %v, want %v; %+v", part, got, want, p.Iris)
		}
	}
}

// irisGame is eight seconds of one client, whose hero has a component. It has
// no handshake, and its ports do not give the server away.
func irisGame(l iristest.Layout) (all []capture.Datagram) {
	server, client := netip.MustParseAddrPort("192.0.2.1:50000"), netip.MustParseAddrPort("192.0.2.2:40000")
	for tick := range 160 {
		down := iristest.Batch{Root: 2, Objects: []iristest.Object{{ID: 2, State: 400}, {ID: 4, State: 100}}}
		if tick == 0 {
			down.Objects[0].Creation = &iristest.Creation{Protocol: 1, Source: 3, Spawned: true}
			down.Objects[1].Creation = &iristest.Creation{Protocol: 2, Source: 5, Spawned: true}
			down.Exports = [][]iristest.Name{
				{{ID: 3, Token: 1, Text: "Default__BP_Hero_C"}, {ID: 7, Token: 2, Text: "/Game/BP_Hero"}}, {{ID: 5, Token: 3, Text: "Backpack"}},
			}
		}
		up := iristest.Batch{Root: 2, Objects: []iristest.Object{{ID: 2, Calls: []iristest.Call{{Descriptor: 1, Function: 7, Reliable: true, Parameters: 90}}}}}
		at := time.Unix(1e9, 0).Add(time.Duration(tick) * 50 * time.Millisecond)
		for i, batch := range []iristest.Batch{down, up} {
			header := wire.PacketHeader{Seq: 100 + tick, Ack: 99 + tick + i, History: [wire.MaxHistoryWords]uint32{^uint32(0)}}
			all = append(all, capture.Datagram{
				Time: at, Frame: int64(len(all) + 1), Src: server, Dst: client,
				Payload: iristest.Datagram(wire.Latest(), header, l.Bunch(iristest.Bunch{Batches: []iristest.Batch{batch}})),
			})
			server, client = client, server
		}
	}
	return all
}

func TestAnIrisGameIsFoundAndAddsUp(t *testing.T) {
	for _, l := range []iristest.Layout{{Minor: 5}, {Minor: 6}, {Minor: 8}, {Minor: 6, Sizes: true}} {
		all := through(irisGame(l), handlertest.GCMByte(1))
		p := profileDatagrams(t, all, profile.Options{Decode: decode.Options{KeyFile: handlertest.KeyFile(t, 1)}})
		var rows []string
		for _, c := range p.Costs {
			rows = append(rows, fmt.Sprint(c.Direction, " ", c.Subject(), " ", c.Count, " ", c.ReliableCount))
		}
		want := []string{"down BP_Hero_C.(state) 160 0", "up BP_Hero_C.#1:7 160 160"}
		if l.Sizes {
			want = append(want, "down Backpack.(state) 160 0")
		}
		if !slices.Equal(rows, want) || p.Iris.Layout != fmt.Sprint("5.", l.Minor) || (p.Iris.CombinedBits == 0) != l.Sizes {
			t.Errorf("%+v: %q, %+v", l, rows, p.Iris)
		}
		// All but the stream's header and the bunch's belongs to the actor.
		hero, down := p.Actors[0], p.Totals.Down
		if hero.Opens != 1 || hero.Instances < 0.99 || hero.Bits+down.Unowned.Sum() != down.Bits || down.Unowned.BlockHeader > 160*42 || down.Unowned.Export != 0 {
			t.Errorf("%+v: the actor is %+v, and no actor has %+v", l, hero.Categories, down.Unowned)
		}
		if !slices.ContainsFunc(p.Exports, func(e profile.Export) bool { return e.Path == "/Game/BP_Hero.Default__BP_Hero_C" }) {
			t.Errorf("%+v: the exports are %+v", l, p.Exports)
		}
		if drawn := fmt.Sprint(p.Samples); !strings.Contains(drawn, "BP_Hero_C.(state)") || strings.Contains(drawn, "control") || strings.Contains(drawn, "not read") {
			t.Errorf("%+v: the packets are drawn as %s", l, drawn)
		}
		if text, err := budget.Draft(p, 0.1); err != nil || !strings.Contains(string(text), "actor: BP_Hero_C") {
			t.Errorf("%+v: %v, and a draft of\n%s", l, err, text)
		}
		for _, f := range budget.Findings(p) {
			if f.ID != "incomplete-capture" {
				t.Errorf("%+v: %s: %s", l, f.ID, f.Message)
			}
		}
	}
}

func TestNoRulePassesOnWhatAStateHides(t *testing.T) {
	opts := profile.Options{Warmup: time.Second}
	combined := profileDatagrams(t, irisGame(iristest.Layout{Minor: 6}), opts)
	sized := profileDatagrams(t, irisGame(iristest.Layout{Minor: 6, Sizes: true}), opts)
	late := profileDatagrams(t, irisGame(iristest.Layout{Minor: 6})[2:], opts)
	for _, test := range []struct {
		p           *profile.Profile
		rule, limit string
		want        budget.Status
	}{
		{combined, `actor: "BP_Hero*"`, "2 kB/s", budget.Passed},
		{combined, `actor: "BP_Hero*"`, "1 kB/s", budget.Failed},
		{combined, `connection: "*"`, "9 kB/s", budget.Passed},
		{combined, `property: "*"`, "9 kB/s", budget.Unsure},
		{combined, `rpc: "*"`, "9 kB/s", budget.Unsure},
		{combined, `struct: "*"`, "9 kB/s", budget.Unsure},
		{combined, `class: Backpack`, "9 kB/s", budget.Unsure},
		{sized, `class: Backpack`, "1 kB/s", budget.Passed},
		{sized, `class: Backpack`, "100 B/s", budget.Failed},
		{sized, `property: "Backpack.*"`, "9 kB/s", budget.Unsure},
		{late, `actor: "BP_Hero*"`, "1 kB/s", budget.Unsure},
	} {
		b, err := budget.Parse("budget.yaml", fmt.Appendf(nil, "version: 1\nallow_incomplete: true\nrules: [{%s, max_mean_rate: %s}]", test.rule, test.limit))
		if err != nil {
			t.Fatal(err)
		}
		if v := b.Check(budget.Input{Profile: test.p}); v.Status != test.want {
			t.Errorf("%s within %s: got %v, want %v: %+v", test.rule, test.limit, v.Status, test.want, v.Results)
		}
	}
}

func TestIrisOfNoKnownLayoutIsUnreadable(t *testing.T) {
	all := irisGame(iristest.Layout{Minor: 6})
	for _, d := range all[2:] {
		d.Payload[15] ^= 0xFF // in the count of batches
	}
	if p := profileDatagrams(t, all, profile.Options{}); p.Gaps.UnreadableCause != "iris" || !strings.Contains(said(p), "layout") {
		t.Errorf("%+v: %s", p.Gaps, said(p))
	}
}

func TestDamagedIrisBunchesStillAddUp(t *testing.T) {
	server, client := netip.MustParseAddrPort("192.0.2.1:7777"), netip.MustParseAddrPort("192.0.2.2:40000")
	for seed, l := range []iristest.Layout{{Minor: 5}, {Minor: 6}, {Minor: 6, Sizes: true}, {Minor: 8, Sizes: true, Sentinels: true}} {
		random := rand.New(rand.NewPCG(uint64(seed), 0))
		id := func() uint64 { return random.Uint64N(12) }
		object := func(id uint64) iristest.Object {
			o := iristest.Object{ID: id, End: random.Uint64N(8) & random.Uint64N(8), State: 40 * random.IntN(2)}
			if random.IntN(3) == 0 {
				o.Creation = &iristest.Creation{Protocol: id % 3, Source: 21 + 2*(id%3), Spawned: id%2 == 0}
			}
			o.Calls = []iristest.Call{{Object: id + 1, SubObject: random.Uint64N(12), Function: 2, Parameters: 9}}
			return o
		}
		batch := func() iristest.Batch {
			root, name := id(), iristest.Name{ID: 21 + 2*(id()%2), Token: 1 + id(), Text: fmt.Sprint("Default__C", id(), "_C")}
			return iristest.Batch{Root: root, Objects: []iristest.Object{object(root), object(id())}, Exports: [][]iristest.Name{{name}}}
		}
		var all []capture.Datagram
		for tick := range 3000 {
			large := batch()
			large.Objects[0].State = 1500
			parts := l.Huge(uint64(2*tick), large)
			payload := l.Bunch(iristest.Bunch{
				Destroys: []uint64{id()}, Batches: []iristest.Batch{batch(), {Objects: []iristest.Object{{Parts: parts[random.IntN(2):]}}}},
			})
			header := wire.PacketHeader{Seq: 100 + tick - 3*(random.IntN(20)/19), Ack: 99}
			data := iristest.Datagram(wire.Latest(), header, payload)
			if tick > 50 && tick%3 == 0 {
				data[16+random.IntN(len(data)-17)] ^= 1 << random.IntN(8)
			}
			all = append(all, capture.Datagram{Time: time.Unix(1e9, int64(tick)*2e7), Frame: int64(tick + 1), Src: server, Dst: client, Payload: data})
		}
		p := checked(t, profileDatagrams(t, all, profile.Options{Decode: decode.Options{Port: 7777}}))
		owned := p.Totals.Down.Unowned.Sum()
		for _, a := range p.Actors {
			owned += a.Bits
		}
		if owned != p.Totals.Bits || p.Iris.StateBits < p.Totals.Bits/4 {
			t.Errorf("%+v: the owners have %d bits of %d; %+v", l, owned, p.Totals.Bits, p.Iris)
		}
	}
}
