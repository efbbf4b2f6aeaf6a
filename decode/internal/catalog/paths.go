package catalog

import (
	"strings"

	"repprof/internal/wire"
)

// Limits on what exports can make the decoder remember.
const (
	// MaxGUIDs is how many static GUIDs, and how many dynamic ones, keep their
	// names for sure. Past it, those that were longest unused are forgotten.
	MaxGUIDs = 1 << 16
	// MaxName is the engine's own limit on a name, in bytes. The rest is cut.
	MaxName = 1024
)

// Paths holds the exported names of GUIDs. The zero value is ready to use.
type Paths struct {
	// Dynamic GUIDs come and go all game long, and must not push out the classes.
	static, dynamic generations
}

// A GUID is a number that one server gave to an object.
type GUID struct {
	Server int
	Value  uint64
}

func (p *Paths) table(guid GUID) *generations {
	if wire.IsDynamic(guid.Value) {
		return &p.dynamic
	}
	return &p.static
}

// Name returns the last segment of an object's path, or "".
func (p *Paths) Name(guid GUID) string { return p.table(guid).get(guid) }

// Set records an exported name, and returns it as Name will.
func (p *Paths) Set(guid GUID, name []byte) string {
	t := p.table(guid)
	// Every client is sent the same exports.
	if known := t.get(guid); known == string(name) {
		return known
	}
	text := WithoutPIE(string(name[:min(len(name), MaxName)]))
	t.set(guid, text)
	return text
}

// generations is a map that forgets what has gone unused for a generation.
type generations struct {
	young, old map[GUID]string
	bytes      int
}

const generationBytes = 8 << 20

func (g *generations) get(guid GUID) string {
	name, ok := g.young[guid]
	if !ok {
		if name, ok = g.old[guid]; ok {
			g.set(guid, name)
		}
	}
	return name
}

func (g *generations) set(guid GUID, name string) {
	if g.young == nil || len(g.young) >= MaxGUIDs || g.bytes > generationBytes {
		*g = generations{young: map[GUID]string{}, old: g.young}
	}
	g.young[guid] = name
	g.bytes += len(name)
}

const digits = "0123456789"

// WithoutPIE removes the "UEDPIE_n_" that play in editor puts in a map's name.
func WithoutPIE(path string) string {
	before, after, found := strings.Cut(path, "UEDPIE_")
	if rest := strings.TrimLeft(after, digits); found && len(rest) < len(after) && strings.HasPrefix(rest, "_") {
		return before + rest[1:]
	}
	return path
}

// WithoutSuffix removes what makes an object's name unique: "_UAID_…", or a number.
func WithoutSuffix(name string) string {
	if before, _, found := strings.Cut(name, "_UAID_"); found && before != "" {
		return before
	}
	stem := strings.TrimRight(name, digits)
	if before, found := strings.CutSuffix(stem, "_"); found && before != "" && len(stem) < len(name) {
		return before
	}
	return name
}
