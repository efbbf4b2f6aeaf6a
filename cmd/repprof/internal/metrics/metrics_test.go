package metrics

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os/exec"
	"strings"
	"testing"

	"repprof/cmd/repprof/internal/live"
	"repprof/decode/profile"
	"repprof/internal/testenv"
)

func scrape(t *testing.T, m *Metrics) string {
	t.Helper()
	reply := httptest.NewRecorder()
	m.Handler().ServeHTTP(reply, httptest.NewRequest("GET", "/metrics", nil))
	if reply.Code != http.StatusOK {
		t.Fatalf("%d: %s", reply.Code, reply.Body)
	}
	return reply.Body.String()
}

func observe(m *Metrics, p *profile.Profile) {
	m.Observe(live.Look{Session: p, Recent: p, Findings: p.Findings, Moment: new(live.Moment)})
}

// crowded has a row, a class, an actor and a finding of each name, in both directions.
func crowded(names ...string) *profile.Profile {
	p := &profile.Profile{Limits: profile.Limits{ReliableBuffer: 512}}
	for i, name := range names {
		u := profile.Usage{Count: 1, Bits: int64(8 * (len(names) - i))}
		for _, d := range directions {
			p.Costs = append(p.Costs, profile.Cost{Key: profile.Key{Kind: profile.KindRPC, Class: name, Name: "Fire", Direction: d}, Usage: u})
			p.Classes = append(p.Classes, profile.Class{Name: name, Direction: d, Usage: u})
			p.Actors = append(p.Actors, profile.Actor{Class: name, Direction: d, Usage: u})
		}
		p.Findings = append(p.Findings, profile.Finding{ID: "oversize", Severity: profile.Warning, Subject: name})
	}
	return p
}

func TestTheSeriesAreBoundedAndFollowWhatCostsNow(t *testing.T) {
	var names []string
	for i := range 500 {
		names = append(names, fmt.Sprint("C", i))
	}
	m, p := New("1", nil), crowded(names...)
	observe(m, p)
	text := scrape(t, m)
	const documented = 229
	if series := strings.Count(text, "\nrepprof_"); series != documented || !strings.Contains(text, `repprof_findings{severity="warning"} 500`) {
		t.Errorf("%d series, want %d:\n%s", series, documented, text)
	}
	// The smallest row now gains a little in each look, and its total stays below those that had series.
	last := &p.Costs[len(p.Costs)-1]
	for range 400 {
		last.Bits += 8
		observe(m, p)
	}
	if want := `repprof_row_bytes_total{class="C499",direction="up",kind="rpc",name="Fire"} 401`; !strings.Contains(scrape(t, m), want) {
		t.Errorf("%s is not there", want)
	}
}

func TestANameFromTheWireStaysALabel(t *testing.T) {
	m := New("1", map[string]string{"git-sha": `a"b`, "build": "7"})
	long := strings.Repeat("é", 300)
	observe(m, crowded("A\"} 1\nup{x=\"", `back\slash`, "\xff", "\xfe", "\x1b[2J", `\x1b[2J`, long+"1", long+"2"))
	text := scrape(t, m)
	for _, want := range []string{`class="A\"} 1\\x0aup{x=\""`, `class="back\\slash"`, `repprof_info{build="7",git_sha="a\"b",repprof_version="1"} 1`} {
		if !strings.Contains(text, want) {
			t.Errorf("%s is not in\n%s", want, text)
		}
	}
	check := exec.Command(testenv.Program(t, "promtool"), "check", "metrics")
	check.Stdin = strings.NewReader(text)
	if out, err := check.CombinedOutput(); err != nil {
		t.Errorf("%v\n%s", err, out)
	}
}

func TestAPeakShowsForAMinute(t *testing.T) {
	m, p := New("1", nil), crowded()
	p.Totals.Packets, p.DurationSeconds = 10, 0.2
	p.Timeline = profile.Timeline{BucketSeconds: 0.125, Buckets: 2, Down: profile.Lane{Depth: profile.Series{Values: []int64{3, 400}}}}
	for look := range peakLooks + 1 {
		observe(m, p)
		if shows := strings.Contains(scrape(t, m), `repprof_reliable_buffer_bunches{direction="down"} 400`); shows != (look < peakLooks) {
			t.Fatalf("at look %d it shows: %v", look, shows)
		}
	}
}
