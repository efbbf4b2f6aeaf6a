package report_test

import (
	"fmt"
	"io"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"repprof/budget"
	"repprof/decode/profile"
	"repprof/internal/browsertest"
	"repprof/report"
)

// One browser serves all of these, since starting it takes longer than they do.
func TestInvestigating(t *testing.T) {
	p := madeUp(t, same)
	p.Costs[2].EstimatedBits = p.Costs[2].Bits / 4
	all := views(t, p, same)
	passed := madeUpVerdict(p, same)
	passed.Status, passed.Summary, passed.Results = budget.Passed, "Within budget.", passed.Results[3:]
	all["passed.html"] = render(t, func(w io.Writer) error { return report.WriteCheckHTML(w, p, passed) })
	many := madeUp(t, same)
	for range 60 {
		many.Costs = append(many.Costs, many.Costs[0])
		many.Findings = append(many.Findings, many.Findings[0])
	}
	for i := range 20 {
		many.Connections = append(many.Connections, profile.Connection{ID: fmt.Sprint("c", i+3), RoundTripMS: float64(100 + i)})
	}
	all["many.html"] = pageOf(t, many)

	summed := madeUp(t, same)
	summed.Source.Runs, summed.Runs, summed.Labels = 3, []profile.Run{{ID: "a", Files: []string{"a.pcap"}}}, map[string]string{"map": "Arena"}
	summed.Totals.Down.Spreads = &profile.UsageSpreads{Rate: profile.Spread{Runs: 3, Least: 152_000, Most: 168_000, Mean: 160_000, StdDev: 8000}}
	all["sum.html"] = pageOf(t, summed)
	noisy := madeUpDiff(t, p, same)
	noisy.Raised, noisy.Down.Noise, noisy.Rows[0].Noise = nil, &profile.Noise{Bits: 24_000}, &profile.Noise{Bits: 24_000}
	all["noise.html"] = render(t, func(w io.Writer) error { return report.WriteDiffHTML(w, p, noisy) })

	b := newTab(t)
	for _, c := range []struct {
		name, page string
		test       func(*tab)
	}{
		{"the address holds the selection", "profile.html", testAddress},
		{"typed times", "profile.html", testTypedTimes},
		{"the tooltip is of the step under the pointer", "profile.html", testTooltip},
		{"actors, exports and suggestions open", "profile.html", testOwners},
		{"guesses are marked and explained", "check.html", testGuesses},
		{"search", "profile.html", testSearch},
		{"keyboard", "many.html", testKeyboard},
		{"a failed check leads", "check.html", leads("#budgets", "Check failed")},
		{"a failure links to its moment", "check.html", testFailureLink},
		{"a sum tells of its runs", "sum.html", testRunNotes},
		{"a change within the noise is marked", "noise.html", testNoise},
		{"a passed check leads", "passed.html", leads("#budgets", "Check passed")},
		{"a diff leads", "diff.html", leads("#changes", "New error: reliable-pressure")},
		{"phone", "profile.html", testPhone},
	} {
		b.open(all[c.page])
		t.Run(c.name, func(t *testing.T) { c.test(&tab{TB: t, Page: b.For(t), opened: b.opened}) })
	}
}

func testAddress(b *tab) {
	view := func() string {
		return strings.Join(b.texts("#explore :is(td, th[aria-sort], h3, [aria-pressed=true], svg text)"), "|") +
			browsertest.Eval[string](b.Page, `all("#bar input, #client, [data-search]").map(e => e.value).join()`)
	}
	var seen []string
	for _, step := range []func(){
		func() { b.click("#cost-table .branch", "Bag.Items") },
		func() { b.click("#cost-table th button", "Name") },
		func() { b.press("#range-from", "15\r") },
		func() { b.click("#costs button", "By class") },
		func() { b.click("#treemap-chart text", "Items") },
		func() { b.press("#search", "he") },
		func() { b.click("button", "To server") },
		func() { b.press("#client", kb.End) },
	} {
		seen = append(seen, view())
		step()
		if view() == seen[len(seen)-1] {
			b.Errorf("step %d changed nothing", len(seen))
		}
	}
	const address = "client=c2&from=15&dir=up&by=class&q=he&sort=cost~name&open=cost~Bag.Items"
	b.wantAddress(address)
	last := view()
	b.Do(chromedp.Reload())
	b.Wait(`"ready" in document.documentElement.dataset`)
	if got := view(); got != last {
		b.Errorf("a reload shows\n%s\nwant\n%s", got, last)
	}
	b.click(".top a", "Limits")
	b.wantAddress(address)
	b.back()
	for i := len(seen) - 1; i >= 0; i-- {
		b.back()
		if got := view(); got != seen[i] {
			b.Errorf("back before step %d shows\n%s\nwant\n%s", i+1, got, seen[i])
		}
	}

	b.click("#finding-1 a", "that moment")
	b.wantAddress("client=c2&from=17&to=19")
	b.wantTrue(`byId("bound").textContent.includes("is not kept by time")`)
	b.want("#bound code", "repprof analyze match.pcap --connection c2 --from 17s --until 19s")

	b.follow("#costs?client=c9&from=99&to=x&dir=sideways&by=__proto__&sort=cost~constructor&show=cost~-1&in=nothing")
	b.want("#cost-table tfoot td:nth-child(2)", "20.000")
}

func testTypedTimes(b *tab) {
	for keys, want := range map[string]string{
		"10\t12\t": "from=10&to=12", "00:03\t0:07.5\r": "from=3&to=7.5", "500ms\t0m9s\t": "from=0.5&to=9", "\t1\r": "to=1", "\b\t\b\t": "",
		"soon\t": "from=2&to=5", "01:30\r": "from=2&to=5",
	} {
		b.follow("#costs")
		b.follow("#timeline?from=2&to=5")
		b.press("#range-from", keys)
		b.wantAddress(want)
		if shown := browsertest.Eval[bool](b.Page, `!byId("range-error").hidden`); shown != (want == "from=2&to=5") {
			b.Errorf("after typing %q an error is shown: %v", keys, shown)
		}
	}
	b.wantTrue(`["01:30", "1m30s", "90", "0:01:30", "1.5m"].every(text => parseTime(text) === 90) && parseTime("1:00:00") === 3600`)
	b.wantTrue(`timeText(29.98, 1) === "00:30" && timeText(1.26, 1) === "00:01.3"`)

	b.follow("#timeline?from=2.3&to=4.5")
	b.want("#bound p:first-child", "Traffic is kept in steps of 1 s, so these figures are for 00:02 to 00:05. "+
		"The smallest parts of this selection were not kept, and are shown together. This command measures all of it exactly:")
	b.want("#bound code", "repprof analyze match.pcap --from 2.3s --until 4.5s")
}

func testTooltip(b *tab) {
	// The RPC begins at 15 of 20 s.
	for seconds, want := range map[float64]string{14.1: "00:14 to 00:15", 14.9: "00:14 to 00:15", 15.1: "00:15 to 00:16"} {
		x, y := b.plotAt(seconds / 20)
		b.Do(chromedp.MouseEvent("mouseMoved", x, y))
		if tip := b.tip(); !strings.HasPrefix(tip, want) || strings.Contains(tip, "MulticastHit") != (seconds > 15) {
			b.Errorf("at %v s the tooltip is %q", seconds, tip)
		}
	}
}

func testOwners(b *tab) {
	b.want("#actor-table tbody td:nth-child(-n+2)", "Hero", "15.500", "Doorinferred", "1.500", "(no actor)", "3.000")
	for _, name := range []string{"Hero", "Bag.Items", "GUID exports"} {
		b.click("#actor-table .branch", name)
	}
	b.want("#actor-table .inner .whole", "Movement", "Items", "Label", "Quantity", "(framing)", "MulticastHit", "GUID exports", "Reload", "Arena", "bunch headers")
	b.click("#export-table .branch", "/Game/Arena")
	b.want("#export-table tbody td:nth-child(-n+2)", "/Game/Reload", "1.250", "/Game/Arena", "0.750", "Doorinferred", "0.500", "Hero", "0.250")
	b.click("#cost-table .branch", "headers")
	b.click("#cost-table .branch", "GUID exports")
	b.want("#cost-table .inner .whole", "packet headers", "GUID exports", "Hero", "Door", "bunch headers")
	b.checkSums()

	b.want("#suggestions h3", "2 changes would save about 2.7 kB/s, or 13.5% of what a client receives.")
	b.wantTrue(`byId("suggestions").getBoundingClientRect().top + scrollY < 500`)
	b.click("#suggestion-1 summary", "")
	b.want("#suggestion-1 code", "uint8 Quantity;", "structs: {Item: {members: [{name: Quantity, type: uint8}]}}", "repprof whatif match.pcap --change change.yaml")
	b.wantAmong("#suggestion-1 .gauge span", "Quantity", "packet headers")
	b.click("#suggestion-1 a", "See what")
	b.want(rowNames, "Items")
}

// checkSums checks that in each table the open lines add up to what holds them.
func (b *tab) checkSums() {
	b.Helper()
	b.settle()
	wrong := browsertest.Eval[[]string](b.Page, `all(".tree table").flatMap(table => {
		const lines = [...all("tfoot tr", table), ...all("tbody tr", table)];
		const depth = line => Number(line.querySelector(".branch")?.style.getPropertyValue("--depth") ?? -1);
		return lines.filter((line, i) => {
			const end = lines.findIndex((other, j) => j > i && depth(other) <= depth(line));
			const parts = lines.slice(i + 1, end < 0 ? undefined : end).filter(other => depth(other) === depth(line) + 1);
			return parts.length && sum(parts.map(part => Number(part.dataset.bits))) !== Number(line.dataset.bits);
		}).map(line => table.id + " " + line.cells[0].textContent);
	})`)
	if len(wrong) > 0 {
		b.Errorf("the parts of these lines do not add up to them: %q", wrong)
	}
}

func testGuesses(b *tab) {
	// Wherever such a name is the whole of a label, a mark follows it.
	b.click("[data-connection]", "c1")
	if bare := browsertest.Eval[[]string](b.Page, `all("h3, b, td, .gauge > div > span, svg text, .part")
		.filter(e => /^Hero\.(Movement|MulticastHit)/.test(e.textContent.trim()) && !/^Hero\.\w+( ?~|inferred|estimated)/.test(e.textContent.trim())
			|| /^Hero\.(Movement|MulticastHit)$/.test(e.textContent.trim()))
		.map(e => e.closest("section").id + ": " + e.textContent)`); len(bare) > 0 {
		b.Errorf("guesses without a mark: %q", bare)
	}
	b.press("#cost-table .guess", "")
	if tip := b.tip(); !strings.Contains(tip, "Hero is not in the schema. It is read as Character") {
		b.Errorf("the keyboard gets %q", tip)
	}
	b.Do(chromedp.KeyEvent(kb.Escape))
	b.wantTrue(`byId("tip").hidden`)
	at := b.find("#findings .guess", "estimated")
	b.Tap(at.Left+at.Width/2, at.Top+at.Height/2)
	if tip := b.tip(); !strings.HasPrefix(tip, "25.0% of its bits were placed") {
		b.Errorf("a finger gets %q", tip)
	}
}

func testSearch(b *tab) {
	for words, want := range map[string][]string{
		"rpc": {"MulticastHit"}, "fast+array": {"Items"}, "inferred+hero.": {"Movement"}, "estimated": {"MulticastHit"}, "%3Citem%3E": {"Items"}, "bag.h": {"Items"},
		"reload": {"headers, spawns, resends", "GUID exports", "Hero", "Reload"},
	} {
		b.follow("#costs?q=" + words)
		b.want(rowNames, want...)
	}
	b.follow("#costs?q=reload&by=row")
	b.want("#actor-table tbody .whole", "Hero", "GUID exports", "Reload")
	b.want("#export-table tbody .whole", "Reload")
}

func testKeyboard(b *tab) {
	b.press("#findings .unfold", "\r")
	b.wantTrue(`document.activeElement.id === "finding-6"`)
	b.press("#cost-table td .button", "\r")
	b.wantTrue(`document.activeElement === all("#cost-table tbody tr")[50]`)
	b.press("#connection-table [data-sort=trip]", "\r")
	b.press("#connections .unfold", "\r")
	b.wantTrue(`document.activeElement.querySelector(".opener").textContent === "c12" && all("[data-connection]").at(-1).textContent === "c2"`)
	b.press("#actor-table .opener", "\r")
	b.wantTrue(`document.activeElement.ariaExpanded === "true"`)

	b.press("#timeline [data-grouping=struct]", "\t")
	if tip := b.tip(); tip != "00:00 map Arena" {
		b.Errorf("the first mark says %q", tip)
	}
	b.press("#timeline-plot", kb.Home+kb.ArrowRight+kb.ArrowRight)
	b.Do(chromedp.KeyEvent(kb.ArrowRight+kb.ArrowRight, chromedp.KeyModifiers(8)))
	b.wantTrue(`chosen.from === 2 && chosen.to === 5`)

	b.follow("#costs")
	b.press("#costs [data-grouping=struct]", "\t\t")
	if tip := b.tip(); !strings.HasPrefix(tip, "Bag") {
		b.Errorf("the second tile says %q", tip)
	}
	b.Do(chromedp.KeyEvent("\r"))
	b.want("#crumbs", "All classes/Bag")
	b.wantTrue(`document.activeElement.ariaLabel.startsWith("Items")`)
}

func leads(section, status string) func(*tab) {
	return func(b *tab) {
		b.want(".pill", status)
		b.wantTrue(`document.querySelector("` + section + ` .card").getBoundingClientRect().top < 450`)
	}
}

func testFailureLink(b *tab) {
	b.click("#budgets a", "That moment")
	b.wantAddress("client=c2&from=17&to=19")
}

func testRunNotes(b *tab) {
	b.wantAmong("#trust p", "Labels: map=Arena.", "Between runs, the steady rate to client is 19.00 to 21.00 kB/s, with a standard deviation of 5.0%.")
}

func testNoise(b *tab) {
	b.want(".pill", "Within the noise")
	b.press("#changes .guess", "")
	if tip := b.tip(); !strings.HasSuffix(tip, "by 3.00 kB/s.") {
		b.Errorf("the mark says %q", tip)
	}
}

func testPhone(b *tab) {
	b.Resize(390, 800)
	b.follow("#timeline?from=2&to=5")
	b.Tap(b.plotAt(0.8))
	if tip := b.tip(); !strings.Contains(tip, "MulticastHit") {
		b.Errorf("a tap shows %q", tip)
	}
	b.wantAddress("from=2&to=5")
	b.wantTrue(`["tip", "timeline-chart"].map(id => byId(id).getBoundingClientRect())
		.every((tip, i, [, chart]) => i > 0 || (tip.top >= chart.bottom || tip.bottom <= chart.top) && tip.left >= 0 && tip.right <= 390)`)
	b.wantTrue(`byId("bar").offsetHeight < 50`)

	b.follow("#costs")
	b.wantTrue(`["cost", "actor", "export", "connection"].map(id => byId(id + "-table")).every(table => {
		table.parentElement.scrollLeft = 1000;
		const [name, frame] = [table.tBodies[0].rows[0].cells[0], table.parentElement].map(e => e.getBoundingClientRect());
		return table.parentElement.scrollLeft > 0 && name.left === frame.left && name.width < 0.7 * frame.width })`)
}
