package asset

import (
	"fmt"
	"strconv"
	"strings"
)

// The flags of a property.
const (
	propertyNet       = 0x20
	propertyParameter = 0x80
	propertyReturned  = 0x400
	propertyNotSent   = 0x8000_0000
)

// conditionNames are the entries of ELifetimeCondition. Forks give 14 meanings of their own.
var conditionNames = []string{
	"COND_None", "COND_InitialOnly", "COND_OwnerOnly", "COND_SkipOwner", "COND_SimulatedOnly", "COND_AutonomousOnly",
	"COND_SimulatedOrPhysics", "COND_InitialOrOwner", "COND_Custom", "COND_ReplayOrOwner", "COND_ReplayOnly",
	"COND_SimulatedOnlyNoReplay", "COND_SimulatedOrPhysicsNoReplay", "COND_SkipReplay", 15: "COND_Never",
}

// entryName returns the name of an enum's value, or else the number.
func entryName(entries []string, n uint8) string {
	if int(n) < len(entries) && entries[n] != "" {
		return entries[n]
	}
	return strconv.Itoa(int(n))
}

// An unknownKind ends a list of properties, since they are stored without their lengths.
type unknownKind struct{ property, kind string }

func (u *unknownKind) Error() string {
	return fmt.Sprintf("%.80s is of an unknown kind, %.80s", u.property, u.kind)
}

func kindOf(propertyClass string) string {
	return strings.TrimSuffix(strings.ToLower(propertyClass), "property")
}

// inlineProperty reads a property as it is stored from 4.25 on.
func (r *reader) inlineProperty(depth int) Property {
	class := r.name()
	p := Property{Name: r.name(), Type: Type{Kind: kindOf(class)}}
	r.skip(4) // object flags
	if r.bool32() {
		for range r.count(nameBytes + 4) { // metadata
			r.skip(nameBytes)
			r.skipString()
		}
	}
	p.Count = int(r.i32())
	r.skip(4) // size in memory
	p.flags, p.index = r.u64(), int(r.u16())
	r.nameRef() // the notify function
	p.Condition = entryName(conditionNames, r.u8())
	if r.checkProperty(p, depth); r.err != nil {
		return p
	}
	switch p.Type.Kind {
	case "int", "int8", "int16", "int64", "uint16", "uint32", "uint64", "float", "double", "str", "utf8str", "ansistr", "name", "text":
	case "bool":
		r.skip(6)
	case "byte", "struct":
		p.Type.Of = r.pkg.path(r.ref())
	case "enum":
		p.Type.Of = r.pkg.path(r.ref())
		r.inlineProperty(depth + 1)
	case "object", "objectptr", "weakobject", "lazyobject", "softobject", "interface",
		"delegate", "multicastdelegate", "multicastinlinedelegate", "multicastsparsedelegate":
		r.ref()
	case "class", "classptr", "softclass":
		r.ref()
		r.ref()
	case "array", "set", "optional":
		p.Type.Elem = new(r.inlineProperty(depth + 1).Type)
	case "map":
		r.inlineProperty(depth + 1)
		r.inlineProperty(depth + 1)
	case "fieldpath":
		r.nameRef()
	default:
		r.err = &unknownKind{p.Name, class}
	}
	return p
}

func (r *reader) checkProperty(p Property, depth int) {
	switch {
	case p.Count < 1:
		r.failf("%.60q has %d elements", p.Name, p.Count)
	case depth > maxNesting:
		r.failf("the type of %.60q is nested deeper than the limit of %d", p.Name, maxNesting)
	}
}

// exportedProperty reads a property as it is stored before 4.25: as an export whose class is its kind.
func (r *reader) exportedProperty(export ref, depth int) Property {
	own, _ := r.pkg.openField(export)
	p := Property{Name: r.pkg.nameOf(export), Type: Type{Kind: kindOf(r.pkg.className(export))}}
	p.Count, p.flags = int(own.i32()), own.u64()
	own.nameRef() // the notify function
	if r.pkg.version.hasConditions() {
		p.Condition = entryName(conditionNames, own.u8())
	}
	if own.checkProperty(p, depth); own.err == nil {
		switch p.Type.Kind {
		case "byte", "enum", "struct":
			p.Type.Of = r.pkg.path(own.ref())
		case "array":
			p.Type.Elem = new(own.exportedProperty(own.ref(), depth+1).Type)
		case "assetobject":
			p.Type.Kind = "softobject"
		case "assetclass":
			p.Type.Kind = "softclass"
		}
	}
	r.adopt(&own.reader)
	return p
}

// A field is an open class, function, struct, enum or exported property.
type field struct {
	reader
	next ref // its next sibling, where children are a linked list
}

func (p *pkg) openField(export ref) (*field, tags) {
	r, ts := p.openObject(export)
	f := &field{reader: *r}
	if !p.version.hasChildArrays() {
		f.next = f.ref()
	}
	return f, ts
}

// A body is what classes, functions and structs share.
type body struct {
	super      ref
	properties []Property
	functions  []ref
}

func (f *field) body() body {
	b := body{super: f.ref()}
	for _, child := range f.children() {
		switch class := f.pkg.className(child); {
		case f.err != nil:
		case class == "function":
			b.functions = append(b.functions, child)
		case strings.HasSuffix(class, "property"):
			b.properties = append(b.properties, f.exportedProperty(child, 0))
		}
	}
	if f.pkg.version.hasInlineProperties() {
		const leastProperty = 51
		for n := f.count(leastProperty); n > 0 && f.err == nil; n-- {
			b.properties = append(b.properties, f.inlineProperty(0))
		}
	}
	f.skip(4) // the bytecode's size in memory
	f.skip(int64(f.i32()))
	return b
}

func (f *field) children() (list []ref) {
	if f.pkg.version.hasChildArrays() {
		return f.refs()
	}
	for child := f.ref(); child != null && f.err == nil; {
		if list = append(list, child); len(list) > len(f.pkg.exports) {
			f.failf("the list of members is a loop")
		}
		sibling, _ := f.pkg.openField(child)
		f.adopt(&sibling.reader)
		child = sibling.next
	}
	return list
}
