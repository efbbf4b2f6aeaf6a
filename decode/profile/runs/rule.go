package runs

import (
	"fmt"
	"reflect"
	"strings"
)

// A rule says how some fields of a struct are summed. Every rule gives the same
// result in any order and any grouping.
type rule struct {
	op     op
	names  []string
	fields [][]int // of names, for reflect.Value.FieldByIndex
	ifBoth bool
	limit  int
	custom func(a, b reflect.Value)
}

type op int

const (
	opKey op = iota
	opRanked
	opAdd
	opMost
	opLeast
	opSame
	opUnion
	opCommon
	opJoined
	opEach
	opHighest
	opFirst
	opWhole
	opCustom
	opElsewhere
	opLeftOut
)

// key names the fields that tell one entry of a list from another.
func key(names ...string) rule { return rule{op: opKey, names: names} }

// ranked orders a list by a field, the highest first. Other lists go by their keys.
func ranked(name string) rule { return rule{op: opRanked, names: []string{name}} }

// upTo keeps only the highest entries of a list.
func (r rule) upTo(entries int) rule {
	r.limit = entries
	return r
}

// add adds counts, seconds, series, and maps of counts.
func add(names ...string) rule { return rule{op: opAdd, names: names} }

// most keeps the higher number, or true, or the higher value in each bucket of a series.
func most(names ...string) rule { return rule{op: opMost, names: names} }

// least keeps the lower number, or the earlier of the times that are set.
func least(names ...string) rule { return rule{op: opLeast, names: names} }

// same is for what describes a thing and seldom differs. It keeps a value that is set.
func same(names ...string) rule { return rule{op: opSame, names: names} }

// union joins sets of names, and maps whose values are like those of same.
func union(names ...string) rule { return rule{op: opUnion, names: names} }

// common keeps the names that both have.
func common(names ...string) rule { return rule{op: opCommon, names: names} }

// joined keeps the entries of both lists.
func joined(names ...string) rule { return rule{op: opJoined, names: names} }

// each sums a struct by its own rules, or the entries of a list or a map by their keys.
func each(names ...string) rule { return rule{op: opEach, names: names} }

// highest keeps a record: the higher figure, with the fields that go with it.
func highest(figure string, with ...string) rule {
	return rule{op: opHighest, names: append([]string{figure}, with...)}
}

// first keeps the earlier Place, with the fields that go with it.
func first(place string, with ...string) rule {
	return rule{op: opFirst, names: append([]string{place}, with...)}
}

// whole keeps all of the struct in which these fields are higher, or with none either one.
func whole(figures ...string) rule { return rule{op: opWhole, names: figures} }

// ifBoth leaves a field empty unless both have it.
func ifBoth(r rule) rule {
	r.ifBoth = true
	return r
}

// custom has a function sum b's fields into a's.
func custom[T any](sum func(a, b *T), names ...string) rule {
	return rule{op: opCustom, names: names, custom: func(a, b reflect.Value) {
		sum(a.Addr().Interface().(*T), b.Addr().Interface().(*T))
	}}
}

// elsewhere is for fields that Sum.Add and Sum.Profile see to.
func elsewhere(names ...string) rule { return rule{op: opElsewhere, names: names} }

// leftOut is for fields that a sum does not have.
func leftOut(names ...string) rule { return rule{op: opLeftOut, names: names} }

// A plan has the rules of one struct, in the order in which they apply.
type plan struct {
	of    reflect.Type
	rules []rule
	// These are for a list of such structs.
	key, rank [][]int
	limit     int
}

func of[T any](rules ...rule) *plan {
	p := &plan{of: reflect.TypeFor[T](), limit: maxEntries}
	for _, r := range rules {
		for _, name := range r.names {
			r.fields = append(r.fields, fieldIndex(p.of, name))
		}
		switch r.op {
		case opKey:
			p.key = r.fields
		case opRanked:
			p.rank = r.fields
			if r.limit > 0 {
				p.limit = r.limit
			}
		}
		p.rules = append(p.rules, r)
	}
	return p
}

// fieldIndex finds a field, or with "Buffer.Subject" one below it.
func fieldIndex(t reflect.Type, path string) (index []int) {
	for name := range strings.SplitSeq(path, ".") {
		field, found := t.FieldByName(name)
		if !found {
			panic(fmt.Sprintf("runs/rules.go has a rule for %v.%s, which is not in the model", t, name))
		}
		index, t = append(index, field.Index...), field.Type
	}
	return index
}

// A table has the plan of each struct that is summed.
type table map[reflect.Type]*plan

func newTable(plans ...*plan) table {
	t := table{}
	for _, p := range plans {
		t[p.of] = p
	}
	return t
}
