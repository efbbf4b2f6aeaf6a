package main

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"unicode/utf16"

	"repprof/budget"
	"repprof/decode/profile"
	"repprof/internal/testenv"
	"repprof/inventory"
)

// gateCapture records a few seconds of a scenario, and returns the file.
func gateCapture(t *testing.T, scenario string, more ...string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), scenario+".pcapng")
	mustCLI(t, append([]string{"reference", "simulate", "--scenario", scenario, "--clients", "3", "--duration", "8s", "--write", path}, more...)...)
	return path
}

func yamlFile(t *testing.T, text string) string {
	t.Helper()
	return writeTestFile(t, filepath.Join(t.TempDir(), "file.yaml"), text)
}

// gate runs check, and wants an exit code and some words in its output.
func gate(t *testing.T, budgetText string, code int, want string, args ...string) {
	t.Helper()
	r := cli(t, append([]string{"check", "--budget", yamlFile(t, budgetText)}, args...)...)
	if said := strings.Join(strings.Fields(r.stdout+r.stderr), " "); r.code != code || !strings.Contains(said, want) {
		t.Errorf("%s\ngives exit %d, want %d and %q:\n%s%s", budgetText, r.code, code, want, r.stdout, r.stderr)
	}
}

func gateProfile(t *testing.T, args ...string) *profile.Profile {
	t.Helper()
	p, err := profile.Read("profile", strings.NewReader(mustCLI(t, append([]string{"analyze", "--json", "-"}, args...)...)))
	if err != nil {
		t.Fatal(err)
	}
	return p
}

func TestEmptyItemsAreNotBlamedOnAMember(t *testing.T) {
	gate(t, "rules: [{property: '*.Slots', max_mean_rate: 1 kB/s}]", 1, "Most to blame: (headers and item ids)", gateCapture(t, "dirty-slots"))
}

func TestGateTellsTheFatStructFromItsCure(t *testing.T) {
	fat, cured := gateCapture(t, "fat-struct"), gateCapture(t, "fat-struct", "--with-fix")
	size := func(capture string) int64 {
		for _, s := range gateProfile(t, capture).Structs {
			if s.Name == "InventoryItem" {
				return s.MaxBits
			}
		}
		return 0
	}
	limit := func(bits int64) string {
		return fmt.Sprintf("rules: [{struct: InventoryItem, max_size: %d bits}]", bits)
	}
	large, small := size(fat), size(cured)
	gate(t, limit((large+small)/2), 1, "fail max_size InventoryItem", fat)
	gate(t, limit((large+small)/2), 0, "Within budget", cured)
	gate(t, limit(large), 0, "Within budget", fat)
	gate(t, limit(large-1), 1, fmt.Sprintf("is %d bits, over the limit of %d bits", large, large-1), fat)

	growth := "max_growth: 5%\n" + limit(large)
	baseline := filepath.Join(t.TempDir(), "baseline.json")
	mustCLI(t, "analyze", gateCapture(t, "inventory"), "--json", baseline)
	gate(t, growth, 1, "72 bits, new", fat, "--baseline", baseline)
	gate(t, growth, 0, "Within budget", cured, "--baseline", fat)
	gate(t, growth, 2, "no baseline was given", cured)
	gate(t, growth, 2, "absent.json", cured, "--baseline", "absent.json")
	gate(t, growth, 2, "--baseline is empty", cured, "--baseline", "")
	gate(t, "max_growth: 5%\n"+limit(1), 1, "absent.json", cured, "--baseline", "absent.json")
	gate(t, "warmup: 3s\n"+limit(large), 2, "Make it again with --warmup 3s", baseline)
	gate(t, "warmup: 3s\n"+limit(large), 0, "Within budget", fat)
}

// checkRecording holds what is true of any recording: it passes its own draft,
// its saved profile gets the same verdict, and nothing in it passes a declared size.
func checkRecording(t *testing.T, file string, flags ...string) {
	t.Helper()
	saved := filepath.Join(t.TempDir(), "profile.json")
	mustCLI(t, append([]string{"analyze", file, "--json", saved}, flags...)...)
	draft := mustCLI(t, append([]string{"budget", "init", file, "--headroom", "0%"}, flags...)...)
	gate(t, draft, 0, "Within budget", append(flags, file)...)

	strict := yamlFile(t, `
fail_on: [oversize, reliable-pressure, reliable-spam, array-shift, unchanged, wide-value, not-owner, saturation, rpc-before-state]
rules:
  - {struct: "*", max_size: 60 bits, max_p99_size: 60 bits, max_declared_size: 100 bits}
  - {property: "*", max_mean_rate: 100 B/s, max_peak_rate: 200 B/s, max_join_size: 100 B}
  - {rpc: "*", max_call_rate: 2/s}
  - {class: "*", max_mean_rate: 100 B/s}
  - {connection: "*", max_mean_rate: 1 B/s, max_reliable_buffer: 1%}`)
	direct := cli(t, append([]string{"check", file, "--budget", strict, "--json", "-"}, flags...)...)
	if again := cli(t, "check", saved, "--budget", strict, "--json", "-"); again != direct || direct.code != 1 {
		t.Errorf("the recording gives exit %d and %d bytes, and its profile exit %d and %d bytes\n%s", direct.code, len(direct.stdout), again.code, len(again.stdout), direct.stderr)
	}

	p := gateProfile(t, saved)
	for _, d := range p.Declared {
		within := func(u profile.Usage) {
			if len(u.Sizes) > 0 && (u.Sizes[0][0] < d.MinBits || d.Unbounded == "" && u.MaxBits > d.MaxBits) {
				t.Errorf("%s.%s is declared as %d to %d bits, and was %d to %d", d.Class, d.Name, d.MinBits, d.MaxBits, u.Sizes[0][0], u.MaxBits)
			}
		}
		for _, s := range p.Structs {
			if d.Kind == "struct" && s.Name == d.Name {
				within(s.Down)
				within(s.Up)
			}
		}
		for _, row := range append(p.Costs, p.Properties...) {
			for class := row.Class; class != ""; class = p.Parents[class] {
				if class == d.Class && row.Name == d.Name {
					within(row.Usage)
				}
			}
		}
	}
}

func TestGateOnEveryScenario(t *testing.T) {
	for _, s := range inventory.Scenarios() {
		t.Run(s.Name, func(t *testing.T) {
			t.Parallel()
			checkRecording(t, gateCapture(t, s.Name, "--duration", "5s", "--loss", "3%"))
		})
	}
}

func TestGateOnRealRecordings(t *testing.T) {
	lyra, lyraSchema := testenv.Shared(t, "unreal/lyra/session.pcap"), testenv.Shared(t, "unreal/lyra/schema.yaml")
	checkRecording(t, lyra, "--schema", lyraSchema)
	checkRecording(t, lyra)
	checkRecording(t, testenv.Shared(t, "captures/forms/near-misses/server-only.pcap"))

	replay := testenv.Shared(t, "unreal/replays/shootergame-4.23.replay")
	checkRecording(t, replay)
	gate(t, "max_growth: 5%\nrules: [{connection: '*', max_size: 1 MB}]", 2, "It is of a replay, and this is a capture", lyra, "--baseline", replay)

	for name, member := range map[string]string{
		"LyraReplicatedAcceleration": "AccelZ", "GameplayTagStack": "StackCount", "LyraCharacterPart": "CollisionMode",
	} {
		stale := yamlFile(t, fmt.Sprintf("structs: {%s: {members: [{name: %s, remove: true}]}}", name, member))
		gate(t, "max_unattributed: 100%\nrules: [{struct: "+name+", max_size: 1 kB}]", 2, "schema mismatch", lyra, "--schema", lyraSchema, "--schema", stale)
	}
	for file, want := range map[string]string{
		"cut.pcap": "is cut short", "mid-connection.pcap": "starts after the handshake", "server-only.pcap": "only one direction", "snaplen-96.pcap": "max_missing",
	} {
		gate(t, "rules: [{connection: '*', max_size: 2 kB}]", 2, want, testenv.Shared(t, "captures/forms/near-misses/"+file))
	}
}

// The game's struct has a member that the schema lacks. No other doubt is left to catch it.
func TestGateSeesAStaleSchema(t *testing.T) {
	for _, c := range []struct {
		name, member string
		game         []string
	}{
		{"the last member of an item", "Quality", []string{"fat-struct"}},
		{"a member in the middle", "Charges", []string{"fat-struct"}},
		{"a member of a serializer", "Quality", []string{"fat-struct", "--with-fix"}},
		{"a member of an element", "Quantity", []string{"plain-array"}},
	} {
		t.Run(c.name, func(t *testing.T) {
			capture := gateCapture(t, c.game[0], c.game[1:]...)
			stale := yamlFile(t, "structs: {InventoryItem: {members: [{name: "+c.member+", remove: true}]}}")
			for _, rule := range []string{"struct: InventoryItem", "struct: InventoryItem, allow_missing: true", "property: '*Component.*'", "class: '*Component'"} {
				text := "max_unattributed: 100%\nrules: [{" + rule + ", max_size: 1 MB}]"
				gate(t, text, 0, "Within budget", capture)
				gate(t, text, 2, "schema mismatch", capture, "--schema", stale)
			}
		})
	}
}

func TestGateNeedsSomethingToMeasure(t *testing.T) {
	capture := gateCapture(t, "inventory")
	gate(t, "rules: [{struct: InventoryItme, max_size: 1 kB}]", 2, `did you mean "InventoryItem"?`, capture)
	gate(t, "rules: [{connection: '*', max_mean_rate: 1 MB/s}]", 2, "No connection goes on for a second", capture, "--until", "2500ms")
	gate(t, "rules: [{connection: '*', max_join_size: 1 MB}]", 2, "a whole join", capture, "--from", "4s")
	gate(t, "rules: [{property: PlayerState.PlayerNamePrivate, max_declared_size: 1 kB}]", 2, "no bound", "--schema", yamlFile(t, "version: 1"))
	hidden := yamlFile(t, "classes: {Actor: {properties: [{name: ReplicatedMovement, type: opaque}]}, InventoryCharacter: {properties: [{name: Unknown, type: opaque}]}}")
	gate(t, "rules: [{struct: InventoryItem, max_size: 1 kB}]", 2, "max_unattributed", capture, "--schema", hidden)
	gate(t, "fail_on: [oversize]", 1, "StashComponent", gateCapture(t, "huge-inventory"))
}

func TestGateReadsFilesAsPeopleSaveThem(t *testing.T) {
	const (
		schemaText = "version: 1\nstructs:\n  Item:\n    members:\n      - name: \"Quantity\"\n        type: int32\n"
		budgetText = "version: 1\nrules:\n  - struct: \"It*\"\n    max_declared_size: 4 B\n"
	)
	verdict := func(form func(string) string) (v budget.Verdict) {
		r := cli(t, "check", "--schema", yamlFile(t, form(schemaText)), "--budget", yamlFile(t, form(budgetText)), "--json", "-")
		if err := json.Unmarshal([]byte(r.stdout), &v); err != nil || r.code != 1 {
			t.Fatalf("%q: exit %d, %s", form(budgetText), r.code, r.stderr)
		}
		return v
	}
	want := verdict(strings.Clone).Results[0]
	for name, form := range map[string]func(string) string{
		"byte order mark": func(s string) string { return "\ufeff" + s },
		"CRLF":            strings.NewReplacer("\n", "\r\n").Replace,
		"tabs":            strings.NewReplacer("  ", "\t").Replace,
		"curly quotes":    strings.NewReplacer(` "`, " “", `"`, "”").Replace,
		"upper case":      strings.ToUpper,
		"UTF-16": func(s string) (bytes string) {
			for _, unit := range utf16.Encode([]rune("\ufeff" + s)) {
				bytes += string([]byte{byte(unit), byte(unit >> 8)})
			}
			return bytes
		},
	} {
		if got := verdict(form).Results[0]; got.Message != want.Message || got.Line != want.Line {
			t.Errorf("%s: line %d, %s", name, got.Line, got.Message)
		}
	}
}

func TestGatePointsAtTheNewMemberInTheSources(t *testing.T) {
	project := t.TempDir()
	if err := os.CopyFS(project, os.DirFS(filepath.Join(testenv.Root(t), "testdata", "InventoryGame"))); err != nil {
		t.Fatal(err)
	}
	const rule = "rules: [{struct: InventoryItem, max_declared_size: 13 B}]"
	imported := func() string { return yamlFile(t, mustCLI(t, "schema", "import", project)) }
	gate(t, rule, 0, "Within budget", "--schema", imported())

	header := filepath.Join(project, "Source", "InventoryGame", "InventoryComponent.h")
	text, err := os.ReadFile(header)
	if err != nil {
		t.Fatal(err)
	}
	const last = "int32 Quantity = 0;"
	before, after, _ := strings.Cut(string(text), last)
	writeTestFile(t, header, before+last+"\n\tUPROPERTY() float Wear;"+after)
	line := strings.Count(before, "\n") + 2
	gate(t, rule, 1, fmt.Sprintf("InventoryItem (Source/InventoryGame/InventoryComponent.h:%d)", line), "--schema", imported())
}

func TestTheReferenceBudgetHoldsOnlyTheCure(t *testing.T) {
	text, err := os.ReadFile(filepath.Join(testenv.Root(t), "testdata", "budget.yaml"))
	if err != nil {
		t.Fatal(err)
	}
	gate(t, string(text), 0, "Within budget", gateCapture(t, "match", "--with-fix", "--duration", "15s"))
	gate(t, string(text), 1, "array-shift", gateCapture(t, "match", "--duration", "15s"))
}
