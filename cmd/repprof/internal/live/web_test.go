package live

import (
	"math"
	"net/http"
	"net/netip"
	"slices"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"

	"repprof/internal/browsertest"
)

func serve(t *testing.T, b *Board) *Web {
	t.Helper()
	w, err := Listen(":0")
	if err != nil {
		t.Fatal(err)
	}
	w.Serve(b)
	t.Cleanup(w.Close)
	return w
}

func TestOnlyItsOwnHostIsServed(t *testing.T) {
	b := NewBoard("test")
	b.Close()
	w := serve(t, b)
	if !strings.HasPrefix(w.URL(), "http://127.0.0.1:") {
		t.Fatalf("served at %s", w.URL())
	}
	for host, want := range map[string]int{
		w.addr.String(): 200, "LocalHost:9000": 200, "[::1]:9000": 200,
		"example.test": 403, "localhost.example.test:80": 403, "127.0.0.1.example.test": 403, "192.0.2.1:8080": 403,
	} {
		for _, path := range []string{"", "events"} {
			request, _ := http.NewRequest("GET", w.URL()+path, nil)
			request.Host = host
			response, err := new(http.Transport).RoundTrip(request)
			if err != nil {
				t.Fatal(err)
			}
			if response.Body.Close(); response.StatusCode != want {
				t.Errorf("/%s for %s: %s", path, host, response.Status)
			}
		}
	}
	exposed := Web{host: "build.example.test", addr: netip.MustParseAddrPort("192.0.2.1:8080")}
	for host, want := range map[string]bool{"build.example.test:8080": true, "192.0.2.1:8080": true, "example.test:8080": false, "": false} {
		if exposed.answersTo(host) != want {
			t.Errorf("off loopback, %q is not %v", host, want)
		}
	}
}

func TestThePageFollowsTheSession(t *testing.T) {
	const markup = `</script><img src=x onerror="console.error(1)">__f__`
	b := NewBoard("relay " + markup)
	w := serve(t, b)
	page := browsertest.Start(t)
	text := func(selector string) string {
		return browsertest.Eval[string](page, "document.querySelector('"+selector+"').innerText")
	}
	page.Open(w.URL())
	page.Wait(`byId("waiting").textContent === "Waiting for traffic."`)

	for second := range 3 {
		m := busy(float64(second+1), 3)
		m.Down.Rows[0].Name, m.Findings[0].Subject, m.Up.Rows[0].Name = markup, markup, "Pawn.ServerMove"
		m.Up.Rows[0].Inferred, m.Parents = true, map[string]string{"Pawn": "Character"}
		b.post(m)
	}
	page.Wait(`byId("state").textContent === "live 00:03"`)
	for selector, want := range map[string]string{"#down": "27.8 kB/s", "#count": "3", "#found": "6", "#deepest": "471 of 512", "#dropped": "89 dropped",
		"#rows td": markup, "#rows td:nth-child(3)": "6.00", "#findings h3": markup + "oversize", "#source": "relay " + markup} {
		if got := text(selector); got != want {
			t.Errorf("%s is %q, want %q", selector, got, want)
		}
	}
	for chart, want := range map[string][]float64{"timeline": {6, 6, 6}, "clients": {30, 29.875, 29.75}, "depth": {471, 471, 471}} {
		got := browsertest.Eval[[]float64](page, `echarts.getInstanceByDom(byId("`+chart+`")).getOption().series[0].data.map(d => d[1] ?? d)`)
		if drawn := browsertest.Eval[int](page, `byId("`+chart+`").querySelectorAll("svg path").length`); !slices.Equal(got, want) || drawn == 0 {
			t.Errorf("%s has %v in %d paths, want %v", chart, got, drawn, want)
		}
	}
	top := `echarts.getInstanceByDom(byId("timeline")).getOption().series.at(-1).data[2][1]`
	if got, want := browsertest.Eval[float64](page, top), busy(3, 3).Down.Rate/8000; math.Abs(got-want) > 1e-6 {
		t.Errorf("the stack reaches %v kB/s, want %v", got, want)
	}
	browsertest.Eval[any](page, `echarts.getInstanceByDom(byId("timeline")).dispatchAction({type: "showTip", seriesIndex: 0, dataIndex: 1}) ?? 0`)
	page.Wait(`document.querySelector("#timeline .tip")?.textContent.includes("__f__") && document.images.length === 0`)

	page.Do(chromedp.Click(chromedp.CSS("#show-up")))
	page.Wait(`byId("rows").textContent.startsWith("Pawn.ServerMove")`)
	b.Close()
	page.Wait(`byId("state").textContent === "ended at 00:03"`)
	if got := text("#guesses"); !strings.HasSuffix(got, "Pawn as Character.") {
		t.Errorf("the guesses are %q", got)
	}
	for _, request := range page.Requests() {
		if !strings.HasPrefix(request, w.URL()) {
			t.Errorf("the page asked for %s", request)
		}
	}
}
