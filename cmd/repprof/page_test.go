package main

import (
	"encoding/json"
	"fmt"
	"maps"
	"math"
	"net/url"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"

	"repprof/decode/profile"
	"repprof/internal/browsertest"
)

// A browser is what Chromium and Firefox can both be asked to do.
type browser interface {
	Open(address string)
	Text(expression string) string
	Drag(x1, y1, x2, y2 float64)
	Type(keys string)
}

func ask[T any](t *testing.T, b browser, expression string) (value T) {
	t.Helper()
	if err := json.Unmarshal([]byte(b.Text(`(async () => JSON.stringify(await (`+expression+`)))()`)), &value); err != nil {
		t.Fatal(err)
	}
	return value
}

// A reportOnDisk is the page of a capture, opened from its file.
type reportOnDisk struct {
	*testing.T
	browser
	capture string
}

func openReport(t *testing.T, b browser, capture string) *reportOnDisk {
	page := filepath.Join(t.TempDir(), "report.html")
	mustCLI(t, "analyze", capture, "--html", page)
	address := url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(page), "/")}
	b.Open(address.String())
	return &reportOnDisk{t, b, capture}
}

func (r *reportOnDisk) follow(query string) {
	ask[bool](r.T, r, fmt.Sprintf(`new Promise(done => {
		addEventListener("hashchange", () => done(true), {once: true});
		location.hash = %q })`, "#timeline?show=cost~999&show=actor~999&show=export~999&"+query))
}

type shownLine struct {
	Bits int64
	Rate string
}

// lines returns the lines of a table that match a selector, by name.
func (r *reportOnDisk) lines(table, which string) map[string]shownLine {
	// A table that is out of sight is drawn a little later.
	ask[bool](r.T, r, `new Promise(function poll(done) { behind.size ? setTimeout(poll, 20, done) : done(true) })`)
	return ask[map[string]shownLine](r.T, r, fmt.Sprintf(`Object.fromEntries(all("#%s-table tr[data-bits]%s").map(line =>
		[all(".owner, .whole", line).map(e => e.textContent).join("") || line.cells[0].textContent,
			{bits: Number(line.dataset.bits), rate: line.cells[1].textContent}]))`, table, which))
}

// wantFiguresOf checks that the page offers analyze with those flags, and shows what that gives.
func (r *reportOnDisk) wantFiguresOf(d profile.Direction, flags string) {
	r.Helper()
	if got := ask[string](r.T, r, `all("#bound code")[0].textContent`); got != "repprof analyze "+filepath.Base(r.capture)+" "+flags {
		r.Errorf("the page offers %q, want %q", got, flags)
	}
	saved := mustCLI(r.T, append([]string{"analyze", r.capture, "--json", "-"}, strings.Fields(flags)...)...)
	p, err := profile.Read("analyze", strings.NewReader(saved))
	if err != nil {
		r.Fatal(err)
	}
	total := p.Traffic(d).Bits
	want := map[string]map[string]int64{"cost": {"Total": total}, "actor": {"Total": total}, "export": {}}
	for _, c := range p.Costs {
		if c.Direction == d {
			want["cost"][c.Subject()] = c.Bits
		}
	}
	for _, a := range p.Actors {
		if a.Direction == d {
			want["actor"][a.Class] = a.Bits
		}
	}
	for _, e := range p.Exports {
		if d == profile.Down && e.Path != "" {
			want["export"][e.Path] = e.Bits
		}
	}
	if len(want["cost"]) < 2 || len(want["actor"]) < 2 {
		r.Errorf("%s leaves nothing to compare", flags)
	}
	for table, lines := range want {
		shown := r.lines(table, ":not(.inner)")
		for name, bits := range lines {
			rate, _ := strconv.ParseFloat(strings.TrimPrefix(shown[name].Rate, "<"), 64)
			if shown[name].Bits != bits || math.Abs(rate-p.PerClient(bits)/8000) > 0.00101 {
				r.Errorf("%s: the %s %s shows %+v, want %d bits and %.4f kB/s", flags, table, name, shown[name], bits, p.PerClient(bits)/8000)
			}
		}
	}
	r.wantMembers(p, d)
}

// wantMembers opens the largest row that has any.
func (r *reportOnDisk) wantMembers(p *profile.Profile, d profile.Direction) {
	r.Helper()
	for _, c := range p.Costs {
		if c.Direction != d || len(c.Members) == 0 {
			continue
		}
		toggle := fmt.Sprintf(`all("#cost-table .opener").find(e => e.dataset.focus === %q).click() ?? true`, "cost~"+c.Subject())
		ask[bool](r.T, r, toggle)
		got, want := map[string]int64{}, map[string]int64{}
		for name, line := range r.lines("cost", ".inner") {
			got[name] = line.Bits
		}
		for _, m := range c.Members {
			want[m.Name] = m.Bits
		}
		delete(got, profile.Framing)
		if !maps.Equal(got, want) {
			r.Errorf("%s opens to %v, want %v", c.Subject(), got, want)
		}
		ask[bool](r.T, r, toggle)
		return
	}
}

// investigate selects by link, by typing, by dragging and by Back.
func (r *reportOnDisk) investigate() {
	r.follow("client=c2&from=2&to=5")
	r.wantFiguresOf(profile.Down, "--connection c2 --from 2s --until 5s")

	field := ask[struct{ Left, Top float64 }](r.T, r, `byId("range-from").getBoundingClientRect()`)
	r.Drag(field.Left+20, field.Top+10, field.Left+20, field.Top+10)
	r.Type("6\t0:07.5\r")
	r.wantFiguresOf(profile.Down, "--connection c2 --from 6s --until 7.5s")

	at := ask[[3]float64](r.T, r, `(() => {
		const plot = all("#timeline .over")[0];
		plot.scrollIntoView({block: "center"});
		const {left, top, width} = plot.getBoundingClientRect();
		return [left + width * across(3), left + width * across(4), top + 50] })()`)
	r.Drag(at[0], at[2], at[1], at[2])
	ask[bool](r.T, r, `new Promise(done => { addEventListener("hashchange", () => done(true), {once: true}); history.back() })`)
	ask[bool](r.T, r, `new Promise(done => { addEventListener("hashchange", () => done(true), {once: true}); history.forward() })`)
	r.wantFiguresOf(profile.Down, "--connection c2 --from 3s --until 4s")
}

func simulateMatch(t *testing.T) string {
	capture := filepath.Join(t.TempDir(), "match.pcapng")
	mustCLI(t, "reference", "simulate", "--scenario", "match", "--clients", "3", "--duration", "8s", "--write", capture)
	return capture
}

func TestThePageAgreesWithAnalyze(t *testing.T) {
	chromium := browsertest.Start(t)
	r := openReport(t, chromium, simulateMatch(t))
	r.investigate()
	chromium.Do(chromedp.Reload())
	r.wantFiguresOf(profile.Down, "--connection c2 --from 3s --until 4s")
	for _, c := range []struct {
		query string
		d     profile.Direction
		flags string
	}{
		{"client=c3", profile.Down, "--connection c3"},
		{"client=c1&to=1", profile.Down, "--connection c1 --until 1s"},
		{"from=1&to=2.5", profile.Down, "--from 1s --until 2.5s"},
		{"from=6&dir=up", profile.Up, "--from 6s"},
		{"client=c3&from=0.5&to=4&dir=up", profile.Up, "--connection c3 --from 0.5s --until 4s"},
	} {
		r.follow(c.query)
		r.wantFiguresOf(c.d, c.flags)
	}
}

func TestThePageInFirefox(t *testing.T) {
	r := openReport(t, browsertest.StartFirefox(t), simulateMatch(t))
	r.investigate()
	for _, chart := range []string{"timeline", "ranking", "treemap", "depth"} {
		if ask[int](t, r, `all("#`+chart+`-chart svg path").length`) == 0 {
			t.Errorf("the %s is not drawn", chart)
		}
	}
	if over := ask[int](t, r, `document.documentElement.scrollWidth - innerWidth`); over > 0 {
		t.Errorf("the page is %d px too wide", over)
	}
}
