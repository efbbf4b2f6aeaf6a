package schema

import (
	"strings"

	"repprof/internal/names"
)

// index finds a schema's declarations by name, as spelt and in lower case.
type index struct {
	classes   map[string]*Class
	structs   map[string]*Struct
	instances []instance // the one that wins comes first
	objects   map[objectKey]*Class
}

type instance struct {
	pattern string
	class   *Class
}

func lookUp[T any](byName map[string]*T, name string) *T {
	if found := byName[name]; found != nil {
		return found
	}
	return byName[strings.ToLower(name)]
}

// Class returns the class with that name, or nil. Names ignore case.
func (s *Schema) Class(name string) *Class { return lookUp(s.index.classes, name) }

// Struct returns the struct with that name, or nil.
func (s *Schema) Struct(name string) *Struct { return lookUp(s.index.structs, name) }

// Instance returns the class of a stably named object, or nil. The last
// instances pattern that matches wins.
func (s *Schema) Instance(objectName string) *Class {
	objectName = strings.ToLower(objectName)
	for _, i := range s.index.instances {
		if names.Match(i.pattern, objectName) {
			return i.class
		}
	}
	return nil
}

// WithTagBits returns s with fast tags of that width, sharing its classes. Another
// width means another list of tags, so their names are dropped. A width of 0 changes nothing.
func (s *Schema) WithTagBits(bits int) *Schema {
	if bits == 0 || s.Tags.Fast && s.Tags.Bits == bits {
		return s
	}
	changed := *s
	changed.Tags.Fast, changed.Tags.Bits = true, bits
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
