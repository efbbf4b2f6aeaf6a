package scenario_test

import (
	"slices"
	"testing"

	"repprof/internal/engine"
	"repprof/inventory/internal/scenario"
)

func TestTheCountHoldsInEveryRelease(t *testing.T) {
	for _, release := range engine.Releases()[1:] { // the oldest lacks packed moves
		all := slices.Contains([]engine.Version{engine.UE4_27, engine.UE5_8}, release.Version)
		for _, s := range scenario.All() {
			if !all && s.Name != "match" {
				continue
			}
			t.Run(release.String()+" "+s.Name, func(t *testing.T) {
				t.Parallel()
				s.Engine, s.Clients, s.Link.Loss = release.Version, 2, 0.05
				g := play(t, s, false, *seed, s.Link)
				checkCount(t, g)
				checkPeaks(t, g)
				if found := g.profile.Engine; found.Release != release.String() || found.NetVersion != release.NetVersion {
					t.Errorf("the profile is of %+v", found)
				}
			})
		}
	}
}
