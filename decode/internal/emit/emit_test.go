package emit

import (
	"reflect"
	"testing"

	"repprof/decode/span"
)

// fill leaves nothing in v zero.
func fill(v reflect.Value) {
	switch v.Kind() {
	case reflect.Struct:
		for i := range v.NumField() {
			fill(v.Field(i))
		}
	case reflect.Array:
		fill(v.Index(v.Len() - 1))
	case reflect.Slice:
		v.Set(reflect.MakeSlice(v.Type(), 1, 1))
	case reflect.Pointer:
		v.Set(reflect.New(v.Type().Elem()))
	case reflect.Bool:
		v.SetBool(true)
	default:
		v.Set(reflect.ValueOf(1).Convert(v.Type()))
	}
}

func TestResetAndCloneMissNoField(t *testing.T) {
	p := new(span.Packet)
	v := reflect.ValueOf(p).Elem()
	fill(v)
	clone := reflect.ValueOf(Clone(p)).Elem()
	Reset(p)
	for i := range v.NumField() {
		f, name := v.Field(i), v.Type().Field(i).Name
		switch {
		case f.IsZero():
		case f.Kind() != reflect.Slice || f.Len() > 0:
			t.Errorf("Reset leaves %s", name)
		case f.Pointer() == clone.Field(i).Pointer():
			t.Errorf("a clone shares %s, whose storage is used again", name)
		}
	}
}
