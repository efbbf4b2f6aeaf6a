package schema

import "cmp"

// defaults are the bounds of every array and text that has none of its own.
type defaults struct{ maxItems, maxLength *int }

// maxBound is the largest max_items or max_length.
const maxBound = 1 << 24

func readDefaults(v value) defaults {
	r := v.Record("max_items", "max_length")
	return defaults{optionalInt(r.Get("max_items"), 1, maxBound), optionalInt(r.Get("max_length"), 1, maxBound)}
}

// applyDefaults bounds a member whose type is resolved.
func (c *compiler) applyDefaults(m *Member) {
	t := m.Type
	if t.Elem != nil && c.defaults.maxItems != nil {
		m.MaxItems = cmp.Or(m.MaxItems, *c.defaults.maxItems)
	}
	for t.Elem != nil {
		t = t.Elem
	}
	if c.isText(t) && c.defaults.maxLength != nil {
		m.MaxLength = cmp.Or(m.MaxLength, *c.defaults.maxLength)
	}
}

// isText reports whether only a max_length bounds the type.
func (c *compiler) isText(t *Type) bool {
	switch t.Kind {
	case String, Name, Text, UniqueNetID:
		return true
	case Tag, TagContainer:
		return !c.Tags.Fast && len(c.Tags.Names) == 0
	}
	return false
}
