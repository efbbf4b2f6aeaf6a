package budget

import (
	"cmp"
	"slices"
	"strings"

	"repprof/decode/profile"
	"repprof/internal/names"
	"repprof/replication/schema"
)

// A subject is one thing that a rule can match.
type subject struct {
	name, source string
	usage        map[profile.Direction]*profile.Usage // nil where nothing was sent
	classes      []string                             // whose blocks carry it
	class        *class                               // of a row, a class or an actor
	field        string                               // a row's property or RPC
	// estimatedBits is the part of a row that may be another's.
	estimatedBits int64
	whole         string // the flattened property that it is a member of

	// Its parts come from one of these.
	members    []profile.Member
	rows       []*profile.Cost
	actors     []*profile.Actor
	connection *profile.Connection
	declared   *schema.Size

	fastArray *profile.Cost // its own row, if it is one
}

// A catalog lists what one profile offers to the rules.
type catalog struct {
	*profile.Profile
	measured, declared map[string][]*subject // by selector
	byName             map[subjectKey]*subject
	classes            map[string]*class // by their names in lower case
	classOrder         []*class

	// These are filled on demand.
	unread  map[string][]*unread // by selector
	sitesOf map[subjectKey][]site
}

type subjectKey struct {
	declared       bool
	selector, name string
}

func newCatalog(p *profile.Profile) *catalog {
	c := &catalog{
		Profile: p, measured: map[string][]*subject{}, declared: map[string][]*subject{}, byName: map[subjectKey]*subject{},
		classes: map[string]*class{}, unread: map[string][]*unread{}, sitesOf: map[subjectKey][]site{},
	}
	c.addClasses()
	for i := range p.Structs {
		st := &p.Structs[i]
		for _, d := range bothWays {
			s := c.sent(structRule, st.Name, d, st.Usage(d))
			s.source, s.members, s.classes = st.Source, st.Members, st.Classes
		}
	}
	for i := range p.Classes {
		k := &p.Classes[i]
		s := c.sent(classRule, k.Name, k.Direction, &k.Usage)
		s.source, s.class = k.Source, c.class(k.Name)
	}
	for i := range p.Actors {
		a := &p.Actors[i]
		s := c.sent(actorRule, a.Class, a.Direction, &a.Usage)
		s.class, s.actors = c.class(a.Class), append(s.actors, a)
		s.source = s.class.source
	}
	c.addCategories()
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
		if size.Class != "" {
			k := c.class(size.Class)
			k.declared, k.own = true, append(k.own, s)
		}
	}
	return c
}

// addCategories gives every category a subject, since one that was never sent is measured as 0.
func (c *catalog) addCategories() {
	if !c.measures(categoryRule) {
		return
	}
	for _, name := range categories {
		for _, d := range bothWays {
			usage := c.Traffic(d).ByCategory[name]
			c.sent(categoryRule, name, d, &usage).usage[d] = &usage
		}
	}
}

// measures reports whether the profile has the figures for a selector, which an old one may not.
func (c *catalog) measures(selector string) bool {
	switch selector {
	case categoryRule:
		return len(c.Totals.Down.ByCategory)+len(c.Totals.Up.ByCategory) > 0
	case actorRule:
		return len(c.Actors) > 0 || c.Totals.BlockPayloadBits == 0
	}
	return true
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
	if row.Kind == profile.KindUnattributed || row.Name == profile.StateRow {
		return
	}
	s := c.sent(selectorOf(string(row.Kind)), row.Subject(), row.Direction, &row.Usage)
	s.source, s.members, s.classes = row.Source, row.Members, []string{row.Class}
	s.class, s.field, s.estimatedBits = c.class(row.Class), cmp.Or(row.Property, row.Name), row.EstimatedBits
	if row.Kind == profile.KindFastArray {
		s.fastArray = row
	}
	if row.Property == "" {
		return
	}
	if whole := c.find(false, propertyRule, row.Class+"."+row.Property); whole != nil && whole != s {
		s.whole, whole.rows = whole.name, append(whole.rows, row)
		whole.estimatedBits += row.EstimatedBits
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
		if c.selects(r, s, s.name) && (s.whole == "" || !c.selects(r, s, s.whole)) {
			found = append(found, s)
		}
	}
	return found
}

// selects reports whether a rule matches a name of s, under its own class or one that it is inferred to be.
func (c *catalog) selects(r *rule, s *subject, name string) bool {
	return r.matches(name) || s.class != nil && slices.ContainsFunc(c.inferredAs(s.class), func(k *class) bool {
		return r.matches(k.name + name[min(len(s.class.name), len(name)):])
	})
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
	class, field, _ := cutClass(r.pattern)
	for _, heir := range c.classOrder {
		if !matchName(class, heir.name) {
			continue
		}
		for _, s := range heir.inherited() {
			if selectorOf(s.declared.Kind) == r.selector && matchName(field, s.declared.Name) && !slices.Contains(own, s) {
				own = append(own, s)
			}
		}
	}
	return own
}

// unmatched explains why a rule selects nothing.
func (c *catalog) unmatched(r *rule, m *measure) string {
	where, subjects := "was sent", c.measured
	if m == maxDeclaredSize {
		where, subjects = "is in the schema", c.declared
	}
	if m != maxDeclaredSize && c.Iris.Connections > 0 && slices.Contains([]string{structRule, propertyRule, rpcRule}, r.selector) {
		return "Iris sends no names of structs, properties or RPCs, so nothing in the traffic matches. " + irisCure
	}
	message := "No " + strings.Replace(r.selector, "rpc", "RPC", 1) + " of that name " + where
	var known []string
	for _, s := range subjects[r.selector] {
		if _, field, ok := cutClass(s.name); ok && r.matches(field) {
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
