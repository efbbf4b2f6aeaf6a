package schema

import (
	"embed"
	"slices"
	"sync"
)

// A Release is a version of the engine.
type Release struct {
	Engine     string // "5.7"
	NetVersion int
}

var releases = []Release{
	{"4.25", 14}, {"4.26", 16}, {"4.27", 17}, {"5.0", 23}, {"5.1", 30}, {"5.2", 32},
	{"5.3", 32}, {"5.4", 34}, {"5.5", 37}, {"5.6", 42}, {"5.7", 43},
}

// Releases lists the engines that have stock classes, oldest first.
func Releases() []Release { return slices.Clone(releases) }

// nearestRelease prefers the newer of two that are equally near.
func nearestRelease(netVersion int) Release {
	away := func(r Release) int { return max(r.NetVersion-netVersion, netVersion-r.NetVersion) }
	best := releases[0]
	for _, r := range releases {
		if away(r) <= away(best) {
			best = r
		}
	}
	return best
}

// before can compare text, since no minor version here has gained a digit.
func (r Release) before(engine string) bool { return r.Engine < engine }

// limits returns the release's defaults. Where the release that raised one is
// not known it takes the value that raises no false alarm.
func (r Release) limits() Limits {
	l := Limits{ReliableBuffer: 512, MaxBunchBytes: 65536, PartialReliableThreshold: 8, FastArrayChanges: 2048, ClientRate: 100000}
	if r.before("5.4") {
		l.ReliableBuffer, l.PartialReliableThreshold = 256, 0
		if !r.before("5.0") {
			l.Assumed = append(l.Assumed, "partial_reliable_threshold")
		}
	} else if r.before("5.7") {
		l.Assumed = append(l.Assumed, "reliable_buffer")
	}
	if r.before("4.26") {
		l.ClientRate = 15000
		l.Assumed = append(l.Assumed, "client_rate")
	}
	return l
}

// knowsHandles reports whether a stock class's properties are known for this
// release, rather than carried over from a neighbour.
func (r Release) knowsHandles(class string) bool {
	switch class {
	case "ActorComponent", "Controller", "PlayerController", "PlayerState", "Pawn":
		return true
	case "Actor":
		return r.Engine != "5.1"
	case "Character":
		return r.before("5.3") || !r.before("5.7")
	case "GameStateBase":
		return r.before("5.4") || !r.before("5.7")
	}
	return !r.before("5.7")
}

//go:embed stock/*.yaml
var stockFiles embed.FS

// stockSteps lead from the newest engine back to the oldest.
var stockSteps = []struct {
	file    func() (*file, error)
	applies func(Release) bool
}{
	{stockFile("5.7"), func(Release) bool { return true }},
	{stockFile("both-times"), func(r Release) bool { return r.before("5.7") }},
	{stockFile("view-pitch"), func(r Release) bool { return r.NetVersion < 42 }},
	{stockFile("character"), func(r Release) bool { return r.before("5.6") }},
	{stockFile("gravity"), func(r Release) bool { return r.before("5.3") }},
	{stockFile("float-time"), func(r Release) bool { return r.NetVersion < 31 }},
	{stockFile("movement-first"), func(r Release) bool { return r.before("5.1") }},
}

func stockFile(name string) func() (*file, error) {
	return sync.OnceValues(func() (*file, error) {
		path := "stock/" + name + ".yaml"
		data, err := stockFiles.ReadFile(path)
		if err != nil {
			return nil, err
		}
		return parseFile(path, data)
	})
}
