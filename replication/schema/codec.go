package schema

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"repprof/internal/codec"
	"repprof/internal/names"
	"repprof/internal/wire"
)

// A codecLink lets codec.Of find a declaration's codec, and exports nothing.
//
//lint:ignore U1000 package codec uses it
type codecLink = codec.Link

// rows gives each kind that holds no other its row in the table of codecs.
var rows = [...]*codec.Kind{
	Bool: codec.Bool, Int: codec.Int, Uint: codec.Uint, Float: codec.Float, Enum: codec.Uint,
	Ranged: codec.Ranged, Packed: codec.Packed, Object: codec.Object,
	String: codec.String, Name: codec.Name, Text: codec.Text, UniqueNetID: codec.UniqueNetID,
	Tag: codec.Tag, TagContainer: codec.TagContainer,
	Vector: codec.Vector, Quantized: codec.Quantized, Normal: codec.Normal, Rotator: codec.Rotator, RepMovement: codec.RepMovement,
	Instanced: codec.Instanced,
	// A custom delta is never sent as a value.
	Opaque: codec.Opaque, FastArray: codec.Opaque, Delta: codec.Opaque,
}

var arrayCount = &codec.Codec{Kind: codec.Uint, Bits: wire.ArrayCountBits}

// bind gives a new type its codec.
func (t *Type) bind() {
	switch t.Kind {
	case Composite:
		codec.Bind(t, codec.Of(t.Struct))
	case Array:
		codec.Bind(t, &codec.Codec{Kind: codec.List, Count: arrayCount, Elem: codec.Of(t.Elem)})
	case List: // listType knows its count
	default:
		codec.Bind(t, &codec.Codec{Kind: rows[t.Kind], Bits: t.Bits, Max: t.Max, Scale: t.Scale})
	}
}

// A test is a member's when or unless: the name of a bool, or that of an integer
// with some values.
type test struct {
	on     string
	values []int // nil for a bool
}

// maxCases bounds the values that one integer is compared with.
const maxCases = 256

func readTest(v value) test {
	if !v.IsRecord() {
		return test{on: v.Text()}
	}
	keys, values := v.Entries()
	if len(keys) != 1 || len(values[0].OneOrMore()) == 0 {
		v.Failf("%s should name a bool, or one integer with its values: {Kind: [1, 2]}", v.Key())
		return test{}
	}
	t := test{on: keys[0].Text()}
	for _, item := range values[0].OneOrMore() {
		t.values = append(t.values, item.Int(math.MinInt32, math.MaxInt32))
	}
	return t
}

// linkStruct gives a struct its codec, once its members have their types.
func (c *compiler) linkStruct(s *structDraft) error {
	linked := &codec.Codec{Kind: codec.Struct, Assumed: s.assumed, Members: make([]codec.Member, len(s.Members))}
	codec.Bind(s, linked)
	if !s.NetSerialize && (s.length != nil || s.assumed) {
		return s.at.Errorf("%s has length or assumed, which need net_serialize: true", s.Name)
	}
	if s.length != nil {
		length, err := c.countType(*s.length, 0)
		if err != nil {
			return err
		}
		linked.Count = codec.Of(length)
	}
	cases := map[string][]uint64{} // of each member that is tested, by its name in lower case
	for _, m := range s.members.order {
		cases[strings.ToLower(m.when.on)], cases[strings.ToLower(m.unless.on)] = nil, nil
	}
	slots := map[string]int{}
	resolve := func(m *memberDraft, t test, name *string) (codec.Test, error) {
		id := strings.ToLower(t.on)
		if id == "" {
			return codec.Test{}, nil
		}
		on := s.members.byID[id]
		if slots[id] == 0 || !t.suits(&on.Member) {
			return codec.Test{}, t.unsuited(m, s.Members)
		}
		values, err := t.numbers(on.Type)
		if err != nil {
			return codec.Test{}, m.at.Errorf("%q depends on %q, %v", m.Name, on.Name, err)
		}
		*name = on.Name
		cases[id] = slices.Compact(slices.Sorted(slices.Values(slices.Concat(cases[id], values))))
		if len(cases[id]) > maxCases {
			return codec.Test{}, m.at.Errorf("%q is compared with more values than the limit of %d", on.Name, maxCases)
		}
		return codec.Test{Slot: slots[id], Values: slices.Compact(slices.Sorted(slices.Values(values)))}, nil
	}
	for i, m := range s.members.order {
		when, err := resolve(m, m.when, &m.When)
		if err != nil {
			return err
		}
		unless, err := resolve(m, m.unless, &m.Unless)
		if err != nil {
			return err
		}
		_, tested := cases[m.at.id()]
		if tested {
			slots[m.at.id()] = len(slots) + 1
		}
		linked.Members[i] = codec.Member{
			Codec: codec.Of(m.Type), Repeat: m.Count, PresenceBit: m.PresenceBit, Tested: tested, When: when, Unless: unless,
		}
	}
	return nil
}

// suits reports whether the test can be made of that member.
func (t test) suits(on *Member) bool {
	if t.values == nil {
		return on.Count == 1 && on.Type.Kind == Bool
	}
	return on.Count == 1 && on.Type.integer()
}

func (t test) unsuited(m *memberDraft, members []*Member) error {
	var suited []string
	for _, earlier := range members[:slices.Index(members, &m.Member)] {
		if t.suits(earlier) {
			suited = append(suited, earlier.Name)
		} else if strings.EqualFold(earlier.Name, t.on) && earlier.Count == 1 && earlier.Type.integer() {
			return m.at.Errorf("%q depends on %q, which is not an earlier bool of this struct; to compare an integer, write {%s: 1}", m.Name, t.on, t.on)
		}
	}
	what := "integer"
	if t.values == nil {
		what = "bool"
	}
	return m.at.Errorf("%q depends on %q, which is not an earlier %s of this struct%s", m.Name, t.on, what, names.Hint(t.on, suited))
}

// numbers returns the test's values as a codec reads them.
func (t test) numbers(of *Type) ([]uint64, error) {
	if t.values == nil {
		return []uint64{1}, nil
	}
	least, most := int64(0), codec.Of(of).MaxCount()
	if of.Kind == Int {
		least = -most - 1
	}
	numbers := make([]uint64, len(t.values))
	for i, v := range t.values {
		if int64(v) < least || int64(v) > most {
			return nil, fmt.Errorf("whose type %s cannot hold %d", of.Name, v)
		}
		numbers[i] = uint64(v)
	}
	return numbers, nil
}
