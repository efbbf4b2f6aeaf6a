package budget

import (
	"slices"
	"strings"

	"repprof/decode/profile"
	"repprof/decode/span"
	"repprof/internal/names"
	"repprof/replication/schema"
)

// A subject is one thing that a rule can match.
type subject struct {
	name, source string
	usage        map[profile.Direction]*profile.Usage // nil where nothing was sent
	classes      []string                             // whose blocks carry it
	whole        string                               // the flattened property that it is a member of

	// Its parts come from one of these.
	members    []profile.Member
	rows       []*profile.Cost
	connection *profile.Connection
	declared   *schema.Size

	fastArray *profile.Cost // its own row, if it is one
}

// A catalog lists what one profile offers to the rules.
type catalog struct {
	*profile.Profile
	measured, declared map[string][]*subject // by selector
	byName             map[subjectKey]*subject
	opaque             []*profile.Cost // the rows of what opaque properties left unread
}

type subjectKey struct {
	declared       bool
	selector, name string
}

func newCatalog(p *profile.Profile) *catalog {
	c := &catalog{Profile: p, measured: map[string][]*subject{}, declared: map[string][]*subject{}, byName: map[subjectKey]*subject{}}
	for i := range p.Structs {
		st := &p.Structs[i]
		for _, d := range []profile.Direction{profile.Down, profile.Up} {
			s := c.sent(structRule, st.Name, d, st.Usage(d))
			s.source, s.members, s.classes = st.Source, st.Members, st.Classes
		}
	}
	for i := range p.Classes {
		k := &p.Classes[i]
		s := c.sent(classRule, k.Name, k.Direction, &k.Usage)
		s.source, s.classes = k.Source, []string{k.Name}
	}
	for i := range p.Properties {
		c.addRow(&p.Properties[i])
	}
	for i := range p.Costs {
		c.addRow(&p.Costs[i])
		if class := c.find(false, classRule, p.Costs[i].Class); class != nil {
			class.rows = append(class.rows, &p.Costs[i])
		}
	}
	for i := range p.Connections {
		conn := &p.Connections[i]
		c.sent(connectionRule, conn.ID, profile.Down, &conn.Down.Usage)
		c.sent(connectionRule, conn.ID, profile.Up, &conn.Up.Usage).connection = conn
	}
	for i := range p.Declared {
		size := &p.Declared[i]
		name := profile.Key{Class: size.Class, Name: size.Name}.Subject()
		s := &subject{name: name, source: size.Source, declared: size}
		selector := selectorOf(size.Kind)
		c.declared[selector] = append(c.declared[selector], s)
		c.byName[subjectKey{true, selector, strings.ToLower(name)}] = s
	}
	return c
}

func selectorOf(kind string) string {
	if kind == string(profile.KindFastArray) {
		return propertyRule
	}
	return kind
}

// sent adds one direction of a subject. Two rows that differ only in letter case
// or in kind stay two subjects, so that neither hides the other.
func (c *catalog) sent(selector, name string, d profile.Direction, u *profile.Usage) *subject {
	s := c.find(false, selector, name)
	if s == nil || s.usage[d] != nil {
		s = &subject{name: name, usage: map[profile.Direction]*profile.Usage{}}
		c.measured[selector] = append(c.measured[selector], s)
		c.byName[subjectKey{false, selector, strings.ToLower(name)}] = s
	}
	if u.Count > 0 || u.Bits > 0 {
		s.usage[d] = u
	}
	return s
}

func (c *catalog) addRow(row *profile.Cost) {
	if row.Kind == profile.KindUnattributed {
		if row.Name == span.ReasonOpaque {
			c.opaque = append(c.opaque, row)
		}
		return
	}
	s := c.sent(selectorOf(string(row.Kind)), row.Subject(), row.Direction, &row.Usage)
	s.source, s.members, s.classes = row.Source, row.Members, []string{row.Class}
	if row.Kind == profile.KindFastArray {
		s.fastArray = row
	}
	if row.Property == "" {
		return
	}
	if whole := c.find(false, propertyRule, row.Class+"."+row.Property); whole != nil && whole != s {
		s.whole, whole.rows = whole.name, append(whole.rows, row)
	}
}

func (c *catalog) find(declared bool, selector, name string) *subject {
	return c.byName[subjectKey{declared, selector, strings.ToLower(name)}]
}

// match returns what a rule selects for one measure.
func (c *catalog) match(r *rule, m *measure) []*subject {
	if m == maxDeclaredSize {
		return c.matchDeclared(r)
	}
	var found []*subject
	for _, s := range c.measured[r.selector] {
		if r.matches(s.name) && (s.whole == "" || !r.matches(s.whole)) {
			found = append(found, s)
		}
	}
	return found
}

// matchDeclared leaves the engine's own declarations out of a wildcard that also
// finds the game's: they are not the team's to bound.
func (c *catalog) matchDeclared(r *rule) []*subject {
	var own, stock []*subject
	for _, s := range c.declared[r.selector] {
		switch {
		case !r.matches(s.name):
		case s.declared.Stock:
			stock = append(stock, s)
		default:
			own = append(own, s)
		}
	}
	if len(own) > 0 {
		return own
	}
	if len(stock) > 0 {
		return stock
	}
	// A class may have inherited it.
	class, field, _ := strings.Cut(r.pattern, ".")
	for _, heir := range c.heirs() {
		if !names.Match(class, heir) {
			continue
		}
		for _, s := range c.inherited(r.selector, heir) {
			if names.Match(field, s.declared.Name) && !slices.Contains(own, s) {
				own = append(own, s)
			}
		}
	}
	return own
}

// heirs lists the classes that have a parent, declared or inferred.
func (c *catalog) heirs() (list []string) {
	for name := range c.Parents {
		list = append(list, name)
	}
	for _, k := range c.Classes {
		if k.Parent != "" {
			list = append(list, k.Name)
		}
	}
	slices.Sort(list)
	return slices.Compact(list)
}

// inherited lists what a class's ancestors declare, and then what it does.
func (c *catalog) inherited(selector, class string) (list []*subject) {
	family := map[string]int{class: 1} // generations back, from 1
	if i := slices.IndexFunc(c.Classes, func(k profile.Class) bool { return k.Name == class && k.Parent != "" }); i >= 0 {
		class = c.Classes[i].Parent
		family[class] = 2
	}
	for class = c.Parents[class]; class != "" && family[class] == 0; class = c.Parents[class] {
		family[class] = len(family) + 1
	}
	for _, s := range c.declared[selector] {
		if family[s.declared.Class] > 0 {
			list = append(list, s)
		}
	}
	slices.SortStableFunc(list, func(a, b *subject) int { return family[b.declared.Class] - family[a.declared.Class] })
	return list
}

// unmatched explains why a rule selects nothing.
func (c *catalog) unmatched(r *rule, m *measure) string {
	where, subjects := "was sent", c.measured
	if m == maxDeclaredSize {
		where, subjects = "is in the schema", c.declared
	}
	message := "No " + strings.Replace(r.selector, "rpc", "RPC", 1) + " of that name " + where
	var known []string
	for _, s := range subjects[r.selector] {
		if _, field, ok := strings.Cut(s.name, "."); ok && r.matches(field) {
			return message + "; did you mean \"" + s.name + "\"?"
		}
		known = append(known, s.name)
	}
	if m != maxDeclaredSize && len(c.matchDeclared(r)) > 0 {
		return message + ", although the schema has it. Make the recording use it, or set allow_missing: true."
	}
	for _, selector := range selectors {
		if !r.wildcard() && slices.ContainsFunc(subjects[selector], func(s *subject) bool { return r.matches(s.name) }) {
			return message + "; did you mean \"" + selector + ": " + r.pattern + "\"?"
		}
	}
	if hint := names.Hint(r.pattern, known); hint != "" {
		return message + hint
	}
	return message + ". If that is as it should be, set allow_missing: true."
}
