package profile

import (
	"slices"
	"strings"

	"repprof/decode/span"
	"repprof/replication/schema"
)

// A catalog turns the decoder's rows into the profile's, which are told apart by name.
type catalog struct {
	bindings   []*binding // by Row.ID
	classByID  []*class
	lines      table[lineKey, line]
	groups     table[lineKey, line] // flattened properties
	classes    table[string, class]
	structures table[string, structure]
	fields     int
	meters     [2]int32 // how many have an id
}

// A table keeps its entries in order of appearance.
type table[K comparable, V any] struct {
	list  []*V
	byKey map[K]*V
}

// get returns the entry for key. Once there are limit entries, a new key gives way to spill.
func (t *table[K, V]) get(key, spill K, limit int, create func(K) *V) *V {
	if t.byKey[key] == nil && len(t.list) >= limit {
		key = spill
	}
	if t.byKey[key] == nil {
		put(&t.byKey, key, create(key))
		t.list = append(t.list, t.byKey[key])
	}
	return t.byKey[key]
}

// A binding is what one span.Row counts toward.
type binding struct {
	line      *line  // at the top of it
	group     *line  // the flattened property that it is a part of
	field     *field // at the top, the line's own value
	structure *structure
	watch     watch
	element   watch // for the elements of an array
	inferred  bool
	inArray   bool
}

type lineKey struct {
	kind        span.Category
	class, name string
}

// A line is a row of Costs, in both directions.
type line struct {
	sides   [2]side
	kind    span.Category
	name    string
	id      int
	subject string
	class   *class
	row     *span.Row // the first that it was bound to; nil for Other
	group   *line
	own     field
	game    bool // the game declares it, not the engine

	// weight and sends are scratch, for summing a bunch or a buffer by line.
	weight, sends int64
}

// A side is one direction of a line.
type side struct {
	headBits     int64
	weighedBunch int32 // the largest bunch with this line's send as its heaviest
	inferred     bool
	meter
	reliableCalls int64
	bunch         *largeBunch
	clues         *clues
}

// A field is a line's own value, or a member or parameter below it.
type field struct {
	sums     [2]fieldSums
	name     string
	row      *span.Row
	slot     int // its place among its parent's children
	children []*field
	byName   map[string]*field
}

type fieldSums struct {
	count, bits, joinBits, maxBits int64
	numbers                        numbers
	constancy                      constancy
}

func (s *fieldSums) add(bits int64, joining bool) {
	s.count++
	s.bits += bits
	s.maxBits = max(s.maxBits, bits)
	if joining {
		s.joinBits += bits
	}
}

type class struct {
	sides [2]meter
	id    int
	name  string
	src   *span.Class // nil for Other
}

type structure struct {
	sides   [2]meter
	name    string
	source  string
	classes []*class
	latest  *class
}

func (c *catalog) restart() {
	c.meters = [2]int32{}
	for _, l := range c.lines.list {
		l.restart()
		l.own.restart()
	}
	for _, g := range c.groups.list {
		g.sides = [2]side{}
	}
	for _, k := range c.classes.list {
		k.sides = [2]meter{}
	}
	for _, s := range c.structures.list {
		*s = structure{name: s.name, source: s.source}
	}
}

func (l *line) restart() {
	l.sides = [2]side{}
	l.sides[span.Down].line, l.sides[span.Up].line = l, l
}

func (f *field) restart() {
	f.sums = [2]fieldSums{}
	for _, child := range f.children {
		child.restart()
	}
}

func (b *builder) bound(row *span.Row) *binding {
	if r := b.known(row); r != nil {
		return r
	}
	return b.bind(row)
}

// known is the part of bound that can be inlined. It returns nil for a new row.
func (c *catalog) known(row *span.Row) *binding {
	if uint(row.ID) < uint(len(c.bindings)) {
		return c.bindings[row.ID]
	}
	return nil
}

func (b *builder) bind(row *span.Row) *binding {
	var r binding
	switch {
	case row.Class == nil:
		r.structure = b.structureOf(row)
	case row.Parent == nil:
		r.line, r.inferred = b.lineOf(row), row.Inferred
		r.group, r.field = r.line.group, &r.line.own
	default:
		parent := b.bound(row.Parent)
		r.line, r.field = parent.line, b.fieldOf(parent, row)
		r.inArray = parent.inArray || isArray(row.Parent.Type)
	}
	if r.line != nil && r.line.row != nil {
		r.watch, r.element = chooseWatches(row, r.line.game)
	}
	b.bindings = grown(b.bindings, int(row.ID))
	b.bindings[row.ID] = &r
	return &r
}

func isArray(t *schema.Type) bool {
	return t != nil && (t.Kind == schema.Array || t.Kind == schema.FastArray)
}

func (b *builder) lineOf(row *span.Row) *line {
	k := b.classOf(row.Class)
	key := lineKey{row.Kind, k.name, tidy(row.Name)}
	return b.lines.get(key, lineKey{row.Kind, Other, Other}, maxLines, func(got lineKey) *line {
		if got != key {
			return b.newLine(got, b.otherClass())
		}
		l := b.newLine(key, k)
		l.row, l.own.row = row, row
		if s := b.conn.src.Schema; s != nil {
			l.game = declaredByGame(s, row)
		}
		if p := row.Property; p != nil && p.Name != row.Name {
			whole := lineKey{row.Kind, k.name, tidy(p.Name)}
			l.group = b.groups.get(whole, whole, maxLines, func(lineKey) *line { return &line{kind: whole.kind, name: whole.name, class: k, row: row} })
		}
		return l
	})
}

func (c *catalog) newLine(key lineKey, k *class) *line {
	l := &line{kind: key.kind, name: key.name, id: len(c.lines.list), subject: key.class + "." + key.name, class: k}
	l.restart()
	return l
}

func declaredByGame(s *schema.Schema, row *span.Row) bool {
	for _, c := range s.Classes {
		if slices.Contains(c.Properties, row.Property) || slices.Contains(c.RPCs, row.RPC) {
			return !c.Stock
		}
	}
	return false
}

// fieldOf gives a member past the limit a field that no line lists.
func (b *builder) fieldOf(parent *binding, row *span.Row) *field {
	holder, name := parent.field, tidy(row.Name)
	if f := holder.byName[name]; f != nil {
		return f
	}
	f := &field{name: name, row: row, slot: len(holder.children)}
	if b.fields < maxFields && parent.line.row != nil {
		b.fields++
		holder.children = append(holder.children, f)
		put(&holder.byName, name, f)
	}
	return f
}

func (c *catalog) classOf(src *span.Class) *class {
	c.classByID = grown(c.classByID, int(src.ID))
	if c.classByID[src.ID] == nil {
		name := tidy(src.Name)
		k := c.classes.get(name, Other, maxClasses, c.newClass)
		if k.name == name && k.src == nil {
			k.src = src
		}
		c.classByID[src.ID] = k
	}
	return c.classByID[src.ID]
}

func (c *catalog) otherClass() *class { return c.classes.get(Other, Other, maxClasses, c.newClass) }

func (c *catalog) newClass(name string) *class { return &class{id: len(c.classes.list), name: name} }

func (c *catalog) structureOf(row *span.Row) *structure {
	name := tidy(row.Name)
	return c.structures.get(name, Other, maxStructs, func(got string) *structure {
		s := &structure{name: got}
		if got == name && row.Struct != nil {
			s.source = row.Struct.Source
		}
		return s
	})
}

// tidy makes text from the wire short, and such that JSON gives it back unchanged.
func tidy(name string) string {
	if len(name) > maxNameBytes {
		name = name[:maxNameBytes] + "…"
	}
	return strings.ToValidUTF8(name, "\ufffd")
}
