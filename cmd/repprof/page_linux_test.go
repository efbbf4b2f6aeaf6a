package main

import (
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"repprof/internal/browsertest"
)

// One page stays open through two runs on one port: a relay, and then a replay.
func TestTheLivePageFromRunToRun(t *testing.T) {
	dir := t.TempDir()
	flood, written, downloads := filepath.Join(dir, "flood.pcapng"), filepath.Join(dir, "relay.html"), t.TempDir()
	mustCLI(t, "reference", "simulate", "--scenario", "reliable-flood", "--clients", "4", "--write", flood)
	page := browsertest.Start(t)
	page.DownloadTo(downloads)
	state := func(start string) { page.Wait(`byId("state").textContent.startsWith("` + start + `")`) }

	relay, port := throughRelay(t, startServer(t), []string{"live", "--http", ":0", "--html", written})
	address := relay.await(`Charts: http://(\S+)/`)
	page.Open("http://" + address + "/")
	bots := startRepprof(t, "reference", "bots", "--server", port, "--clients", "2", "--duration", "0")
	page.Wait(`byId("count").textContent === "2" && byId("rows").textContent.includes("ReplicatedMovement")`)
	bots.signal(syscall.SIGINT).ends(0, "of 2 bots")
	state("stalled for")
	page.Wait(`byId("waiting").textContent.startsWith("No packet has come for")`)
	relay.signal(syscall.SIGSTOP)
	state("no contact")
	relay.signal(syscall.SIGCONT)
	state("stalled for")
	relay.signal(syscall.SIGINT).ends(0, "0 dropped")
	state("ended at")

	// repprof has gone, and the page still has the report.
	page.Text(`byId("save").click() ?? ""`)
	want, _ := os.ReadFile(written)
	var saved []byte
	for deadline := time.Now().Add(processPatience); len(saved) == 0 && time.Now().Before(deadline); time.Sleep(20 * time.Millisecond) {
		saved, _ = os.ReadFile(filepath.Join(downloads, "report.html"))
	}
	if len(want) == 0 || string(saved) != string(want) {
		t.Errorf("the page saves %d bytes, which are not the %d of --html", len(saved), len(want))
	}

	// The disconnect comes in the last moments. The replay waits at its start until the page has found it.
	capture, err := os.ReadFile(flood)
	if err != nil {
		t.Fatal(err)
	}
	replay := prepare(t, "repprof", "replay", "-", "--until", "7.8s", "--speed", "4", "--http", address)
	stdin, err := replay.StdinPipe()
	if err != nil {
		t.Fatal(err)
	}
	replay.start()
	stdin.Write(capture[:len(capture)/4])
	page.Wait(`byId("source").textContent.includes("4 times its pace")`)
	stdin.Write(capture[len(capture)/4:])
	stdin.Close()
	replay.ends(0, "reliable-overflow")
	state("ended at 00:07")
	analyzed := mustCLI(t, "analyze", flood, "--until", "7.8s")
	if deepest := page.Text(`byId("deepest").textContent`); !strings.Contains(analyzed, "had "+deepest+" reliable") {
		t.Errorf("the page ends at %s, and analyze says\n%s", deepest, analyzed)
	}
	if gravest := page.Text(`byId("gravest").textContent`); gravest != "error: reliable-overflow" {
		t.Errorf("the page ends with %q", gravest)
	}
	if page.Text(`String(live.points.some(point => point.down.rows.some(row => row.name.includes("EffectEmitter"))) && live.points.length < 30)`) != "true" {
		t.Error("the charts are not those of the new run")
	}
	page.Open("about:blank")
	for _, problem := range page.TakeProblems() {
		if !strings.Contains(problem, "net::ERR_CONNECTION_") { // between runs
			t.Errorf("browser console: %s", problem)
		}
	}
}
