package replay

import (
	"fmt"

	"repprof/decode/span"
)

// rows makes each row once. A replay exports only leaf names, which repeat, so
// the handle is added wherever that alone tells two rows apart.
type rows struct {
	*knowledge
	// handles holds the one handle that has a name in a class, or else several.
	handles map[classAndName]uint32
	tops    map[span.Row]*span.Row
	members map[memberKey]*span.Row
	taken   map[memberKey]bool // by parent and name
}

const several = maxHandle + 1

type classAndName struct{ class, name string }

type memberKey struct {
	parent *span.Row
	handle uint32
	name   string
}

func newRows(k *knowledge) rows {
	rs := rows{k, map[classAndName]uint32{}, map[span.Row]*span.Row{}, map[memberKey]*span.Row{}, map[memberKey]bool{}}
	for _, s := range k.order {
		for handle := range s.used {
			key := classAndName{s.class.Name, leafName(s.group, handle)}
			if other, seen := rs.handles[key]; seen && other != handle {
				handle = several
			}
			rs.handles[key] = handle
		}
	}
	return rs
}

func leafName(g *group, handle uint32) string {
	if s := g.slot(handle); s != nil && s.name != "" {
		return s.name
	}
	return fmt.Sprintf("handle %d", handle)
}

func withHandle(name string, handle uint32) string { return fmt.Sprintf("%s[%d]", name, handle) }

func (rs *rows) property(s *subject, handle uint32) *span.Row {
	row := s.rows[handle]
	if row == nil {
		kind, name := span.Property, leafName(s.group, handle)
		if s.group.slot(handle) == nil {
			kind, name = span.Unattributed, withHandle(span.ReasonUnknownHandle, handle)
		} else if rs.handles[classAndName{s.class.Name, name}] == several {
			name = withHandle(name, handle)
		}
		if row = rs.top(s, kind, name); s.rows == nil {
			s.rows = map[uint32]*span.Row{}
		}
		s.rows[handle] = row
	}
	return row
}

func (rs *rows) field(s *subject, kind span.Category, handle uint32) *span.Row {
	name := leafName(s.table, handle)
	if _, shared := rs.handles[classAndName{s.class.Name, name}]; shared && kind == span.Property {
		name = withHandle(name, handle)
	}
	return rs.top(s, kind, name)
}

func (rs *rows) top(s *subject, kind span.Category, name string) *span.Row {
	key := span.Row{Kind: kind, Class: s.class, Name: name, Inferred: s.classPath == "" && kind != span.Unattributed}
	row := rs.tops[key]
	if row == nil {
		row = rs.catalog.Row(key)
		rs.tops[key] = row
		rs.room.take(3 * entryBytes)
	}
	return row
}

// member returns the row of a parameter, or of a member of an item or an element.
func (rs *rows) member(parent *span.Row, g *group, handle uint32) *span.Row {
	key := memberKey{parent: parent, handle: handle}
	if s := g.slot(handle); s != nil {
		key.name = s.name
	}
	row := rs.members[key]
	if row == nil {
		name := leafName(g, handle)
		if named := (memberKey{parent: parent, name: name}); rs.taken[named] {
			name = withHandle(name, handle)
		} else {
			rs.taken[named] = true
		}
		row = rs.catalog.Row(span.Row{Kind: parent.Kind, Class: parent.Class, Name: name, Inferred: parent.Inferred, Parent: parent})
		rs.members[key] = row
		rs.room.take(3 * entryBytes)
	}
	return row
}
