package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"repprof/decode/profile"
	"repprof/internal/screen"
	"repprof/internal/units"
	"repprof/report/internal/view"
)

const (
	// A game that ends takes its connections with it, within this many seconds.
	endOfGame = 2
	// maxNamedEndings is how many connections are named for each reason.
	maxNamedEndings = 3
)

// endingsText says why connections ended, but for those that were closed in order at the end.
func endingsText(s *screen.Screen, p *profile.Profile) {
	var reasons []string
	ended := map[string][]string{}
	// A connection's last packet may come long after one side has left.
	left := map[string]float64{}
	for _, m := range p.Timeline.Marks {
		if m.Kind == profile.MarkLeave {
			left[m.Connection] = m.Seconds
		}
	}
	for i := range p.Connections {
		c := &p.Connections[i]
		orderly := c.Close == profile.ClosedByClient || c.Close == profile.ClosedByServer
		// In a sum of profiles, each connection's times are those of its own run.
		if c.Close == "" || orderly && (c.Run != "" || p.Source.FromSeconds+p.DurationSeconds-c.EndSeconds < endOfGame) {
			continue
		}
		if !slices.Contains(reasons, c.Close) {
			reasons = append(reasons, c.Close)
		}
		ended[c.Close] = append(ended[c.Close], c.ID+" at "+view.Clock(cmp.Or(left[c.ID], c.EndSeconds)))
	}
	for _, reason := range reasons {
		all := ended[reason]
		line := fmt.Sprintf("Ended, %s: %s", reason, strings.Join(all[:min(len(all), maxNamedEndings)], ", "))
		if len(all) > maxNamedEndings {
			line += " and " + units.Count(len(all)-maxNamedEndings) + " more"
		}
		s.Say(screen.Plain, line+".")
	}
	if len(reasons) > 0 {
		s.Gap()
	}
}
