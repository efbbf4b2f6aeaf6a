package catalog

import (
	"cmp"
	"maps"
	"slices"

	"repprof/internal/wire"
)

// Limits on what exports can make the decoder remember.
const (
	// MaxGUIDs is how many static GUIDs, and how many dynamic ones, keep their
	// names for sure. Past it, those that were longest unused are forgotten.
	MaxGUIDs        = 1 << 16
	generationBytes = 8 << 20
	// MaxName is the engine's own limit on a name, in bytes. The rest is cut.
	MaxName = 1024
)

// A Path is what is known of the object with one GUID.
type Path struct {
	// Name is the last segment of its path, as exported; "" if it has none.
	Name  string
	Outer uint64
	// Class is the name of a dynamic object's class.
	Class string
	// SubObject is set with Class for one that is no actor. Its Outer is then its actor, if that is known.
	SubObject bool
}

// GUIDs is what all connections have been told, which one that the capture joins
// late can borrow. The zero value is ready to use.
type GUIDs struct {
	// Dynamic GUIDs come and go all game long, and must not push out the classes.
	static, dynamic generations
}

// A serverGUID is a number that one server gave to an object.
type serverGUID struct {
	server int
	guid   uint64
}

// generations is a map that forgets what has gone unused for a generation.
type generations struct {
	young, old map[serverGUID]Path
	bytes      int
}

func (g *GUIDs) table(guid uint64) *generations {
	if wire.IsDynamic(guid) {
		return &g.dynamic
	}
	return &g.static
}

// Publish moves what one connection has learnt to where all can read it. No View
// of g may be in use meanwhile.
func (g *GUIDs) Publish(v *View) {
	if v.own == nil {
		return
	}
	for _, guid := range slices.Sorted(maps.Keys(v.own)) {
		t, key, path := g.table(guid), serverGUID{v.server, guid}, v.own[guid]
		if t.young[key] == path {
			continue
		}
		if t.young == nil || len(t.young) >= MaxGUIDs || t.bytes > generationBytes {
			*t = generations{young: map[serverGUID]Path{}, old: t.young}
		}
		t.young[key] = path
		t.bytes += len(path.Name)
	}
	v.own, v.bytes = nil, 0
}

// A View is one connection's knowledge: its own news, over what has been
// published. Views can be used at the same time, since they only read the latter.
type View struct {
	published *GUIDs
	server    int
	own       map[uint64]Path
	bytes     int
}

// View returns one for a connection of the server with that number.
func (g *GUIDs) View(server int) *View { return &View{published: g, server: server} }

// Bytes is about how much memory the unpublished paths take.
func (v *View) Bytes() int { return v.bytes }

// Path returns the zero Path for a GUID that is unknown.
func (v *View) Path(guid uint64) Path {
	if path, found := v.own[guid]; found {
		return path
	}
	t, key := v.published.table(guid), serverGUID{v.server, guid}
	if path, found := t.young[key]; found {
		return path
	}
	path, found := t.old[key]
	if found {
		v.set(guid, path) // publishing it again keeps it from being forgotten
	}
	return path
}

// Name returns an object's name as rows show it, or "".
func (v *View) Name(guid uint64) string { return WithoutPIE(v.Path(guid).Name) }

// Package returns the package of a class, or of its default object.
func (v *View) Package(guid uint64) string { return v.Name(v.Path(guid).Outer) }

// SetName records an export.
func (v *View) SetName(guid, outer uint64, name []byte) {
	name = name[:min(len(name), MaxName)]
	// Every client is sent the same exports.
	if known := v.Path(guid); known.Name != string(name) || known.Outer != outer {
		v.set(guid, Path{Name: string(name), Outer: outer})
	}
}

// SetClass records the class of a dynamic object.
func (v *View) SetClass(guid uint64, class string) {
	if known := v.Path(guid); known.Class != class {
		known.Class = class
		v.set(guid, known)
	}
}

// SetSubObject is SetClass for a sub-object of that actor, which may be unknown.
func (v *View) SetSubObject(guid, actor uint64, class string) {
	known := v.Path(guid)
	path := Path{Name: known.Name, Outer: cmp.Or(known.Outer, actor), Class: class, SubObject: true}
	if path != known {
		v.set(guid, path)
	}
}

func (v *View) set(guid uint64, path Path) {
	const entryBytes = 96
	if v.own == nil {
		v.own = map[uint64]Path{}
	}
	v.own[guid] = path
	v.bytes += entryBytes + len(path.Name)
}

// AppendPath appends an object's name after those of its outers, joined by ".".
// A dynamic outer is written as its class.
func (v *View) AppendPath(to []byte, guid uint64) []byte {
	const maxOuters = 16
	var parts [maxOuters + 1]string
	n := 0
	for ; guid != wire.NullGUID && n < len(parts); n++ {
		path := v.Path(guid)
		if parts[n], guid = path.Name, path.Outer; path.Name == "" {
			parts[n], guid = path.Class, wire.NullGUID
		}
	}
	start := len(to)
	for _, part := range slices.Backward(parts[:n]) {
		if len(to) > start {
			to = append(to, '.')
		}
		to = append(to, part...)
	}
	return to
}
