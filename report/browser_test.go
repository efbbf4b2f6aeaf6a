package report_test

import (
	"io"
	"math"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/chromedp"

	"repprof/decode/profile"
	"repprof/internal/browsertest"
	"repprof/report"
)

const rowNames = "#cost-table tbody .whole"

func TestPageWorks(t *testing.T) {
	p := madeUp(t, same)
	b := newTab(t)
	b.open(pageOf(t, p))

	b.want("h1", "Players risk being disconnected, because Hero.MulticastHit is filling the reliable buffer.")
	b.want(".answer h3", "Hero.Movementinferred", "Hero.MulticastHit", "Fix Hero.MulticastHit")
	b.want("#findings .command code", "repprof dump match.pcap --connection c2 --unacked")
	b.wantAmong("#ranking-chart text", "Hero.Movement ~", "6.00", "30.0%", "kB/s per client")
	b.wantAmong("#treemap-chart text", "~Hero", "~Movement", "Items")
	b.wantAmong("#timeline-chart text", "kB/s per client", "00:10", "limit 100.0 kB/s")
	b.wantAmong("#depth-chart text", "unacknowledged bunches", "limit 512")
	b.want("#cost-table tfoot td:nth-child(-n+3)", "Total", "20.000", "100.0%")

	// A row has one colour, and the layers are stacked: in the last second they reach 6+4+12+1+6.
	colours := browsertest.Eval[[]bool](b.Page, `["ranking", "treemap", "timeline"].map(id =>
		[0, 1, 2].every(row => document.querySelector("#" + id + "-chart path[fill='" + themed("row" + row) + "']")))`)
	if slices.Contains(colours, false) {
		t.Errorf("the ranking, treemap and timeline draw all three rows: %v", colours)
	}
	if tip := b.hover("#timeline-chart"); !strings.HasSuffix(tip, "Total17.0 kB/sbusiest client30.0 kB/s") {
		t.Errorf("the tooltip should sum the layers, and not the busiest client: %q", tip)
	}
	b.click("button", "Fit the traffic")
	if labels := b.texts("#timeline-chart text"); !slices.Contains(labels, "30") || slices.Contains(labels, "40") {
		t.Errorf("the scale should end at 30 kB/s: %q", labels)
	}

	b.click("#cost-table th button", "Mean bits")
	b.want(rowNames, "Items", "MulticastHit", "Movement", "unattributed", "headers, spawns, resends")
	b.click("#cost-table th button", "Mean bits")
	b.want(rowNames, "Movement", "MulticastHit", "Items", "unattributed", "headers, spawns, resends")
	b.click("#cost-table th button", "kB/s")
	b.click("#cost-table .branch", "Bag.Items")
	b.want("#cost-table .inner td:nth-child(-n+2)", "Label", "2.000", "Quantity", "1.000", "(framing)", "1.000")
	b.Do(chromedp.SendKeys("#search", "quan"))
	b.want(rowNames, "Items", "Quantity")
	b.Do(chromedp.KeyEvent("\b\b\b\b"))

	b.click("#treemap-chart text", "Items")
	b.want("#crumbs", "All classes/Bag")
	b.wantAmong("#treemap-chart text", "Items", "Label", "Quantity")
	b.click("#crumbs button", "All classes")
	b.wantAmong("#treemap-chart text", "~Movement")

	b.click("button", "By class")
	b.want(rowNames, "Hero", "Bag", "Door", "headers, spawns, resends")
	b.click("button", "By struct")
	b.want(rowNames, "Item")
	b.click("button", "By row")
	b.click("button", "To server")
	b.want(rowNames, "ServerMove", "unattributed", "headers, spawns, resends")
	b.click("button", "To client")

	plot := b.find("#timeline .over", "")
	y := plot.Top + plot.Height/2
	b.Do(chromedp.DragAndDropXY(plot.Left+plot.Width*0.75, y, plot.Left+plot.Width, y))
	b.want("#timeline h3", "Ranking for 00:15 to 00:20")
	b.want("#range-table tbody tr:first-child td", "Hero.MulticastHit", "12.00", "41.4%")
	b.want("#cost-table tbody td:nth-child(2)", "12.000", "6.000", "4.000", "1.000", "6.000")
	b.wantAmong("#ranking-chart text", "12.00")
	if moved := b.find("#timeline .over", "").Top - plot.Top; math.Abs(moved) > 1 {
		t.Errorf("the timeline moved by %v px", moved)
	}
	b.click("#clear", "")
	b.want("#range-table tbody tr:first-child td", "Hero.Movement~", "6.00", "30.0%")

	b.want("[data-connection]", "c2", "c1")
	b.click("#connection-table th button", "Round trip")
	b.want("[data-connection]", "c1", "c2")
	b.click("[data-connection]", "c2")
	b.want(".detail tbody:not(:has(tbody)) .short", "Bag.Items", "other rows")
	b.wantAmong(".detail text", "kB/s", "30")

	b.want("#packet-1 .listing tbody tr:last-child td", "Hero.MulticastHit", "320", "480")

	b.Emulate("screen", "dark")
	b.Wait(`document.querySelector("#ranking-chart text[fill='#e7eaf0']")`)

	// Paper is light, so printing from the dark draws every chart again.
	b.Emulate("print", "dark")
	b.Wait(`document.querySelector("#ranking-chart text[fill='#171c26']")`)
	if flat := browsertest.Eval[[]string](b.Page, `all(".chart").filter(e => e.clientHeight < 100).map(e => e.id)`); len(flat) > 0 {
		t.Errorf("on paper these charts have no height: %q", flat)
	}
}

func TestNamesStayTextInThePage(t *testing.T) {
	hostile := `</script><img src=x onerror="window.ran=1">__f__window.ran=1__f__{a|b}{c}<!--`
	rename := func(name string) string { return hostile + name }
	all := views(t, madeUp(t, rename), rename)
	b := newTab(t)
	for _, name := range []string{"check.html", "diff.html"} {
		b.open(all[name])
		b.wantAmong(rowNames, hostile+"Movement")
		b.click("[data-connection]", "c2")
		for _, chart := range []string{"#ranking-chart", "#treemap-chart", "#timeline-chart"} {
			if tip := b.hover(chart); !strings.Contains(tip, hostile) {
				t.Errorf("the tooltip of %s does not show the name as it is: %q", chart, tip)
			}
		}
		if browsertest.Eval[bool](b.Page, `"ran" in window || document.images.length > 0`) {
			t.Errorf("a name acted as markup in %s", name)
		}
	}
}

// checkFigures compares the cost table with the profile, row by row.
func (b *tab) checkFigures(p *profile.Profile) {
	b.Helper()
	lines := browsertest.Eval[map[string][]string](b.Page, `Object.fromEntries([...document.querySelectorAll("#cost-table tbody tr")].map(line =>
		[[...line.querySelectorAll(".owner, .whole")].map(e => e.textContent).join(""), [...line.cells].slice(1).map(cell => cell.textContent)]))`)
	rows := 0
	for _, c := range p.Costs {
		if c.Direction != profile.Down || c.Kind == profile.KindUnattributed || rows == 50 {
			continue
		}
		rows++
		cells := lines[c.Subject()]
		if len(cells) == 0 {
			b.Errorf("%s is not in the table", c.Subject())
			continue
		}
		for i, want := range []float64{float64(c.Bits) / p.ClientSeconds / 8000, 100 * float64(c.Bits) / float64(p.Totals.Down.Bits),
			float64(c.Count) / p.ClientSeconds, float64(c.Bits) / float64(c.Count), float64(c.P99Bits), float64(c.MaxBits), c.Instances} {
			digits := strings.NewReplacer(",", "", "%", "", "<", "").Replace(cells[i])
			got, _ := strconv.ParseFloat(digits, 64)
			_, decimals, _ := strings.Cut(digits, ".")
			if cells[i][0] == '<' && want < got {
				continue
			}
			if math.Abs(got-want) > 0.5001*math.Pow10(-len(decimals)) {
				b.Errorf("column %d of %s shows %s, want %g", i+1, c.Subject(), cells[i], want)
			}
		}
	}
	if rows == 0 {
		b.Error("the profile has no rows to compare")
	}
}

func TestPageOfTheReferenceGame(t *testing.T) {
	p := simulated(t, "match", 8, 20*time.Second)
	b := newTab(t)
	b.open(pageOf(t, p))
	b.checkFigures(p)

	// Each link leads somewhere, and a finding's opens its packet.
	if lost := browsertest.Eval[[]string](b.Page, `[...document.links].map(a => a.hash.split("?")[0]).filter(id => !document.querySelector(id))`); len(lost) > 0 {
		t.Errorf("links lead nowhere: %q", lost)
	}
	b.click("#finding-1 a", "c")
	b.Wait(`document.querySelector(".packet.target .part") && document.querySelector(".target").getBoundingClientRect().top < innerHeight`)
}

func TestOddPagesDrawAndFitAPhone(t *testing.T) {
	long := func(name string) string { return "BP_" + strings.Repeat("VeryLong", 9) + name }
	all := views(t, madeUp(t, long), long)
	replay, unnamed := madeUp(t, same), madeUp(t, same)
	replay.Source.Kind = profile.SourceReplay
	unnamed.Costs, unnamed.Connections, unnamed.Buffers, unnamed.Bunches = unnamed.Costs[4:], nil, nil, nil
	alone := madeUpVerdict(replay, same)
	alone.Source = nil

	b := newTab(t)
	b.Resize(360, 740)
	for name, html := range map[string]string{
		"long names in a check": all["check.html"], "long names in a diff": all["diff.html"],
		"a replay": pageOf(t, replay), "nothing named": pageOf(t, unnamed), "an empty profile": pageOf(t, &profile.Profile{}),
		"a schema alone": render(t, func(w io.Writer) error { return report.WriteCheckHTML(w, nil, alone) }),
	} {
		b.open(html)
		if over := browsertest.Eval[int](b.Page, `document.documentElement.scrollWidth - 360`); over > 0 {
			t.Errorf("%s: the page is %d px too wide", name, over)
		}
		if bad := browsertest.Eval[string](b.Page, `document.body.innerText.match(/.*(NaN|undefined|Infinity|ZgotmplZ).*/)?.[0] ?? ""`); bad != "" {
			t.Errorf("%s: the page says %q", name, bad)
		}
		for _, problem := range b.TakeProblems() {
			t.Errorf("%s: %s", name, problem)
		}
	}
}

func TestLongNamesWrapBetweenWords(t *testing.T) {
	long := strings.NewReplacer("Movement", "ReplicatedServerLastTransformUpdateTimeStamp", "MulticastHit", "InvokeGameplayCueExecuted_WithParams")
	b := newTab(t)
	b.Resize(360, 740)
	b.open(views(t, madeUp(t, long.Replace), long.Replace)["check.html"])
	if tiles := strings.Join(b.texts("#treemap-chart text"), ""); !strings.Contains(tiles, long.Replace("Movement")) {
		t.Errorf("a tile with room for its name cuts it: %q", tiles)
	}
	words := browsertest.Eval[[]string](b.Page, `[...document.querySelector("#limits .gauge span").childNodes].map(e => e.textContent)`)
	if !slices.Contains(words, "Gameplay") {
		t.Errorf("a long name can wrap only as %q", words)
	}
	if over := browsertest.Eval[int](b.Page, `all("#budgets .scroll").map(e => e.scrollWidth - e.clientWidth)[0]`); over > 0 {
		t.Errorf("%d px of the budgets' figures are out of sight", over)
	}
}
