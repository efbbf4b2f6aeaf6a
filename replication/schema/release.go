package schema

import (
	"cmp"
	"math"
	"strings"

	"repprof/internal/engine"
)

// A Release is a version of the engine.
type Release struct {
	Engine     string // "5.7"
	NetVersion int
}

// Releases lists the engines that have stock classes, oldest first.
func Releases() (list []Release) {
	for _, r := range engine.Releases() {
		list = append(list, Release{r.String(), r.NetVersion})
	}
	return list
}

func readEngine(v value) engine.Release {
	r, err := engine.Find(v.Text())
	if err != nil {
		v.Failf("%v", err)
	}
	return r
}

func readNetVersion(v value) int {
	n := v.Int(0, math.MaxInt32)
	if err := engine.CheckNetVersion(n); err != nil {
		v.Failf("%v", err)
	}
	return n
}

// A gate is the engines to which a declaration applies, both ends included. Each
// end is a release or a net version; what is 0 is open.
type gate struct{ since, until engine.Release }

func readGate(since, until value) gate {
	end := func(v value) engine.Release {
		switch {
		case !v.Given():
			return engine.Release{}
		case strings.Contains(v.Text(), "."):
			return engine.Release{Version: readEngine(v).Version}
		}
		return engine.Release{NetVersion: readNetVersion(v)}
	}
	g := gate{end(since), end(until)}
	if until.Given() && !g.overlaps(g) {
		until.Failf("until is earlier than since, so this applies to no engine")
	}
	return g
}

func (g gate) admits(r engine.Release) bool {
	return r.AtLeast(g.since.Version) && cmp.Or(g.until.Version, r.Version).AtLeast(r.Version) &&
		r.NetVersion >= g.since.NetVersion && r.NetVersion <= cmp.Or(g.until.NetVersion, r.NetVersion)
}

// overlaps reports whether some engine passes both gates.
func (g gate) overlaps(other gate) bool {
	for v := engine.Oldest().NetVersion; v <= engine.Newest().NetVersion; v++ {
		for _, r := range engine.Speaking(v) {
			if g.admits(r) && other.admits(r) {
				return true
			}
		}
	}
	return false
}

// engines lets readList reach the gate of any declaration that embeds one.
func (g gate) engines() gate { return g }
