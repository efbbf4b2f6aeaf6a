// Package browsertest drives a page in headless Chromium, or Firefox, for a test. Any
// failed step, console error or warning, or uncaught exception fails the test.
package browsertest

import (
	"context"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/chromedp/cdproto/browser"
	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/cdproto/log"
	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/cdproto/performance"
	"github.com/chromedp/cdproto/runtime"
	"github.com/chromedp/chromedp"

	"repprof/internal/testenv"
)

// patience bounds each step. It is long, so that a loaded machine passes.
const patience = 90 * time.Second

// A Page is the one tab of a browser of its own.
type Page struct {
	t   testing.TB
	ctx context.Context
	*heard
}

// heard is what the browser has told of its own accord.
type heard struct {
	mu       sync.Mutex
	problems []string
	requests []string
}

// Start opens an empty page of 1280 by 900 pixels, which closes with the test.
func Start(t testing.TB) *Page {
	t.Helper()
	options := append(chromedp.DefaultExecAllocatorOptions[:],
		chromedp.ExecPath(testenv.Program(t, "chromium", "chromium-browser", "google-chrome", "chrome")),
		chromedp.DisableGPU, chromedp.WSURLReadTimeout(patience),
		chromedp.Flag("disable-quic", true), chromedp.Flag("disable-component-update", true),
		chromedp.Flag("hide-scrollbars", true))
	if os.Geteuid() == 0 {
		options = append(options, chromedp.NoSandbox) // Chromium refuses root otherwise
	}
	p := &Page{t: t, heard: new(heard)}
	allocator, stop := chromedp.NewExecAllocator(context.Background(), options...)
	ctx, closeTab := chromedp.NewContext(allocator, chromedp.WithListener(p.hear))
	p.ctx = ctx
	t.Cleanup(func() {
		for _, problem := range p.TakeProblems() {
			t.Errorf("browser console: %s", problem)
		}
		closeTab()
		stop()
	})
	// The browser lives as long as the context of its first command.
	if _, err := chromedp.Call(ctx, network.Enable, network.EnableParams{}); err != nil {
		t.Fatalf("cannot start the browser: %v", err)
	}
	p.Resize(1280, 900)
	return p
}

// For returns the same tab for a subtest.
func (p *Page) For(t testing.TB) *Page { return &Page{t, p.ctx, p.heard} }

func (p *Page) hear(event any) {
	p.mu.Lock()
	defer p.mu.Unlock()
	switch e := event.(type) {
	case *network.EventRequestWillBeSent:
		if !strings.HasPrefix(e.Request.URL, "data:") {
			p.requests = append(p.requests, e.Request.URL)
		}
	case *network.EventWebSocketCreated:
		p.requests = append(p.requests, e.URL)
	case *runtime.EventExceptionThrown:
		text := e.ExceptionDetails.Text
		if thrown := e.ExceptionDetails.Exception; thrown != nil {
			text += " " + thrown.Description
		}
		p.problems = append(p.problems, text)
	case *runtime.EventConsoleAPICalled:
		if e.Type == "error" || e.Type == "warning" || e.Type == "assert" {
			text := string(e.Type) + ":"
			for _, arg := range e.Args {
				text += " " + string(arg.Value) + arg.Description
			}
			p.problems = append(p.problems, text)
		}
	case *log.EventEntryAdded:
		if e.Entry.Level == "error" {
			p.problems = append(p.problems, e.Entry.Text+" "+e.Entry.URL)
		}
	}
}

// TakeProblems returns what the console has complained of, which then no
// longer fails the test.
func (p *Page) TakeProblems() []string {
	p.mu.Lock()
	defer p.mu.Unlock()
	problems := p.problems
	p.problems = nil
	return problems
}

// Requests returns every URL that has been asked for, the pages' own included.
func (p *Page) Requests() []string {
	p.mu.Lock()
	defer p.mu.Unlock()
	return slices.Clone(p.requests)
}

func run[T any](p *Page, what string, action chromedp.Action[T]) T {
	p.t.Helper()
	ctx, cancel := context.WithTimeout(p.ctx, patience)
	defer cancel()
	result, err := chromedp.Run(ctx, action)
	if err != nil {
		p.t.Fatalf("%s: %v", what, err)
	}
	return result
}

// Do runs chromedp's own steps, such as Click, SendKeys and DragAndDropXY.
func (p *Page) Do(steps ...chromedp.Action[chromedp.Void]) {
	p.t.Helper()
	run(p, "browser step", chromedp.Steps(steps...))
}

// Open loads a URL.
func (p *Page) Open(address string) {
	p.t.Helper()
	run(p, "open "+address, chromedp.Navigate(address))
}

// OpenHTML loads a page from a file, as one does that came by mail, and returns
// its URL.
func (p *Page) OpenHTML(html []byte) string {
	p.t.Helper()
	path := filepath.Join(p.t.TempDir(), "page.html")
	if err := os.WriteFile(path, html, 0o600); err != nil {
		p.t.Fatal(err)
	}
	address := url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(path), "/")}
	p.Open(address.String())
	return address.String()
}

// Eval returns the value of a JavaScript expression, or of its promise.
func Eval[T any](p *Page, expression string) T {
	p.t.Helper()
	return run(p, expression, chromedp.Evaluate[T](expression, chromedp.EvalAwaitPromise))
}

// Text is Eval for a string.
func (p *Page) Text(expression string) string {
	p.t.Helper()
	return Eval[string](p, expression)
}

// Drag moves the mouse from one place to another with its button down.
func (p *Page) Drag(x1, y1, x2, y2 float64) {
	p.t.Helper()
	p.Do(chromedp.DragAndDropXY(x1, y1, x2, y2))
}

// Type presses keys.
func (p *Page) Type(keys string) {
	p.t.Helper()
	p.Do(chromedp.KeyEvent(keys))
}

// DownloadTo lets pages save files, into a folder.
func (p *Page) DownloadTo(dir string) {
	p.t.Helper()
	_, err := chromedp.Call(p.ctx, browser.SetDownloadBehavior, browser.SetDownloadBehaviorParams{Behavior: "allow", DownloadPath: dir})
	if err != nil {
		p.t.Fatal(err)
	}
}

// Busy returns the processor time that the page's thread has used, which
// a loaded machine does not stretch as it does the clock.
func (p *Page) Busy() time.Duration {
	p.t.Helper()
	// Only the first takes effect.
	chromedp.Call(p.ctx, performance.Enable, performance.EnableParams{TimeDomain: "threadTicks"})
	result, err := chromedp.Call(p.ctx, performance.GetMetrics, struct{}{})
	if err != nil {
		p.t.Fatal(err)
	}
	i := slices.IndexFunc(result.Metrics, func(m *performance.Metric) bool { return m.Name == "ThreadTime" })
	return time.Duration(result.Metrics[i].Value * float64(time.Second))
}

// Wait returns once a JavaScript expression is true.
func (p *Page) Wait(expression string) {
	p.t.Helper()
	// Polled from here, since a page's security policy may forbid eval.
	for deadline := time.Now().Add(patience); !Eval[bool](p, "Boolean("+expression+")"); {
		if time.Now().After(deadline) {
			p.t.Fatalf("never true: %s", expression)
		}
		time.Sleep(20 * time.Millisecond)
	}
}

// Resize sets the size of the window, in CSS pixels.
func (p *Page) Resize(width, height int64) {
	p.t.Helper()
	p.Do(chromedp.EmulateViewport(width, height))
}

// Tap touches a place with a finger.
func (p *Page) Tap(x, y float64) {
	p.t.Helper()
	for _, touch := range []input.DispatchTouchEventParams{
		{Type: "touchStart", TouchPoints: []*input.TouchPoint{{X: x, Y: y}}}, {Type: "touchEnd", TouchPoints: []*input.TouchPoint{}},
	} {
		if _, err := chromedp.Call(p.ctx, input.DispatchTouchEvent, touch); err != nil {
			p.t.Fatal(err)
		}
	}
}

// Emulate sets the medium, "screen" or "print", and the colour scheme, "light"
// or "dark".
func (p *Page) Emulate(medium, scheme string) {
	p.t.Helper()
	_, err := chromedp.Call(p.ctx, emulation.SetEmulatedMedia, emulation.SetEmulatedMediaParams{
		Media: medium, Features: []*emulation.MediaFeature{{Name: "prefers-color-scheme", Value: scheme}},
	})
	if err != nil {
		p.t.Fatal(err)
	}
}

// Screenshot returns the whole page as a PNG.
func (p *Page) Screenshot() []byte {
	p.t.Helper()
	return run(p, "screenshot", chromedp.FullScreenshot(100))
}
