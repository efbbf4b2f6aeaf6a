package main

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"repprof/capture"
	"repprof/decode"
	"repprof/decode/profile"
	"repprof/internal/testenv"
	"repprof/inventory"
	"repprof/replication/schema"
)

// importGame imports a project into schema.yaml in the working folder, and wants no warnings.
func importGame(t *testing.T, dir string) {
	t.Helper()
	if r := cli(t, "schema", "import", dir, "--out", "schema.yaml"); r.code != 0 || r.stderr != "" {
		t.Fatalf("exit %d\n%s", r.code, r.stderr)
	}
}

// countsOf decodes a capture, and lists all that it counted down to each member.
func countsOf(t *testing.T, path string, opts decode.Options) string {
	t.Helper()
	src, err := capture.Open(path)
	if err != nil {
		t.Fatal(err)
	}
	defer src.Close()
	p, err := profile.FromCapture(t.Context(), src, profile.Options{Decode: opts})
	if err != nil {
		t.Fatal(err)
	}
	var b strings.Builder
	fmt.Fprintln(&b, p.Totals.Categories)
	for _, c := range p.Costs {
		fmt.Fprintln(&b, c.Kind, c.Class, c.Name, c.Direction, c.Count, c.Bits, c.ValueBits, c.MaxBits, c.Inferred)
		for _, m := range c.Members {
			fmt.Fprintln(&b, " ", m.Name, m.Count, m.Bits)
		}
	}
	for _, s := range p.Structs {
		fmt.Fprintln(&b, s.Name, s.Count, s.Bits, s.MaxBits)
	}
	return b.String()
}

func TestImportedSchemaDecodesTheReferenceGame(t *testing.T) {
	game := filepath.Join(testenv.Root(t), "testdata", "InventoryGame")
	t.Chdir(t.TempDir())
	importGame(t, game)
	imported, err := schema.Load("schema.yaml")
	if err != nil {
		t.Fatal(err)
	}
	for scenario, rows := range map[string][]string{
		"inventory":   {"fast_array InventoryComponent Inventory", "ServerAddItem", "ServerRemoveItem"},
		"dirty-slots": {"fast_array SlotInventoryComponent Slots", "SelectedSlot", "ServerUseSlot"},
	} {
		mustCLI(t, "reference", "simulate", "--scenario", scenario, "--clients", "4", "--duration", "10s", "--write", "game.pcap")
		// Without Maps, the decoder knows nothing of the game but what was imported.
		got, want := countsOf(t, "game.pcap", decode.Options{Schema: imported}), countsOf(t, "game.pcap", decode.Options{Maps: inventory.Schema})
		if got != want {
			t.Errorf("%s: got\n%s\nwant\n%s", scenario, got, want)
		}
		for _, row := range rows {
			if !strings.Contains(got, row) {
				t.Errorf("%s has no %s", scenario, row)
			}
		}
	}
}

func TestANewMemberFailsTheBudgetAtItsLine(t *testing.T) {
	game := os.DirFS(filepath.Join(testenv.Root(t), "testdata", "InventoryGame"))
	t.Chdir(t.TempDir())
	if err := os.CopyFS("Game", game); err != nil {
		t.Fatal(err)
	}
	writeTestFile(t, "budget.yaml", "{version: 1, rules: [{struct: InventoryItem, max_declared_size: 13 B}]}")
	check := []string{"check", "--schema", "schema.yaml", "--budget", "budget.yaml"}
	importGame(t, "Game")
	mustCLI(t, check...)

	const header, last = "Game/Source/InventoryGame/InventoryComponent.h", "int32 Quantity = 0;\n"
	text, err := os.ReadFile(header)
	if err != nil {
		t.Fatal(err)
	}
	before, after, _ := strings.Cut(string(text), last)
	before += last + "\tUPROPERTY()\n"
	writeTestFile(t, header, before+"\tfloat Durability;\n"+after)
	importGame(t, "Game")
	want := fmt.Sprintf("InventoryItem (%s:%d)", header, strings.Count(before, "\n")+1)
	if r := cli(t, check...); r.code != exitOverBudget || !strings.Contains(r.stdout, want) {
		t.Errorf("want exit 1 and %s, got exit %d\n%s%s", want, r.code, r.stdout, r.stderr)
	}
}

func TestImportWarnsOnStandardError(t *testing.T) {
	t.Chdir(t.TempDir())
	writeTestFile(t, "Door.h", "UCLASS() class ADoor : public AActor {\nUPROPERTY(Replicated) bool bOpen;\n};")
	r := cli(t, "schema", "import", ".", "--engine", "5.4")
	if want := "Door.h:2: warning: ADoor::bOpen is Replicated, but no DOREPLIFETIME registers it\n"; r.code != 0 || r.stderr != want {
		t.Errorf("got exit %d and %q", r.code, r.stderr)
	}
	if shown := mustCLI(t, "schema", "show", "--schema", writeTestFile(t, "schema.yaml", r.stdout)); !strings.Contains(shown, "bOpen") {
		t.Errorf("got\n%s", shown)
	}
}
