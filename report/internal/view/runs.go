package view

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"repprof/decode/profile"
	"repprof/internal/units"
)

// Labels lists a profile's labels: "build=4711, map=Harbour".
func Labels(p *profile.Profile) string {
	var pairs []string
	for _, key := range slices.Sorted(maps.Keys(p.Labels)) {
		pairs = append(pairs, key+"="+p.Labels[key])
	}
	return strings.Join(pairs, ", ")
}

// RunNotes has sentences on a profile's labels and, in a sum, on how its runs differ.
func RunNotes(p *profile.Profile) (notes []string) {
	if labels := Labels(p); labels != "" {
		notes = append(notes, "Labels: "+labels+".")
	}
	if p.Source.Runs < 2 {
		return notes
	}
	notes = append(notes, "Each run's time counts from its own start. Peaks are the worst of any run.")
	for _, d := range Directions(p) {
		if s := p.Traffic(d).Spreads; s != nil && s.Rate.Runs > 1 {
			notes = append(notes, fmt.Sprintf("Between runs, the steady rate %s is %s to %s kB/s, with a standard deviation of %s.",
				Toward(p, d), units.KB(s.Rate.Least), units.KB(s.Rate.Most), units.Percent(units.Ratio(s.Rate.StdDev, s.Rate.Mean))))
		}
	}
	return notes
}

// noiseNotes says whether a diff's totals changed by more than runs of one build do.
func noiseNotes(d *profile.Diff) (notes []string) {
	if d.Down.Noise == nil {
		return []string{`To tell a change from the noise between runs, give several saved profiles as a side: "old/*.json".`}
	}
	for _, c := range Totals(d) {
		if c.Noise == nil {
			continue
		}
		where := "within"
		if c.Noise.Beyond {
			where = "beyond"
		}
		notes = append(notes, fmt.Sprintf("The change %s is %s the noise between runs, which is %s.", DiffToward(d, c.Direction), where, units.Rate(c.Noise.Bits)))
	}
	return notes
}

// filesOfRun returns, in a sum, the files of the run whose connection args name, or else of the first.
func filesOfRun(p *profile.Profile, args []string) []string {
	if i := slices.Index(args, "--connection"); i >= 0 && i+1 < len(args) {
		_, id, _ := strings.Cut(args[i+1], "@")
		for _, run := range p.Runs {
			if strings.HasPrefix(run.ID, id) {
				return pattern(run.Files)
			}
		}
	}
	return pattern(p.Runs[0].Files)
}
