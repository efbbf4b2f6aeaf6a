package schema

import (
	"fmt"
	"math"
	"math/bits"
	"slices"
	"strconv"
	"strings"

	"repprof/internal/codec"
	"repprof/internal/wire"
)

var builtins = []Type{
	{Kind: Bool, Name: "bool", Bits: 1}, {Kind: Bool, Name: "bool32", Bits: 32},
	{Kind: Int, Name: "int8", Bits: 8}, {Kind: Int, Name: "int16", Bits: 16},
	{Kind: Int, Name: "int32", Bits: 32}, {Kind: Int, Name: "int64", Bits: 64},
	{Kind: Uint, Name: "uint8", Bits: 8}, {Kind: Uint, Name: "uint16", Bits: 16},
	{Kind: Uint, Name: "uint32", Bits: 32}, {Kind: Uint, Name: "uint64", Bits: 64},
	{Kind: Float, Name: "float", Bits: 32}, {Kind: Float, Name: "double", Bits: 64}, {Kind: Float, Name: "real"},
	{Kind: String, Name: "string"}, {Kind: Name, Name: "name"}, {Kind: Text, Name: "text"},
	{Kind: Object, Name: "object"}, {Kind: Packed, Name: "packed"},
	{Kind: Opaque, Name: "opaque"}, {Kind: Delta, Name: "delta"}, {Kind: Instanced, Name: "instanced"},
	{Kind: Vector, Name: "Vector"},
	{Kind: Quantized, Name: "Vector_NetQuantize", Scale: 1},
	{Kind: Quantized, Name: "Vector_NetQuantize10", Scale: 10},
	{Kind: Quantized, Name: "Vector_NetQuantize100", Scale: 100},
	{Kind: Normal, Name: "Vector_NetQuantizeNormal", Bits: 48},
	{Kind: Rotator, Name: "Rotator"}, {Kind: RepMovement, Name: "RepMovement"},
	{Kind: Tag, Name: "GameplayTag"}, {Kind: TagContainer, Name: "GameplayTagContainer"},
	{Kind: UniqueNetID, Name: "UniqueNetId"},
}

// maxBits bounds bits(N) at the size of the largest stock bunch.
const maxBits = 65536 * 8

// custom reports whether the type is a custom delta, which is sent as a field.
func (t *Type) custom() bool { return t.Kind == FastArray || t.Kind == Delta }

// flattened reports whether each member of the type has handles of its own.
func (t *Type) flattened() bool { return t.Kind == Composite && !t.Struct.NetSerialize }

func tooDeep(at ref) error {
	return at.Errorf("structs and arrays are nested deeper here than the limit of %d", maxNesting)
}

// resolveType reads a type's name. Only a class's own property can be a custom
// delta; anywhere else the engine sends a fast array as a plain one.
func (c *compiler) resolveType(r ref, property bool, depth int) (*Type, error) {
	r.name = strings.TrimSpace(r.name)
	if depth > maxNesting {
		return nil, tooDeep(r)
	}
	if !property {
		if item, ok := argument(r.name, "fastarray", "<", ">"); ok {
			r.name = "array<" + item + ">"
		} else if r.name == "delta" {
			r.name = "opaque"
		}
	}
	t := c.types[r.name]
	if t == nil {
		var err error
		if t, err = c.newType(r, depth); err != nil {
			return nil, err
		}
		t.bind()
		c.types[r.name] = t
	}
	if !property && t.custom() {
		return c.resolveType(ref{"opaque", r.Pos}, false, depth)
	}
	return t, nil
}

// argument returns the T of "array<T>", and the like.
func argument(name, word, open, shut string) (string, bool) {
	head, rest, _ := strings.Cut(name, open)
	rest, ok := strings.CutSuffix(rest, shut)
	return strings.TrimSpace(rest), ok && strings.EqualFold(strings.TrimSpace(head), word)
}

func (c *compiler) newType(r ref, depth int) (*Type, error) {
	if elem, ok := argument(r.name, "array", "<", ">"); ok {
		return c.arrayType(Array, "array", ref{elem, r.Pos}, depth)
	}
	if item, ok := argument(r.name, "fastarray", "<", ">"); ok {
		return c.arrayType(FastArray, "fastarray", ref{item, r.Pos}, depth)
	}
	if both, ok := argument(r.name, "list", "<", ">"); ok {
		return c.listType(r, both, depth)
	}
	if elem, ok := argument(r.name, "optional", "<", ">"); ok {
		t, err := c.listType(r, elem+", bits(1)", depth)
		if err == nil {
			t.Name = "optional<" + t.Elem.Name + ">"
		}
		return t, err
	}
	if text, ok := argument(r.name, "bits", "(", ")"); ok {
		n, err := strconv.Atoi(text)
		if err != nil || n < 1 || n > maxBits {
			return nil, r.Errorf("in %q, the width should be a whole number from 1 to %d", r.name, maxBits)
		}
		return &Type{Kind: Uint, Name: fmt.Sprintf("bits(%d)", n), Bits: n}, nil
	}
	if text, ok := argument(r.name, "int", "(", ")"); ok {
		n, err := strconv.ParseUint(text, 10, 32)
		if err != nil || n < 2 {
			return nil, r.Errorf("in %q, the bound should be a whole number from 2 to %d", r.name, uint32(math.MaxUint32))
		}
		return &Type{Kind: Ranged, Name: fmt.Sprintf("int(%d)", n), Max: n}, nil
	}
	return c.namedType(r)
}

// namedType lets a game have a struct called Text beside the type text, and
// declare an engine type such as RepMovement again.
func (c *compiler) namedType(r ref) (*Type, error) {
	s, e := c.structs.byID[r.id()], c.enums.byID[r.id()]
	builtin := slices.IndexFunc(builtins, func(t Type) bool { return strings.EqualFold(t.Name, r.name) })
	switch {
	case s != nil && (builtin < 0 || s.Name == r.name):
		if e != nil {
			return nil, r.Errorf("%q is both a struct (%s) and an enum (%s)", r.name, s.at.Pos, e.Pos)
		}
		t := &Type{Kind: Composite, Name: s.Name, Struct: &s.Struct}
		err := c.resolveStruct(s, r)
		c.shapes[t] = s.shape
		return t, err
	case e != nil && (builtin < 0 || e.name == r.name):
		largest := uint64(e.max)
		if c.NetVersion < wire.VersionEnumMax && !e.class && largest > 0 && largest <= 256 {
			largest--
		}
		return &Type{Kind: Enum, Name: e.name, Bits: bits.Len64(largest), Max: uint64(e.max)}, nil
	case builtin >= 0:
		t := builtins[builtin]
		switch dialect := wire.Stock(c.NetVersion); t.Name {
		case "real":
			t.Bits = dialect.RealBits()
		case "Vector":
			t.Bits = 3 * dialect.RealBits()
		}
		return &t, nil
	}
	return nil, r.Errorf("unknown type %q%s", r.name, c.typeHint(r.name))
}

func (c *compiler) typeHint(name string) string {
	known := slices.Concat(c.structs.names, c.enums.names)
	for _, t := range builtins {
		known = append(known, t.Name)
	}
	if _, elem, ok := strings.Cut(name, "<"); ok {
		elem = strings.TrimSuffix(elem, ">")
		known = append(known, "array<"+elem+">", "fastarray<"+elem+">", "list<"+elem+">", "optional<"+elem+">")
	}
	if right := map[string]string{"int": "int32", "byte": "uint8", "FString": "string", "FName": "name", "FText": "text"}[name]; right != "" {
		return fmt.Sprintf("; did you mean %q?", right)
	}
	if c.classes.byID[strings.ToLower(name)] != nil {
		return "; a pointer to an object of any class has the type object"
	}
	if h := hint(name, known); h != "" {
		return h
	}
	return "; declare it under structs or enums, or use opaque"
}

func (c *compiler) arrayType(kind Kind, word string, elem ref, depth int) (*Type, error) {
	e, err := c.resolveType(elem, false, depth+1)
	if err != nil {
		return nil, err
	}
	if kind == FastArray && e.Kind != Composite {
		return nil, elem.Errorf("the items of a fast array should be a struct, not %s", e.Name)
	}
	t := &Type{Kind: kind, Name: word + "<" + e.Name + ">", Elem: e}
	if c.shapes[t] = (shape{depth: c.shapes[e].depth + 1}); c.shapes[t].depth > maxNesting {
		return nil, tooDeep(elem)
	}
	if !e.flattened() {
		t.Handles = []Handle{{Type: e}}
		return t, nil
	}
	t.Handles = c.flatten(nil, "", nil, e.Struct.Members)
	return t, c.checkRoom(elem)
}

// listType takes the "T, N" of list<T, N>.
func (c *compiler) listType(r ref, both string, depth int) (*Type, error) {
	comma := strings.LastIndexByte(both, ',')
	if comma < 0 || strings.Contains(both[comma:], ">") {
		return nil, r.Errorf(`%q should give the type of the elements and that of their count, in quotes: "list<object, bits(6)>"`, r.name)
	}
	elem, err := c.resolveType(ref{both[:comma], r.Pos}, false, depth+1)
	if err != nil {
		return nil, err
	}
	count, err := c.countType(ref{both[comma+1:], r.Pos}, depth+1)
	if err != nil {
		return nil, err
	}
	t := &Type{Kind: List, Name: "list<" + elem.Name + ", " + count.Name + ">", Elem: elem}
	codec.Bind(t, &codec.Codec{Kind: codec.List, Count: codec.Of(count), Elem: codec.Of(elem)})
	c.shapes[t] = shape{depth: c.shapes[elem].depth + 1}
	if c.shapes[t].depth > maxNesting {
		return nil, tooDeep(r)
	}
	return t, nil
}

// countType resolves the type of a list's count, or of a struct's length.
func (c *compiler) countType(r ref, depth int) (*Type, error) {
	t, err := c.resolveType(r, false, depth)
	if err == nil && !t.integer() {
		err = r.Errorf("a count or a length should be an integer, such as uint8, bits(5) or packed, and not %s", t.Name)
	}
	return t, err
}

func (t *Type) integer() bool {
	return slices.Contains([]Kind{Int, Uint, Enum, Ranged, Packed}, t.Kind) && t.Bits <= 64
}
