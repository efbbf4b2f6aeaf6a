package profile_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"runtime"
	"strings"
	"testing"
	"time"

	"repprof/decode/profile"
	"repprof/decode/span"
	"repprof/internal/wire"
)

func costOf(t *testing.T, p *profile.Profile, name string) *profile.Cost {
	t.Helper()
	for i := range p.Costs {
		if p.Costs[i].Name == name {
			return &p.Costs[i]
		}
	}
	t.Fatalf("there is no row %s", name)
	return nil
}

func TestRatesEqualThoseOfEveryWindow(t *testing.T) {
	type sent struct {
		at   time.Duration
		bits int64
	}
	for seed := range uint64(10) {
		random := rand.New(rand.NewPCG(seed, 0))
		s := newStream(t, profile.Options{Warmup: 2 * time.Second})
		clients := []*client{s.join(), s.join(), s.join()}
		history := make([][]sent, len(clients))
		for range 600 {
			s.now += time.Duration(random.IntN(5)) * 10 * ms
			i, bits := random.IntN(len(clients)), 9+random.Int64N(3000)
			clients[i].update(blob("Blob", int(bits)))
			history[i] = append(history[i], sent{s.now, bits})
		}
		clients[1].builder.Packet(&span.Packet{Conn: &clients[1].conn, Time: s.now, Events: []span.Event{{Kind: span.Ended}}})

		var mean, peak, calls, join int64
		for _, all := range history {
			var joinBits, steadyBits int64
			for i, last := range all {
				if last.at < 2*time.Second {
					joinBits += last.bits
					continue
				}
				steadyBits += last.bits
				var bits, count int64
				for _, e := range all[:i+1] {
					if e.at >= 2*time.Second && last.at-e.at < time.Second {
						bits, count = bits+e.bits, count+1
					}
				}
				peak, calls = max(peak, bits), max(calls, count)
			}
			join = max(join, joinBits)
			mean = max(mean, int64(math.Ceil(float64(steadyBits)/(all[len(all)-1].at-2*time.Second).Seconds())))
		}
		w := costOf(t, s.profile(), "Blob").Worst
		equal(t, fmt.Sprint("seed ", seed), []int64{w.MeanRate.Value, w.PeakRate.Value, w.PeakCalls.Value, w.JoinBits.Value}, []int64{mean, peak, calls, join})
	}
}

func TestAShortConnectionHasNoMean(t *testing.T) {
	s := newStream(t, profile.Options{Warmup: 2 * time.Second})
	c := s.join()
	s.every(2999*ms, 1, func(int) { c.update(value("Gold", 1)) })
	p := s.profile()
	equal(t, "steady time, mean and peak", []any{p.SteadySeconds, p.Costs[0].Worst.MeanRate.Value, p.Costs[0].Worst.PeakRate.Value}, []any{0.0, int64(0), int64(40)})
}

func TestFastArrayFigures(t *testing.T) {
	s := newStream(t, profile.Options{})
	c := s.join()
	full := func(id int) node { return item(id, value("Bag.Kind", 1), value("Bag.Count", 1)) }
	c.update(bag(1, 0, full(1), full(2), full(3)))
	c.update(bag(2, 1, deleted(1), item(2, value("Bag.Count", 5))))
	bag := costOf(t, s.profile(), "Bag")
	got := *bag.FastArray
	equal(t, "most in one update", []int64{got.MaxChanges.Value, got.MaxDeletes.Value}, []int64{3, 1})
	got.MaxChanges, got.MaxDeletes = profile.Figure{}, profile.Figure{}
	const header, whole = 16 + 129, 33 + 80
	equal(t, "sums", got, profile.FastArray{
		Adds: 3, Changes: 1, Deletes: 1, HeaderBits: 2 * header, DeleteBits: 32, ItemBits: 3*whole + 73, WholeBits: 2*header + 5*whole, MaxItems: 3,
	})
	equal(t, "largest member", bag.Members[0], profile.Member{Name: "Count", Type: "int32", Source: "Item.h:8", Count: 4, Bits: 160, MaxBits: 40})
}

func TestPiecesInTheBufferTakeTheNameOfTheirBunch(t *testing.T) {
	s := newStream(t, profile.Options{})
	c := s.join()
	c.reliable(1, call("Hit"))
	for depth := 2; depth <= 4; depth++ {
		c.seqs[span.Down]++
		piece := span.Bunch{Flags: span.OnWire | span.Reliable | span.Partial, Channel: 3, Seq: c.seqs[span.Down], Depth: uint16(depth)}
		c.emit(span.Packet{Bunches: []span.Bunch{piece}})
	}
	// By the last piece, the rest have been acked.
	c.send(span.Down, span.Bunch{Flags: span.Reliable, Depth: 1, Pieces: 4, Slices: 4}, blob("Blob", 900))
	c.every(ms, 3, func(int) { c.reliable(1, call("Hit")) })
	u := s.profile().Connections[0].Down.Buffer
	equal(t, "buffer", []any{u.Depth, u.Subject, u.Class, u.Contents[0].Count, u.Contents[1].Subject}, []any{4, "Hero.Blob", "Hero", int64(3), "Hero.Hit"})
}

func TestInstancesAreAMeanOverTime(t *testing.T) {
	s := newStream(t, profile.Options{})
	c := s.join()
	s.every(time.Second, 1, func(int) { c.send(span.Down, span.Bunch{Flags: span.Close}, value("Gold", 1)) })
	s.every(3*time.Second, 1, func(int) { c.leave() })
	equal(t, "instances", s.profile().Costs[0].Instances, 0.25)
}

func TestFromKeepsWhatTheClientHadButNotItsCost(t *testing.T) {
	s := newStream(t, profile.Options{From: 10 * time.Second, Until: 20 * time.Second, Warmup: 2 * time.Second})
	gone, c := s.join(), s.join()
	gone.leave()
	fill(c, 300)
	s.every(time.Second, 30, func(i int) { c.update(bag(i+1, i, item(1, value("Bag.Count", distinct(i))))) })
	p := s.profile()
	bag := costOf(t, p, "Bag")
	equal(t, "rows, connections and findings", []int{len(p.Costs), len(p.Connections), len(p.Findings)}, []int{1, 1, 0})
	equal(t, "updates, adds and join bits", []int64{bag.Count, bag.FastArray.Adds, bag.JoinBits}, []int64{11, 0, 0})
	equal(t, "times", []float64{p.DurationSeconds, p.SteadySeconds, p.Timeline.StartSeconds}, []float64{10, 10, 10})
}

func TestBitsInNoSpanAreUnattributed(t *testing.T) {
	s := newStream(t, profile.Options{})
	c := s.join()
	c.emit(span.Packet{Bits: 800})
	c.leave()
	equal(t, "unattributed", s.profile().Totals.Categories.Unattributed, 800)
}

func TestPrivateUnlessIdentified(t *testing.T) {
	for _, identify := range []bool{false, true} {
		s := newStream(t, profile.Options{Identify: identify})
		c := s.join()
		c.tell(span.Up, span.Event{Kind: span.Message, ID: wire.Login, Text: "?Name=Secret"})
		c.tell(span.Down, span.Event{Kind: span.Message, ID: wire.Welcome, Text: "/Game/Maps/Arena?Password=a/Secret"})
		c.tell(span.Down, span.Event{Kind: span.Message, ID: wire.Failure, Text: "Banned"})
		saved := string(jsonOf(t, s.profile()))
		for text, want := range map[string]bool{"198.51.100.7": identify, "192.0.2.1": identify, "Banned": identify, "Secret": false, `"Arena"`: true} {
			equal(t, fmt.Sprintf("with Identify %v, holding %s", identify, text), strings.Contains(saved, text), want)
		}
	}
}

func TestNamesFromTheWireSurviveSaving(t *testing.T) {
	s := newStream(t, profile.Options{})
	s.class.Name = "\xff</script>" + strings.Repeat("é", 1000)
	fill(s.join(), 300)
	if got := s.profile().Findings[0].Subject; len(got) > 300 || !strings.HasPrefix(got, "\ufffd</script>é") {
		t.Errorf("the subject is %q", got)
	}
}

func TestRowsPastTheLimitSpill(t *testing.T) {
	s := newStream(t, profile.Options{})
	c := s.join()
	s.every(0, profile.MaxRows+10, func(i int) { c.update(blob(fmt.Sprint("P", i), 16)) })
	p := s.builder.Profile()
	equal(t, "rows", len(p.Costs), profile.MaxRows+1)
	equal(t, "spilt", []any{p.Costs[0].Subject(), p.Costs[0].Bits}, []any{"other.other", int64(160)})
	equal(t, "property bits", p.Totals.Categories.Property, 16*(profile.MaxRows+10))
}

func TestMemoryIsLevelAsClientsComeAndGo(t *testing.T) {
	s := newStream(t, profile.Options{})
	stays := s.join()
	heapAfter := func(visits int) int64 {
		s.every(time.Second, visits, func(i int) {
			c := s.join()
			c.update(bag(1, 0, item(1, value("Bag.Count", 1))), blob("Blob", 9+i%4000))
			c.leave()
		})
		runtime.GC()
		var stats runtime.MemStats
		runtime.ReadMemStats(&stats)
		return int64(stats.HeapAlloc)
	}
	const visits = 4000
	if before, after := heapAfter(visits), heapAfter(visits); after-before > 50*visits {
		t.Errorf("%d more clients took %d more bytes", visits, after-before)
	}
	stays.update()
	p := s.builder.Profile()
	other := p.Connections[len(p.Connections)-1]
	equal(t, "connections", []any{p.Connections[0].ID, other.ID, other.Merged, p.Totals.Connections, p.Totals.MostConnections},
		[]any{"c1", profile.Other, 2*visits + 1 - profile.MaxConnections, 2*visits + 1, 2})
	equal(t, "the worst connection, though it spilt", costOf(t, p, "Blob").Worst.PeakRate.Connection, "c4001")
	var bits int64
	for _, c := range p.Connections {
		bits += c.Down.Bits + c.Up.Bits
	}
	equal(t, "bits", bits, p.Totals.Bits)
}
