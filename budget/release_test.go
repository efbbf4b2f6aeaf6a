package budget_test

import (
	"strings"
	"testing"

	"repprof/budget"
	"repprof/decode/profile"
)

func TestAnOverruledSchemaIsAMismatchThatNamesBoth(t *testing.T) {
	p := &profile.Profile{Engine: profile.Engine{
		Release: "5.7", NetVersion: 43, TagBits: 9, Overruled: profile.Overruled{Release: "5.4", NetVersion: 34, TagBits: 8},
	}}
	want := map[string][2]string{"engine": {"engine 5.4", "reads as 5.7"}, "tags.bits": {"8 bits", "with 9"}}
	found := budget.Findings(p)
	for _, f := range found {
		both := want[f.Subject]
		if f.ID != "schema-mismatch" || !strings.Contains(f.Message, both[0]) || !strings.Contains(f.Message, both[1]) {
			t.Errorf("got %+v", f)
		}
	}
	p.Engine.Overruled = profile.Overruled{}
	if len(found) != len(want) || len(budget.Findings(p)) != 0 {
		t.Errorf("got %d findings, and %d with nothing overruled", len(found), len(budget.Findings(p)))
	}
}
