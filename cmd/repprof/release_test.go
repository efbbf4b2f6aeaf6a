package main

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"repprof/decode/profile"
	"repprof/internal/testenv"
)

func schemaFile(t *testing.T, text string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "schema.yaml")
	if err := os.WriteFile(path, []byte(text), 0o644); err != nil {
		t.Fatal(err)
	}
	return path
}

// longList is a schema with 300 tags, which may not be all.
func longList(t *testing.T) string {
	text := "tags:\n  incomplete: true\n  names:\n"
	for i := range 300 {
		text += fmt.Sprintf("    - T%d\n", i)
	}
	return schemaFile(t, text)
}

func TestAnImportedListOfTagsThatIsTooShort(t *testing.T) {
	dir := testenv.Shared(t, "cases/tag-width")
	args := []string{dir + "/capture.pcap", "--schema", schemaFile(t, mustCLI(t, "schema", "import", dir+"/Game"))}
	p, findings := analyzed(t, args...)
	if p.Totals.Categories.Unattributed != 0 || p.Engine.TagBits != 9 || p.Engine.Overruled != (profile.Overruled{}) || len(findings) != 0 {
		t.Errorf("%d bits are unattributed, under %+v, with the findings %q", p.Totals.Categories.Unattributed, p.Engine, findings)
	}
	if out := mustCLI(t, append([]string{"analyze"}, args...)...); !strings.Contains(out, "9-bit tags (detected)") {
		t.Errorf("the report does not give the width:\n%s", out)
	}
	// A handle, the bit that says fast, and from the 8 bits that the list needs up to the 13 that 4,096 more tags would.
	if out := mustCLI(t, "schema", "sizes", args[1], args[2]); !regexp.MustCompile(`Beacon.Signal +17 +22\n`).MatchString(out) {
		t.Errorf("the declared sizes are:\n%s", out)
	}
	p, findings = analyzed(t, append(args, "--schema", schemaFile(t, "tags: {bits: 8}"))...)
	if p.Totals.Categories.Unattributed != 0 || p.Engine.Overruled.TagBits != 8 || len(findings) != 1 {
		t.Errorf("told a wrong width, it finds %+v, with the findings %q", p.Engine, findings)
	}
	if out := mustCLI(t, append([]string{"dump", "--field", "Signal"}, append(args, "--schema", longList(t))...)...); !strings.Contains(out, "(tag 291, perhaps T291)") {
		t.Errorf("with a list that may lack tags, dump shows:\n%.500s", out)
	}
	// The list's names belong to other indices.
	if out := mustCLI(t, append([]string{"dump", "--field", "Signal"}, args...)...); !strings.Contains(out, "(tag ") || strings.Contains(out, "Signal.S") {
		t.Errorf("dump shows:\n%.500s", out)
	}
}

func TestASchemaOfAnEarlierEngine(t *testing.T) {
	dir := testenv.Shared(t, "cases/stale-engine")
	p, findings := analyzed(t, dir+"/capture.pcap", "--schema", dir+"/schema.yaml")
	if p.Totals.Categories.Unattributed != 0 || len(findings) != 1 || !regexp.MustCompile(`^schema-mismatch: .*5\.4.*5\.7`).MatchString(findings[0]) {
		t.Errorf("%d bits are unattributed, with the findings %q", p.Totals.Categories.Unattributed, findings)
	}
}

func TestDumpShowsEachPackedMove(t *testing.T) {
	dir := testenv.Shared(t, "unreal/client-4.27")
	told := schemaFile(t, "objects: [{channel: 2, class: PlayerController}, {channel: 4, class: Character}]")
	out := mustCLI(t, "dump", dir+"/session.pcap", "--schema", dir+"/schema.yaml", "--schema", told, "--field", "ServerMovePacked")
	const vector = ` +\d+ bits +\(-?[\d.]+, -?[\d.]+, -?[\d.]+\)\n`
	move := regexp.MustCompile(`NewMove .*\n +TimeStamp +32 bits +\d\d?(\.\d+)?\n +Acceleration` + vector + ` +Location` + vector)
	if shown := len(move.FindAllString(out, -1)); shown != 1341 {
		t.Errorf("%d moves are shown in full:\n%.800s", shown, out)
	}
	// The first release gave scripts only the raw bits of these.
	out = mustCLI(t, "dump", dir+"/session.pcap", "--schema", dir+"/schema.yaml", "--schema", told, "--field", "ServerMovePacked", "--json", "-")
	if raw := regexp.MustCompile(`"name":"ServerMovePacked","bits":\d+,"value":\{"hex":"\w+"(,"more":true)?\},"members"`).FindAllString(out, -1); len(raw) != 1341 {
		t.Errorf("%d moves have both their bits and their members:\n%.800s", len(raw), out)
	}
}

func TestTheManualsSerializersCompile(t *testing.T) {
	args := []string{"schema", "sizes", "Shot"}
	for _, block := range codeBlock.FindAllStringSubmatch(readText(t, filepath.Join(testenv.Root(t), "docs", "serializers.md")), -1) {
		if block[1] == "yaml" {
			args = append(args, "--schema", schemaFile(t, block[2]))
		}
	}
	// At most a kind, a vector of doubles, a bool32 and a float, and a count with seven bytes.
	if out := mustCLI(t, args...); !regexp.MustCompile(`Shot +38 +325\n`).MatchString(out) {
		t.Errorf("got\n%s", out)
	}
}
