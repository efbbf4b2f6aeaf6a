package runs

import (
	"cmp"
	"reflect"
	"sort"
	"time"

	"repprof/decode/profile"
)

// visit calls f with a pointer to each struct in root, and the name of the field that holds it.
func visit[T any](root *T, f func(v any, field string)) { visitValue(reflect.ValueOf(root), "", f) }

func visitValue(v reflect.Value, field string, f func(any, string)) {
	switch v.Kind() {
	case reflect.Pointer:
		if !v.IsNil() {
			visitValue(v.Elem(), field, f)
		}
	case reflect.Slice:
		if v.Type().Elem().Kind() == reflect.Struct {
			for i := range v.Len() {
				visitValue(v.Index(i), field, f)
			}
		}
	case reflect.Map:
		if v.Type().Elem().Kind() == reflect.Struct {
			for key, value := range v.Seq2() {
				value = addressable(value)
				visitValue(value, field, f)
				v.SetMapIndex(key, value)
			}
		}
	case reflect.Struct:
		f(v.Addr().Interface(), field)
		for _, inner := range containers[v.Type()] {
			visitValue(v.Field(inner.Index[0]), inner.Name, f)
		}
	}
}

// containers has, for each struct of the model, the fields that hold further values.
var containers = findContainers(map[reflect.Type][]reflect.StructField{}, reflect.TypeFor[profile.Profile]())

func findContainers(found map[reflect.Type][]reflect.StructField, t reflect.Type) map[reflect.Type][]reflect.StructField {
	for t.Kind() == reflect.Pointer || t.Kind() == reflect.Slice || t.Kind() == reflect.Map {
		t = t.Elem()
	}
	if _, known := found[t]; known || t.Kind() != reflect.Struct || t == reflect.TypeFor[time.Time]() {
		return found
	}
	found[t] = nil
	for field := range t.Fields() {
		switch field.Type.Kind() {
		case reflect.Pointer, reflect.Slice, reflect.Map, reflect.Struct:
			found[t] = append(found[t], field)
			findContainers(found, field.Type)
		}
	}
	return found
}

func addressable(v reflect.Value) reflect.Value {
	own := reflect.New(v.Type()).Elem()
	own.Set(v)
	return own
}

// clone returns a copy that shares nothing.
func clone[T any](v *T) *T {
	own := *v
	unshare(reflect.ValueOf(&own).Elem())
	return &own
}

func unshare(v reflect.Value) {
	switch v.Kind() {
	case reflect.Pointer:
		if !v.IsNil() {
			v.Set(addressable(v.Elem()).Addr())
			unshare(v.Elem())
		}
	case reflect.Slice:
		if !v.IsNil() {
			v.Set(reflect.AppendSlice(reflect.MakeSlice(v.Type(), 0, v.Len()), v))
		}
		if v.Type().Elem().Kind() == reflect.Struct {
			for i := range v.Len() {
				unshare(v.Index(i))
			}
		}
	case reflect.Map:
		if !v.IsNil() {
			own := reflect.MakeMapWithSize(v.Type(), v.Len())
			for key, value := range v.Seq2() {
				value = addressable(value)
				unshare(value)
				own.SetMapIndex(key, value)
			}
			v.Set(own)
		}
	case reflect.Struct:
		for _, inner := range containers[v.Type()] {
			unshare(v.Field(inner.Index[0]))
		}
	}
}

// dropLeftOut empties the fields that a sum does not have, in a struct and in those that it holds by value.
func dropLeftOut[T any](v *T) { model.dropLeftOut(reflect.ValueOf(v).Elem()) }

func (t table) dropLeftOut(v reflect.Value) {
	for _, r := range t[v.Type()].rules {
		for _, index := range r.fields {
			switch field := v.FieldByIndex(index); {
			case r.op == opLeftOut:
				field.SetZero()
			case r.op == opEach && field.Kind() == reflect.Struct:
				t.dropLeftOut(field)
			}
		}
	}
}

// order sorts every list that is summed by key.
func order[T any](v *T) { model.order(reflect.ValueOf(v).Elem()) }

func (t table) order(v reflect.Value) {
	switch v.Kind() {
	case reflect.Slice:
		t[v.Type().Elem()].sort(v)
		for i := range v.Len() {
			t.order(v.Index(i))
		}
	case reflect.Struct:
		for _, r := range t[v.Type()].rules {
			if r.op == opEach {
				for _, index := range r.fields {
					t.order(v.FieldByIndex(index))
				}
			}
		}
	}
}

func (p *plan) sort(list reflect.Value) {
	sort.SliceStable(list.Interface(), func(i, j int) bool {
		a, b := list.Index(i), list.Index(j)
		return cmp.Or(compareFields(b, a, p.rank), compareFields(a, b, p.key)) < 0
	})
}

// compareOf orders any two values of the model, so that a tie has one winner.
func compareOf[T any](a, b *T) int {
	return compare(reflect.ValueOf(a).Elem(), reflect.ValueOf(b).Elem())
}

func compareFields(a, b reflect.Value, fields [][]int) int {
	for _, index := range fields {
		if order := compare(a.FieldByIndex(index), b.FieldByIndex(index)); order != 0 {
			return order
		}
	}
	return 0
}

func compare(a, b reflect.Value) int {
	switch {
	case a.CanInt():
		return cmp.Compare(a.Int(), b.Int())
	case a.CanUint():
		return cmp.Compare(a.Uint(), b.Uint())
	case a.CanFloat():
		return cmp.Compare(a.Float(), b.Float())
	}
	switch a.Kind() {
	case reflect.String:
		return cmp.Compare(a.String(), b.String())
	case reflect.Bool:
		return compareBools(a.Bool(), b.Bool())
	case reflect.Pointer:
		if a.IsNil() || b.IsNil() {
			return compareBools(a.IsNil(), b.IsNil())
		}
		return compare(a.Elem(), b.Elem())
	case reflect.Slice, reflect.Array:
		for i := range min(a.Len(), b.Len()) {
			if order := compare(a.Index(i), b.Index(i)); order != 0 {
				return order
			}
		}
		return cmp.Compare(a.Len(), b.Len())
	case reflect.Struct:
		return compareStructs(a, b)
	}
	return 0
}

func compareStructs(a, b reflect.Value) int {
	switch x := a.Addr().Interface().(type) {
	case *time.Time:
		return x.Compare(*b.Addr().Interface().(*time.Time))
	case *profile.Place:
		y := b.Addr().Interface().(*profile.Place)
		return cmp.Or(cmp.Compare(x.Seconds, y.Seconds), cmp.Compare(x.Run, y.Run), cmp.Compare(x.Packet, y.Packet), cmp.Compare(x.Connection, y.Connection))
	}
	for i := range a.NumField() {
		if order := compare(a.Field(i), b.Field(i)); order != 0 {
			return order
		}
	}
	return 0
}

func compareBools(a, b bool) int {
	switch {
	case a == b:
		return 0
	case b:
		return -1
	}
	return 1
}
