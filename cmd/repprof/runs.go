package main

import (
	"context"
	"fmt"
	"io"
	"io/fs"
	"os"
	"runtime"
	"slices"

	"repprof/budget"
	"repprof/decode"
	"repprof/decode/profile"
	"repprof/decode/profile/runs"
	"repprof/internal/units"
)

// maxReaders is how many saved profiles are read at once.
const maxReaders = 8

// loadProfile profiles a capture or a replay, or reads a saved profile, and works out
// its findings. Of several profiles or replays it gives the sum.
func (a *app) loadProfile(ctx context.Context, f *inputFlags, files []string) (*profile.Profile, error) {
	return a.loadSum(ctx, f, files)
}

// loadSum is loadProfile for the sum of several lists of files.
func (a *app) loadSum(ctx context.Context, f *inputFlags, lists ...[]string) (*profile.Profile, error) {
	var all total
	for _, files := range lists {
		if err := a.eachRun(ctx, f, files, all.add); err != nil {
			return nil, err
		}
	}
	p := all.profile(a.stderr)
	f.labels.apply(p)
	p.Findings = budget.Findings(p)
	return p, nil
}

// A total is one run as it is, or the sum of several.
type total struct {
	sum       runs.Sum
	count     int
	first     *profile.Profile
	firstName string
}

func (t *total) add(name string, p *profile.Profile) error {
	t.count++
	switch t.count {
	case 1:
		t.first, t.firstName = p, name
		return nil
	case 2:
		if err := t.sum.Add(t.first); err != nil {
			return fmt.Errorf("%s: %w", t.firstName, err)
		}
		t.first = nil
	}
	if err := t.sum.Add(p); err != nil {
		return fmt.Errorf("%s cannot be added to %s: %w", name, t.firstName, err)
	}
	return nil
}

func (t *total) profile(warnings io.Writer) *profile.Profile {
	if t.first != nil {
		return t.first
	}
	if n := t.sum.Repeats(); n > 0 {
		fmt.Fprintf(warnings, "repprof: warning: the sum counts %s again. Is a file a copy, or itself a sum of the others?\n", units.Plural(n, "run"))
	}
	return t.sum.Profile()
}

// eachRun hands over the runs that files hold, in order and without their findings.
// Each saved profile or replay is a run, while captures are all one.
func (a *app) eachRun(ctx context.Context, f *inputFlags, files []string, use func(name string, p *profile.Profile) error) error {
	opts, err := f.options()
	if err != nil {
		return err
	}
	list, err := divideIntoRuns(files)
	if err != nil {
		return err
	}
	type result struct {
		p     *profile.Profile
		saved bool
		err   error
	}
	// Reading JSON is most of a sum's work, so the next few are read meanwhile.
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	var reading []chan result
	for i, paths := range list {
		for len(reading) < min(len(list)-i, runtime.GOMAXPROCS(0), maxReaders) {
			done, next := make(chan result, 1), list[i+len(reading)]
			reading = append(reading, done)
			go func() {
				p, saved, err := a.loadRun(ctx, f, opts, next)
				done <- result{p, saved, err}
			}()
		}
		r := <-reading[0]
		reading, f.saved = reading[1:], f.saved || r.saved
		if r.err != nil {
			return r.err
		}
		if err := use(paths[0], r.p); err != nil {
			return err
		}
		if i+1 < len(list) && ctx.Err() != nil {
			return context.Cause(ctx)
		}
	}
	return nil
}

// divideIntoRuns returns the files of each run.
func divideIntoRuns(files []string) ([][]string, error) {
	paths, err := expand(files)
	if err != nil {
		return nil, err
	}
	if len(paths) == 1 || slices.Contains(paths, standardStream) {
		return [][]string{paths}, nil
	}
	firstOf := map[inputKind]string{}
	for _, path := range slices.Backward(paths) {
		info, err := os.Stat(path)
		if err != nil {
			return nil, plainPathError(err)
		}
		firstOf[kindOf(path, info)] = path
	}
	other, replay, saved := firstOf[packetCapture], firstOf[unrealReplay], firstOf[savedProfile]
	switch {
	case replay == "" && saved == "":
		return [][]string{paths}, nil
	case other == "" || !isCapture(other): // reading it will say what it is
		return slices.Collect(slices.Chunk(paths, 1)), nil
	case replay != "":
		return nil, fmt.Errorf("%s is a replay, and cannot be added to a capture such as %s: a replay has its own update rate and framing", replay, other)
	}
	return nil, fmt.Errorf("%s is a capture, and %s a saved profile\n"+
		"To be read as one, each must be a capture. To be added up, each must be a profile: make one with repprof analyze --json", other, saved)
}

// kindOf takes whatever is no profile and no replay for a capture. It leaves a pipe unread.
func kindOf(path string, info fs.FileInfo) inputKind {
	if decode.IsReplay(path) {
		return unrealReplay
	}
	if !info.Mode().IsRegular() {
		return packetCapture
	}
	file, err := os.Open(path)
	if err != nil {
		return packetCapture
	}
	defer file.Close()
	head := make([]byte, sniffBytes)
	n, _ := io.ReadFull(file, head) // a short file is told by what there is
	if profile.Sniff(head[:n]) {
		return savedProfile
	}
	return packetCapture
}
