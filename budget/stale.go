package budget

import (
	"fmt"
	"slices"
	"strings"

	"repprof/decode/profile"
	"repprof/internal/units"
	"repprof/replication/schema"
)

// Where the schema is known to be wrong, even the bits that were read may have
// another name. No figure bounds that, so no rule that concerns them can pass.

// doubtSchema reports each fault of the schema that concerns a rule, and whether there was any.
func (c *checker) doubtSchema(r *rule) bool {
	before := len(c.results)
	add := func(subject, source string, place profile.Place, format string, args ...any) {
		c.results = append(c.results, Result{
			Status: Unsure, Rule: r.String(), Line: r.line, Check: "schema", Subject: subject,
			Message: fmt.Sprintf(format, args...), Place: place, Source: source,
		})
	}
	for _, m := range c.now.mismatches(r) {
		add(m.Class, m.Source, m.First, "There is a schema mismatch in %s, which the rule cannot see into: %s. Bring the schema up to date.",
			units.Plural(m.Blocks, "block"), strings.TrimSuffix(m.Detail, "."))
	}
	measures := c.hasTraffic() && slices.ContainsFunc(r.limits, func(l limit) bool { return l.measure != maxDeclaredSize })
	declares := r.limitsDeclared()
	for _, m := range c.now.Incomplete {
		if measures && c.now.spoilsTraffic(r, m) || declares && m.Kind == classRule && r.selector != structRule && c.now.concerns(r, c.now.class(m.Name)) {
			add(m.Name, m.Source, profile.Place{}, "The schema marks this %s as incomplete: %s. Complete it in an overlay, with incomplete: false.",
				m.Kind, strings.TrimSuffix(m.Reason, "."))
		}
	}
	if measures && r.selector == structRule {
		for _, s := range c.now.match(r, maxSize) {
			declared := c.now.find(true, structRule, s.name)
			if declared == nil {
				continue
			}
			if m := c.now.opaqueMember(declared.declared); m != nil {
				add(s.name, m.Source, profile.Place{}, "It holds %s, which is opaque, so an update with that cannot be measured. Describe it in the schema, or limit the property.", m.Name)
			}
		}
	}
	return len(c.results) > before
}

// mismatches lists those of the classes that a rule concerns.
func (c *catalog) mismatches(r *rule) (list []profile.Mismatch) {
	for _, m := range c.Mismatches {
		if r.selector == structRule && slices.ContainsFunc(m.Structs, r.matches) || r.selector != structRule && c.concerns(r, c.class(m.Class)) {
			list = append(list, m)
		}
	}
	return list
}

// spoilsTraffic reports whether an incomplete class or struct may have misnamed what a rule measures.
func (c *catalog) spoilsTraffic(r *rule, m profile.Incomplete) bool {
	var holders []site
	if m.Kind == structRule {
		if r.selector == structRule && r.matches(m.Name) {
			return true
		}
		holders = c.sites(structRule, m.Name)
	} else {
		holders = []site{{class: c.class(m.Name)}}
	}
	for _, at := range holders {
		for _, k := range c.classOrder {
			if k.largestBlock == 0 || !k.is(at.class) {
				continue
			}
			// A field has its own length, so one that lacks a member moves nothing else.
			if at.declared != nil && isField(at.declared) {
				if c.concernsDeclaration(r, k, at.declared) {
					return true
				}
			} else if c.concerns(r, k) {
				return true
			}
		}
	}
	return false
}

// concerns reports whether a rule matches a class, or anything that it has or may have.
func (c *catalog) concerns(r *rule, k *class) bool {
	switch r.selector {
	case connectionRule, actorRule, categoryRule:
		return false
	case classRule:
		return r.matches(k.name) || slices.ContainsFunc(c.inferredAs(k), func(parent *class) bool { return r.matches(parent.name) })
	}
	// Nothing of the class may have been read, so what it declares counts too.
	if slices.ContainsFunc(k.inherited(), func(s *subject) bool { return c.concernsDeclaration(r, k, s.declared) }) {
		return true
	}
	if r.selector == structRule {
		return false
	}
	classPattern, _, _ := cutClass(r.pattern)
	sent := func(s *subject) bool { return s.class == k && r.matches(s.name) }
	return matchName(classPattern, k.name) && (classPattern != "*" || r.matches(k.name+".") || c.isIncomplete(k)) ||
		slices.ContainsFunc(c.measured[r.selector], sent)
}

// isIncomplete reports whether a class may have a declaration of any name that the schema lacks.
func (c *catalog) isIncomplete(k *class) bool {
	return slices.ContainsFunc(c.Incomplete, func(m profile.Incomplete) bool { return m.Kind == classRule && k.is(c.class(m.Name)) })
}

func (c *catalog) concernsDeclaration(r *rule, k *class, size *schema.Size) bool {
	if r.selector == structRule {
		return c.holds(size, func(m *schema.Size) bool { return m.Struct != "" && r.matches(m.Struct) })
	}
	return r.selector == selectorOf(size.Kind) && (r.matches(k.name+"."+size.Name) || r.matches(size.Class+"."+size.Name) && !size.Stock)
}

// disproof says how the traffic passes a declared size, or is empty if it does not.
// The engine knows nothing of max_items and max_length, so they can be wrong.
func (c *catalog) disproof(r *rule, declared *subject) (doubt string, place profile.Place) {
	// A replay has other framing.
	if c.Source.Kind == profile.SourceReplay {
		return "", place
	}
	size := declared.declared
	largest := size.MaxBits
	look := func(s *subject) {
		for _, d := range bothWays {
			if s != nil && s.usage[d] != nil && s.usage[d].MaxBits > largest {
				largest, place = s.usage[d].MaxBits, s.usage[d].Largest
			}
		}
	}
	if r.selector == structRule {
		look(c.find(false, structRule, declared.name))
	}
	for _, k := range c.classOrder {
		if k.known && r.selector != structRule && c.declaration(k, r.selector, size.Name) == size {
			look(c.find(false, r.selector, k.name+"."+size.Name))
		}
	}
	if largest == size.MaxBits {
		return "", place
	}
	sent, allowed := describeBoth(float64(largest), float64(size.MaxBits), unitBits)
	return fmt.Sprintf("The schema allows %s, yet the recording has an update of %s. Raise max_items or max_length, or bring the schema up to date.", allowed, sent), place
}

// incompleteIn lists what a schema marks.
func incompleteIn(s *schema.Schema) (list []profile.Incomplete) {
	for _, k := range s.Classes {
		if k.Incomplete != "" {
			list = append(list, profile.Incomplete{Kind: classRule, Name: k.Name, Reason: k.Incomplete, Source: k.Source})
		}
	}
	for _, st := range s.Structs {
		if st.Incomplete != "" {
			list = append(list, profile.Incomplete{Kind: structRule, Name: st.Name, Reason: st.Incomplete, Source: st.Source})
		}
	}
	return list
}
