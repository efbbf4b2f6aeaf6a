package report_test

import (
	"fmt"
	"strings"
	"testing"

	"repprof/budget"
	"repprof/report"
)

func TestAnnotationsAreTheWorstTenOfEachLevel(t *testing.T) {
	v := &budget.Verdict{Budget: "budget.yaml"}
	add := func(status budget.Status, count int) {
		for i := range count {
			v.Results = append(v.Results, budget.Result{Status: status, Subject: fmt.Sprint(status, i), Unit: "bits", Value: float64(101 + i), Limit: 100})
		}
	}
	add(budget.Failed, 12)
	add(budget.Unsure, 1)
	add(budget.Warned, 10)
	var out strings.Builder
	if err := report.WriteAnnotations(&out, v); err != nil {
		t.Fatal(err)
	}
	lines := strings.Split(strings.TrimSpace(out.String()), "\n")
	if len(lines) != 21 {
		t.Fatalf("got %d lines:\n%s", len(lines), &out)
	}
	for i, want := range map[int]string{0: "::fail11:", 9: "::fail2:", 10: "::warning9:", 20: "::3 more errors"} {
		if !strings.Contains(lines[i], want) {
			t.Errorf("line %d is %q; want %q in it", i, lines[i], want)
		}
	}
}
