package probe

import (
	"cmp"
	"slices"

	"repprof/internal/engine"
	"repprof/internal/wire"
	"repprof/replication/schema"
)

// Releases are those that fit a flow. Best is the one to decode it with.
type Releases struct {
	Best, Oldest, Newest schema.Release
	// Overruled is the one that the schema gave, if the traffic proved another.
	Overruled schema.Release
}

// A Compiler returns the game's schema at a release.
type Compiler func(schema.Release) (*schema.Schema, error)

// FindRelease returns the releases that read the samples best. The one that a schema
// gives stands unless another is proven.
func FindRelease(samples []Sample, f *Framing, greeting *Greeting, given *schema.Wire, compile Compiler) (Releases, error) {
	s := search{samples, f, compile}
	if given.NetVersion == nil {
		fit, err := s.narrow(candidates(f, greeting))
		return releasesOf(fit), err
	}
	own, err := s.narrow(givenReleases(given))
	if err != nil || !f.Readable() {
		return releasesOf(own), err
	}
	chosen := best(own)
	if err := s.read(chosen); err != nil || chosen.faults() == 0 && chosen.exact+chosen.opaque == chosen.blocks {
		return releasesOf(own), err
	}
	// Files that make no sense at any other release leave the given one standing.
	others, err := s.narrow(candidates(f, greeting))
	if err != nil {
		return releasesOf(own), nil
	}
	rival := best(others)
	if s.read(rival) != nil || !rival.outranks(chosen) {
		return releasesOf(own), nil
	}
	found := releasesOf(others)
	found.Overruled = chosen.name()
	return found, nil
}

// A candidate is a release, and how it read the samples.
type candidate struct {
	engine.Release
	Trial
	withSchema bool // the Trial read the blocks too
}

func (c *candidate) name() schema.Release {
	return schema.Release{Engine: c.String(), NetVersion: c.NetVersion}
}

func (c *candidate) faults() int { return c.Broken + c.Faults }

// outranks reports whether c reads the traffic better than the given release, and
// nothing worse. Inferred classes prove nothing, since a release may fit one by chance.
func (c *candidate) outranks(given *candidate) bool {
	if c.Broken != given.Broken {
		return c.Broken < given.Broken
	}
	for class, exact := range given.exactOf {
		if c.exactOf[class] < exact {
			return false
		}
	}
	return c.Faults < given.Faults || c.Faults == given.Faults && c.exact > given.exact
}

// speakers lists the releases that may speak these net versions.
func speakers(netVersions ...int) (list []*candidate) {
	for _, v := range netVersions {
		for _, r := range engine.Speaking(v) {
			list = append(list, &candidate{Release: r})
		}
	}
	return list
}

// givenReleases has more than one where the schema gives only a net version that releases share.
func givenReleases(given *schema.Wire) []*candidate {
	if given.Engine == "" {
		return speakers(*given.NetVersion)
	}
	return []*candidate{{Release: engine.Release{Version: engine.Parse(given.Engine), NetVersion: *given.NetVersion}}}
}

// candidates lists the releases, and the net versions between them at which the
// layout changes, oldest first.
func candidates(f *Framing, greeting *Greeting) []*candidate {
	versions := []int{
		wire.VersionOuter, wire.VersionDoubleVector, wire.VersionServerFrame, wire.VersionFeatures,
		wire.VersionAcceleration, wire.VersionHandshakeID,
	}
	for _, r := range engine.Releases() {
		versions = append(versions, r.NetVersion)
	}
	slices.Sort(versions)
	return speakers(slices.DeleteFunc(slices.Compact(versions), func(v int) bool {
		if hasAnchor(f.Dialect.NetVersion) || hasAnchor(v) {
			return hasAnchor(f.Dialect.NetVersion) != hasAnchor(v)
		}
		return greeting != nil && !greeting.allows(v)
	})...)
}

// allows reports whether an engine of that net version may shake hands in this way.
// Session ids came after 5.0, and had come by 5.1.
func (g *Greeting) allows(netVersion int) bool {
	if netVersion >= engine.UE5_1.Release().NetVersion {
		return g.Version > 0
	}
	return netVersion > engine.UE5_0.Release().NetVersion || g.Version < wire.HandshakeSessionIDs
}

type search struct {
	samples []Sample
	framing *Framing
	compile Compiler
}

// narrow keeps the candidates that fit best: first by the headers, which is cheap,
// and then by how much of the blocks the schema explains. It never keeps none.
func (s *search) narrow(fit []*candidate) ([]*candidate, error) {
	if len(fit) == 1 {
		return fit, nil
	}
	for _, c := range fit {
		c.Trial = Try(s.samples, s.framing, c.NetVersion, nil)
	}
	fit = keepBest(fit, 0, func(c *candidate) int { return -c.faults() })
	if len(fit) == 1 {
		return fit, nil
	}
	var compiled []*candidate
	var firstErr error
	for _, c := range fit {
		err := s.read(c)
		if err != nil {
			firstErr = cmp.Or(firstErr, err)
			continue
		}
		if c.Spawns == 0 && c.allBlocks == 0 {
			return fit, nil // there is no object
		}
		compiled = append(compiled, c)
	}
	if len(compiled) == 0 {
		return fit, firstErr
	}
	fit = keepBest(compiled, 0, func(c *candidate) int { return c.exact })
	// A wrong layout can explain a few bits more by chance.
	chance := 64 + fit[0].named/500
	return keepBest(fit, chance, func(c *candidate) int { return c.named }), nil
}

// read has a candidate read the blocks, unless it has.
func (s *search) read(c *candidate) error {
	if c.withSchema {
		return nil
	}
	in, err := s.compile(c.name())
	if err == nil {
		c.Trial, c.withSchema = Try(s.samples, s.framing, c.NetVersion, in), true
	}
	return err
}

// keepBest drops the candidates that score more than margin below the highest.
func keepBest(list []*candidate, margin int, score func(*candidate) int) []*candidate {
	highest := score(slices.MaxFunc(list, func(a, b *candidate) int { return cmp.Compare(score(a), score(b)) }))
	return slices.DeleteFunc(list, func(c *candidate) bool { return score(c) < highest-margin })
}

// best returns the newest that is a release, or else the newest of all.
func best(fit []*candidate) *candidate {
	for _, c := range slices.Backward(fit) {
		if c.Release == c.Version.Release() {
			return c
		}
	}
	return fit[len(fit)-1]
}

func releasesOf(fit []*candidate) Releases {
	return Releases{Best: best(fit).name(), Oldest: fit[0].name(), Newest: fit[len(fit)-1].name()}
}
