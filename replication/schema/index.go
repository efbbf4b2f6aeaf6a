package schema

import (
	"cmp"
	"strings"

	"repprof/internal/engine"
	"repprof/internal/names"
)

// index finds a schema's declarations by name, as spelt and in lower case.
type index struct {
	// What it was compiled from.
	files   *Set
	release engine.Release

	classes   map[string]*Class
	structs   map[string]*Struct
	instances []instance          // those with a wildcard; the one that wins comes first
	exact     map[string]instance // the others
	objects   map[objectKey]*Class
	// Most schemas have no class that goes by its path, and no instance that goes by its owner.
	hasPaths, hasOwners bool
}

type instance struct {
	pattern string
	class   *Class
	rank    int // the highest wins
}

// addInstance takes patterns in falling rank.
func (x *index) addInstance(i instance) {
	if strings.Contains(i.pattern, "*") {
		x.instances = append(x.instances, i)
	} else if x.exact[i.pattern].class == nil {
		x.exact[i.pattern] = i
		x.hasOwners = x.hasOwners || strings.Contains(i.pattern, ".")
	}
}

func lookUp[T any](byName map[string]*T, name string) *T {
	if found := byName[name]; found != nil {
		return found
	}
	return byName[strings.ToLower(name)]
}

// Class returns the class with that name, or nil. Names ignore case.
func (s *Schema) Class(name string) *Class { return lookUp(s.index.classes, name) }

// ClassIn is Class for one whose package is known, such as "/Game/Doors/BP_Door".
// Blueprints that share a name are declared by their paths, and only it finds those.
func (s *Schema) ClassIn(packageName, name string) *Class {
	if !s.index.hasPaths {
		return s.Class(name)
	}
	return cmp.Or(s.Class(packageName+"."+name), s.Class(name))
}

// Struct returns the struct with that name, or nil.
func (s *Schema) Struct(name string) *Struct { return lookUp(s.index.structs, name) }

// Instance returns the class of a stably named object, or nil. The last
// instances pattern that matches wins. "Owner.Name" asks for the sub-object
// of that class, and only the same words match it.
func (s *Schema) Instance(objectName string) *Class {
	objectName = strings.ToLower(objectName)
	exact := s.index.exact[objectName]
	if strings.Contains(objectName, ".") {
		return exact.class
	}
	for _, i := range s.index.instances {
		if i.rank > exact.rank && names.Match(i.pattern, objectName) {
			return i.class
		}
	}
	return exact.class
}

// InstanceIn is Instance for a sub-object of an actor of that class, which may be nil.
// An "Owner.Name" of the class or of its nearest ancestor wins over any other pattern.
func (s *Schema) InstanceIn(owner *Class, objectName string) *Class {
	for ; owner != nil && s.index.hasOwners; owner = owner.Parent {
		if k := s.Instance(owner.Name + "." + objectName); k != nil {
			return k
		}
	}
	return s.Instance(objectName)
}

// WithTagBits returns s with fast tags of that width, sharing its classes. Another
// width means another list of tags, so their names are dropped. A width of 0 changes nothing.
func (s *Schema) WithTagBits(bits int) *Schema {
	if bits == 0 || s.Tags.Fast && s.Tags.Bits == bits && !s.Tags.BitsAssumed {
		return s
	}
	changed := *s
	changed.Tags.Fast, changed.Tags.Bits, changed.Tags.BitsAssumed = true, bits, false
	if bits != s.Tags.Bits {
		changed.Tags.Names = nil
	}
	return &changed
}

// Is reports whether the class, or one of its ancestors, has that name.
func (c *Class) Is(name string) bool {
	for ; c != nil; c = c.Parent {
		if strings.EqualFold(c.Name, name) {
			return true
		}
	}
	return false
}
