package live

import (
	"context"
	"embed"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"net/netip"
	"os"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"golang.org/x/net/netutil"

	"repprof/internal/echarts"
	"repprof/internal/hostport"
	"repprof/internal/look"
	"repprof/internal/safetext"
)

const (
	// maxBrowsers bounds the connections that are open at once.
	maxBrowsers = 64
	// webPatience is how long a browser may keep the server waiting.
	webPatience = 10 * time.Second
	// farewell is the time for open pages to hear that the session has ended.
	farewell = time.Second

	policy = "default-src 'none'; script-src 'self'; style-src 'self' 'unsafe-inline'; connect-src 'self'; img-src data:; frame-ancestors 'none'"
)

//go:embed assets/*.html assets/*.css assets/*.js
var assets embed.FS

// A Web serves the live page.
type Web struct {
	// Metrics, if set before Serve, answers at /metrics.
	Metrics http.Handler

	listener net.Listener
	host     string // as it was given
	addr     netip.AddrPort
	server   http.Server
	pages    atomic.Int32 // that are owed the report
}

// Listen takes the page's port. An address without a host is on loopback.
func Listen(address string) (*Web, error) {
	addr, err := hostport.Resolve(address)
	if err != nil {
		return nil, fmt.Errorf("cannot serve the page: %w", err)
	}
	listener, err := net.Listen("tcp", addr.String())
	if opErr, ok := errors.AsType[*net.OpError](err); ok {
		err = opErr.Err
	}
	if err != nil {
		return nil, fmt.Errorf("cannot serve the page on %v: %w", addr, err)
	}
	host, _, _ := hostport.Split(address)
	addr = netip.AddrPortFrom(addr.Addr(), listener.Addr().(*net.TCPAddr).AddrPort().Port())
	return &Web{listener: netutil.LimitListener(listener, maxBrowsers), host: host, addr: addr}, nil
}

// URL is where a browser on this machine finds the page.
func (w *Web) URL() string {
	addr, _ := hostport.Peer(w.addr.String())
	return "http://" + addr.String() + "/"
}

// Serve starts to serve a board.
func (w *Web) Serve(b *Board) {
	mux := http.NewServeMux()
	for pattern, file := range map[string]struct{ kind, text string }{
		"/{$}":        {"text/html", asset("page.html")},
		"/live.css":   {"text/css", look.Style + asset("live.css")},
		"/echarts.js": {"text/javascript", echarts.Script()},
		"/live.js":    {"text/javascript", look.Script + asset("charts.js") + asset("page.js") + asset("session.js")},
	} {
		mux.HandleFunc("GET "+pattern, func(out http.ResponseWriter, _ *http.Request) {
			out.Header().Set("Content-Type", file.kind+"; charset=utf-8")
			io.WriteString(out, file.text)
		})
	}
	mux.HandleFunc("GET /events", func(out http.ResponseWriter, r *http.Request) { w.stream(out, r, b) })
	if w.Metrics != nil {
		mux.Handle("GET /metrics", w.Metrics)
	}
	w.server = http.Server{Handler: w.guard(mux), ReadHeaderTimeout: webPatience, WriteTimeout: webPatience,
		IdleTimeout: webPatience, ErrorLog: log.New(io.Discard, "", 0)}
	go w.server.Serve(w.listener)
}

func asset(name string) string {
	text, _ := assets.ReadFile("assets/" + name) // the names are constants
	return string(text)
}

// guard refuses a request that was meant for another site, as a page's is that
// has pointed its own name at this machine.
func (w *Web) guard(next http.Handler) http.Handler {
	return http.HandlerFunc(func(out http.ResponseWriter, r *http.Request) {
		if !w.answersTo(r.Host) {
			http.Error(out, "This page is not served under that host name.", http.StatusForbidden)
			return
		}
		out.Header().Set("Content-Security-Policy", policy)
		out.Header().Set("X-Content-Type-Options", "nosniff")
		out.Header().Set("Cache-Control", "no-store")
		next.ServeHTTP(out, r)
	})
}

// answersTo ignores the port, which a tunnel may change.
func (w *Web) answersTo(host string) bool {
	if name, _, err := net.SplitHostPort(host); err == nil {
		host = name
	}
	exposed := !w.addr.Addr().IsLoopback()
	if addr, err := netip.ParseAddr(strings.Trim(host, "[]")); err == nil {
		return addr.IsLoopback() || exposed
	}
	names := []string{"localhost", w.host}
	if machine, err := os.Hostname(); err == nil && exposed {
		names = append(names, machine)
	}
	return slices.ContainsFunc(names, func(name string) bool { return strings.EqualFold(name, host) })
}

// An update is one server-sent event.
type update struct {
	Run    string  `json:"run"`
	Source string  `json:"source"`
	Moment *Moment `json:"moment"`
	Points []point `json:"points"` // those that this browser has not had
}

// An ending is the last event. It brings the report to a page that asked for it,
// since there will be no server to fetch it from.
type ending struct {
	Report string `json:"report,omitempty"`
}

func (w *Web) stream(out http.ResponseWriter, r *http.Request, b *Board) {
	wantsReport := r.URL.Query().Has("report")
	if wantsReport {
		w.pages.Add(1)
		defer w.pages.Add(-1)
	}
	out.Header().Set("Content-Type", "text/event-stream")
	control := http.NewResponseController(out)
	send := func(event string, data []byte) bool {
		control.SetWriteDeadline(time.Now().Add(webPatience))
		fmt.Fprintf(out, "event: %s\ndata: %s\n\n", event, data)
		return control.Flush() == nil
	}
	var sent float64
	for m, history := range b.follow(r.Context().Done()) {
		u := update{Run: b.run, Source: safetext.Line(b.Source), Moment: m, Points: []point{}}
		for _, p := range history {
			if p.Seconds > sent {
				u.Points, sent = append(u.Points, p), p.Seconds
			}
		}
		if data, err := json.Marshal(u); err != nil || !send("update", data) {
			return
		}
	}
	var end ending
	if wantsReport && r.Context().Err() == nil {
		end.Report = b.finalReport()
	}
	data, _ := json.Marshal(end) // a string cannot fail
	send("end", data)
}

// Close stops serving. Close the board first, so that open pages are told.
func (w *Web) Close() {
	for deadline := time.Now().Add(webPatience); w.pages.Load() > 0 && time.Now().Before(deadline); {
		time.Sleep(10 * time.Millisecond)
	}
	ctx, cancel := context.WithTimeout(context.Background(), farewell)
	defer cancel()
	w.server.Shutdown(ctx)
	w.server.Close()
	w.listener.Close()
}
