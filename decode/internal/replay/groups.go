package replay

import (
	"encoding/binary"
	"hash/crc32"
	"strings"

	"repprof/internal/bitio"
)

// The net versions at which a slot's record changes.
const (
	versionSlotWithoutType = 9
	versionSlotName        = 10
)

// A fieldExport names one slot of a group, and may define the group.
//
//	group number  packed
//	defined here  packed; in a bunch, 1
//	path          string                    if defined here
//	slot count    packed; in a bunch, 32    if defined here
//	has a slot    8
//	handle        packed
//	checksum      32
//	name          a name; before net version 10 a string, and before 9 its C++ type too
type fieldExport struct {
	number           uint64
	defined, hasSlot bool
	path             string
	count, handle    uint64
	checksum         uint32
	name, cppType    string
}

func readFieldExport(r *bitio.Reader, netVersion int, inBunch bool) (e fieldExport) {
	flagBits := 8
	if e.number = r.Packed(); inBunch {
		if flagBits, e.defined = 1, r.Bool(); e.defined {
			e.path, e.count = readText(r), r.Uint(32)
		}
	} else if e.defined = r.Packed() != 0; e.defined {
		e.path, e.count = readText(r), r.Packed()
	}
	if e.hasSlot = r.Uint(8)&1 != 0; e.hasSlot {
		e.handle, e.checksum = r.Packed(), uint32(r.Uint(32))
		if netVersion >= versionSlotName {
			e.name = readName(r, flagBits)
		} else if e.name = readText(r); netVersion < versionSlotWithoutType {
			e.cppType = readText(r)
		}
	}
	if e.count > maxHandle || e.handle > maxHandle {
		r.Fail()
	}
	return e
}

// A group names the handles of a class, a struct or a function, or is a class's table of fields.
type group struct {
	path   string
	name   string // the last element of the path
	slots  map[uint32]*slot
	counts []slotCount // rising
	actor  bool
	// declared is set if the file says of some object that this is its class.
	declared bool
}

// A slotCount holds from a frame on. It sets the width of a field's handle.
type slotCount struct {
	frame int64
	count int
}

type slot struct {
	name  string
	frame int64 // in which it was first exported
	array bool
	// items is what a fast array's whole items use of their struct, and itemGroup that struct.
	items     usage
	itemGroup *group
}

// slot returns nil for a handle that has no name, or a nil group.
func (g *group) slot(handle uint32) *slot {
	if g == nil {
		return nil
	}
	return g.slots[handle]
}

func (g *group) countAt(frame int64) int {
	i := len(g.counts) - 1
	for i > 0 && g.counts[i].frame > frame {
		i--
	}
	return g.counts[i].count
}

// groups holds all of a replay's field exports.
type groups struct {
	byNumber  map[uint64]*group
	byPath    map[string]*group
	classes   []*group            // and structs
	named     map[string][]*group // the same, by name
	tables    []*group
	functions map[string][]*group // by the function's name
	room      *room
}

const (
	tableSuffix = "_ClassNetCache"
	tagGroup    = "NetworkGameplayTagNodeIndex"
)

func newGroups(room *room) *groups {
	return &groups{
		byNumber: map[uint64]*group{}, byPath: map[string]*group{},
		named: map[string][]*group{}, functions: map[string][]*group{}, room: room,
	}
}

func (gs *groups) add(e *fieldExport, frame int64) {
	if e.defined {
		gs.define(e, frame)
	}
	g := gs.byNumber[e.number]
	if g == nil || !e.hasSlot || g.path == tagGroup {
		return
	}
	s := g.slots[uint32(e.handle)]
	if s == nil {
		s = &slot{frame: frame}
		g.slots[uint32(e.handle)] = s
	}
	if s.name != e.name {
		gs.room.take(entryBytes + len(e.name))
	}
	s.name, g.actor = e.name, g.actor || e.name == "RemoteRole"
	s.array = strings.HasPrefix(e.cppType, "TArray") || e.checksum == checksumOf(e.name, "TArray")
}

func (gs *groups) define(e *fieldExport, frame int64) {
	g := gs.byPath[e.path]
	if g == nil {
		g = &group{path: e.path, name: lastElement(e.path), slots: map[uint32]*slot{}}
		gs.byPath[e.path] = g
		gs.room.take(4*entryBytes + len(e.path))
		switch {
		case strings.HasSuffix(e.path, tableSuffix):
			gs.tables = append(gs.tables, g)
		case strings.Contains(e.path, ":"):
			gs.functions[g.name] = append(gs.functions[g.name], g)
		case e.path != tagGroup:
			gs.classes, gs.named[g.name] = append(gs.classes, g), append(gs.named[g.name], g)
		}
	}
	if n := len(g.counts); n == 0 || int(e.count) > g.counts[n-1].count && n < maxRegrowths {
		g.counts = append(g.counts, slotCount{frame, int(e.count)})
	}
	if gs.byNumber[e.number] == nil {
		gs.room.take(entryBytes)
	}
	gs.byNumber[e.number] = g
}

func lastElement(path string) string { return path[strings.LastIndexAny(path, "./:")+1:] }

// tableOf returns a class's table of fields. Older engines name it without the package.
func (gs *groups) tableOf(classPath string) *group {
	if g := gs.byPath[classPath+tableSuffix]; g != nil {
		return g
	}
	return gs.byPath[lastElement(classPath)+tableSuffix]
}

// checksumOf is the checksum of a property that is in no struct and is no static array.
func checksumOf(name, cppType string) uint32 {
	text := make([]byte, 0, 256)
	for _, c := range strings.ToLower(name+cppType) + "\x00" {
		text = binary.LittleEndian.AppendUint32(text, uint32(c))
	}
	return crc32.ChecksumIEEE(text)
}
