package profile

import (
	"errors"
	"fmt"
	"reflect"
	"strings"
	"time"
)

// These bounds keep every later sum and rate finite.
const (
	maxNumber     = 1 << 53
	leastFraction = 1e-12
)

// validate checks all that readers take for granted.
func (p *Profile) validate() error {
	if p.Timeline.Buckets > maxFileBuckets {
		return fmt.Errorf("timeline.buckets is above %d", maxFileBuckets)
	}
	if p.Timeline.Buckets > 0 && p.Timeline.BucketSeconds <= 0 {
		return errors.New("timeline.bucket_seconds is not above 0")
	}
	if err := p.checkValue(reflect.ValueOf(p).Elem()); err != nil {
		return errors.New(strings.TrimPrefix(err.Error(), "."))
	}
	if p.Source.Kind != SourceCapture && p.Source.Kind != SourceReplay {
		return fmt.Errorf("source.kind is %q", p.Source.Kind)
	}
	if p.Source.Runs > 0 && p.Spreads == nil {
		return errors.New("it is a sum of runs, but has no spreads")
	}
	if sum := p.Totals.Categories.Sum(); sum != p.Totals.Bits {
		return fmt.Errorf("the categories add up to %d bits, but totals.bits is %d", sum, p.Totals.Bits)
	}
	if err := p.checkCosts(); err != nil {
		return err
	}
	return nil
}

// maxFileBuckets is the most that the file format allows.
const maxFileBuckets = 2048

func (p *Profile) checkCosts() error {
	c := p.Totals.Categories
	left := map[Kind]int64{KindProperty: c.Property, KindFastArray: c.FastArray, KindRPC: c.RPC, KindUnattributed: c.Unattributed}
	for i := range p.Costs {
		cost := &p.Costs[i]
		bits, known := left[cost.Kind]
		switch {
		case !known:
			return fmt.Errorf("costs[%d].kind is %q", i, cost.Kind)
		case cost.Direction == "":
			return fmt.Errorf("costs[%d] has no direction", i)
		case cost.Bits > bits:
			return fmt.Errorf("the %s rows add up to more than their category, at costs[%d]", cost.Kind, i)
		}
		left[cost.Kind] -= cost.Bits
	}
	for _, kind := range []Kind{KindProperty, KindFastArray, KindRPC, KindUnattributed} {
		if left[kind] != 0 {
			return fmt.Errorf("the %s rows add up to %d bits less than their category", kind, left[kind])
		}
	}
	return nil
}

// checkValue walks the whole model, so that no new field can be forgotten. Its
// errors gain their path on the way out.
func (p *Profile) checkValue(v reflect.Value) error {
	switch v.Kind() {
	case reflect.Int, reflect.Int64:
		if n := v.Int(); n < 0 || n > maxNumber {
			return fmt.Errorf(" is %d", n)
		}
	case reflect.Float64:
		if f := v.Float(); f != 0 && !(f >= leastFraction && f <= maxNumber) {
			return fmt.Errorf(" is %g", f)
		}
	case reflect.String:
		if d := Direction(v.String()); v.Type() == reflect.TypeFor[Direction]() && d != "" && d != Down && d != Up {
			return fmt.Errorf(" is %q", d)
		}
	case reflect.Pointer:
		if !v.IsNil() {
			return p.checkValue(v.Elem())
		}
	case reflect.Map:
		for _, value := range v.Seq2() {
			if value.CanInt() && p.checkValue(value) != nil {
				return errors.New(" has a count that is out of range")
			}
			if usage, ok := reflect.TypeAssert[Usage](value); ok && p.checkValue(reflect.ValueOf(&usage)) != nil {
				return errors.New(" has a figure that is out of range")
			}
		}
	case reflect.Slice, reflect.Array:
		for i := range v.Len() {
			if err := p.checkValue(v.Index(i)); err != nil {
				return fmt.Errorf("[%d]%w", i, err)
			}
		}
	case reflect.Struct:
		if v.Type() != reflect.TypeFor[time.Time]() {
			return p.checkStruct(v)
		}
	}
	return nil
}

func (p *Profile) checkStruct(v reflect.Value) error {
	for i := range v.NumField() {
		err := p.checkValue(v.Field(i))
		if err == nil {
			continue
		}
		if key, _, _ := strings.Cut(v.Type().Field(i).Tag.Get("json"), ","); key != "" {
			return fmt.Errorf(".%s%w", key, err)
		}
		return err
	}
	switch s := v.Addr().Interface().(type) {
	case *Series:
		if s.First+len(s.Values) > p.Timeline.Buckets {
			return errors.New(" runs past the timeline's end")
		}
	case *Breakdown:
		return p.checkBreakdown(s)
	case *FlowRow:
		return p.checkIndex(s.Cost)
	case *ActorRow:
		return p.checkIndex(s.Cost)
	case *Witness:
		return p.checkIndex(s.Cost)
	case *Race:
		return p.checkIndex(s.State)
	}
	return nil
}

func (p *Profile) checkIndex(cost int) error {
	if cost >= len(p.Costs) {
		return fmt.Errorf(" refers to costs[%d], which is not there", cost)
	}
	return nil
}

func (p *Profile) checkBreakdown(b *Breakdown) error {
	if b.StepBuckets < 1 || b.StepBuckets > maxFileBuckets {
		return fmt.Errorf(".step_buckets is %d", b.StepBuckets)
	}
	steps := (p.Timeline.Buckets + b.StepBuckets - 1) / b.StepBuckets
	entries := map[TrackKind]int{
		TrackTotal: 1, TrackRow: len(p.Costs), TrackStruct: len(p.Structs), TrackActor: len(p.Actors), TrackExport: len(p.Exports),
	}
	for i, t := range b.Tracks {
		n, known := entries[t.Kind] // a later release may have more kinds
		switch {
		case known && t.Index >= n:
			return fmt.Errorf(".tracks[%d] refers to %s %d, which is not there", i, t.Kind, t.Index)
		case t.First+len(t.Bits) > steps:
			return fmt.Errorf(".tracks[%d] runs past the timeline's end", i)
		case len(t.Count) > 0 && len(t.Count) != len(t.Bits):
			return fmt.Errorf(".tracks[%d] has %d counts for %d steps", i, len(t.Count), len(t.Bits))
		}
	}
	return nil
}
