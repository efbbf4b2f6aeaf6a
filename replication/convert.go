package replication

import (
	"maps"
	"math"
	"reflect"
	"slices"
	"sync"

	"repprof/replication/schema"
)

// assign overwrites dst, which has the shape s, with a value from the game.
func (w *world) assign(s *shape, dst []cell, from any) { w.store(s, dst, reflect.ValueOf(from)) }

var (
	valueType  = reflect.TypeFor[Value]()
	objectType = reflect.TypeFor[*Object]()
)

func (w *world) store(s *shape, dst []cell, v reflect.Value) {
	for v.Kind() == reflect.Interface || v.Kind() == reflect.Pointer && v.Type() != objectType {
		v = v.Elem()
	}
	if v.IsValid() && v.Type() == valueType {
		v = reflect.ValueOf(v.Interface().(Value).generic())
	}
	list := v.Kind() == reflect.Slice || v.Kind() == reflect.Array
	switch {
	case !v.IsValid():
		clear(dst)
	case s.form == scalar:
		dst[0] = w.scalarCell(s, v)
	case s.form == packed:
		inner := make([]cell, s.elem.width())
		w.store(s.elem, inner, v)
		s.eachMember(inner, func(_ *field, cells []cell, sent bool) {
			if !sent {
				clear(cells)
			}
		})
		dst[0] = packedCell(inner)
	case s.form == dynamic && list && v.Len() <= s.maxCount():
		inner := make([]cell, v.Len()*s.elem.width())
		w.storeElements(s.elem, inner, v)
		dst[0] = arrayCell(v.Len(), inner)
	case s.form == static && list && v.Len() <= s.count:
		clear(dst)
		w.storeElements(s.elem, dst, v)
	case s.form == record && v.Kind() == reflect.Struct:
		clear(dst)
		names := fieldsOf(v.Type())
		for _, f := range s.fields {
			if index, ok := names[f.Name]; ok {
				w.store(f.shape, f.cells(dst), v.FieldByIndex(index))
			}
		}
	case s.form == record && v.CanConvert(reflect.TypeFor[Fields]()):
		clear(dst)
		for name, member := range v.Convert(reflect.TypeFor[Fields]()).Interface().(Fields) {
			at, offset := s.mustFind(name)
			w.assign(at, dst[offset:offset+at.width()], member)
		}
	case list:
		misuse("a %s cannot hold %d elements", s.name, v.Len())
	default:
		misuse("a %s cannot hold a %s", s.name, v.Type())
	}
}

func (w *world) storeElements(elem *shape, dst []cell, list reflect.Value) {
	if bytes, ok := reflect.TypeAssert[[]byte](list); ok && elem.form == scalar && elem.t.Kind == schema.Uint {
		for i, b := range bytes {
			dst[i] = cell{n: cut(elem.t, uint64(b))}
		}
		return
	}
	for i := range list.Len() {
		w.store(elem, dst[i*elem.width():][:elem.width()], list.Index(i))
	}
}

func (w *world) scalarCell(s *shape, v reflect.Value) cell {
	kind := s.t.Kind
	switch {
	case kind == schema.Bool && v.Kind() == reflect.Bool:
		if v.Bool() {
			return cell{n: 1}
		}
		return cell{}
	case kind == schema.Float && v.CanConvert(reflect.TypeFor[float64]()):
		f := v.Convert(reflect.TypeFor[float64]()).Float()
		if s.t.Bits == 32 {
			f = float64(float32(f))
		}
		return cell{n: math.Float64bits(f)}
	case slices.Contains(integerKinds, kind) && v.CanInt():
		return cell{n: cut(s.t, uint64(v.Int()))}
	case slices.Contains(integerKinds, kind) && v.CanUint():
		return cell{n: cut(s.t, v.Uint())}
	case slices.Contains(integerKinds, kind) && v.CanFloat():
		return cell{n: cut(s.t, uint64(int64(v.Float())))}
	case kind == schema.Tag && v.Kind() == reflect.String:
		w.codec.checkTags(v.String())
		return boxed(v.String())
	case slices.Contains(textKinds, kind) && v.Kind() == reflect.String:
		return boxed(v.String())
	}
	switch x := v.Interface().(type) {
	case *Object:
		if kind == schema.Object {
			return cell{n: x.ID()}
		}
	case Vector:
		if slices.Contains(vectorKinds, kind) {
			return boxed(x)
		}
	case Rotator:
		if kind == schema.Rotator {
			return boxed(x)
		}
	case Movement:
		if kind == schema.RepMovement {
			return movementCell(x)
		}
	case []byte:
		if s.hasLength() && int64(8*len(x)) <= s.codec.Count.MaxCount() {
			return boxed(string(x))
		}
	case []string:
		if kind == schema.TagContainer && len(x) == 0 {
			return cell{}
		} else if kind == schema.TagContainer {
			w.codec.checkTags(x...)
			return cell{x: slices.Clone(x)}
		}
	}
	misuse("a %s cannot hold a %s", s.name, v.Type())
	return cell{}
}

// cut leaves of n what the type can carry, so that both sides read the same.
func cut(t *schema.Type, n uint64) uint64 {
	spare := 64 - min(t.Bits, 64)
	switch t.Kind {
	case schema.Int:
		return uint64(int64(n<<spare) >> spare)
	case schema.Ranged:
		return uint64(min(max(int64(n), 0), int64(t.Max)-1))
	case schema.Packed:
		return uint64(uint32(n))
	}
	return n << spare >> spare
}

// generic returns v as scalars, Fields and slices, which fit any like shape.
func (v Value) generic() any {
	switch v = v.unpacked(); v.shape.form {
	case record:
		fields := make(Fields, len(v.shape.fields))
		for _, f := range v.shape.fields {
			fields[f.Name] = v.part(f.shape, f.offset).generic()
		}
		return fields
	case static, dynamic:
		list := make([]any, v.Len())
		for i := range list {
			list[i] = v.Index(i).generic()
		}
		return list
	}
	return v.native()
}

// Scan copies v into the Go value that ptr points to, by the rules of writing
// in reverse. Fields of a Go struct that the schema lacks are left alone.
func (v Value) Scan(ptr any) {
	dst := reflect.ValueOf(ptr)
	if dst.Kind() != reflect.Pointer || dst.IsNil() {
		misuse("Scan needs a pointer, not a %T", ptr)
	}
	v.scan(dst.Elem())
}

func (v Value) scan(dst reflect.Value) {
	v = v.unpacked()
	list := v.shape.form == static || v.shape.form == dynamic
	switch {
	case dst.Type() == valueType:
		dst.Set(reflect.ValueOf(v))
	case v.shape.form == record && dst.Kind() == reflect.Struct:
		names := fieldsOf(dst.Type())
		for _, f := range v.shape.fields {
			if index, ok := names[f.Name]; ok {
				v.part(f.shape, f.offset).scan(dst.FieldByIndex(index))
			}
		}
	case list && (dst.Kind() == reflect.Slice || dst.Kind() == reflect.Array):
		dst.SetZero()
		if dst.Kind() == reflect.Slice && v.Len() > 0 {
			dst.Set(reflect.MakeSlice(dst.Type(), v.Len(), v.Len()))
		}
		for i := range min(v.Len(), dst.Len()) {
			v.Index(i).scan(dst.Index(i))
		}
	default:
		// Go would also convert a number to a string, as a code point.
		from := reflect.ValueOf(v.generic())
		if !from.IsValid() || !from.CanConvert(dst.Type()) || dst.Kind() == reflect.String && from.Kind() != reflect.String {
			misuse("a %s cannot be read into a %s", v.shape.name, dst.Type())
		}
		dst.Set(from.Convert(dst.Type()))
	}
}

var structFields sync.Map // reflect.Type to map[string][]int

// fieldsOf returns the exported fields of a Go struct, by their names in a schema.
func fieldsOf(t reflect.Type) map[string][]int {
	if known, ok := structFields.Load(t); ok {
		return known.(map[string][]int)
	}
	names, tagged := map[string][]int{}, map[string][]int{}
	for _, f := range reflect.VisibleFields(t) {
		if tag := f.Tag.Get("rep"); f.IsExported() && tag != "" {
			tagged[tag] = f.Index
		} else if f.IsExported() {
			names[f.Name] = f.Index
		}
	}
	maps.Copy(names, tagged)
	structFields.Store(t, names)
	return names
}
