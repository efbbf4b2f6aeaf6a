// Package trials tries the gate on drawn games, budgets and damage. For more cases:
//
//	go test ./budget/internal/trials -v -games 500
package trials

import (
	"flag"
	"fmt"
	"maps"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"repprof/budget"
	"repprof/decode/profile"
)

var (
	games = flag.Int("games", 3, "how many games each property draws")
	first = flag.Uint64("first", 0, "the seed of the first game")
	keep  = flag.String("keep", "", "a folder for the files of the cases that fail")
)

// lenient turns off the limits on a capture as a whole, so that the rule on unread bits is tried alone.
const lenient = "max_unattributed: 100%\nmax_missing: 100%\nallow_incomplete: true\n"

// A limit is one figure of a whole capture, and a rule on it.
type limit struct {
	selector, subject, pattern, key, direction string
	unit                                       string
	figure, most                               float64
	frame                                      int64
}

var unitTexts = map[string]string{"bits": " bits", "bits/s": " bit/s", "calls/s": "/s", "bunches": " bunches"}

func (c *limit) String() string {
	return fmt.Sprintf("  - {%s: %q, direction: %s, %s: %.0f%s}\n", c.selector, c.pattern, c.direction, c.key, c.most, unitTexts[c.unit])
}

func check(t testing.TB, text string, p *profile.Profile) *budget.Verdict {
	t.Helper()
	b, err := budget.Parse("budget.yaml", []byte(text))
	if err != nil {
		t.Fatal(err)
	}
	return b.Check(budget.Input{Profile: p})
}

// limitsOf lists every figure of a profile that a rule can limit.
func limitsOf(t testing.TB, p *profile.Profile) (list []limit) {
	for _, selector := range []string{"struct", "property", "rpc", "class", "actor", "category", "connection"} {
		last, special := map[string]string{"category": "", "connection": ", max_reliable_buffer: 100%"}[selector]
		if !special {
			last = ", max_p99_size: 999 MB"
		}
		for _, direction := range []string{"down", "up"} {
			text := fmt.Sprintf("rules: [{%s: '*', direction: %s, max_size: 999 MB, max_mean_rate: 999 MB/s, max_peak_rate: 999 MB/s, max_call_rate: 999999/s, max_join_size: 999 MB%s}]", selector, direction, last)
			for _, r := range check(t, lenient+text, p).Results {
				if r.Status == budget.Passed && r.Rule != "" && r.Value > 1 && r.Subject != "unattributed" {
					list = append(list, limit{selector, r.Subject, r.Subject, r.Check, direction, r.Unit, r.Value, 0, r.Place.Packet})
				}
			}
		}
	}
	return list
}

// A trial is one game, with what is true of it.
type trial struct {
	*testing.T
	*game
	seed   uint64
	random *rand.Rand
	dir    string
	truth  *profile.Profile
	// edges are the truth on a clock that is a little fast, and a little slow. A frame that is held up
	// can cross the end of a second or of the warm-up, so a rule whose answer turns on that is not tried.
	edges  [2]*profile.Profile
	limits []limit
}

func eachTrial(t *testing.T, try func(*trial)) {
	dir := t.TempDir()
	for seed := *first; seed < *first+uint64(*games); seed++ {
		random := rand.New(rand.NewPCG(seed, 0))
		g := drawGame(t, random)
		whole := func(drift time.Duration) *profile.Profile {
			return g.drifting(drift).mustProfile(t, dir, profile.DefaultWarmup)
		}
		truth := whole(0)
		try(&trial{t, g, seed, random, dir, truth, [2]*profile.Profile{whole(-mostDelay), whole(mostDelay)}, limitsOf(t, truth)})
	}
}

// damaged applies one damage, and now and then another of the list.
func (t *trial) damaged(list []damage, i int) *recording {
	r, also := t.whole(), t.random.IntN(3*len(list))
	for k, d := range list {
		if k == i || k == also {
			d.apply(r, t, t.random)
		}
	}
	return r
}

// drawRules gives every figure of the game a rule, with the limit that most draws for it.
func (t *trial) drawRules(most func(figure float64) float64) []limit {
	rules := slices.Clone(t.limits)
	for i := range rules {
		c := &rules[i]
		c.most = most(c.figure)
		if _, field, isRow := strings.Cut(c.subject, "."); isRow && t.random.IntN(3) == 0 {
			c.pattern = "*." + field
		} else if c.selector == "connection" {
			c.pattern = "*"
		}
	}
	return rules
}

// exitCodes returns the exit code that each rule would give in a budget of its own, and
// after those, the code of each of engineLimits.
func exitCodes(t testing.TB, rules []limit, p *profile.Profile) []int {
	var text strings.Builder
	text.WriteString(lenient + "rules:\n")
	firstLine := strings.Count(text.String(), "\n") + 1
	for i := range rules {
		text.WriteString(rules[i].String())
	}
	text.WriteString("fail_on:\n  - " + strings.Join(engineLimits, "\n  - "))
	codes := make([]int, len(rules)+len(engineLimits))
	for _, r := range slices.Backward(check(t, text.String(), p).Results) {
		i := r.Line - firstLine
		if r.Check == "fail_on" {
			i--
		}
		if code := (&budget.Verdict{Status: r.Status}).ExitCode(); i >= 0 && code != 0 {
			codes[i] = code
		}
	}
	return codes
}

// giving tells which rules give that exit code on the whole capture.
func (t *trial) giving(code int, rules []limit) []bool {
	truth, early, late := exitCodes(t, rules, t.truth), exitCodes(t, rules, t.edges[0]), exitCodes(t, rules, t.edges[1])
	gives := make([]bool, len(truth))
	for i := range gives {
		gives[i] = truth[i] == code && early[i] == code && late[i] == code
	}
	return gives
}

// compare counts the tried rules by the exit code that they give on r. For each kind of limit,
// it reports the first that gives the wrong one and is not excused.
func (t *trial) compare(r *recording, rules []limit, tried []bool, wrong int, counts tally, excused func(*limit, *profile.Profile) bool) {
	counts["recordings"]++
	p, err := r.profile(t, t.dir, profile.DefaultWarmup)
	if err != nil {
		counts["recordings that were refused"]++
		return
	}
	after, reported := exitCodes(t, rules, p), map[string]bool{}
	for i := range after {
		if !tried[i] {
			continue
		}
		counts["rules"]++
		counts[fmt.Sprintf("rules exit %d", after[i])]++
		c := &limit{key: "fail_on"}
		if i < len(rules) {
			c = &rules[i]
		}
		if after[i] != wrong || excused(c, p) {
			continue
		}
		counts["rules give the wrong answer"]++
		if reported[c.key] {
			continue
		}
		reported[c.key] = true
		text := lenient + "rules:\n" + c.String()
		if i >= len(rules) {
			text = lenient + "fail_on: " + engineLimits[i-len(rules)] + "\n"
		}
		t.fail(r, text, 1-wrong, check(t, text, p))
	}
}

func (t *trial) fail(r *recording, text string, whole int, v *budget.Verdict) {
	t.Helper()
	var lines []string
	for _, result := range v.Results {
		if result.Status == v.Status && result.Rule != "" || result.Check == "fail_on" {
			lines = append(lines, result.Subject+": "+result.Message)
		}
	}
	t.Errorf("seed %d, %s; %s:\n%sthe whole capture exits %d, and this %d: %s",
		t.seed, t.name, strings.Join(r.harms, "; "), strings.TrimPrefix(text, lenient), whole, v.ExitCode(), strings.Join(lines, "\n"))
	if *keep == "" {
		return
	}
	dir, err := os.MkdirTemp(*keep, fmt.Sprintf("seed%d-", t.seed))
	if err != nil {
		t.Fatal(err)
	}
	os.Rename(t.whole().write(t, dir)[0], filepath.Join(dir, "whole.pcap"))
	r.write(t, dir)
	for name, content := range map[string]string{"budget.yaml": text, "whole.yaml": t.declared.String(), "part.yaml": r.known.String()} {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(content), 0o666); err != nil {
			t.Fatal(err)
		}
	}
	t.Logf("kept in %s", dir)
}

type tally map[string]int

func (counts tally) log(t *testing.T) {
	for _, what := range slices.Sorted(maps.Keys(counts)) {
		t.Logf("%7d %s", counts[what], what)
	}
	if counts["rules"] < 50*counts["recordings"] || 10*counts["recordings that were refused"] > counts["recordings"] {
		t.Errorf("too little was tried: %v", counts)
	}
}

// engineLimits are the findings of which a capture with every packet leaves no doubt.
var engineLimits = []string{"oversize", "reliable-pressure", "reliable-overflow", "saturation"}

// turnsOnTheHandshake reports whether r lacks the start of a handshake, and a rule holds
// for the whole capture too once the warm-up is counted from what r has of that.
func (t *trial) turnsOnTheHandshake(r *recording, c *limit, p *profile.Profile) bool {
	if c.selector == "" || p.Gaps.LateConnections == len(p.Connections) {
		return false
	}
	return slices.ContainsFunc(r.lateBy(), func(late time.Duration) bool {
		return late > 0 && late < profile.DefaultWarmup && slices.ContainsFunc([]time.Duration{0, -mostDelay, mostDelay}, func(delay time.Duration) bool {
			return exitCodes(t, []limit{*c}, t.whole().mustProfile(t, t.dir, profile.DefaultWarmup+late+delay))[0] == 0
		})
	})
}

func TestDamageNeverTurnsAFailureIntoAPass(t *testing.T) {
	t.Parallel()
	counts := tally{}
	eachTrial(t, func(t *trial) {
		sent := newLedger(t, t.game)
		rules := t.drawRules(func(figure float64) float64 { return math.Floor(figure * pick(t.random, 0.4, 0.8, 0.9, 0.97)) })
		broken := t.giving(1, rules)
		for i := range damages {
			r := t.damaged(damages, i)
			missing := r.missing()
			t.compare(r, rules, broken, 0, counts, func(c *limit, p *profile.Profile) bool {
				return sent.excuses(c, missing, t.truth) || t.turnsOnTheHandshake(r, c, p)
			})
		}
	})
	counts.log(t)
}

func TestDroppedRepeatedAndReorderedFramesNeverFailAClearPass(t *testing.T) {
	t.Parallel()
	counts := tally{}
	// A pass is clear if the limit is a quarter over the figure, and more than two runs of one build differ by.
	floors := map[string]float64{"bits": 8, "bits/s": 512, "calls/s": 2, "bunches": 8}
	eachTrial(t, func(t *trial) {
		rules := t.drawRules(math.Ceil)
		kept := t.giving(0, rules)
		for i := range rules {
			rules[i].most = math.Ceil(1.25*rules[i].most + floors[rules[i].unit])
		}
		harmless := damages[:3]
		for i := range 2 * len(harmless) {
			t.compare(t.damaged(harmless, i/2), rules, kept, 1, counts, func(*limit, *profile.Profile) bool { return false })
		}
	})
	counts.log(t)
}
