package main

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"slices"
	"syscall"
	"time"

	"github.com/spf13/cobra"

	"repprof/cmd/repprof/internal/live"
	"repprof/cmd/repprof/internal/session"
	"repprof/decode"
	"repprof/decode/profile"
	"repprof/internal/safetext"
	"repprof/report"
)

// watchFlags are the flags of the live view.
type watchFlags struct {
	inputFlags
	http, json, html string
	top              int
	save             saveFlags
}

func (f *watchFlags) add(cmd *cobra.Command) {
	f.inputFlags.add(cmd)
	f.labels.add(cmd)
	f.save.add(cmd)
	flags := cmd.Flags()
	flags.StringVar(&f.http, "http", "", "serve charts, and /metrics for Prometheus, at this `address`; :8080 is for this machine only, 0.0.0.0:8080 for all")
	flags.StringVar(&f.json, "json", "", "at the end, save the profile to this `file`")
	flags.StringVar(&f.html, "html", "", "at the end, write the report to this `file`")
	flags.IntVar(&f.top, "top", 10, "list this many rows of each direction in a pipe, and at the end; 0 lists all")
}

func (a *app) liveCommand() *cobra.Command {
	var source sourceFlags
	var flags watchFlags
	cmd := &cobra.Command{
		Use:   "live SOURCE",
		Short: "Watch what each property costs while the game runs",
		Long: "Watch what each property costs, each client's rate and the reliable buffers, until Ctrl-C\n" +
			"or until --duration is over. A terminal gets a table, and a pipe gets lines.\n\n" + sourceHelp,
		Example: "  repprof live - --html report.html < repprof-demo/capture.pcapng\n" +
			"  repprof live --listen 127.0.0.1:7778 --upstream 127.0.0.1:7777 --latency 50ms --http :8080\n" +
			"  repprof live --interface eth0 --port 7777 --http 0.0.0.0:9777 --save profiles --every 10m --label build=4711\n" +
			"  ssh HOST tcpdump -i any -U -w - udp port 7777 | repprof live - --write match.pcapng.zst",
		RunE: func(cmd *cobra.Command, args []string) error {
			if err := source.check(args, flags.port); err != nil {
				return err
			}
			w, err := a.newWatcher(&flags, nil, source.write)
			if err != nil {
				return err
			}
			defer w.close()
			s, about, err := a.startSession(cmd.Context(), &source, flags.port)
			if err != nil {
				return err
			}
			defer s.Source.Close()
			defer stopAfter(source.duration, s.Stop)()
			w.files = []string{cmp.Or(source.write, standardStream)} // for which a suggested command says FILE
			began := time.Now()
			err = w.watch(s, about, session.Pace{Speed: 1})
			stats := s.Stats()
			if errors.Is(err, decode.ErrNoGame) {
				err = source.explainNoGame(err, about, time.Since(began), stats, flags.port)
			}
			if err == nil || stats.Datagrams > 0 {
				tellCaptured(a.stderr, stats, source.write)
			}
			return err
		},
	}
	source.add(cmd)
	flags.add(cmd)
	return cmd
}

// A watcher shows a session, and then writes its reports.
type watcher struct {
	*app
	flags *watchFlags
	files []string // that hold the capture
	feed  *profile.Feed
	out   io.Writer
	web   *live.Web
}

// newWatcher finds every fault of the flags now, and not after an hour of play.
func (a *app) newWatcher(f *watchFlags, files []string, write string) (w *watcher, err error) {
	if f.top < 0 {
		return nil, errors.New("--top cannot be negative; 0 shows every row")
	}
	w = &watcher{app: a, flags: f, files: files}
	if w.out, err = a.viewBeside(write, f.json, f.html); err != nil {
		return nil, err
	}
	if err := cmp.Or(keepInputs(slices.Concat(files, f.schemas), write, f.json, f.html), a.canWrite(f.json), a.canWrite(f.html)); err != nil {
		return nil, err
	}
	opts, err := f.options()
	if err != nil {
		return nil, err
	}
	if err := a.prepareSaving(f); err != nil {
		return nil, err
	}
	opts.Periods = f.save.dir != ""
	if w.feed, err = profile.NewFeed(opts); err != nil || f.http == "" {
		return w, err
	}
	w.web, err = live.Listen(f.http)
	return w, err
}

// canWrite tries an output, and leaves it as it was.
func (a *app) canWrite(path string) error {
	if info, err := os.Stat(path); path == standardStream || err == nil && !info.Mode().IsRegular() && !info.IsDir() {
		return nil
	}
	onlyTrying := errors.New("only trying")
	if err := a.writeOutput(path, func(io.Writer) error { return onlyTrying }); !errors.Is(err, onlyTrying) {
		return err
	}
	return nil
}

func (w *watcher) close() {
	if w.web != nil {
		w.web.Close()
	}
}

func (w *watcher) watch(s *session.Session, about string, pace session.Pace) error {
	// A pipe that closes, as head's does, would otherwise kill the process.
	brokenPipe := make(chan os.Signal, 1)
	signal.Notify(brokenPipe, syscall.SIGPIPE)
	defer signal.Stop(brokenPipe)

	board, page := live.NewBoard(about), ""
	extras, unsaved := w.extras()
	if w.web != nil {
		page = w.web.URL()
		w.web.Serve(board)
	}
	shown := make(chan error, 1)
	go func() {
		err := w.show(board, page)
		if err != nil {
			s.Stop()
		}
		shown <- err
	}()
	p, err := live.Watch(s, w.feed, board, pace, extras)
	err = errors.Join(err, unsaved())
	if p == nil {
		board.Close()
	} else { // the files first, since a terminal can keep us waiting
		w.flags.labels.apply(p)
		writeHTML := func(out io.Writer) error { return report.WriteHTML(out, p) }
		board.CloseWith(writeHTML)
		err = errors.Join(err, w.writeOutput(w.flags.json, p.WriteJSON), w.writeOutput(w.flags.html, writeHTML))
	}
	showErr := <-shown
	if p != nil && showErr == nil {
		fmt.Fprintln(w.out)
		showErr = report.WriteText(w.out, p, report.TextOptions{Top: w.flags.top, Files: w.files, Flags: w.flags.again()})
	}
	if errors.Is(showErr, syscall.EPIPE) {
		return err // the reader had seen enough
	}
	return errors.Join(err, showErr)
}

func (w *watcher) show(board *live.Board, page string) error {
	fmt.Fprintln(w.stderr, "Watching:", safetext.Line(board.Source))
	if page != "" {
		fmt.Fprintln(w.stderr, "Charts:", page)
	}
	if isTerminal(w.out) && os.Getenv("TERM") != "dumb" {
		return live.Redraw(w.out.(*os.File), board, page)
	}
	return live.WriteLines(w.out, board, w.flags.top)
}
