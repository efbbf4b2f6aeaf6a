package report_test

import (
	"fmt"
	"io"
	"slices"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"

	"repprof/decode/profile"
	"repprof/internal/browsertest"
	"repprof/report"
)

// A tab is a report in the browser, used as a reader would use it.
type tab struct {
	testing.TB
	*browsertest.Page
	opened []string
}

func newTab(t testing.TB) *tab {
	b := &tab{TB: t, Page: browsertest.Start(t)}
	t.Cleanup(func() {
		for _, asked := range b.Requests() {
			if !slices.Contains(b.opened, asked) {
				t.Errorf("a page asked for %q; want only themselves", asked)
			}
		}
	})
	return b
}

func (b *tab) open(html string) {
	b.Helper()
	b.opened = append(b.opened, b.OpenHTML([]byte(html)))
	b.Wait(`"ready" in document.documentElement.dataset || !document.getElementById("data")`)
}

func pageOf(t testing.TB, p *profile.Profile) string {
	return render(t, func(w io.Writer) error { return report.WriteHTML(w, p) })
}

// settle waits for the parts that are out of sight.
func (b *tab) settle() {
	b.Helper()
	b.Wait(`typeof behind === "undefined" || behind.size === 0`)
}

// texts returns the text of each element that matches.
func (b *tab) texts(selector string) []string {
	b.Helper()
	b.settle()
	return browsertest.Eval[[]string](b.Page, fmt.Sprintf(`[...document.querySelectorAll(%q)].map(e => e.textContent.trim())`, selector))
}

func (b *tab) want(selector string, want ...string) {
	b.Helper()
	if got := b.texts(selector); !slices.Equal(got, want) {
		b.Errorf("%s holds %q, want %q", selector, got, want)
	}
}

// wantAmong checks that some of the matching elements hold those texts.
func (b *tab) wantAmong(selector string, want ...string) {
	b.Helper()
	got := b.texts(selector)
	for _, text := range want {
		if !slices.Contains(got, text) {
			b.Errorf("%s holds %q, without %q", selector, got, text)
		}
	}
}

type box struct{ Left, Top, Width, Height float64 }

// find scrolls to the first match whose text starts so, and measures its first line.
func (b *tab) find(selector, text string) box {
	b.Helper()
	b.settle()
	return browsertest.Eval[box](b.Page, fmt.Sprintf(`{
		const found = [...document.querySelectorAll(%q)].find(e => e.textContent.startsWith(%q));
		found.scrollIntoView({block: "center"});
		found.getClientRects()[0].toJSON() }`, selector, text))
}

func (b *tab) click(selector, text string) {
	b.Helper()
	at := b.find(selector, text)
	b.Do(chromedp.MouseClickXY(at.Left+at.Width/2, at.Top+at.Height/2))
}

// hover points at the middle of a chart until it shows a tooltip, which it returns.
func (b *tab) hover(chart string) string {
	b.Helper()
	at := b.find(chart, "")
	b.Do(chromedp.MouseEvent("mouseMoved", at.Left+at.Width/3, at.Top+at.Height/3))
	return b.tip()
}

// tip waits for the tooltip, and returns it.
func (b *tab) tip() string {
	b.Helper()
	b.Wait(`!document.getElementById("tip").hidden`)
	return b.texts("#tip")[0]
}

// wantTrue checks a JavaScript expression.
func (b *tab) wantTrue(expression string) {
	b.Helper()
	b.settle()
	if !browsertest.Eval[bool](b.Page, "Boolean("+expression+")") {
		b.Errorf("not true: %s", expression)
	}
}

// wantAddress checks the selection in the address.
func (b *tab) wantAddress(want string) {
	b.Helper()
	if _, got, _ := strings.Cut(browsertest.Eval[string](b.Page, "location.hash"), "?"); got != want {
		b.Errorf("the address holds %q, want %q", got, want)
	}
}

// follow goes to an address within the page, as one that was pasted does.
func (b *tab) follow(hash string) {
	b.Helper()
	browsertest.Eval[bool](b.Page, fmt.Sprintf(`new Promise(done => {
		addEventListener("hashchange", () => done(true), {once: true});
		location.hash = %q })`, hash))
}

// back presses Back.
func (b *tab) back() {
	b.Helper()
	browsertest.Eval[bool](b.Page, `new Promise(done => { addEventListener("hashchange", () => done(true), {once: true}); history.back() })`)
}

// press gives the keyboard to an element, and types.
func (b *tab) press(selector, keys string, options ...chromedp.KeyOption) {
	b.Helper()
	b.settle()
	browsertest.Eval[bool](b.Page, fmt.Sprintf(`document.querySelector(%q).focus(), true`, selector))
	b.Do(chromedp.KeyEvent(keys, options...))
}

// plotAt is the place on the timeline of a time, given as a share of the whole.
func (b *tab) plotAt(share float64) (x, y float64) {
	b.Helper()
	plot := b.find("#timeline .over", "")
	return plot.Left + plot.Width*share, plot.Top + plot.Height/2
}
