package runs

import (
	"bytes"
	"cmp"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"repprof/budget"
	"repprof/capture"
	"repprof/decode/profile"
	"repprof/internal/testenv"
)

// places are the keys that say where a figure was, which a sum words in its own way.
var places = []string{"connection", "packet", "file", "run", "seconds", "spreads"}

// figures are the parts of a profile that must not depend on how its traffic was divided.
func figures(p *profile.Profile) any {
	rows := func(list []profile.Cost) map[string]profile.Cost {
		byKey := map[string]profile.Cost{}
		for _, c := range list {
			byKey[fmt.Sprint(c.Key)] = c
		}
		return byKey
	}
	totals := p.Totals
	totals.MostConnections = 0
	return map[string]any{
		"times":  []float64{p.DurationSeconds, p.ClientSeconds, p.SteadySeconds, p.JoinSeconds},
		"totals": totals, "gaps": p.Gaps, "costs": rows(p.Costs), "properties": rows(p.Properties),
		"classes": p.Classes, "structs": p.Structs, "actors": p.Actors, "exports": p.Exports,
		"down": p.Timeline.Down, "up": p.Timeline.Up,
	}
}

func TestASumEqualsTheProfileOfItsCapturesTogether(t *testing.T) {
	var together []capture.Datagram
	var parts []*profile.Profile
	// The last is long enough for wider buckets.
	for i, game := range []struct {
		scenario string
		clients  int
		seconds  time.Duration
	}{{"match", 3, 6}, {"match", 2, 4}, {"transfers", 3, 5}, {"huge-inventory", 1, 4}, {"inventory", 1, 70}} {
		datagrams := play(t, game.scenario, uint64(i+1), game.clients, game.seconds*time.Second)
		parts, together = append(parts, profileOf(t, game.scenario, datagrams, 0, 0)), append(together, datagrams...)
	}
	slices.SortStableFunc(together, func(a, b capture.Datagram) int { return a.Time.Compare(b.Time) })
	want, got := profileOf(t, "all", together, 0, 0), sumOf(t, parts...)
	// Only a run's largest exports have a series, and which those are depends on the division.
	compared := 0
	for i := range min(len(got.Exports), len(want.Exports)) {
		if a, b := &got.Exports[i], &want.Exports[i]; a.Series.Values == nil || b.Series.Values == nil {
			a.Series, b.Series = profile.Series{}, profile.Series{}
		} else {
			compared++
		}
	}
	if compared == 0 {
		t.Error("no export has a series")
	}
	// A category keeps no sizes, so the sum's percentile is only a bound.
	for _, d := range []profile.Direction{profile.Down, profile.Up} {
		for name, u := range want.Traffic(d).ByCategory {
			u.P99Bits = max(u.P99Bits, got.Traffic(d).ByCategory[name].P99Bits)
			want.Traffic(d).ByCategory[name] = u
		}
	}
	if d := difference(figures(got), figures(want), places...); d != "" {
		t.Errorf("the sum and the whole differ: %s", d)
	}
	if len(got.Connections) != len(want.Connections) || got.Totals.MostConnections != 3 || got.Timeline.BucketSeconds != 0.25 {
		t.Errorf("%d connections, %d at once, buckets of %v s", len(got.Connections), got.Totals.MostConnections, got.Timeline.BucketSeconds)
	}
}

func TestAdjoiningPartsAddUpToTheWhole(t *testing.T) {
	datagrams := play(t, "match", 1, 2, 8*time.Second)
	const cut = 4 * time.Second
	want := profileOf(t, "m", datagrams, 0, 0)
	got := sumOf(t, profileOf(t, "m", datagrams, cut, 0), profileOf(t, "m", datagrams, 0, cut-1))
	if got.Source.FromSeconds+got.Source.UntilSeconds != 0 || got.Totals.Categories != want.Totals.Categories {
		t.Errorf("the parts give %+v of %+v, and the whole %+v", got.Totals.Categories, got.Source, want.Totals.Categories)
	}
	if d := difference([]any{got.Costs[0].Series, got.DurationSeconds}, []any{want.Costs[0].Series, want.DurationSeconds}); d != "" {
		t.Error(d)
	}
}

func released(t testing.TB) *profile.Profile {
	t.Helper()
	file, err := os.ReadFile(filepath.Join(testenv.Root(t), "testdata/v1/profile.json"))
	if err != nil {
		t.Fatal(err)
	}
	p, err := profile.Read("profile.json", bytes.NewReader(file))
	if err != nil {
		t.Fatal(err)
	}
	return p
}

func TestOrderAndGroupingDoNotMatter(t *testing.T) {
	var pool []*profile.Profile
	for i, scenario := range []string{"match", "match", "plain-array", "fat-struct", "reliable-flood", "pickup-race", "pickup-race", "fragments", "item-pointers", "transfers"} {
		p := profileOf(t, scenario, play(t, scenario, uint64(i+1), 2, time.Duration(4+i%3)*time.Second), time.Duration(i%4/3)*time.Second, 0)
		p.Labels = map[string]string{"build": "7", "map": scenario}
		pool = append(pool, p)
	}
	pool = append(pool, profileOf(t, "long", play(t, "inventory", 20, 1, 66*time.Second), 0, 0), released(t))
	pool[len(pool)-1].WarmupSeconds = 1
	before := fileOf(t, pool[0])

	random := rand.New(rand.NewPCG(1, 2))
	var grouped func([]*profile.Profile) *profile.Profile
	grouped = func(list []*profile.Profile) *profile.Profile {
		if len(list) == 1 {
			return list[0]
		}
		cut := 1 + random.IntN(len(list)-1)
		return sumOf(t, grouped(list[:cut]), grouped(list[cut:]))
	}
	for range 8 {
		random.Shuffle(len(pool)-1, func(i, j int) { pool[i+1], pool[j+1] = pool[j+1], pool[i+1] })
		chosen := slices.Clone(pool[:2+random.IntN(6)])
		want := sumOf(t, chosen...)
		random.Shuffle(len(chosen), func(i, j int) { chosen[i], chosen[j] = chosen[j], chosen[i] })
		if d := difference(sumOf(t, chosen...), want); d != "" {
			t.Fatalf("the order matters: %s", d)
		}
		if d := difference(grouped(chosen), want); d != "" {
			t.Fatalf("the grouping matters: %s", d)
		}
	}
	if !bytes.Equal(fileOf(t, pool[0]), before) {
		t.Error("adding a profile changed it")
	}
}

func TestASumSaysWhereAndHowRunsDiffer(t *testing.T) {
	a := profileOf(t, "a.pcap", play(t, "inventory", 1, 2, 5*time.Second), 0, 0)
	b := profileOf(t, "b.pcap", play(t, "dirty-slots", 2, 3, 4*time.Second), 0, 0)
	a.Labels, b.Labels = map[string]string{"build": "7", "map": "A"}, map[string]string{"build": "7", "map": "B", "mode": "x"}
	a.StartedAt, b.StartedAt = evening.Add(time.Hour), evening
	sum := sumOf(t, a, b)
	if fmt.Sprint(sum.Labels) != "map[build:7]" || !sum.StartedAt.Equal(evening) || sum.Source.Runs != 2 || sum.Runs[0].Labels["mode"] != "x" {
		t.Errorf("labels %v, start %v, runs %+v", sum.Labels, sum.StartedAt, sum.Runs)
	}
	want := b.Totals.Down.Worst.PeakRate
	want.Connection, want.File, want.Run = want.Connection+"@"+ID(b)[:8], "b.pcap", ID(b)
	if got := sum.Totals.Down.Worst.PeakRate; got != want {
		t.Errorf("the peak is %+v, want %+v", got, want)
	}
	if !slices.ContainsFunc(sum.Connections, func(c profile.Connection) bool { return c.ID == want.Connection && c.Run == want.Run }) {
		t.Errorf("%s is not listed", want.Connection)
	}

	rate := func(p *profile.Profile, u *profile.Usage) float64 {
		return float64(u.Bits-u.JoinBits) / (p.ClientSeconds - p.JoinSeconds)
	}
	x, y := rate(a, &a.Totals.Down.Usage), rate(b, &b.Totals.Down.Usage)
	if d := difference(sum.Totals.Down.Spreads.Rate, profile.Spread{Runs: 2, Least: x, Most: y, Mean: (x + y) / 2, StdDev: (y - x) / math.Sqrt2}); d != "" {
		t.Errorf("the total's spread: %s", d)
	}
	i := slices.IndexFunc(sum.Costs, func(c profile.Cost) bool {
		return c.Bits > c.JoinBits && !slices.ContainsFunc(a.Costs, func(in profile.Cost) bool { return in.Key == c.Key })
	})
	if i < 0 {
		t.Fatal("the games have the same rows")
	}
	if s := sum.Costs[i].Spreads; s.Rate.Runs != 2 || s.Rate.Least != 0 || s.MaxBits.Runs != 1 {
		t.Errorf("a row of one run has %+v", s)
	}
}

func TestASumKeepsTheFindingsOfItsRuns(t *testing.T) {
	for _, scenario := range []string{"plain-array", "fat-struct", "dirty-slots", "reliable-flood", "pickup-race", "huge-inventory"} {
		a := profileOf(t, "a", play(t, scenario, 1, 3, 15*time.Second), 0, 0)
		b := profileOf(t, "b", play(t, scenario, 2, 3, 15*time.Second), 0, 0)
		names := func(p *profile.Profile) (list []string) {
			for _, f := range budget.Findings(p) {
				list = append(list, f.ID+" "+f.Subject)
			}
			return list
		}
		got, inB := names(sumOf(t, a, b)), names(b)
		shared := slices.DeleteFunc(names(a), func(name string) bool { return !slices.Contains(inB, name) })
		if len(shared) == 0 || slices.ContainsFunc(shared, func(name string) bool { return !slices.Contains(got, name) }) {
			t.Errorf("%s: both runs have %q, and their sum has %q", scenario, shared, got)
		}
	}
}

func TestWhatOneRunLacksIsNotMeasuredInTheSum(t *testing.T) {
	old, recent := released(t), released(t)
	recent.Actors = []profile.Actor{{Class: "Hero", Direction: profile.Down, Usage: profile.Usage{Count: 1, Bits: 8}}}
	recent.Exports = []profile.Export{{Path: "/Game/Hero", Count: 1, Bits: 8}}
	recent.Totals.Down.ByCategory = map[string]profile.Usage{"export": {Count: 1, Bits: 8}}
	recent.Classes[0].RuledOut, old.Classes[0].RuledOut = []string{"Bag", "Pawn"}, []string{"Pawn", "Door"}
	if sum := sumOf(t, recent, recent); sum.Actors[0].Bits != 16 || sum.Exports[0].Bits != 16 || sum.Totals.Down.ByCategory["export"].Bits != 16 {
		t.Errorf("actors %+v, exports %+v, categories %+v", sum.Actors, sum.Exports, sum.Totals.Down.ByCategory)
	}
	// The row's series moves to the rest, so that the timeline still adds up.
	toRest(old, &old.Costs[0])
	old.Evidence.Values = nil
	for _, sum := range []*profile.Profile{sumOf(t, recent, old, recent), sumOf(t, old, recent, recent)} {
		if sum.Actors != nil || sum.Exports != nil || sum.Costs[0].Series.Values != nil || sum.Evidence.Values != nil {
			t.Errorf("a part passes for the whole: %+v, %+v, %+v, %+v", sum.Actors, sum.Exports, sum.Costs[0].Series, sum.Evidence.Values)
		}
		if sum.Totals.Down.ByCategory != nil || !slices.Equal(sum.Classes[0].RuledOut, []string{"Pawn"}) {
			t.Errorf("a part passes for the whole: %+v, %q", sum.Totals.Down.ByCategory, sum.Classes[0].RuledOut)
		}
		checkTimeline(t, sum)
	}
}

func checkTimeline(t *testing.T, p *profile.Profile) {
	t.Helper()
	all := []profile.Series{p.Timeline.Down.Overhead, p.Timeline.Down.Rest, p.Timeline.Up.Overhead, p.Timeline.Up.Rest}
	for _, c := range p.Costs {
		all = append(all, c.Series)
	}
	var bits int64
	for _, s := range all {
		for _, v := range s.Values {
			bits += v
		}
	}
	if bits != p.Totals.Bits {
		t.Errorf("the series hold %d bits of %d", bits, p.Totals.Bits)
	}
}

func TestWhatCannotBeAddedIsRefused(t *testing.T) {
	for want, change := range map[string]func(*profile.Profile){
		"of a replay and not of a capture": func(p *profile.Profile) { p.Source.Kind = profile.SourceReplay },
		"same --warmup":                    func(p *profile.Profile) { p.WarmupSeconds++ },
		"buckets of 0.1 s":                 func(p *profile.Profile) { p.Timeline.BucketSeconds = 0.1 },
		"a profile can count":              func(p *profile.Profile) { p.Totals.Bits = maxNumber },
	} {
		var s Sum
		p := released(t)
		if err := s.Add(p); err != nil {
			t.Fatal(err)
		}
		before := fileOf(t, s.Profile())
		change(p)
		if err := s.Add(p); err == nil || !strings.Contains(err.Error(), want) || !bytes.Equal(fileOf(t, s.Profile()), before) {
			t.Errorf("want %q and the sum as it was, got %v", want, err)
		}
	}
}

func TestDifferingLimitsGiveTheLowestAsAGuess(t *testing.T) {
	a, b := released(t), released(t)
	b.Limits.ReliableBuffer, b.Limits.MulticastsPerUpdate = 256, 2
	if got := sumOf(t, a, b).Limits; got.ReliableBuffer != 256 || !slices.Equal(got.Assumed, []string{"reliable_buffer"}) {
		t.Errorf("%+v", got)
	}
}

// night makes one profile stand for the n-th of many runs.
func night(p *profile.Profile, n int) *profile.Profile {
	p.StartedAt, p.Source.Files = evening.Add(time.Duration(n)*time.Minute), []string{fmt.Sprintf("%d.pcap", n)}
	return p
}

func TestASumIsBounded(t *testing.T) {
	const count, peakRun = 3200, 2500
	p := released(t)
	p.Declared, p.Classes, p.Structs = nil, nil, nil
	heap := func() int64 {
		var m runtime.MemStats
		runtime.GC()
		runtime.ReadMemStats(&m)
		return int64(m.HeapAlloc)
	}
	var s Sum
	var half int64
	for n := range count {
		p.Totals.Up.Worst.PeakRate.Value = 1
		if n == peakRun {
			p.Totals.Up.Worst.PeakRate.Value = 2
		}
		if err := s.Add(night(p, n)); err != nil {
			t.Fatal(err)
		}
		if n == count/2 {
			half = heap()
		}
	}
	if end := heap(); end > half+half/5 {
		t.Errorf("the heap grew from %d bytes to %d", half, end)
	}
	sum := sumOf(t, s.Profile())
	other, bits := sum.Connections[len(sum.Connections)-1], int64(0)
	for _, c := range sum.Connections {
		bits += c.Down.Bits + c.Up.Bits
	}
	if len(sum.Connections) != maxConnections+1 || other.Merged != count*len(p.Connections)-maxConnections || bits != count*p.Totals.Bits {
		t.Errorf("%d connections, %d merged, %d bits", len(sum.Connections), other.Merged, bits)
	}
	i := slices.IndexFunc(sum.Runs, func(r profile.Run) bool { return r.ID == sum.Totals.Up.Worst.PeakRate.Run })
	if i < 0 || sum.Runs[i].Files[0] != "2500.pcap" || sum.Source.Runs != count || len(sum.Runs) >= count || s.Repeats() != 0 {
		t.Errorf("%d of %d runs are listed, the peak's at %d", len(sum.Runs), sum.Source.Runs, i)
	}
}

func TestRowsPastTheBoundAreSummedAsOther(t *testing.T) {
	var parts []*profile.Profile
	for run := range 3 {
		p := released(t)
		for i := range maxRows / 2 {
			key := profile.Key{Kind: profile.KindRPC, Class: fmt.Sprint("C", run), Name: fmt.Sprint(i), Direction: profile.Up}
			p.Costs = append(p.Costs, profile.Cost{Key: key, Usage: profile.Usage{Count: 1, Bits: 3}, Series: profile.Series{Values: []int64{3}}})
			p.Totals.Bits, p.Totals.Categories.RPC = p.Totals.Bits+3, p.Totals.Categories.RPC+3
		}
		parts = append(parts, p)
	}
	sum := sumOf(t, parts...)
	if len(sum.Costs) != maxRows+1 || !slices.ContainsFunc(sum.Costs, func(c profile.Cost) bool { return c.Class == profile.Other }) {
		t.Errorf("%d rows", len(sum.Costs))
	}
	checkTimeline(t, sum)
}

// FuzzSum holds that whatever can be read can be added, and the sum read again.
func FuzzSum(f *testing.F) {
	good := released(f)
	small := released(f)
	small.Declared, small.Samples, small.Structs, small.Classes = nil, nil, nil, nil
	f.Add(fileOf(f, small))
	f.Add([]byte(`{"format":"repprof.profile","version":1,"warmup_seconds":2,"source":{"kind":"capture","runs":2},"spreads":{},"runs":[{}],
		"connections":[{"id":"c1","down":{"series":{"values":[1]}}}],"timeline":{"start_seconds":9e15,"bucket_seconds":0.125,"buckets":1}}`))
	f.Fuzz(func(t *testing.T, file []byte) {
		p, err := profile.Read("f", bytes.NewReader(file))
		var s Sum
		if err != nil || cmp.Or(s.Add(p), s.Add(good), s.Add(p)) != nil {
			return
		}
		budget.Findings(sumOf(t, s.Profile()))
	})
}

// BenchmarkSum reads and adds one more profile of the reference game's match.
func BenchmarkSum(b *testing.B) {
	file := fileOf(b, profileOf(b, "match", play(b, "match", 1, 8, 30*time.Second), 0, 0))
	b.SetBytes(int64(len(file)))
	var s Sum
	for n := 0; b.Loop(); n++ {
		p, err := profile.Read("match.json", bytes.NewReader(file))
		if err = cmp.Or(err, s.Add(night(p, n))); err != nil {
			b.Fatal(err)
		}
	}
}
