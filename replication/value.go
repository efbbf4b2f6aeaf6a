package replication

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"repprof/replication/schema"
)

// A Vector is a location, a velocity or a direction.
type Vector struct{ X, Y, Z float64 }

// A Rotator is an orientation, in degrees.
type Rotator struct{ Pitch, Yaw, Roll float64 }

// Movement is what ReplicatedMovement carries.
type Movement struct {
	Location, Velocity Vector
	Rotation           Rotator
}

// Fields gives a struct's members by name. Those left out are zero.
type Fields map[string]any

// A Value is a property, member or parameter as it was when it was read. A
// method that does not suit its type in the schema panics.
//
// Whatever takes a value to write accepts a Value, and also: bool; any integer
// or float, which is cut to the schema's width; string, for all kinds of text
// and for a tag; []string for a tag container; [Vector], [Rotator], [Movement]
// and *[Object]; a slice for an array; nil for zero; and for a struct, [Fields]
// or a Go struct. A Go struct's fields are matched by name or by a `rep:"Name"`
// tag. Those that the schema lacks are ignored. A struct that has a length, such
// as a packed move, takes its content as a []byte.
type Value struct {
	world *world
	shape *shape
	one   cell   // if the shape is one cell wide
	many  []cell // otherwise
}

// view wraps cells that will not change.
func (w *world) view(s *shape, cells []cell) Value {
	if len(cells) == 1 {
		return Value{world: w, shape: s, one: cells[0]}
	}
	return Value{world: w, shape: s, many: cells}
}

// copyOf wraps cells that may change.
func (w *world) copyOf(s *shape, cells []cell) Value {
	v := w.view(s, cells)
	v.many = slices.Clone(v.many)
	return v
}

func (v Value) part(s *shape, offset int) Value {
	if v.many == nil {
		return Value{world: v.world, shape: s, one: v.one}
	}
	return v.world.view(s, v.many[offset:offset+s.width()])
}

func (v Value) is(kinds ...schema.Kind) bool {
	return v.shape.form == scalar && slices.Contains(kinds, v.shape.t.Kind)
}

func (v Value) want(what string, kinds ...schema.Kind) cell {
	if !v.is(kinds...) {
		misuse("a %s is not %s", v.shape.name, what)
	}
	return v.one
}

var (
	integerKinds = []schema.Kind{schema.Int, schema.Uint, schema.Enum, schema.Ranged, schema.Packed}
	textKinds    = []schema.Kind{schema.String, schema.Name, schema.Text, schema.Tag, schema.UniqueNetID}
	vectorKinds  = []schema.Kind{schema.Vector, schema.Quantized, schema.Normal}
)

// Bool returns a bool.
func (v Value) Bool() bool { return v.want("a bool", schema.Bool).n != 0 }

// Uint64 returns an integer or an enum.
func (v Value) Uint64() uint64 { return v.want("an integer", integerKinds...).n }

// Int64 returns an integer or an enum.
func (v Value) Int64() int64 { return int64(v.Uint64()) }

// Int returns an integer or an enum.
func (v Value) Int() int { return int(v.Uint64()) }

// Float returns any number.
func (v Value) Float() float64 {
	switch {
	case v.is(schema.Float):
		return math.Float64frombits(v.one.n)
	case v.is(schema.Int):
		return float64(v.Int64())
	}
	return float64(v.Uint64())
}

// Strings returns the tags in a container.
func (v Value) Strings() []string {
	return slices.Clone(unboxed[[]string](v.want("a tag container", schema.TagContainer)))
}

// Vector returns any kind of vector.
func (v Value) Vector() Vector { return unboxed[Vector](v.want("a vector", vectorKinds...)) }

// Rotator returns a rotator.
func (v Value) Rotator() Rotator { return unboxed[Rotator](v.want("a rotator", schema.Rotator)) }

// Movement returns a RepMovement.
func (v Value) Movement() Movement { return v.want("movement", schema.RepMovement).movement() }

// Object returns what a reference points to at this moment: nil if it is null,
// if the object has not arrived, or if it is gone.
func (v Value) Object() *Object { return v.world.objects[v.want("an object", schema.Object).n] }

// ID returns the ID that a reference holds, whether or not that object is here.
func (v Value) ID() uint64 { return v.want("an object", schema.Object).n }

// Len returns the number of elements in an array.
func (v Value) Len() int {
	switch v.shape.form {
	case static:
		return v.shape.count
	case dynamic:
		return int(v.one.n)
	}
	misuse("a %s is not a plain array", v.shape.name)
	return 0
}

// Index returns one element of an array.
func (v Value) Index(i int) Value {
	if i < 0 || i >= v.Len() {
		misuse("index %d is outside a %s of %d", i, v.shape.name, v.Len())
	}
	elem := v.shape.elem
	if v.shape.form == static {
		return v.part(elem, i*elem.width())
	}
	return v.world.view(elem, v.shape.inner(v.one)[i*elem.width():][:elem.width()])
}

// unpacked opens a net_serialize struct, so that it reads like any other.
func (v Value) unpacked() Value {
	if v.shape.form == packed {
		return v.world.view(v.shape.elem, v.shape.inner(v.one))
	}
	return v
}

// Get returns a member of a struct.
func (v Value) Get(member string) Value {
	v = v.unpacked()
	return v.part(v.shape.mustFind(member))
}

// Has reports whether v is a struct with that member.
func (v Value) Has(member string) bool {
	at, _ := v.unpacked().shape.find(member)
	return at != nil
}

// String returns text or a tag as it is, and describes any other value. It
// gives an object as its ID, so equal values read the same on both sides.
func (v Value) String() string {
	var parts []string
	switch v = v.unpacked(); {
	case v.shape.form == record:
		for _, f := range v.shape.fields {
			parts = append(parts, f.Name+":"+v.part(f.shape, f.offset).String())
		}
		return "{" + strings.Join(parts, " ") + "}"
	case v.shape.form == static || v.shape.form == dynamic:
		for i := range v.Len() {
			parts = append(parts, v.Index(i).String())
		}
		return "[" + strings.Join(parts, " ") + "]"
	case v.is(schema.Object):
		return fmt.Sprint("#", v.one.n)
	}
	return fmt.Sprint(v.native())
}

// native returns a scalar as the Go type that suits it best.
func (v Value) native() any {
	switch {
	case v.is(schema.Bool):
		return v.Bool()
	case v.is(schema.Int):
		return v.Int64()
	case v.is(integerKinds...):
		return v.Uint64()
	case v.is(schema.Float):
		return v.Float()
	case v.is(textKinds...):
		return unboxed[string](v.one)
	case v.is(schema.TagContainer):
		return v.Strings()
	case v.is(vectorKinds...):
		return v.Vector()
	case v.is(schema.Rotator):
		return v.Rotator()
	case v.is(schema.RepMovement):
		return v.Movement()
	case v.is(schema.Object):
		return v.Object()
	case v.shape.hasLength():
		return []byte(unboxed[string](v.one))
	}
	return nil
}
