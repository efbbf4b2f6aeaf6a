package budget

import (
	"fmt"
	"slices"
	"strings"

	"repprof/decode/profile"
	"repprof/replication/schema"
)

// doubtHidden reports each class in which an opaque property left enough unread
// to break a limit that what was read keeps. The figures are those of subjects.
func (c *checker) doubtHidden(r *rule, l limit, subjects []*subject, figures []figure) {
	// A class's and a connection's figures count what is unread too.
	if r.selector == classRule || r.selector == connectionRule || l.measure == maxDeclaredSize {
		return
	}
	for _, row := range c.now.opaque {
		unread := l.of(c.now.Profile, r, &subject{usage: map[profile.Direction]*profile.Usage{row.Direction: &row.Usage}})
		read, sent := 0.0, false
		for i, s := range subjects {
			if figures[i].direction == row.Direction && slices.Contains(s.classes, row.Class) {
				read, sent = max(read, figures[i].value), true
			}
		}
		most := unread.value
		if l.timed {
			most += read
		}
		// The declarations do not say which way an RPC goes.
		if unread.doubt != "" || read > l.number || most <= l.number || r.selector == rpcRule && !sent {
			continue
		}
		if opaque := c.now.hider(r, row.Class); opaque != nil {
			worst, allowed := describeBoth(most, l.number, l.unit)
			c.results = append(c.results, Result{
				Status: Unsure, Rule: r.String(), Line: l.line, Check: l.key, Subject: row.Class, Place: unread.place, Source: opaque.Source,
				Message: fmt.Sprintf("An opaque value, as in %s.%s, hides the rest of its block, so the %s may be up to %s, against a limit of %s. Describe it in the schema, or limit the class.",
					opaque.Class, opaque.Name, l.noun, worst, allowed),
			})
		}
	}
}

func isOpaque(m *schema.Size) bool { return m.Type == "opaque" || m.Type == "array<opaque>" }

// hider returns the last opaque property of a class that can hide something which
// the rule matches, or nil. A block has its properties in order, and then its fields.
func (c *catalog) hider(r *rule, class string) (found *schema.Size) {
	var opaque *schema.Size
	var fields []*schema.Size
	for _, s := range slices.Concat(c.inherited(propertyRule, class), c.inherited(rpcRule, class)) {
		size := s.declared
		if size.Kind != string(profile.KindProperty) || size.Type == "delta" {
			fields = append(fields, size)
			continue
		}
		if c.holds(size, isOpaque, map[string]bool{}) {
			opaque = size
		}
		if c.concerns(r, class, size) {
			found = opaque
		}
	}
	if slices.ContainsFunc(fields, func(size *schema.Size) bool { return c.concerns(r, class, size) }) {
		return opaque
	}
	return found
}

// concerns reports whether a rule matches a declaration of a class, or a part of it.
func (c *catalog) concerns(r *rule, class string, size *schema.Size) bool {
	if r.selector == structRule {
		return c.holds(size, func(m *schema.Size) bool { return m.Struct != "" && r.matches(m.Struct) }, map[string]bool{})
	}
	name := class + "." + size.Name
	return r.selector == selectorOf(size.Kind) && (r.matches(name) || slices.ContainsFunc(c.measured[r.selector], func(s *subject) bool {
		return strings.EqualFold(s.whole, name) && r.matches(s.name)
	}))
}

// holds reports whether a declaration is wanted, or has such a member at any depth.
func (c *catalog) holds(size *schema.Size, wanted func(*schema.Size) bool, seen map[string]bool) bool {
	if wanted(size) {
		return true
	}
	members := size.Members
	if inner := c.find(true, structRule, size.Struct); inner != nil && !seen[size.Struct] {
		seen[size.Struct], members = true, inner.declared.Members
	}
	return slices.ContainsFunc(members, func(m schema.Size) bool { return c.holds(&m, wanted, seen) })
}

// disproof says how the traffic passes a declared size, or is empty if it does not.
// The engine knows nothing of max_items and max_length, so they can be wrong.
func (c *catalog) disproof(r *rule, declared *subject) (doubt string, place profile.Place) {
	// A replay has other framing.
	if c.Source.Kind == profile.SourceReplay {
		return "", place
	}
	most, largest := declared.declared.MaxBits, declared.declared.MaxBits
	look := func(name string, counts func() bool) {
		if s := c.find(false, r.selector, name); s != nil {
			for _, d := range []profile.Direction{profile.Down, profile.Up} {
				if u := s.usage[d]; u != nil && u.MaxBits > largest && counts() {
					largest, place = u.MaxBits, u.Largest
				}
			}
		}
	}
	if r.selector == structRule {
		look(declared.name, func() bool { return true })
	}
	for _, k := range c.Classes {
		if k.Known && r.selector != structRule {
			look(k.Name+"."+declared.declared.Name, func() bool { return slices.Contains(c.inherited(r.selector, k.Name), declared) })
		}
	}
	if largest == most {
		return "", place
	}
	sent, allowed := describeBoth(float64(largest), float64(most), unitBits)
	return fmt.Sprintf("The schema allows %s, yet the recording has an update of %s. Raise max_items or max_length, or bring the schema up to date.", allowed, sent), place
}
