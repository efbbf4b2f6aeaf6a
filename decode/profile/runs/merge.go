package runs

import (
	"math"
	"reflect"
	"slices"
	"strconv"
	"time"

	"repprof/decode/profile"
)

// merge sums b into a by the rules of the model. It may move parts of b into a.
func merge[T any](a, b *T) { model.merge(reflect.ValueOf(a).Elem(), reflect.ValueOf(b).Elem()) }

func (t table) merge(a, b reflect.Value) {
	switch a.Kind() {
	case reflect.Pointer:
		if a.IsNil() {
			a.Set(b)
		} else if !b.IsNil() {
			t.merge(a.Elem(), b.Elem())
		}
	case reflect.Slice:
		t.mergeLists(a, b)
	case reflect.Map:
		mergeMaps(a, b, t.merge)
	default:
		rules := t[a.Type()].rules
		for i := range rules {
			t.apply(&rules[i], a, b)
		}
	}
}

func (t table) apply(r *rule, a, b reflect.Value) {
	switch r.op {
	case opKey, opRanked, opElsewhere, opLeftOut:
	case opCustom:
		r.custom(a, b)
	case opWhole:
		order := compareFields(a, b, r.fields)
		if order < 0 || order == 0 && compare(b, a) < 0 {
			a.Set(b)
		}
	case opHighest, opFirst:
		if r.prefers(b, a) {
			for _, field := range r.fields {
				a.FieldByIndex(field).Set(b.FieldByIndex(field))
			}
		}
	default:
		for _, field := range r.fields {
			x, y := a.FieldByIndex(field), b.FieldByIndex(field)
			if r.ifBoth && (isEmpty(x) || isEmpty(y)) {
				x.SetZero()
			} else {
				t.applyToField(r.op, x, y)
			}
		}
	}
}

// prefers reports whether b's record beats a's. A tie goes to the earlier place.
func (r *rule) prefers(b, a reflect.Value) bool {
	x, y := a.FieldByIndex(r.fields[0]), b.FieldByIndex(r.fields[0])
	if r.op == opFirst && x.IsZero() != y.IsZero() {
		return x.IsZero()
	}
	order := compare(x, y)
	if r.op == opHighest && order != 0 {
		return order < 0
	}
	return compareFields(b, a, r.fields) < 0
}

func (t table) applyToField(op op, a, b reflect.Value) {
	switch op {
	case opEach:
		t.merge(a, b)
	case opAdd:
		addValues(a, b)
	case opMost:
		if series, isSeries := a.Addr().Interface().(*profile.Series); isSeries {
			mergeSeries(series, b.Interface().(profile.Series), true)
		} else if compare(a, b) < 0 {
			a.Set(b)
		}
	case opLeast:
		if a.Type() == reflect.TypeFor[time.Time]() {
			keepSet(a, b)
		} else if compare(b, a) < 0 {
			a.Set(b)
		}
	case opSame:
		keepSet(a, b)
	case opCommon:
		names, others := a.Addr().Interface().(*[]string), b.Interface().([]string)
		*names = unionOf(slices.DeleteFunc(*names, func(name string) bool { return !slices.Contains(others, name) }), nil)
	case opJoined:
		a.Set(reflect.AppendSlice(a, b))
	case opUnion:
		if a.Kind() == reflect.Map {
			mergeMaps(a, b, keepSet)
		} else {
			a.Set(reflect.ValueOf(unionOf(a.Interface().([]string), b.Interface().([]string))))
		}
	}
}

func isEmpty(v reflect.Value) bool {
	return v.IsZero() || (v.Kind() == reflect.Slice || v.Kind() == reflect.Map) && v.Len() == 0
}

// keepSet keeps the lesser of the values that are set.
func keepSet(a, b reflect.Value) {
	if a.IsZero() || !b.IsZero() && compare(b, a) < 0 {
		a.Set(b)
	}
}

func addValues(a, b reflect.Value) {
	switch a.Kind() {
	case reflect.Float64:
		a.SetFloat(addSeconds(a.Float(), b.Float()))
	case reflect.Map:
		mergeMaps(a, b, addValues)
	case reflect.Struct:
		mergeSeries(a.Addr().Interface().(*profile.Series), b.Interface().(profile.Series), false)
	default:
		a.SetInt(min(a.Int()+b.Int(), maxNumber))
	}
}

// addSeconds adds whole microseconds, whose sum does not depend on their order.
func addSeconds(a, b float64) float64 {
	return min((math.Round(1e6*a)+math.Round(1e6*b))/1e6, maxNumber)
}

func unionOf(a, b []string) []string {
	all := append(a, b...)
	slices.Sort(all)
	all = slices.Compact(all)
	return all[:min(len(all), maxNames)]
}

func mergeMaps(a, b reflect.Value, sum func(a, b reflect.Value)) {
	if a.IsNil() {
		a.Set(b)
		return
	}
	for key, value := range b.Seq2() {
		if had := a.MapIndex(key); had.IsValid() {
			had = addressable(had)
			sum(had, addressable(value))
			a.SetMapIndex(key, had)
		} else if a.Len() < maxEntries {
			a.SetMapIndex(key, value)
		}
	}
}

func (t table) mergeLists(a, b reflect.Value) {
	if b.Len() == 0 {
		return
	}
	p := t[a.Type().Elem()]
	positions := make(map[string]int, a.Len())
	for i := range a.Len() {
		positions[p.keyOf(a.Index(i))] = i
	}
	for i := range b.Len() {
		entry := b.Index(i)
		key := p.keyOf(entry)
		if at, known := positions[key]; known {
			t.merge(a.Index(at), entry)
		} else {
			positions[key] = a.Len()
			a.Set(reflect.Append(a, entry))
		}
	}
	if a.Len() > p.limit {
		p.sort(a)
		a.SetLen(p.limit)
	}
}

func (p *plan) keyOf(entry reflect.Value) string {
	key := make([]byte, 0, 128)
	for _, index := range p.key {
		switch field := entry.FieldByIndex(index); field.Kind() {
		case reflect.String:
			key = append(strconv.AppendInt(key, int64(field.Len()), 10), ':')
			key = append(key, field.String()...)
		case reflect.Bool:
			key = strconv.AppendBool(key, field.Bool())
		default:
			key = strconv.AppendInt(key, field.Int(), 10)
		}
		key = append(key, ' ')
	}
	return string(key)
}
