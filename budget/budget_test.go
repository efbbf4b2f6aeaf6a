package budget

import (
	"io"
	"strings"
	"testing"
)

const wholeBudget = `version: 1
warmup: 2s
max_unattributed: 2%
fail_on: [oversize, reliable-overflow]
rules:
  - struct: Item
    max_size: 20 B
    max_declared_size: 32 B
    max_mean_rate: 1.5 kB/s
  - property: "Bag.*"
    max_peak_rate: 8 kB/s
    severity: warning
  - rpc: "*.ServerAdd"
    max_call_rate: 10/s
  - class: "*Hero*"
    max_mean_rate: 40 kbit/s
  - connection: "*"
    max_mean_rate: 12 kB/s
    max_join_size: 200 kB
    max_reliable_buffer: 25%
`

func TestErrorsNameTheLineAndTheCure(t *testing.T) {
	for _, c := range []struct{ old, new, want string }{
		{"version: 1", "version: 3", "b.yaml:1: this file is of version 3"},
		{"2s", "2", `b.yaml:2: warmup: "2" should be a length of time`},
		{"2%", "0.02", `b.yaml:3: max_unattributed: "0.02" should be a percentage`},
		{"oversize", "oversized", `b.yaml:4: unknown finding "oversized"; did you mean "oversize"?`},
		{"rules", "rule", `b.yaml:5: unknown key "rule"; did you mean "rules"?`},
		{"max_size", "max_szie", `b.yaml:7: unknown key "max_szie"; did you mean "max_size"?`},
		{"20 B", "20", `b.yaml:7: max_size: "20" could be bytes or bits`},
		{"20 B", "", "b.yaml:7: max_size has no value"},
		{"max_size: 20 B", "max_reliable_buffer: 5%", "b.yaml:7: max_reliable_buffer does not apply to a struct rule"},
		{"  - property", "    property", "b.yaml:10: this rule has both struct and property"},
		{"warning", "warn", `b.yaml:12: unknown severity "warn"`},
		{"    max_call_rate: 10/s\n", "", `b.yaml:13: the rule for "*.ServerAdd" has no limit`},
		{"    max_call_rate", "  - max_call_rate", "b.yaml:13: the rule for"},
		{`rpc: "*.ServerAdd"`, "severity: error", "b.yaml:13: this rule does not say what it limits"},
		{`"*Hero*"`, "*Hero*", "b.yaml:15: not valid YAML"},
		{wholeBudget, "version: 1\nrules: []", "b.yaml:1: the budget has no rules and no fail_on"},
		{`class: "*Hero*"`, "category: exports", `did you mean "export"`},
		{"warmup: 2s", "min_clients: 1.5", "b.yaml:2: min_clients: \"1.5\" should be a whole number"},
		{"rules:\n", "rules:\n" + strings.Repeat("  - {rpc: a, max_size: 1 B}\n", maxRules), "more rules than the limit"},
	} {
		if _, err := Parse("b.yaml", []byte(strings.Replace(wholeBudget, c.old, c.new, 1))); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("got %v\nwant %s", err, c.want)
		}
	}
}

func FuzzBudget(f *testing.F) {
	f.Add(wholeBudget)
	f.Add("{max_growth: 5%, rules: [{property: '*', direction: up, max_p99_size: 1 bit, max_declared_size: 0 B, allow_missing: yes}]}")
	now, before := sample(f), sample(f)
	f.Fuzz(func(t *testing.T, text string) {
		b, err := Parse("b.yaml", []byte(text))
		if err != nil {
			if !strings.HasPrefix(err.Error(), "b.yaml:") {
				t.Fatalf("the error names no file: %v", err)
			}
			return
		}
		if err := b.Check(Input{Profile: now, Baseline: before}).WriteJSON(io.Discard); err != nil {
			t.Fatal(err)
		}
	})
}
