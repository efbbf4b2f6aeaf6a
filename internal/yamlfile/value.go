package yamlfile

import (
	"math"
	"regexp"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v4"

	"repprof/internal/names"
)

// A document keeps the first fault, so that readers need not check each value.
type document struct {
	name string
	err  error
}

// A Value is one value of a file, or the absence of one. A method that finds a
// fault records it for Decode and returns a zero.
type Value struct {
	Pos
	doc  *document
	node *yaml.Node // nil if absent
	key  string     // what messages call it
}

func (d *document) value(n *yaml.Node, key string) Value {
	v := Value{Pos{d.name, n.Line}, d, n, key}
	if n.Alias != nil {
		v.node = n.Alias
	}
	return v
}

func isNull(n *yaml.Node) bool { return n.Kind == yaml.ScalarNode && n.ShortTag() == "!!null" }

// Given reports whether the file has this value.
func (v Value) Given() bool { return v.node != nil }

// Key is what messages call the value: its key, as the file spells it.
func (v Value) Key() string { return v.key }

// IsSet reports whether the file has this value, and it is true.
func (v Value) IsSet() bool { return v.Given() && v.Bool() }

// Failf records a fault at this value.
func (v Value) Failf(format string, args ...any) {
	if v.doc.err == nil {
		v.doc.err = v.Errorf(format, args...)
	}
}

// Entries returns the keys and values of a mapping, in order, merged ones (<<) last.
func (v Value) Entries() (keys, values []Value) {
	if !v.Given() || isNull(v.node) || v.doc.err != nil {
		return nil, nil
	}
	if v.node.Kind != yaml.MappingNode {
		v.Failf("%s should hold \"key: value\" pairs, not %s", v.key, v.found())
		return nil, nil
	}
	lines := map[string]int{}
	var merged []Value
	for i := 0; i+1 < len(v.node.Content); i += 2 {
		key := v.doc.value(v.node.Content[i], "a key")
		value := v.doc.value(v.node.Content[i+1], key.Text())
		folded := strings.ToLower(value.key)
		if line, twice := lines[folded]; twice {
			key.Failf("%q is given twice; the first is on line %d", value.key, line)
		}
		lines[folded] = key.Line
		if folded == "<<" {
			merged = value.OneOrMore()
			continue
		}
		keys, values = append(keys, key), append(values, value)
	}
	for _, m := range merged {
		moreKeys, moreValues := m.Entries()
		for i, key := range moreKeys {
			if folded := strings.ToLower(key.Text()); lines[folded] == 0 {
				lines[folded] = key.Line
				keys, values = append(keys, key), append(values, moreValues[i])
			}
		}
	}
	return keys, values
}

// A Record is a mapping whose keys are fixed.
type Record struct {
	Value
	keys   []string
	values []Value
}

// Record reads a mapping that may have these keys and no others.
func (v Value) Record(allowed ...string) Record {
	keys, values := v.Entries()
	r := Record{v, make([]string, len(keys)), values}
	for i, key := range keys {
		if r.keys[i] = key.OneOf("key", allowed...); v.doc.err != nil {
			break
		}
	}
	return r
}

// Get returns the value of a key, which may be absent.
func (r Record) Get(key string) Value {
	for i, k := range r.keys {
		if k == key {
			return r.values[i]
		}
	}
	return Value{r.Pos, r.doc, nil, key}
}

// Version checks the version key of a file's top mapping. It comes before the
// other keys are checked, since a newer file may have new ones.
func (v Value) Version(newest int) {
	keys, values := v.Entries()
	for i, key := range keys {
		if !strings.EqualFold(key.Text(), "version") {
			continue
		}
		if n := values[i].Int(1, math.MaxInt32); n > newest {
			key.Failf("this file is of version %d, and this repprof reads up to version %d; install a newer one", n, newest)
		}
	}
}

// List returns the items of a sequence.
func (v Value) List() []Value {
	if !v.Given() || isNull(v.node) || v.doc.err != nil {
		return nil
	}
	if v.node.Kind != yaml.SequenceNode {
		v.Failf("%s should be a list, with \"- \" before each entry, not %s", v.key, v.found())
		return nil
	}
	items, key := make([]Value, len(v.node.Content)), "an entry of "+v.key
	for i, n := range v.node.Content {
		items[i] = v.doc.value(n, key)
	}
	return items
}

// OneOrMore is List, but takes a single value as a list of one.
func (v Value) OneOrMore() []Value {
	if v.Given() && !isNull(v.node) && v.node.Kind != yaml.SequenceNode {
		return []Value{v}
	}
	return v.List()
}

// IsRecord reports whether the value is "key: value" pairs.
func (v Value) IsRecord() bool { return v.Given() && v.node.Kind == yaml.MappingNode }

func (v Value) found() string {
	switch v.node.Kind {
	case yaml.MappingNode:
		return "\"key: value\" pairs"
	case yaml.SequenceNode:
		return "a list"
	}
	return Quote(v.node.Value)
}

// Quote quotes text from a file for a message, and shortens it if it is long.
func Quote(s string) string {
	if r := []rune(s); len(r) > 60 {
		s = string(r[:60]) + "…"
	}
	return strconv.Quote(s)
}

// Text returns a single value as it is written, which must not be empty.
func (v Value) Text() string {
	switch {
	case !v.Given():
		v.Failf("%q is missing", v.key)
	case v.node.Kind != yaml.ScalarNode:
		v.Failf("%s should be a single value, not %s", v.key, v.found())
	case strings.TrimSpace(v.node.Value) == "":
		v.Failf("%s has no value", v.key)
	default:
		return strings.TrimSpace(v.node.Value)
	}
	return ""
}

var wholeNumber = regexp.MustCompile(`^[-+]?\d+(_\d+)*(\.0{1,2})?$`)

// Int returns a whole number from least to most.
func (v Value) Int(least, most int) int {
	text := v.Text()
	n, err := strconv.ParseInt(text, 10, 64)
	if hex, ok := strings.CutPrefix(strings.ToLower(text), "0x"); ok {
		n, err = strconv.ParseInt(hex, 16, 64)
	} else if err != nil && wholeNumber.MatchString(text) {
		whole, _, _ := strings.Cut(text, ".")
		n, err = strconv.ParseInt(strings.ReplaceAll(whole, "_", ""), 10, 64)
	}
	if err != nil || n < int64(least) || n > int64(most) {
		v.Failf("%s should be a whole number from %d to %d, in digits alone, not %s", v.key, least, most, Quote(text))
		return least
	}
	return int(n)
}

// Bool returns true or false, which may also be spelt yes and no, or on and off.
func (v Value) Bool() bool {
	text := v.Text()
	switch strings.ToLower(text) {
	case "true", "yes", "on":
		return true
	case "false", "no", "off":
	default:
		v.Failf("%s should be true or false, not %s", v.key, Quote(text))
	}
	return false
}

// OneOf returns the choice that the value spells, in any letter case.
func (v Value) OneOf(what string, choices ...string) string {
	text := v.Text()
	for _, c := range choices {
		if strings.EqualFold(c, text) {
			return c
		}
	}
	hint := names.Hint(text, choices)
	if strings.Contains(text, ":") {
		hint = "; a colon needs a space after it"
	} else if hint == "" {
		hint = "; it should be one of: " + strings.Join(choices, ", ")
	}
	v.Failf("unknown %s %s%s", what, Quote(text), hint)
	return ""
}

// Optional returns nil for a value that is absent, and otherwise what read makes of it.
func Optional[T any](v Value, read func(Value) T) *T {
	if !v.Given() {
		return nil
	}
	return new(read(v))
}

// Between returns a reader of whole numbers, for Optional.
func Between(least, most int) func(Value) int {
	return func(v Value) int { return v.Int(least, most) }
}
