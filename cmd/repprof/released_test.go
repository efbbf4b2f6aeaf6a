package main

import (
	"encoding/json"
	"fmt"
	"math"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"repprof/internal/testenv"
)

// prose is the keys whose wording a release may improve.
var prose = []string{"message", "advice", "summary", "text", "value_text", "limit_text"}

// corrected is the values that the first release had wrong, with the right ones. It did not
// know that a packed move is one parameter, which has a send bit.
var corrected = strings.NewReplacer(
	`"name":"ServerMovePacked","min_bits":14,"max_bits":0,"unbounded":"the params of Character.ServerMovePacked are not given"`,
	`"name":"ServerMovePacked","min_bits":15,"max_bits":0,"unbounded":"CharacterServerMovePackedBits has a length of its own, and no max_bits"`,
)

// dropMeansOfWorstSeconds leaves out what the first release gave as the parts of a worst
// second: their means over the whole capture. A profile that it saved still has only those.
func dropMeansOfWorstSeconds(verdict any) {
	results, _ := verdict.(map[string]any)["results"].([]any)
	for _, r := range results {
		result := r.(map[string]any)
		if members, _ := result["members"].([]any); result["check"] == "max_peak_rate" {
			for _, m := range members {
				delete(m.(map[string]any), "value")
				delete(m.(map[string]any), "baseline")
			}
		}
	}
}

// holds reports each value of old that now lacks. A later release may add keys.
func holds(t *testing.T, at string, old, now any) {
	t.Helper()
	switch old := old.(type) {
	case map[string]any:
		keys, _ := now.(map[string]any)
		for key, value := range old {
			if !slices.Contains(prose, key) {
				holds(t, at+"."+key, value, keys[key])
			}
		}
	case []any:
		list, _ := now.([]any)
		if len(list) != len(old) {
			t.Fatalf("%s: got %d entries, want %d", at, len(list), len(old))
		}
		for i := range old {
			holds(t, fmt.Sprintf("%s[%d]", at, i), old[i], list[i])
		}
	case float64:
		// Processors that fuse a multiply and an add round the last digit otherwise.
		if got, ok := now.(float64); !ok || math.Abs(got-old) > 1e-12*math.Abs(old) {
			t.Errorf("%s: got %v, want %v", at, now, old)
		}
	default:
		if old != now {
			t.Errorf("%s: got %v, want %v", at, now, old)
		}
	}
}

// The files in testdata/v1 were saved by the first release. Never make them again.
func TestFilesOfVersion1GiveTheSameResults(t *testing.T) {
	t.Chdir(filepath.Join(testenv.Root(t), "testdata", "v1"))
	check := []string{"check", "--budget", "budget.yaml", "--baseline", "profile.json"}
	for _, c := range []struct {
		args []string
		code int
		want string
	}{
		{[]string{"analyze", "capture.pcapng.gz", "--schema", "schema.yaml"}, 0, "profile.json"},
		{[]string{"analyze", "profile.json"}, 0, "profile.json"},
		{append(check, "capture.pcapng.gz", "--schema", "schema.yaml"), exitOverBudget, "verdict.json"},
		{append(check, "profile.json"), exitOverBudget, "verdict.json"},
	} {
		r := cli(t, append(c.args, "--json", "-")...)
		var old, now any
		if err := json.Unmarshal([]byte(r.stdout), &now); err != nil || r.code != c.code {
			t.Fatalf("%v: exit %d, %v\n%s", c.args, r.code, err, r.stderr)
		}
		want := readText(t, c.want)
		if slices.Contains(c.args, "capture.pcapng.gz") {
			want = corrected.Replace(want)
		}
		if err := json.Unmarshal([]byte(want), &old); err != nil {
			t.Fatal(err)
		}
		if slices.Contains(c.args, "capture.pcapng.gz") {
			dropMeansOfWorstSeconds(old)
		}
		holds(t, fmt.Sprint(c.args), old, now)
	}

	// Without its schema, the capture is known by its map's name.
	saved, own := gateProfile(t, "profile.json"), gateProfile(t, "capture.pcapng.gz")
	if own.Totals.Categories != saved.Totals.Categories || len(own.Costs) != len(saved.Costs) {
		t.Errorf("with no schema: got %+v, want %+v", own.Totals.Categories, saved.Totals.Categories)
	}
}

// The files in testdata/v1-new-keys were saved by the second release. Never make them again.
func TestFilesWithTheNewKeysGiveTheSameResults(t *testing.T) {
	t.Chdir(filepath.Join(testenv.Root(t), "testdata", "v1-new-keys"))
	for _, c := range []struct {
		args string
		code int
		want string
	}{
		{"analyze profile.json", 0, "profile.json"},
		{"analyze sum.json", 0, "sum.json"},
		{"check profile.json --budget budget.yaml", exitOverBudget, "verdict.json"},
		{"schema sizes --schema ../v1/schema.yaml --schema schema.yaml", 0, "sizes.json"},
	} {
		r := cli(t, append(strings.Fields(c.args), "--json", "-")...)
		var old, now any
		if err := json.Unmarshal([]byte(r.stdout), &now); err != nil || r.code != c.code {
			t.Fatalf("%s: exit %d, %v\n%s", c.args, r.code, err, r.stderr)
		}
		if err := json.Unmarshal([]byte(readText(t, c.want)), &old); err != nil {
			t.Fatal(err)
		}
		holds(t, c.args, old, now)
	}
}
