package main

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/spf13/cobra"

	"repprof/cmd/repprof/internal/live"
	"repprof/cmd/repprof/internal/metrics"
	"repprof/decode/profile"
	"repprof/decode/profile/runs"
	"repprof/internal/safetext"
	"repprof/internal/units"
)

// saveFlags have a live session saved as it goes.
type saveFlags struct {
	dir   string
	every time.Duration
}

func (f *saveFlags) add(cmd *cobra.Command) {
	cmd.Flags().StringVar(&f.dir, "save", "", "save a profile in this `folder` at regular intervals")
	cmd.Flags().DurationVar(&f.every, "every", 10*time.Minute, "the interval for --save")
}

// prepareSaving checks the flags, and makes the folder.
func (a *app) prepareSaving(f *watchFlags) error {
	given := f.cmd.Flags().Changed
	switch {
	case !given("save") && given("every"):
		return errors.New("--every needs --save, with the folder for the profiles")
	case !given("save"):
		return nil
	case f.save.dir == "" || f.save.dir == standardStream:
		return errors.New("--save must name a folder")
	case f.save.every < time.Second:
		return errors.New("--every must be 1s or more")
	case f.from > 0 || f.until > 0:
		return errors.New("--save keeps every period, so it cannot go with --from or --until")
	}
	if err := os.MkdirAll(f.save.dir, 0o777); err != nil {
		return fmt.Errorf("cannot make the folder for --save: %w", plainPathError(err))
	}
	return a.canWrite(filepath.Join(f.save.dir, "profile.json"))
}

// extras returns what runs beside the views. After the session, unsaved tells whether a profile was lost.
func (w *watcher) extras() (extras live.Extras, unsaved func() error) {
	m := metrics.New(buildVersion(), w.flags.labels)
	if w.web != nil {
		extras.Observe, w.web.Metrics = m.Observe, m.Handler()
	}
	var failures int
	if save := w.flags.save; save.dir != "" {
		extras.Periods = live.NewPeriods(w.feed, save.every, func(p *profile.Profile) {
			w.flags.labels.apply(p)
			name := p.StartedAt.Format("2006-01-02T150405Z") + "-" + runs.ID(p) + ".json"
			// A full disk loses this profile, but must not end the watch.
			err := w.writeOutput(filepath.Join(save.dir, name), p.WriteJSON)
			m.CountSaved(err == nil)
			if err != nil {
				failures++
				fmt.Fprintln(w.stderr, "repprof: warning:", safetext.Line(err.Error()))
			}
		})
	}
	return extras, func() error {
		if failures > 0 {
			return fmt.Errorf("%s could not be saved", units.Plural(failures, "profile"))
		}
		return nil
	}
}
