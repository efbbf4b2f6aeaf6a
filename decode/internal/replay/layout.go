package replay

import "repprof/internal/wire"

// A layout is one reading of a net version.
type layout struct {
	bunch, spawn  wire.Dialect
	transformBits int // of a streaming level
}

// layoutsOf lists the readings that the known files and readers leave open, likeliest first.
func layoutsOf(netVersion int) (layouts []layout) {
	const backport = 26 // it lacks the newer quantized vectors
	as := func(version int) wire.Dialect {
		return wire.Dialect{NetVersion: version, Replay: true, BunchLengthBound: 8 * maxPacketBytes}
	}
	own, floats, doubles := as(netVersion), as(wire.VersionDoubleVector-1), as(wire.VersionDoubleVector)
	dialects := []layout{{bunch: own, spawn: own}}
	switch {
	case netVersion == wire.VersionDoubleVector || netVersion == backport:
		dialects = []layout{{bunch: own, spawn: doubles}, {bunch: own, spawn: floats}}
	case netVersion >= wire.VersionCustomExports:
		dialects = append(dialects, layout{bunch: as(wire.VersionCustomExports - 1), spawn: own})
	}
	// A transform is ten floats, which probably became doubles with Unreal 5.
	transforms := []int{10 * 32, 10 * 64}
	if netVersion >= wire.VersionDoubleVector {
		transforms = []int{10 * 64, 10 * 32}
	}
	for _, bits := range transforms {
		for _, l := range dialects {
			l.transformBits = bits
			layouts = append(layouts, l)
		}
	}
	return layouts
}
