package schema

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
	if most := c.defaults.maxItems; most != nil && m.MaxItems == 0 && int64(*most) < mostItems(m.Type) {
		m.MaxItems, m.defaulted = *most, true
	}
	if most := c.defaults.maxLength; most != nil && m.MaxLength == 0 && c.isText(innermost(m.Type)) {
		m.MaxLength, m.defaulted = *most, true
	}
}

// defaultedAmong names the first member, at any depth, that only the defaults bound.
func (z *sizer) defaultedAmong(owner string, members ...*Member) string {
	for _, m := range members {
		if m.defaulted {
			return owner + "." + m.Name
		}
		s := innermost(m.Type).Struct
		if s == nil {
			continue
		}
		if _, seen := z.defaulted[s]; !seen {
			z.defaulted[s] = z.defaultedAmong(s.Name, s.Members...)
		}
		if z.defaulted[s] != "" {
			return z.defaulted[s]
		}
	}
	return ""
}

// isText reports whether only a max_length bounds the type.
func (s *Schema) isText(t *Type) bool {
	switch t.Kind {
	case String, Name, Text, UniqueNetID:
		return true
	case Tag, TagContainer:
		return !s.Tags.Fast && len(s.Tags.Names) == 0
	}
	return false
}
