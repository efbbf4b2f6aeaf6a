package main

import (
	"encoding/json"
	"io"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"repprof/internal/testenv"
)

// A prometheus is the real one, on loopback.
type prometheus struct {
	*process
	address string
}

// startPrometheus runs the manual's configuration and the alert rules on one target, only faster.
func startPrometheus(t *testing.T, target string) prometheus {
	dir := t.TempDir()
	config := strings.NewReplacer("127.0.0.1:9777", target, "15s", "1s").Replace(blocksOf(t, "monitoring.md", "yaml")[0])
	if targets := regexp.MustCompile(`targets: .*`).FindAllString(config, -1); !slices.Equal(targets, []string{`targets: ["` + target + `"]`}) {
		t.Fatalf("it must scrape only this test's process, and has %q", targets)
	}
	writeTestFile(t, filepath.Join(dir, "alerts.yml"), readText(t, filepath.Join(testenv.Root(t), "docs", "alerts.yml")))
	p := prepare(t, testenv.Program(t, "prometheus"), "--config.file", writeTestFile(t, filepath.Join(dir, "prometheus.yml"), config),
		"--storage.tsdb.path", filepath.Join(dir, "data"), "--web.listen-address", "127.0.0.1:0").start()
	p.await("Server is ready")
	return prometheus{p, p.await(`msg="Listening on".* address=(127\.0\.0\.1:\d+)`)}
}

func fetchText(t testing.TB, address string) string {
	t.Helper()
	reply, err := (&http.Client{Timeout: processPatience}).Get(address)
	if err != nil {
		t.Fatal(err)
	}
	defer reply.Body.Close()
	body, err := io.ReadAll(reply.Body)
	if err != nil || reply.StatusCode != http.StatusOK {
		t.Fatalf("%s: %s, %v\n%s", address, reply.Status, err, body)
	}
	return string(body)
}

// query returns the series of an instant query.
func (p prometheus) query(expr string) []json.RawMessage {
	p.t.Helper()
	var reply struct {
		Data struct{ Result []json.RawMessage }
	}
	if err := json.Unmarshal([]byte(fetchText(p.t, "http://"+p.address+"/api/v1/query?query="+url.QueryEscape(expr))), &reply); err != nil {
		p.t.Fatal(err)
	}
	return reply.Data.Result
}

func (p prometheus) awaitSeries(expr string) {
	p.t.Helper()
	for deadline := time.Now().Add(processPatience / 2); len(p.query(expr)) == 0; time.Sleep(200 * time.Millisecond) {
		if time.Now().After(deadline) {
			p.t.Fatalf("nothing ever came of %s\n%s", expr, p.output())
		}
	}
}

func dashboardQueries(t *testing.T) (queries []string) {
	var dashboard struct {
		Panels []struct{ Targets []struct{ Expr string } }
	}
	if err := json.Unmarshal([]byte(readText(t, filepath.Join(testenv.Root(t), "docs", "dashboard.json"))), &dashboard); err != nil {
		t.Fatal(err)
	}
	variables := strings.NewReplacer("$server", ".*", "$__rate_interval", "1m")
	for _, panel := range dashboard.Panels {
		for _, target := range panel.Targets {
			queries = append(queries, variables.Replace(target.Expr))
		}
	}
	return queries
}

func TestPrometheusScrapesLiveAndRaisesItsAlerts(t *testing.T) {
	t.Parallel()
	testenv.Program(t, "prometheus")
	dir := t.TempDir()
	session, periods := filepath.Join(dir, "session.json"), filepath.Join(dir, "periods")
	live, port := throughRelay(t, startServer(t, "--scenario", "reliable-flood"),
		[]string{"live", "--http", ":0", "--label", `build=4"7\11`, "--save", periods, "--every", "5s", "--json", session})
	target := live.await(`http://(127\.0\.0\.1:\d+)`)
	server := startPrometheus(t, target)
	server.awaitSeries(`repprof_info{build="4\"7\\11"}`)
	if early := server.query("ALERTS"); len(early) > 0 {
		t.Errorf("before any traffic there is %s", early)
	}

	bots := startRepprof(t, "reference", "bots", "--server", port, "--clients", "2", "--duration", "0")
	for _, alert := range []string{"ReliableBufferFilling", "ReplicationError"} {
		server.awaitSeries(`ALERTS{alertstate="firing", alertname="` + alert + `"}`)
	}
	for _, expr := range slices.Concat(dashboardQueries(t), blocksOf(t, "monitoring.md", "promql")) {
		server.awaitSeries("(" + expr + ") >= 0")
	}
	server.awaitSeries("repprof_profiles_saved_total > 0")
	if rules := fetchText(t, "http://"+server.address+"/api/v1/rules"); strings.Count(rules, `"health":"ok"`) != strings.Count(rules, `"type":"alerting"`) {
		t.Errorf("a rule cannot be evaluated: %s", rules)
	}
	page := readText(t, filepath.Join(testenv.Root(t), "docs", "monitoring.md"))
	for _, m := range regexp.MustCompile(`# TYPE (\w+) (\w+)`).FindAllStringSubmatch(fetchText(t, "http://"+target+"/metrics"), -1) {
		if !strings.Contains(page, "`"+m[1]+"`") {
			t.Errorf("monitoring.md lacks %s", m[1])
		}
		if m[2] == "counter" && len(server.query("resets("+m[1]+"[10m]) > 0")) > 0 {
			t.Errorf("the counter %s fell", m[1])
		}
	}

	bots.signal(syscall.SIGINT).Wait()
	live.signal(syscall.SIGTERM).ends(0, "")
	files, _ := os.ReadDir(periods)
	if got, want := profileFrom(t, filepath.Join(periods, "*")).Totals, profileFrom(t, session).Totals; len(files) < 2 || got.Categories != want.Categories {
		t.Errorf("%d periods have %+v, and the session %+v", len(files), got.Categories, want.Categories)
	}
}

// Most alerts wait for minutes, so promtool runs them on made-up series.
func TestEachAlertFiresOnlyWhenItShould(t *testing.T) {
	t.Parallel()
	toolOutput(t, "testdata", "promtool", "test", "rules", "alerts_test.yml")
}
