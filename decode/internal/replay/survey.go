package replay

import (
	"cmp"
	"hash/crc32"

	"repprof/decode/internal/catalog"
	"repprof/decode/span"
	"repprof/internal/bitio"
)

// knowledge is what the survey hands on to the teller.
type knowledge struct {
	room     room
	groups   *groups
	subjects map[subjectKey]*subject
	order    []*subject
	catalog  catalog.Catalog
}

func newKnowledge() *knowledge {
	k := &knowledge{subjects: map[subjectKey]*subject{}}
	k.groups = newGroups(&k.room)
	return k
}

// A subject is objects that must be of one class: those whose class the file
// declares, an actor of a map, or the sub-objects of one name and owner class.
type subject struct {
	subjectKey
	used usage
	// tables are those under which its fields have parsed so far, if it has had any.
	tables    []candidate
	hasFields bool

	// These are set by infer.
	class *span.Class
	group *group // names its properties
	table *group
	// exact is set if group is its own class, and does not only agree on the handles that it used.
	exact bool
	rows  map[uint32]*span.Row // of its properties
}

type subjectKey struct {
	classPath   string // if declared
	name, owner string
	guid        uint64 // of an actor, or if it has no name
	actor       bool
}

// usage holds the frame in which each handle was first used.
type usage map[uint32]int64

// A candidate is a table of fields, and a digest of the names that it has given.
type candidate struct {
	table *group
	names uint32
}

func (k *knowledge) subject(key subjectKey) *subject {
	s := k.subjects[key]
	if s == nil {
		s = &subject{subjectKey: key}
		k.subjects[key], k.order = s, append(k.order, s)
		k.room.take(3*entryBytes + len(key.classPath) + len(key.name))
	}
	return s
}

func (s *subject) displayName() string {
	return cmp.Or(lastElement(s.classPath), catalog.WithoutSuffix(s.name))
}

// A survey is the first pass.
type survey struct {
	*knowledge
	layout  layout
	packets int64
	outcome
	guesses int

	values []value
	array  fastArray
}

func (s *survey) export(e *fieldExport, frame int64) { s.groups.add(e, frame) }
func (*survey) packet(*walker)                       {}

func (s *survey) block(w *walker, sub *subject, hasProperties bool, r bitio.Reader) bool {
	if hasProperties {
		if s.values = readProperties(&r, s.values[:0]); !r.OK() {
			return false
		}
		s.note(&sub.used, s.values, w.frame)
	}
	if r.Done() {
		return true
	}
	var owner *group
	if sub.classPath == "" {
		sub.table = s.narrowTables(sub, r, w.frame)
	} else if owner = s.groups.byPath[sub.classPath]; sub.table == nil {
		sub.table = s.groups.tableOf(sub.classPath)
	}
	if sub.table == nil {
		return true
	}
	var ok bool
	s.values, ok = readFields(r, sub.table, w.frame, s.values[:0])
	for _, field := range s.values {
		if ok && s.array.read(field.in(r), w.file.netVersion, owner) && s.array.whole {
			s.note(&sub.table.slot(field.handle).items, s.array.values, w.frame)
		}
	}
	return true
}

func (s *survey) note(used *usage, values []value, frame int64) {
	for _, v := range values {
		if _, seen := (*used)[v.handle]; !seen {
			if *used == nil {
				*used = usage{}
			}
			(*used)[v.handle] = frame
			s.room.take(entryBytes / 2)
		}
	}
}

// narrowTables drops the tables under which these fields do not parse, and returns one that is left.
func (s *survey) narrowTables(sub *subject, r bitio.Reader, frame int64) *group {
	var left []candidate
	try := func(c candidate) {
		var ok bool
		s.values, ok = readFields(r, c.table, frame, s.values[:0])
		if s.guesses += 1 + len(s.values); ok {
			for _, field := range s.values {
				c.names = crc32.Update(c.names+uint32(field.end), crc32.IEEETable, []byte(c.table.slot(field.handle).name))
			}
			left = append(left, c)
		}
	}
	switch {
	case s.guesses > maxGuesses:
	case sub.hasFields:
		left = sub.tables[:0]
		for _, c := range sub.tables {
			try(c)
		}
	default:
		for _, table := range s.groups.tables {
			try(candidate{table: table})
		}
		s.room.take(len(left) * 16)
	}
	if sub.tables, sub.hasFields = left, true; len(left) == 0 {
		return nil
	}
	return left[0].table
}
