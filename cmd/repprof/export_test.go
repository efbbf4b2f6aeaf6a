package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"repprof/decode/profile"
	"repprof/internal/testenv"
)

// toolOutput runs another program in dir, and returns its standard output.
func toolOutput(t *testing.T, dir, program string, args ...string) string {
	t.Helper()
	cmd := exec.Command(testenv.Program(t, program), args...)
	var stderr bytes.Buffer
	cmd.Dir, cmd.Stderr = dir, &stderr
	out, err := cmd.Output()
	if err != nil {
		t.Fatalf("%s %q: %v\n%s%s", program, args, err, out, &stderr)
	}
	return string(out)
}

// blocksOf returns the code of one language in a page of the manual.
func blocksOf(t *testing.T, page, language string) (code []string) {
	for _, block := range codeBlock.FindAllStringSubmatch(readText(t, filepath.Join(testenv.Root(t), "docs", page)), -1) {
		if block[1] == language {
			code = append(code, block[2])
		}
	}
	return code
}

// shortMatch writes a capture of the reference game in dir, and returns its path and its profile.
func shortMatch(t *testing.T, dir, name string, flags ...string) (string, *profile.Profile) {
	t.Helper()
	path := filepath.Join(dir, name)
	mustCLI(t, append([]string{"reference", "simulate", "--clients", "2", "--duration", "6s", "--write", path}, flags...)...)
	return path, profileFrom(t, path)
}

func profileFrom(t *testing.T, files ...string) *profile.Profile {
	t.Helper()
	p, err := profile.Read("stdout", strings.NewReader(mustCLI(t, append([]string{"analyze", "--json", "-"}, files...)...)))
	if err != nil {
		t.Fatal(err)
	}
	return p
}

func saveProfile(t *testing.T, path string, p *profile.Profile) string {
	t.Helper()
	var file strings.Builder
	if err := p.WriteJSON(&file); err != nil {
		t.Fatal(err)
	}
	return writeTestFile(t, path, file.String())
}

func askDuckDB(t *testing.T, dir, sql string) (rows []map[string]any) {
	t.Helper()
	out := toolOutput(t, dir, "duckdb", "-init", os.DevNull, "-json", "-c", "SET autoinstall_known_extensions = false;\n"+sql)
	if err := json.Unmarshal([]byte(out), &rows); err != nil {
		t.Fatalf("%s: %v\n%s", sql, err, out)
	}
	return rows
}

func TestDuckDBRunsTheManualsQueries(t *testing.T) {
	t.Parallel()
	testenv.Program(t, "duckdb")
	dir := t.TempDir()
	// The item grows in the last build, whose name sorts first.
	builds := []string{"98", "99", "100"}
	for night, build := range builds {
		for match := range 2 {
			_, p := shortMatch(t, dir, "match.pcap", "--scenario", "fat-struct", fmt.Sprint("--with-fix=", build != "100"), fmt.Sprint("--seed=", match+1))
			p.StartedAt, p.Labels = p.StartedAt.Add(time.Duration(night)*24*time.Hour), map[string]string{"build": build}
			saveProfile(t, filepath.Join(dir, fmt.Sprintf("%s-%d.json", build, match)), p)
		}
	}
	all := filepath.Join(dir, "*.json")
	mustCLI(t, "export", all, "--parquet", filepath.Join(dir, "tables"))
	sql := blocksOf(t, "fleet.md", "sql")
	if len(sql) != 5 {
		t.Fatalf("the page has %d blocks of SQL, and this test knows 5", len(sql))
	}
	views := sql[0]

	rates, percentiles := askDuckDB(t, dir, views+sql[1]), askDuckDB(t, dir, views+sql[2])
	for i, build := range builds {
		sum := profileFrom(t, filepath.Join(dir, build+"-*.json"))
		down := &sum.Totals.Down
		rate := float64(down.Bits-down.JoinBits) / 8000 / (sum.ClientSeconds - sum.JoinSeconds)
		if rates[i]["build"] != build || math.Abs(rates[i]["kb_per_second"].(float64)-rate) > 0.006 {
			t.Errorf("got %v, want %v kB/s for build %s", rates[i], rate, build)
		}
		if worst := float64(down.Worst.MeanRate.Value) / 8000; math.Abs(percentiles[i]["p99_kb_per_second"].(float64)-worst) > 0.006 {
			t.Errorf("got %v, want %v kB/s for build %s", percentiles[i], worst, build)
		}
	}
	sum, sizes := profileFrom(t, all), askDuckDB(t, dir, views+sql[3])
	for _, row := range sizes {
		same := func(c profile.Cost) bool {
			return c.Class == row["class"] && c.Name == row["name"] && string(c.Direction) == row["direction"]
		}
		// Above 1,024 bits a size is a bucket's top, which a run's largest update may lower.
		if want := float64(sum.Costs[slices.IndexFunc(sum.Costs, same)].P99Bits); math.Abs(row["p99_bits"].(float64)-want) > math.Floor(want/1024)*32 {
			t.Errorf("got %v, want %v", row, want)
		}
	}
	grew := askDuckDB(t, dir, views+sql[4])
	if len(sizes) < 10 || len(grew) != 1 || grew[0]["build"] != "100" || grew[0]["name"] != "Inventory" {
		t.Errorf("%d rows have a p99, and these grew: %v", len(sizes), grew)
	}
	for _, table := range []string{"runs", "series"} {
		got := askDuckDB(t, dir, "SELECT sum(bits)::BIGINT AS bits FROM 'tables/"+table+"/*/*.parquet'")
		if got[0]["bits"] != float64(sum.Totals.Bits) {
			t.Errorf("%s has %v, want %d bits", table, got, sum.Totals.Bits)
		}
	}
}

func TestDuckDBReadsAReleasedProfileBesideANewOne(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	released, _ := filepath.Glob(filepath.Join(testenv.Root(t), "testdata", "v1", "*profile*.json"))
	if len(released) == 0 {
		t.Fatal("testdata/v1 has no profile")
	}
	path, _ := shortMatch(t, dir, "match.pcap")
	for _, file := range []string{released[0], path} {
		mustCLI(t, "export", file, "--parquet", filepath.Join(dir, "tables"))
	}
	got := askDuckDB(t, dir, blocksOf(t, "fleet.md", "sql")[0]+"SELECT date, started_at IS NULL AS undated FROM runs ORDER BY date")
	if want := "[map[date:2026-01-01 undated:false] map[date:unknown undated:true]]"; fmt.Sprint(got) != want {
		t.Errorf("got %v, want %s", got, want)
	}
}

func pprofOutput(t *testing.T, dir string, args ...string) string {
	t.Helper()
	return toolOutput(t, dir, "go", append([]string{"tool", "pprof", "-symbolize=none", "-nodefraction=0"}, args...)...)
}

func TestPprofReadsTheFlameGraph(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	old, _ := shortMatch(t, dir, "old.pcap", "--scenario", "fat-struct", "--with-fix")
	now, p := shortMatch(t, dir, "new.pcap", "--scenario", "fat-struct")
	mustCLI(t, "export", old, "--pprof", filepath.Join(dir, "old.pb.gz"))
	mustCLI(t, "export", now, "--pprof", filepath.Join(dir, "new.pb.gz"))

	if top := pprofOutput(t, dir, "-top", "new.pb.gz"); !strings.Contains(top, fmt.Sprintf("100%% of %dbits total", p.Totals.Bits)) {
		t.Errorf("the profile has %d bits:\n%s", p.Totals.Bits, top)
	}
	stack := regexp.MustCompile(`InventoryComponent\.Inventory\.Durability\s+InventoryComponent\.Inventory\s+InventoryComponent\s+InventoryCharacter\s+-`)
	if traces := pprofOutput(t, dir, "-traces", "new.pb.gz"); !stack.MatchString(traces) {
		t.Errorf("no stack is %s:\n%s", stack, traces)
	}
	diff := pprofOutput(t, dir, "-top", "-sample_index", "rate", "-diff_base", "old.pb.gz", "new.pb.gz")
	if !regexp.MustCompile(`cum%\n\s*\d\S* .* InventoryComponent\.Inventory\.\w+\n`).MatchString(diff) {
		t.Errorf("a member of the item should have grown most:\n%s", diff)
	}
}

func TestTsharkFiltersByOurNames(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	path, p := shortMatch(t, dir, "match.pcap", "--scenario", "match")
	mustCLI(t, "export", path, "--pcapng", filepath.Join(dir, "named.pcapng"))
	frames := func(file string) string {
		return toolOutput(t, dir, "tshark", "-n", "-r", file, "-T", "fields", "-e", "frame.number", "-e", "frame.time_epoch", "-e", "udp.payload")
	}
	if frames("named.pcapng") != frames("match.pcap") {
		t.Error("the copy has other frames than the capture")
	}
	row := p.Costs[slices.IndexFunc(p.Costs, func(c profile.Cost) bool { return c.Subject() == "BackpackComponent.Items" })]
	found := toolOutput(t, dir, "tshark", "-n", "-r", "named.pcapng", "-Y", `frame.comment contains "BackpackComponent.Items"`,
		"-T", "fields", "-e", "frame.number", "-e", "frame.comment")
	var bits int64
	for _, m := range regexp.MustCompile(`BackpackComponent\.Items (\d+)`).FindAllStringSubmatch(found, -1) {
		n, _ := strconv.ParseInt(m[1], 10, 64)
		bits += n
	}
	if bits != row.Bits || !strings.Contains("\n"+found, fmt.Sprintf("\n%d\trepprof %s down", row.Largest.Packet, row.Largest.Connection)) {
		t.Errorf("the comments have %d bits, want %d, with the largest at %+v:\n%s", bits, row.Bits, row.Largest, found)
	}
}

func TestANameFromTheWireStaysTextInEveryExport(t *testing.T) {
	t.Parallel()
	const name, label = "A'); DROP TABLE runs; --\"<b>\n\x1b[2J", "x'\",\ny"
	dir := t.TempDir()
	_, p := shortMatch(t, dir, "match.pcap")
	p.Costs[0].Class = name
	mustCLI(t, "export", saveProfile(t, filepath.Join(dir, "odd.json"), p), "--label", "build="+label,
		"--parquet", filepath.Join(dir, "tables"), "--pprof", filepath.Join(dir, "bits.pb.gz"))
	got := askDuckDB(t, dir, blocksOf(t, "fleet.md", "sql")[0]+"SELECT class, build FROM costs c JOIN runs USING (run) ORDER BY c.bits DESC LIMIT 1")
	if got[0]["class"] != name || got[0]["build"] != label {
		t.Errorf("got %q", got)
	}
	if top := pprofOutput(t, dir, "-top", "bits.pb.gz"); strings.Contains(top, "\x1b") || !strings.Contains(top, `--"<b>\x0a\x1b[2J.`+p.Costs[0].Name) {
		t.Errorf("got %q", top)
	}
}
