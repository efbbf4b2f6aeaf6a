package content

import (
	"repprof/decode/span"
	"repprof/internal/codec"
	"repprof/internal/wire"
	"repprof/replication/schema"
)

// A layout is one class compiled for reading. Its nodes are made on first use,
// so rows exist only for what was sent.
type layout struct {
	class    *schema.Class
	owner    *span.Class // what its rows are grouped under
	inferred bool
	// estimated is set for the copy of a layout that reads on from a value of unknown size.
	estimated bool
	// extensible allows handles and fields beyond those that the class declares.
	extensible bool
	// likelyFields, if not 0, is the number of fields to try first.
	likelyFields int
	rows         rowMaker

	in     *schema.Schema
	format codec.Format
	tags   *tagLesson // nil until a tag has been read
	bodies int        // the nodes that instanced values have added

	properties table
	plain      *plainValues
	fields     []*node
}

// A rowMaker numbers rows. The rows of a trial are thrown away, and need no number.
type rowMaker interface {
	row(span.Row) *span.Row
	structRow(*schema.Struct) *span.Row
}

// A table is the handles of a class, an array element or a fast-array item.
type table struct {
	handles []schema.Handle
	nodes   []*node
	parent  *span.Row // nil for a class
}

// A node says how to read one value, or one field.
type node struct {
	width int  // of a value that is always the same size; otherwise 0
	leaf  bool // the value has no spans inside it
	// tagged is set for a tag or a container of them, and weighedEnough once its width has been borne out.
	tagged, weighedEnough bool

	row   *span.Row
	typ   *schema.Type
	codec *codec.Codec
	// holders are the flattened structs that a handle lies in, outermost first.
	holders []holder

	inner     *table  // an array's handles
	element   *node   // an array's element, when it is sent whole
	members   []*node // a struct's members, an RPC's parameters, or the structs that an instanced value has been
	structRow *span.Row
	unread    *span.Row // see unreadOf
	rest      *span.Row // what a game adds to a struct that has a length
}

// A holder is one instance of a flattened struct.
type holder struct {
	step  schema.Step
	row   *span.Row
	start int // while it is being read
}

func newLayout(in *schema.Schema, class *schema.Class, owner *span.Class, rows rowMaker) *layout {
	return &layout{
		class: class, owner: owner, rows: rows, in: in,
		format: codec.Format{
			Dialect:  wire.Dialect{NetVersion: in.NetVersion},
			Tags:     codec.Tags(in.Tags).Format(),
			Movement: wire.MovementFormat(class.Movement),
		},
		properties: table{handles: class.Handles, nodes: make([]*node, len(class.Handles))},
		fields:     make([]*node, len(class.Fields)),
	}
}

func newNode(row *span.Row, t *schema.Type) *node {
	leaf := t.Struct == nil && t.Elem == nil && t.Kind != schema.Instanced && t.Kind != schema.Delta
	return &node{row: row, typ: t, codec: codec.Of(t), width: t.Bits, leaf: leaf, tagged: t.Kind == schema.Tag || t.Kind == schema.TagContainer}
}

// below makes the row of a member or parameter.
func (l *layout) below(parent *span.Row, name string, m *schema.Member) *span.Row {
	return l.rows.row(span.Row{
		Kind: parent.Kind, Class: l.owner, Name: name, Inferred: parent.Inferred, Estimated: l.estimated, Parent: parent,
		Type: m.Type, Member: m, Movement: schema.Movement(l.format.Movement),
	})
}

func (l *layout) compileHandle(t *table, i uint64) *node {
	h := t.handles[i]
	n := newNode(t.parent, h.Type)
	if last := len(h.Path) - 1; last >= 0 {
		for _, step := range h.Path[:last] {
			n.holders = append(n.holders, holder{step: step, row: l.rows.structRow(step.Member.Type.Struct)})
		}
		if leaf := h.Path[last].Member; t.parent != nil {
			n.row = l.below(t.parent, h.Name, leaf)
		} else {
			n.row = l.rows.row(span.Row{
				Kind: span.Property, Class: l.owner, Name: h.Name, Inferred: l.inferred, Estimated: l.estimated,
				Type: h.Type, Member: leaf, Property: h.Path[0].Member, Movement: schema.Movement(l.format.Movement),
			})
		}
	}
	if t.nodes[i] = n; t.parent == nil {
		l.notePlain(i+1, n)
	}
	return n
}

// field returns nil for a property that is never sent as a field.
func (l *layout) field(i int) *node {
	if l.fields[i] != nil {
		return l.fields[i]
	}
	row := span.Row{Class: l.owner, Inferred: l.inferred || l.class.FieldsAssumed, Estimated: l.estimated}
	switch f := l.class.Fields[i]; {
	case f.RPC != nil:
		row.Kind, row.Name, row.RPC = span.RPC, f.RPC.Name, f.RPC
	case f.Property.Type.Kind == schema.FastArray:
		row.Kind = span.FastArray
	case f.Property.Type.Kind == schema.Delta || f.Property.Type.Kind == schema.Opaque:
		row.Kind = span.Property
	default:
		return nil
	}
	if p := l.class.Fields[i].Property; p != nil {
		row.Name, row.Type, row.Member, row.Property = p.Name, p.Type, p, p
	}
	n := &node{row: l.rows.row(row), typ: row.Type}
	if row.RPC != nil {
		n.members = l.compileMembers(n.row, row.RPC.Params)
	}
	l.fields[i] = n
	return n
}

func (l *layout) compileMembers(parent *span.Row, members []*schema.Member) []*node {
	nodes := make([]*node, len(members))
	for i, m := range members {
		nodes[i] = newNode(l.below(parent, m.Name, m), m.Type)
	}
	return nodes
}

func (l *layout) membersOf(n *node) []*node {
	if n.structRow == nil {
		n.structRow = l.rows.structRow(n.typ.Struct)
		n.members = l.compileMembers(n.row, n.typ.Struct.Members)
	}
	return n.members
}

// maxBodies bounds the rows that the wire can add to one class, by what it puts in instanced values.
const maxBodies = 4096

// body returns the node of the struct that an instanced value names, or nil if its layout is unknown.
func (l *layout) body(n *node, name string) *node {
	s := l.in.Struct(name)
	for _, known := range n.members {
		if known.typ.Struct == s {
			return known
		}
	}
	if s == nil || s.Incomplete != "" || l.bodies == maxBodies {
		return nil
	}
	t := &schema.Type{Kind: schema.Composite, Name: s.Name, Struct: s}
	codec.Bind(t, codec.Of(s))
	body := newNode(l.below(n.row, s.Name, &schema.Member{Name: s.Name, Type: t, Count: 1, Source: s.Source}), t)
	n.members, l.bodies = append(n.members, body), l.bodies+1
	return body
}

var restMember = &schema.Member{Name: "(game's own)", Type: &schema.Type{Kind: schema.Opaque, Name: "opaque"}, Count: 1}

func (l *layout) restOf(n *node) *span.Row {
	if n.rest == nil {
		n.rest = l.below(n.row, restMember.Name, restMember)
	}
	return n.rest
}

func (l *layout) compileArray(n *node) {
	n.inner = &table{handles: n.typ.Handles, nodes: make([]*node, len(n.typ.Handles)), parent: n.row}
	n.element = newNode(n.row, n.typ.Elem)
	if n.typ.Elem.Kind == schema.Composite {
		n.structRow = l.rows.structRow(n.typ.Elem.Struct)
	}
}

// flattened reports whether each member of a type has handles of its own.
func flattened(t *schema.Type) bool { return t.Kind == schema.Composite && !t.Struct.NetSerialize }
