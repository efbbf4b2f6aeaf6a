package runs

import (
	"fmt"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"repprof/decode/profile"
)

const advice = `Name it in its struct's entry in decode/profile/runs/rules.go:
	add       a count, seconds, a series, or a map of counts
	most      a peak, or a flag that any run may set; ifBoth(most) for a flag that all must set
	highest   a peak with its Place, and first for the earliest Place
	same      a name or a description
	union     a set of names; common for the names that every run must have
	each      a struct or a list that has rules of its own; a list's entries need a key
	ifBoth    around any of these, for what an older profile has not measured
	leftOut   what a sum cannot have
rule.go describes them all.`

// faults lists what the table lacks for the structs that root reaches.
func (t table) faults(root reflect.Type) (faults []string) {
	seen := map[reflect.Type]bool{}
	var check func(reflect.Type, string)
	check = func(holder reflect.Type, path string) {
		of := holder
		for of.Kind() == reflect.Pointer || of.Kind() == reflect.Slice || of.Kind() == reflect.Map {
			of = of.Elem()
		}
		p := t[of]
		switch {
		case p == nil:
			faults = append(faults, fmt.Sprintf("%s is summed with each, but %v has no rules. Add of[%[2]v](...).", path, of))
			return
		case holder.Kind() == reflect.Slice && p.key == nil:
			faults = append(faults, fmt.Sprintf("%s is a list, but %v has no key. Add key(...) with the fields that identify an entry.", path, of))
		}
		if seen[of] {
			return
		}
		seen[of] = true
		var covered [][]int
		for _, r := range p.rules {
			if r.op == opWhole {
				covered = append(covered, nil)
			}
			for i, index := range r.fields {
				field, name := of.FieldByIndex(index), of.Name()+"."+r.names[i]
				if r.op != opRanked && !strings.Contains(r.names[i], ".") {
					covered = append(covered, index)
				}
				if r.op == opEach {
					check(field.Type, name)
				}
				if !suits(r.op, field) {
					faults = append(faults, fmt.Sprintf("%s is a %v, which its rule cannot sum.", name, field.Type))
				}
			}
		}
		for _, name := range uncovered(of, nil, covered) {
			faults = append(faults, fmt.Sprintf("%s.%s is neither summed nor left out.", of.Name(), name))
		}
	}
	check(root, root.Name())
	return faults
}

func uncovered(of reflect.Type, at []int, covered [][]int) (names []string) {
	for field := range of.Fields() {
		index := slices.Concat(at, field.Index)
		switch {
		case slices.ContainsFunc(covered, func(c []int) bool { return len(c) <= len(index) && slices.Equal(c, index[:len(c)]) }):
		case field.Anonymous:
			names = append(names, uncovered(field.Type, index, covered)...)
		default:
			names = append(names, field.Name)
		}
	}
	return names
}

func suits(op op, field reflect.StructField) bool {
	zero := reflect.Zero(field.Type)
	number, series := zero.CanInt() || zero.CanFloat(), field.Type == reflect.TypeFor[profile.Series]()
	switch op {
	case opAdd:
		return number || series && field.Name != peakSeries || field.Type == reflect.TypeFor[map[string]int64]()
	case opMost:
		return number || zero.CanUint() || zero.Kind() == reflect.Bool || series && field.Name == peakSeries
	case opLeast:
		return number || field.Type == reflect.TypeFor[time.Time]()
	case opUnion:
		return field.Type == reflect.TypeFor[[]string]() || zero.Kind() == reflect.Map
	case opCommon:
		return field.Type == reflect.TypeFor[[]string]()
	case opKey:
		return zero.CanInt() || zero.Kind() == reflect.String || zero.Kind() == reflect.Bool
	}
	return true
}

func TestEveryFieldHasARule(t *testing.T) {
	faults := slices.Concat(model.faults(reflect.TypeFor[profile.Profile]()), model.faults(reflect.TypeFor[profile.Connection]()))
	if len(faults) > 0 {
		t.Errorf("\n%s\n\n%s", strings.Join(faults, "\n"), advice)
	}
}

func TestEveryIndexIntoCostsHasARule(t *testing.T) {
	for of := range containers {
		field, found := of.FieldByName("Cost")
		if found && len(field.Index) == 1 && field.Type.Kind() == reflect.Int && rowIndex(reflect.New(of).Interface()) == nil {
			t.Errorf("%v.Cost would point at another row in a sum. Add the type to rowIndex in decode/profile/runs/rows.go.", of)
		}
	}
}

func TestAFieldWithNoRuleIsFound(t *testing.T) {
	type Entry struct{ Bits int64 }
	type Model struct {
		profile.Witness
		Counted, Forgotten int64
		Name               string
		Entries            []Entry
		Inner              *profile.Gaps
	}
	rules := newTable(of[Model](key("Cost"), first("Place"), add("Counted", "Name"), each("Entries", "Inner")), of[Entry](add("Bits")))
	got := strings.Join(rules.faults(reflect.TypeFor[Model]()), "\n")
	for _, want := range []string{"Model.Forgotten is neither", "Model.Name is a string", "Entry has no key", "profile.Gaps has no rules"} {
		if !strings.Contains(got, want) {
			t.Errorf("%q is not among the faults:\n%s", want, got)
		}
	}
	if strings.Count(got, "\n") != 3 {
		t.Errorf("there should be four faults:\n%s", got)
	}
}
