package main

import (
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"repprof/internal/testenv"
)

func TestSchemaCheckKeepsWhatWasLearnt(t *testing.T) {
	capture := gateCapture(t, "plain-array")
	hidden := yamlFile(t, `
structs: {InventoryItem: {members: [{name: Quantity, type: opaque}]}}
classes:
  Actor: {properties: [{name: ReplicatedMovement, type: opaque}]}
  Pawn: {properties: [{name: RemoteViewPitch16, type: opaque}]}`)
	text := mustCLI(t, "schema", "check", capture, "--schema", hidden)
	for _, want := range []string{
		`InventoryCharacter.ReplicatedMovement +always RepMovement, in \d+ samples`,
		`\{name: ReplicatedMovement, type: RepMovement\}  # \d+ samples`,
		`\{name: RemoteViewPitch16, type: "bits\(16\)"\}  # \d+ samples`,
		`structs:\n  InventoryItem:\n    members:\n +- \{name: Quantity, type: "bits\(32\)"\}`,
	} {
		if !regexp.MustCompile(want).MatchString(text) {
			t.Errorf("no %s in\n%s", want, text)
		}
	}
	for _, view := range [][]string{{"analyze"}, {"dump", "--field", "ReplicatedMovement"}} {
		if out := mustCLI(t, append(view, capture, "--schema", hidden)...); !strings.Contains(out, "estimated") {
			t.Errorf("%s does not mark the estimates", view[0])
		}
	}
	truth, _ := analyzed(t, capture)
	kept, _ := analyzed(t, capture, "--schema", hidden, "--schema", yamlFile(t, text))
	if kept.Totals.Categories != truth.Totals.Categories {
		t.Errorf("got %+v, want %+v", kept.Totals.Categories, truth.Totals.Categories)
	}
	for _, c := range kept.Costs {
		if c.EstimatedBits > 0 {
			t.Errorf("%s is still estimated", c.Subject())
		}
	}
	// What is only estimated can break a limit, and cannot be said to.
	const rule = "rules: [{property: InventoryCharacter.ReplicatedMovement, max_size: 8 B}]"
	gate(t, rule, 1, "ReplicatedMovement", capture)
	gate(t, rule, 2, "sure to be its own", capture, "--schema", hidden)
}

func TestSchemaCheckDraftsNoParentThatItDoubts(t *testing.T) {
	dir := testenv.Shared(t, "cases/two-classes-fit")
	args := []string{filepath.Join(dir, "capture.pcap"), "--schema", filepath.Join(dir, "schema.yaml")}
	text := mustCLI(t, append([]string{"schema", "check"}, args...)...)
	if !strings.Contains(text, "could be Lantern or Torch") || strings.Contains(text, "parent:") {
		t.Errorf("got\n%s", text)
	}
	mustCLI(t, append([]string{"analyze", "--schema", yamlFile(t, text)}, args...)...)
}
