package trials

import (
	"fmt"
	"math/rand/v2"
	"net/netip"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"repprof/capture"
	"repprof/decode"
	"repprof/decode/profile"
	"repprof/decode/span"
	"repprof/internal/simnet"
)

// A recording is a game as some tap and some schema show it.
type recording struct {
	*game
	files   [][]capture.Datagram
	options decode.Options
	known   declarations
	harms   []string
}

func (g *game) whole() *recording {
	return &recording{game: g, files: [][]capture.Datagram{slices.Clone(g.datagrams)}, options: g.options, known: g.declared}
}

// drifting returns the whole game, by a clock that gains so much in each second.
func (g *game) drifting(gain time.Duration) *recording {
	r := g.whole()
	for i := range r.files[0] {
		d := &r.files[0][i]
		d.Time = d.Time.Add(time.Duration(d.Time.Sub(g.datagrams[0].Time).Seconds() * float64(gain)))
	}
	return r
}

func (r *recording) note(format string, args ...any) {
	r.harms = append(r.harms, fmt.Sprintf(format, args...))
}

// A damage spoils a recording. Only split leaves it with more than one file, so that comes last.
type damage struct {
	name  string
	apply func(*recording, testing.TB, *rand.Rand)
}

var damages = []damage{
	{"drop", (*recording).drop}, {"repeat", (*recording).repeat}, {"reorder", (*recording).reorder},
	{"snap", (*recording).snap}, {"start late", (*recording).startLate}, {"shift the clock", (*recording).shiftClock},
	{"stale schema", (*recording).spoilSchema}, {"split", (*recording).split},
}

func (r *recording) drop(_ testing.TB, random *rand.Rand) {
	// A tap that cannot keep up loses the large frames of a burst, or a run of frames.
	share, large, run := pick(random, 0.002, 0.005, 0.02), pick(random, 0, 0.1, 0.3), pick(random, 1, 1, 4)
	var frames []int64
	left := 0
	r.files[0] = slices.DeleteFunc(r.files[0], func(d capture.Datagram) bool {
		if random.Float64() < share/float64(run) || len(d.Payload) > 900 && random.Float64() < large/float64(run) {
			left = run
		}
		if left == 0 {
			return false
		}
		left, frames = left-1, append(frames, d.Frame)
		return true
	})
	r.note("less frames %v", frames)
}

func (r *recording) repeat(_ testing.TB, random *rand.Rand) {
	share := pick(random, 0.01, 0.2, 1)
	for _, d := range r.files[0] {
		if random.Float64() < share {
			d.Time = d.Time.Add(20 * time.Microsecond)
			r.files[0] = append(r.files[0], d)
		}
	}
	sortByTime(r.files[0])
	r.note("%v of the frames twice", share)
}

func sortByTime(list []capture.Datagram) {
	slices.SortStableFunc(list, func(a, b capture.Datagram) int { return a.Time.Compare(b.Time) })
}

const mostDelay = 2 * time.Millisecond

// reorder holds frames up, as the queues of a network card do.
func (r *recording) reorder(_ testing.TB, random *rand.Rand) {
	share := pick(random, 0.02, 0.2, 1)
	for i := range r.files[0] {
		if d := &r.files[0][i]; random.Float64() < share {
			d.Time = d.Time.Add(time.Duration(random.Int64N(int64(mostDelay))).Truncate(time.Microsecond))
		}
	}
	sortByTime(r.files[0])
	r.note("%v of the frames up to 2 ms late", share)
}

func (r *recording) snap(_ testing.TB, random *rand.Rand) {
	length := pick(random, 54, 200, 600, 1000)
	for i := range r.files[0] {
		if d := &r.files[0][i]; len(d.Payload) > length {
			d.Payload, d.Missing = d.Payload[:length], len(d.Payload)-length
		}
	}
	r.note("payloads cut at %d bytes", length)
}

func (r *recording) startLate(_ testing.TB, random *rand.Rand) {
	n := 1 + random.IntN(1+len(r.files[0])/pick(random, 2, 10, 40))
	r.files[0] = r.files[0][min(n, len(r.files[0])-1):]
	r.note("less the first %d frames", n)
}

func (r *recording) shiftClock(_ testing.TB, random *rand.Rand) {
	// Among the first and last few frames, a step cannot be told from a pause.
	from, step := len(r.files[0])/10+random.IntN(1+len(r.files[0])*8/10), pick[time.Duration](random, -3600, -5, -1, 10, 30, 600)*time.Second
	for i := from; i < len(r.files[0]); i++ {
		r.files[0][i].Time = r.files[0][i].Time.Add(step)
	}
	r.note("a step of %v at frame %d", step, r.files[0][from].Frame)
}

// spoilSchema takes away some of what the traffic is read with.
func (r *recording) spoilSchema(t testing.TB, random *rand.Rand) {
	if r.declared == nil {
		r.options = decode.Options{}
		r.note("no schema")
		return
	}
	if r.options.KeyFile != "" && random.IntN(2) == 0 {
		r.options.KeyFile = ""
		r.note("no key")
		return
	}
	old, lacks := r.declared.stale(random)
	r.options.Schema, r.known = old.parse(t), old
	r.note("a schema with %s", lacks)
}

func directionOf(d *capture.Datagram) span.Direction {
	if d.Src == simnet.ServerAddr {
		return span.Down
	}
	return span.Up
}

// split deals the frames to two files, which are given in any order.
func (r *recording) split(_ testing.TB, random *rand.Rand) {
	all, by := r.files[0], pick(random, "time", "direction", "client")
	first, middle := all[0], random.IntN(len(all))
	r.files = make([][]capture.Datagram, 2)
	for i, d := range all {
		file := 0
		if by == "time" && i > middle || by == "direction" && directionOf(&d) == span.Down || by == "client" && (d.Src == first.Src || d.Dst == first.Src) {
			file = 1
		}
		r.files[file] = append(r.files[file], d)
	}
	r.files = slices.DeleteFunc(r.files, func(file []capture.Datagram) bool { return len(file) == 0 })
	if random.IntN(2) == 0 {
		slices.Reverse(r.files)
	}
	r.note("in two files, by %s", by)
}

// missing tells, by frame number, what the recording lacks of its game.
func (r *recording) missing() map[int64]bool {
	missing := map[int64]bool{}
	for _, d := range r.datagrams {
		missing[d.Frame] = true
	}
	for _, d := range slices.Concat(r.files...) {
		delete(missing, d.Frame)
	}
	return missing
}

// lateBy returns, for each client, how long after its first frame the recording first has one.
func (r *recording) lateBy() (list []time.Duration) {
	missing, began, seen := r.missing(), map[netip.AddrPort]time.Time{}, map[netip.AddrPort]bool{}
	for _, d := range r.datagrams {
		client := d.Src
		if directionOf(&d) == span.Down {
			client = d.Dst
		}
		if began[client].IsZero() {
			began[client] = d.Time
		}
		if !missing[d.Frame] && !seen[client] {
			seen[client], list = true, append(list, d.Time.Sub(began[client]))
		}
	}
	return list
}

// write makes the recording's files in a folder.
func (r *recording) write(t testing.TB, dir string) (paths []string) {
	for i, file := range r.files {
		paths = append(paths, filepath.Join(dir, fmt.Sprintf("part%d.pcap", i+1)))
		w, err := capture.Create(paths[i])
		if err != nil {
			t.Fatal(err)
		}
		for k := range file {
			w.Write(&file[k]) // an error comes again from Close
		}
		if err := w.Close(); err != nil {
			t.Fatal(err)
		}
	}
	return paths
}

// profile reads the recording from files, as the command would. An error is the command's exit 2.
func (r *recording) profile(t testing.TB, dir string, warmup time.Duration) (*profile.Profile, error) {
	src, err := capture.Open(r.write(t, dir)...)
	if err != nil {
		t.Fatal(err)
	}
	defer src.Close()
	return profile.FromCapture(t.Context(), src, profile.Options{Decode: r.options, Warmup: warmup})
}

func (r *recording) mustProfile(t testing.TB, dir string, warmup time.Duration) *profile.Profile {
	t.Helper()
	p, err := r.profile(t, dir, warmup)
	if err != nil {
		t.Fatalf("%s, %v: %v", r.name, r.harms, err)
	}
	return p
}
