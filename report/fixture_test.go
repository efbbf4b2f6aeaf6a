package report_test

import (
	"bytes"
	"fmt"
	"io"
	"testing"

	"repprof/budget"
	"repprof/decode/profile"
)

// The made-up profile has 2 clients for 20 s, so 320,000 bits are 1 kB/s a client.
const (
	buckets = 20
	kBs     = 320_000
)

// spread shares bits evenly among the buckets from first up to end.
func spread(bits int64, first, end int) profile.Series {
	s := profile.Series{First: first}
	for range end - first {
		s.Values = append(s.Values, bits/int64(end-first))
	}
	return s
}

// madeUp returns a valid profile with something in every section, and passes
// each name through rename. Movement leads overall, and the RPC in the last 5 s.
func madeUp(t testing.TB, rename func(string) string) *profile.Profile {
	t.Helper()
	row := func(kind profile.Kind, class, name string, d profile.Direction, bits, count int64, first int) profile.Cost {
		return profile.Cost{Key: profile.Key{Kind: kind, Class: rename(class), Name: rename(name), Direction: d},
			Usage:     profile.Usage{Count: count, Bits: bits, MaxBits: 2 * bits / count, P99Bits: bits / count},
			ValueBits: bits - 8*count, Instances: 2, Series: spread(bits, first, buckets)}
	}
	costs := []profile.Cost{
		row(profile.KindProperty, "Hero", "Movement", profile.Down, 6*kBs, 16000, 0),
		row(profile.KindFastArray, "Bag", "Items", profile.Down, 4*kBs, 400, 0),
		row(profile.KindRPC, "Hero", "MulticastHit", profile.Down, 3*kBs, 2000, 15),
		row(profile.KindRPC, "Hero", "ServerMove", profile.Up, 2*kBs, 2400, 0),
		row(profile.KindUnattributed, "Door", "unknown class", profile.Down, kBs, 100, 0),
	}
	costs[0].Inferred = true
	costs[1].Source = rename("Bag.h") + ":12"
	costs[1].Members = []profile.Member{{Name: rename("Label"), Count: 400, Bits: 2 * kBs}, {Name: rename("Quantity"), Count: 400, Bits: kBs}}
	costs[1].FastArray = &profile.FastArray{Adds: 30, Changes: 370, Deletes: 5, HeaderBits: 57600, DeleteBits: 160,
		ItemBits: 4*kBs - 57760, WholeBits: 40 * kBs, MaxItems: 25}
	hit, items := costs[2].Subject(), costs[1].Subject()
	at := profile.Place{Connection: "c2", Packet: 812, Seconds: 18}
	down := profile.Categories{Property: 6 * kBs, FastArray: 4 * kBs, RPC: 3 * kBs, Unattributed: kBs,
		PacketHeader: 3 * kBs, BunchHeader: kBs, Export: 2 * kBs}
	up := profile.Categories{RPC: 2 * kBs, PacketHeader: 2 * kBs}
	all := down
	all.RPC, all.PacketHeader = all.RPC+up.RPC, all.PacketHeader+up.PacketHeader

	p := &profile.Profile{Format: profile.Format, Version: profile.Version, DurationSeconds: 20, ClientSeconds: 40, SteadySeconds: 40,
		Source: profile.Source{Kind: profile.SourceCapture, Files: []string{rename("match.pcap")}},
		Engine: profile.Engine{Release: "5.7", NetVersion: 43, Detected: true},
		Limits: profile.Limits{ReliableBuffer: 512, MaxBunchBytes: 65536, FastArrayChanges: 2048, ClientRate: 100_000},
		Totals: profile.Totals{Packets: 2400, Bits: all.Sum(), Categories: all, Connections: 2, MostConnections: 2,
			Down: profile.Traffic{Categories: down, Usage: profile.Usage{Count: 1200, Bits: down.Sum(), Worst: profile.Worst{
				MeanRate: profile.Figure{Value: 240_000, Place: at}, PeakRate: profile.Figure{Value: 400_000, Place: at}}}},
			Up: profile.Traffic{Categories: up, Usage: profile.Usage{Count: 1200, Bits: up.Sum()}}},
		Costs:   costs,
		Structs: []profile.Struct{{Name: rename("Item"), Count: 400, Bits: 3 * kBs, Down: profile.Usage{Count: 400, Bits: 3 * kBs}}},
		Timeline: profile.Timeline{BucketSeconds: 1, Buckets: buckets, ClientMillis: spread(40_000, 0, buckets),
			Down:  profile.Lane{Overhead: spread(6*kBs, 0, buckets), Depth: spread(480*5, 15, buckets)},
			Up:    profile.Lane{Overhead: spread(up.PacketHeader, 0, buckets)},
			Marks: []profile.Mark{{Kind: profile.MarkMap, Text: rename("Arena")}, {Kind: profile.MarkLeave, Place: at}}},
		Buffers: []profile.Buffer{{Place: at, Direction: profile.Down, Class: rename("Hero"), Depth: 480,
			Contents: []profile.Content{{Subject: hit, Kind: profile.KindRPC, Count: 471, Bits: 9000}}}},
		Bunches: []profile.Bunch{{Place: at, Direction: profile.Down, Bits: 6400, Pieces: 1,
			Contents: []profile.Content{{Subject: items, Kind: profile.KindFastArray, Count: 1, Bits: 6400}}}},
		Samples: []profile.Sample{{Place: at, Direction: profile.Down, Bits: 800, Subject: hit, Parts: []profile.Part{
			{Kind: "packet_header", Bits: 200}, {Kind: "bunch", Bits: 600, Parts: []profile.Part{
				{Kind: "bunch_header", Bits: 120}, {Kind: "rpc", Name: hit, Bits: 480}}}}}},
	}
	for i, share := range []int64{1, 3} {
		bits := down.Sum() * share / 4
		p.Connections = append(p.Connections, profile.Connection{ID: fmt.Sprint("c", i+1), EndSeconds: 20, Seconds: 20, SteadySeconds: 20,
			RoundTripMS: float64(80 - 40*i), Down: profile.Flow{Packets: 600, Usage: profile.Usage{Bits: bits},
				Series: spread(bits, 0, buckets), Rows: []profile.FlowRow{{Cost: i, Bits: bits / 5}}}})
	}
	addOwners(p, rename)
	p, err := profile.Read("made-up", bytes.NewReader([]byte(render(t, p.WriteJSON))))
	if err != nil {
		t.Fatal(err)
	}
	p.Findings = []profile.Finding{
		{ID: "not-owner", Severity: profile.Info, Subject: items, Source: costs[1].Source, SavingBits: 2 * kBs,
			Message: "Half of it goes to clients that do not own it.", Advice: "Send it to the owner only."},
		{ID: "reliable-pressure", Severity: profile.Error, Subject: hit, Place: at, Value: 480, Limit: 512,
			Message: "480 of 512 bunches of " + rename("Hero") + " were unacknowledged.", Advice: "Make it unreliable.",
			Dump: []string{"--connection", "c2", "--unacked"}},
	}
	return p
}

// addOwners gives the made-up profile two actors, which share one of two paths, and two suggestions.
func addOwners(p *profile.Profile, rename func(string) string) {
	actor := func(class string, d profile.Direction, c profile.Categories, rows ...int) profile.Actor {
		a := profile.Actor{Class: rename(class), Direction: d, Usage: profile.Usage{Count: 1200, Bits: c.Sum()}, Categories: c, Instances: 2, Opens: 4}
		for _, i := range rows {
			a.Rows = append(a.Rows, profile.ActorRow{Cost: i, Count: p.Costs[i].Count, Bits: p.Costs[i].Bits})
		}
		return a
	}
	p.Actors = []profile.Actor{
		actor("Hero", profile.Down, profile.Categories{Property: 6 * kBs, FastArray: 4 * kBs, RPC: 3 * kBs, BunchHeader: kBs, Export: 3 * kBs / 2}, 0, 1, 2),
		actor("Hero", profile.Up, profile.Categories{RPC: 2 * kBs}, 3),
		actor("Door", profile.Down, profile.Categories{Unattributed: kBs, Export: kBs / 2}, 4),
	}
	p.Actors[2].Inferred = true
	p.Totals.Down.Unowned.PacketHeader, p.Totals.Up.Unowned.PacketHeader = 3*kBs, 2*kBs
	hero := profile.Share{Name: rename("Hero"), Bits: kBs / 4}
	p.Exports = []profile.Export{
		{Path: rename("/Game/Reload"), Count: 50, Bits: 5 * kBs / 4, Repeats: 48, RepeatBits: 6 * kBs / 5, Actors: []profile.Share{{Name: hero.Name, Bits: 5 * kBs / 4}}},
		{Path: rename("/Game/Arena"), Count: 2, Bits: 3 * kBs / 4, Actors: []profile.Share{{Name: rename("Door"), Bits: kBs / 2}, hero}},
	}
	p.Classes = []profile.Class{
		{Name: rename("Hero"), Direction: profile.Down, Usage: profile.Usage{Bits: 9 * kBs}, Instances: 2, Parent: rename("Character")},
		{Name: rename("Bag"), Direction: profile.Down, Usage: profile.Usage{Bits: 4 * kBs}, Instances: 2, Known: true},
		{Name: rename("Door"), Direction: profile.Down, Usage: profile.Usage{Bits: kBs}, Instances: 2},
	}
	p.Costs[1].Type = "fastarray<" + rename("Item") + ">"
	p.Suggestions = []profile.Suggestion{
		{ID: "narrower-type", Subject: p.Costs[1].Subject(), Direction: profile.Down, SavingBits: 3 * kBs / 2, AloneBits: 2 * kBs,
			Action: "Make " + rename("Quantity") + " a uint8.", Tradeoff: "A stack holds 255 at most.", Source: p.Costs[1].Source,
			Code: "uint8 " + rename("Quantity") + ";", Change: "structs: {Item: {members: [{name: Quantity, type: uint8}]}}",
			Parts: []profile.Share{{Name: rename("Quantity"), Bits: kBs}, {Name: "packet_header", Bits: kBs / 2}}},
		{ID: "repeated-export", Subject: p.Exports[0].Path, Direction: profile.Down, SavingBits: 6 * kBs / 5,
			Action: "Send an index in its place.", Tradeoff: "Both sides need the same table."},
	}
}

func same(name string) string { return name }

// madeUpVerdict has a result of each status.
func madeUpVerdict(p *profile.Profile, rename func(string) string) *budget.Verdict {
	return &budget.Verdict{Status: budget.Failed, Summary: "Over budget: 1 of 6 checks failed.", Budget: rename("budget.yaml"), Source: &p.Source,
		Results: []budget.Result{
			{Status: budget.Failed, Rule: "struct: " + rename("Item"), Line: 4, Check: "max_size", Subject: rename("Item"),
				Value: 200, Limit: 160, Unit: "bits", ValueText: "25 B", LimitText: "20 B", Message: "It reached 25 B; the limit is 20 B.",
				Place: profile.Place{Connection: "c2", Packet: 812, Seconds: 18}, Source: rename("Source/Bag.h") + ":12",
				Members: []budget.Member{{Name: rename("Label"), Text: "96 bits, new", Source: "Source/Bag.h:14"}}},
			{Status: budget.Unsure, Rule: "rpc: Gone", Line: 6, Check: "max_call_rate", Subject: rename("Gone"), Message: "Nothing matches " + rename("Gone") + "."},
			{Status: budget.Warned, Rule: "class: Hero", Line: 8, Check: "max_mean_rate", Subject: rename("Hero"), Message: "It reached 9 kB/s."},
			{Status: budget.Passed, Check: "max_mean_rate", Subject: "c1", Value: 10, Limit: 40, Unit: "bits/s", ValueText: "10 kB/s", LimitText: "40 kB/s"},
			{Status: budget.Passed, Check: "max_mean_rate", Subject: rename("c2"), Value: 30, Limit: 40, Unit: "bits/s", ValueText: "30 kB/s", LimitText: "40 kB/s"},
			{Status: budget.Skipped, Check: "max_size", Subject: "Maybe", Message: "Nothing matches."},
		}}
}

// madeUpDiff compares p with an older profile whose items were half the size,
// and which had no findings.
func madeUpDiff(t testing.TB, p *profile.Profile, rename func(string) string) *profile.Diff {
	old := madeUp(t, rename)
	old.Source.Kind, old.Findings = p.Source.Kind, nil
	old.Costs[1].Bits, old.Costs[1].Members = 2*kBs, old.Costs[1].Members[1:]
	old.Totals.Down.Bits -= 2 * kBs
	old.Totals.Down.Categories.FastArray -= 2 * kBs
	old.Actors[0].Bits -= 2 * kBs
	old.Actors[0].Rows[1].Bits -= 2 * kBs
	return profile.Compare(old, p)
}

func render(t testing.TB, write func(io.Writer) error) string {
	t.Helper()
	var b bytes.Buffer
	if err := write(&b); err != nil {
		t.Fatal(err)
	}
	return b.String()
}

// madeUpPrediction shrinks one row, and adds to two others.
func madeUpPrediction(p *profile.Profile, rename func(string) string) *profile.Prediction {
	figure := func(before, saved int64, exact bool) profile.Predicted {
		return profile.Predicted{BeforeBits: before, AfterBits: before - saved, Exact: exact}
	}
	row := func(cost int, saved int64, exact bool) profile.PredictedRow {
		c := &p.Costs[cost]
		return profile.PredictedRow{Class: c.Class, Name: c.Name, Direction: c.Direction, Predicted: figure(c.Bits, saved, exact)}
	}
	out := &profile.Prediction{
		Profile: p, Change: "change.yaml", ClientSeconds: p.ClientSeconds,
		Down:     profile.PredictedTraffic{Predicted: figure(p.Totals.Down.Bits, 2*kBs, false)},
		Rows:     []profile.PredictedRow{row(1, 2*kBs, true), row(0, -kBs/4, false), row(2, -kBs/4, true)},
		Overhead: []profile.PredictedOverhead{{Category: "packet_header", Direction: profile.Down, Predicted: figure(3*kBs, kBs/2, false)}},
		Notes:    []string{"Some of " + rename("Door") + " could not be read."},
	}
	out.Rows[0].ValuesThatDoNotFit, out.Rows[0].ValuesRounded = 12, 5
	return out
}
