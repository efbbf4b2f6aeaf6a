package schema

// index finds a schema's declarations by name.
type index struct {
	classes map[string]*Class
	structs map[string]*Struct
}

// Class returns the class with that name, or nil.
func (s *Schema) Class(name string) *Class { return s.index.classes[name] }

// Struct returns the struct with that name, or nil.
func (s *Schema) Struct(name string) *Struct { return s.index.structs[name] }
