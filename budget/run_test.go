package budget

import (
	"strings"
	"testing"

	"repprof/decode/profile"
)

func TestARunMustBeLargeEnough(t *testing.T) {
	run := func(clients int, seconds float64) *profile.Profile {
		p := sample(t)
		p.Totals.MostConnections, p.DurationSeconds, p.ClientSeconds = clients, seconds, float64(clients)*seconds
		return p
	}
	for _, c := range []struct {
		head          string
		now, baseline *profile.Profile
		code          int
		want          string
	}{
		{"min_clients: 8\nmin_duration: 45s", run(8, 45), nil, 0, "pass capture min_duration"},
		{"min_clients: 8", run(7, 45), nil, 2, "It has 7 clients at once, and needs 8."},
		{"min_duration: 45s", run(8, 44), nil, 2, "It lasts 44 s, and needs 45 s."},
		{"", run(4, 60), run(16, 60), 0, ""},
		{"", run(4, 59), run(16, 60), 2, "under a quarter of the baseline's 960"},
		{"min_clients: 1", run(1, 3), run(16, 60), 0, ""},
	} {
		expect(t, check(t, c.head+"\n"+oneRule("struct: Item, max_size: 1 kB"), Input{Profile: c.now, Baseline: c.baseline}), c.code, c.want)
	}
	expect(t, check(t, "min_clients: 8\n"+oneRule("struct: Item, max_size: 1 B"), Input{Profile: run(1, 3)}), 1)

	text, err := Draft(run(16, 60.2), 0.1)
	if !strings.Contains(string(text), "min_clients: 8") || !strings.Contains(string(text), "min_duration: 45s\n") {
		t.Errorf("got %v\n%s", err, text)
	}
}

func TestWhatDeclaredOnlyLeavesOutIsListed(t *testing.T) {
	budget := "max_growth: 5%\nmin_clients: 8\n" + oneRule("struct: Item, max_declared_size: 1 kB")
	expect(t, check(t, budget, Input{Schema: compile(t, ""), DeclaredOnly: true}), 0, "skipped baseline max_growth", "skipped capture min_clients")
}
