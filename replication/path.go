package replication

import (
	"hash/crc32"
	"slices"
	"strings"

	"repprof/internal/bitio"
	"repprof/internal/wire"
)

const (
	firstStaticGUID = 3
	maxPath         = 200 // bytes; even in UTF-16 and twice over, it fits an export bunch
	archetypePrefix = "Default__"
	enginePackage   = "/Script/Engine"
	gamePackage     = "/Script/Game"
)

// A path is how a client finds an object that it is not told to spawn.
type path struct {
	guid     uint64
	outer    *path
	name     string // empty for a dynamic actor, which is an outer only
	noLoad   bool
	checksum uint32
	// replica is set for a component, whose path a client keeps with its channel.
	replica *replica
}

// A pathTable holds the static objects, which have odd GUIDs.
type pathTable struct {
	level   *path
	byName  map[pathKey]*path
	inOrder []*path
}

type pathKey struct {
	outer *path
	name  string
}

func (t *pathTable) init(mapName string) {
	t.byName = map[pathKey]*path{}
	world := t.find(t.find(nil, mapName), mapName[strings.LastIndexByte(mapName, '/')+1:])
	t.level = t.find(world, "PersistentLevel")
	for p := t.level; p != nil; p = p.outer {
		p.noLoad, p.checksum = true, 0
	}
}

func (t *pathTable) find(outer *path, name string) *path {
	key := pathKey{outer, name}
	if t.byName[key] == nil {
		p := &path{guid: uint64(firstStaticGUID + 2*len(t.inOrder)), outer: outer, name: name}
		if outer != nil {
			p.checksum = nameChecksum(name)
		}
		t.byName[key], t.inOrder = p, append(t.inOrder, p)
	}
	return t.byName[key]
}

// byGUID returns nil for a GUID that was never given out, as a client may send.
func (t *pathTable) byGUID(guid uint64) *path {
	if i := (guid - firstStaticGUID) / 2; i < uint64(len(t.inOrder)) {
		return t.inOrder[i]
	}
	return nil
}

// inPackage returns the path of a class or, with a prefix, of its archetype.
func (t *pathTable) inPackage(k *class, prefix string) *path {
	if k.Stock {
		return t.find(t.find(nil, enginePackage), prefix+k.Name)
	}
	if pack, name, byPath := strings.Cut(k.Name, "."); byPath && strings.HasPrefix(pack, "/") {
		return t.find(t.find(nil, pack), prefix+name)
	}
	return t.find(t.find(nil, gamePackage), prefix+k.Name)
}

// nameChecksum stands in for the engine's checksum of a class's layout.
func nameChecksum(name string) uint32 { return crc32.ChecksumIEEE([]byte(strings.ToLower(name))) }

func (c *Conn) knows(p *path) bool {
	return p.name == "" || c.exported[p] || p.replica != nil && p.replica.exported
}

// refer returns the GUID of p, and has the bunch export it until a packet that
// did so is acked.
func (c *Conn) refer(p *path) uint64 {
	b := &c.world.bunch
	if !c.knows(p) && !slices.Contains(b.exports, p) {
		b.exports = append(b.exports, p)
	}
	if !p.noLoad && !slices.Contains(b.mapped, p.guid) {
		b.mapped = append(b.mapped, p.guid)
	}
	return p.guid
}

// An exportSend is the paths that one bunch spells out.
type exportSend struct {
	conn  *Conn
	paths []*path
}

func (s *exportSend) commit() {}

func (s *exportSend) settle(delivered, _ bool) {
	if !delivered {
		return
	}
	for _, p := range s.paths {
		if p.replica != nil {
			p.replica.exported = true
		} else {
			s.conn.exported[p] = true
		}
	}
}

// export spells out p, and those of its outers that the client may lack.
func (s *exportSend) export(p *path) *wire.Export {
	if p == nil {
		return nil
	}
	e := &wire.Export{GUID: p.guid, NoLoad: p.noLoad, HasChecksum: true}
	if !s.conn.knows(p) && !slices.Contains(s.paths, p) {
		s.paths = append(s.paths, p)
		e.HasPath, e.Name, e.Checksum, e.Outer = true, p.name, p.checksum, s.export(p.outer)
	}
	return e
}

// exportPieces returns the payloads of the export bunches that must go first.
func (c *Conn) exportPieces() (pieces []*bitio.Writer) {
	b := &c.world.bunch
	if len(b.exports) == 0 {
		return nil
	}
	send := &exportSend{conn: c}
	b.pending = append(b.pending, send)
	var group []*wire.Export
	var measured bitio.Writer
	endPiece := func() {
		w := new(bitio.Writer)
		wire.WriteExports(w, group)
		pieces, group = append(pieces, w), nil
		measured.Reset()
	}
	for _, p := range b.exports {
		e := send.export(p)
		if e.Write(&measured); len(group) > 0 && wire.ExportsHeaderBits+measured.Len() > c.conn.MaxBunchBits() {
			endPiece()
			e.Write(&measured)
		}
		group = append(group, e)
	}
	endPiece()
	return pieces
}
