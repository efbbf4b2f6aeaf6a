package sum

import (
	"cmp"
	"slices"

	"repprof/decode/span"
	"repprof/replication/schema"
)

// A Key identifies a row, or a member or parameter below one, in any shard.
type Key struct {
	Kind        span.Category
	Dir         span.Direction
	Class, Name string
	// Member is the path below the row, or "" for the row itself.
	Member string
}

// Subject is "Class.Name".
func (k Key) Subject() string { return k.Class + "." + k.Name }

// Compare orders keys by their names.
func (k Key) Compare(other Key) int {
	return cmp.Or(cmp.Compare(k.Class, other.Class), cmp.Compare(k.Name, other.Name), cmp.Compare(k.Kind, other.Kind), cmp.Compare(k.Dir, other.Dir))
}

// A Row is a row of the cost table, or the sum of a flattened property's, in one direction.
type Row struct {
	HeadBits int64
	Class    *Class
	// inBunch is its bits in the bunch that is numbered bunch.
	bunch, inBunch int64
	// LargestBunch is the largest bunch of which this row was the largest part.
	LargestBunch  Figure
	Inferred      bool
	EstimatedBits int64
	Meter
	// Own is the row as a field. Its sums are those of the Meter.
	Own           Field
	category      span.Category
	ReliableCalls int64
	// MaxWholeBits is the most that one of its unfinished partial bunches can have had.
	MaxWholeBits int64
	// Whole is the flattened property that it is a part of, or nil.
	Whole *Row
	// Game is set if the game declares it, not the engine.
	Game bool
	// Owners has the part of the row that each actor class carried, under nil for none.
	// Before Merge it lacks that of the row's own class, which is most, and is the rest.
	Owners map[*Class]*Amount

	lastOwner     *Class
	lastPart      *Amount
	weight, sends int64 // scratch, for summing a bunch by row
}

// A Field is a row's own value, or a member or parameter below it.
type Field struct {
	stretch sends
	MaxBits int64
	Amount
	trace trace
	// Slot is its place among the members of what holds it.
	Slot    int
	Key     Key
	Name    string
	Src     *span.Row // nil for Other
	Members []*Field

	id     int
	byName map[string]*Field
}

// A Class is the sum of the rows of one class, and of the channels whose actors are of it.
type Class struct {
	Blocks [2]Meter // by direction
	Actor  [2]Actor
	Name   string
	Src    *span.Class // nil for Other
	// Inferred has those of the decoder's classes of this name that the wire did not give.
	Inferred []*span.Class
	// ObjectMicros is the time that clients had its objects.
	ObjectMicros int64
}

// A Struct sums a declared struct wherever it occurs.
type Struct struct {
	Instances    [2]Meter // by direction
	Name, Source string
	Classes      []string // in whose rows it was seen
	latest       *Class
}

// A Binding is what one span.Row counts toward, in one direction.
type Binding struct {
	Row *Row // at the top of it
	// Watch and ElementWatch have a bit for each observer of its spans, and of its array's elements.
	Watch, ElementWatch uint32
	whole               *Row
	inferred, estimated bool
	// plain is set for a property of which there is nothing to note but its size.
	plain bool
	// InArray is set if it lies in an item or an element.
	InArray   bool
	Field     *Field
	structure *Struct
	// These are the numbers of the last sends that had it in Watched, below the top.
	watchedIn, elementsWatchedIn int64
}

// Bound returns the binding of a row of the packet in hand.
func (s *Sum) Bound(row *span.Row) *Binding {
	if b := s.Known(row); b != nil {
		return b
	}
	return s.bind(row)
}

// Known is the part of Bound that can be inlined. It returns nil for a new row.
func (s *Sum) Known(row *span.Row) *Binding {
	if id := uint(uint32(row.ID)); id < uint(len(s.bound)) {
		return s.bound[id]
	}
	return nil
}

func (s *Sum) bind(src *span.Row) *Binding {
	var b Binding
	switch {
	case src.Class == nil:
		b.structure = s.structNamed(Tidy(src.Name))
		if src.Struct != nil && b.structure.Name != Other {
			b.structure.Source = max(b.structure.Source, src.Struct.Source)
		}
	case src.Parent == nil:
		b.Row, b.inferred, b.estimated = s.rowOf(src), src.Inferred, src.Estimated
		b.whole, b.Field = b.Row.Whole, &b.Row.Own
	default:
		parent := s.Bound(src.Parent)
		b.Row, b.Field = parent.Row, s.member(parent.Field, Tidy(src.Name), src)
		b.InArray = parent.InArray || IsArray(src.Parent.Type)
	}
	if b.Row != nil && b.Row.Own.Src != nil && s.opts.Watch != nil && !src.Opaque {
		b.Watch, b.ElementWatch = s.opts.Watch(src, b.Row.Game)
	}
	b.plain = src.Kind == span.Property && !b.inferred && !b.estimated && b.whole == nil && b.Watch == 0
	s.bound = grown(s.bound, int(src.ID))
	s.bindings[s.Dir], s.bound[src.ID] = s.bound, &b
	return &b
}

// IsArray reports whether a type, which may be nil, is a plain or a fast array.
func IsArray(t *schema.Type) bool {
	return t != nil && (t.Kind == schema.Array || t.Kind == schema.FastArray)
}

func (s *Sum) rowOf(src *span.Row) *Row {
	key := Key{Kind: src.Kind, Dir: s.Dir, Class: s.ClassOf(src.Class).Name, Name: Tidy(src.Name)}
	row := s.row(key)
	if row.Own.Key != key {
		return row
	}
	row.Own.describe(src)
	row.Game = row.Game || s.Conn.Src.Schema != nil && declaredByGame(s.Conn.Src.Schema, src)
	if p := src.Property; p != nil && p.Name != src.Name && row.Whole == nil {
		key.Name = Tidy(p.Name)
		row.Whole = s.whole(key)
		row.Whole.Own.describe(src)
	}
	return row
}

func (s *Sum) row(key Key) *Row {
	return s.Rows.get(key, key.spill(), s.scale*MaxRows, func(got Key) *Row {
		s.fields++
		row := &Row{Class: s.classNamed(got.Class), Own: Field{Key: got, id: s.fields}}
		row.charted, row.row, row.category, row.trace.key = true, row, got.Kind, &PartKey{FieldPart, got}
		return row
	})
}

func (k Key) spill() Key { return Key{Kind: k.Kind, Dir: k.Dir, Class: Other, Name: Other} }

func (s *Sum) whole(key Key) *Row {
	return s.Wholes.get(key, key, 0, func(Key) *Row { return &Row{Class: s.classNamed(key.Class), Own: Field{Key: key}} })
}

// describe picks among the decoder's rows of one name, in a way that does not depend on which came first.
func (f *Field) describe(src *span.Row) {
	if f.Src == nil || src != nil && Describe(src).compare(Describe(f.Src)) > 0 {
		f.Src = src
	}
}

// A Declaration is what the schema says of a row. All of it may be empty.
type Declaration struct{ Type, Source, Condition string }

// Describe returns the declaration of a row, which may be nil.
func Describe(row *span.Row) (d Declaration) {
	if row == nil {
		return d
	}
	if row.Type != nil {
		d.Type = row.Type.Name
	}
	if row.RPC != nil {
		d.Source = row.RPC.Source
	}
	if row.Property != nil {
		d.Source, d.Condition = cmp.Or(d.Source, row.Property.Source), row.Property.Condition
	}
	if row.Member != nil {
		d.Source = cmp.Or(d.Source, row.Member.Source)
	}
	return d
}

func (d Declaration) compare(other Declaration) int {
	return cmp.Or(cmp.Compare(d.Type, other.Type), cmp.Compare(d.Source, other.Source), cmp.Compare(d.Condition, other.Condition))
}

func declaredByGame(s *schema.Schema, row *span.Row) bool {
	for _, c := range s.Classes {
		if slices.Contains(c.Properties, row.Property) || slices.Contains(c.RPCs, row.RPC) {
			return !c.Stock
		}
	}
	return false
}

// member gives one past the limit a field that no row lists.
func (s *Sum) member(holder *Field, name string, src *span.Row) *Field {
	f := holder.byName[name]
	if f == nil {
		f = &Field{Name: name, Slot: len(holder.Members)}
		if s.fields >= s.scale*maxFields || holder.Src == nil {
			return f
		}
		s.fields++
		f.id, f.Key = s.fields, holder.Key
		f.Key.Member += "." + name
		f.trace.key = &PartKey{FieldPart, f.Key}
		holder.Members = append(holder.Members, f)
		Put(&holder.byName, name, f)
	}
	f.describe(src)
	return f
}

// ClassOf returns the sums of one of the decoder's classes.
func (s *Sum) ClassOf(src *span.Class) *Class {
	if int(src.ID) < len(s.classByID) && s.classByID[src.ID] != nil {
		return s.classByID[src.ID]
	}
	return s.bindClass(src)
}

func (s *Sum) bindClass(src *span.Class) *Class {
	name := Tidy(src.Name)
	k := s.classNamed(name)
	if k.Name == name {
		k.describe(src)
	}
	if src.Inferred {
		k.Inferred = append(k.Inferred, src)
	}
	s.classByID = grown(s.classByID, int(src.ID))
	s.classByID[src.ID] = k
	return k
}

func (s *Sum) classNamed(name string) *Class {
	return s.Classes.get(name, Other, s.scale*maxClasses, func(got string) *Class {
		k := &Class{Name: got}
		for dir := range span.Direction(len(k.Actor)) {
			a := &k.Actor[dir]
			a.charted, a.trace = true, trace{key: &PartKey{ActorPart, Key{Dir: dir, Class: got}}, overhead: &a.Overhead}
			k.Blocks[dir].ofRows = true
		}
		return k
	})
}

// describe picks among the decoder's classes of one name: the one of which most is known.
func (k *Class) describe(src *span.Class) {
	rank := func(c *span.Class) (n int) {
		for _, good := range [...]bool{c.Schema != nil, c.Actor, !c.Instance, c.Parent != "", c.RuledOut != nil} {
			n *= 2
			if good {
				n++
			}
		}
		return n
	}
	if k.Src == nil || src != nil && rank(src) > rank(k.Src) {
		k.Src = src
	}
}

func (s *Sum) structNamed(name string) *Struct {
	return s.Structs.get(name, Other, s.scale*maxStructs, func(got string) *Struct {
		st := &Struct{Name: got}
		for dir := range span.Direction(len(st.Instances)) {
			st.Instances[dir].trace.key = &PartKey{StructPart, Key{Dir: dir, Name: got}}
		}
		return st
	})
}

func (st *Struct) seenIn(class string) {
	if !slices.Contains(st.Classes, class) {
		st.Classes = append(st.Classes, class)
	}
}
