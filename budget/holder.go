package budget

import (
	"slices"
	"strings"

	"repprof/decode/profile"
	"repprof/decode/span"
	"repprof/replication/schema"
)

// A site is a declared class, and one of its properties or RPCs that a rule concerns.
// For a rule on whole objects it has no declaration.
type site struct {
	class    *class
	declared *schema.Size
}

// sites lists where, by the schema, the things that a pattern matches can be sent.
func (c *catalog) sites(selector, pattern string) []site {
	key := subjectKey{selector: selector, name: pattern}
	list, listed := c.sitesOf[key]
	if listed {
		return list
	}
	classPattern, fieldPattern := splitPattern(pattern)
	isMatch := func(m *schema.Size) bool { return m.Struct != "" && matchName(pattern, m.Struct) }
	for _, k := range c.classOrder {
		switch {
		case !k.declared:
		case selector == structRule:
			for _, s := range k.own {
				if c.holds(s.declared, isMatch) {
					list = append(list, site{k, s.declared})
				}
			}
		case selector == classRule || selector == actorRule:
			if matchName(pattern, k.name) && !k.isRoot() && (selector == classRule || k.isActor()) {
				list = append(list, site{class: k})
			}
		case matchName(classPattern, k.name):
			for _, s := range k.inherited() {
				if selectorOf(s.declared.Kind) == selector && matchName(fieldPattern, s.declared.Name) {
					list = append(list, site{k, s.declared})
				}
			}
		}
	}
	c.sitesOf[key] = list
	return list
}

// splitPattern gives patterns for the class and the property of all that a rule on
// rows can match. They may match more, since * can also stand for a dot.
func splitPattern(pattern string) (class, field string) {
	class, field, dotted := cutClass(pattern)
	if !dotted {
		if start, _, wild := strings.Cut(pattern, "*"); wild {
			return start + "*", "*"
		}
		return "", ""
	}
	field, _, _ = strings.Cut(field, ".")
	field, _, _ = strings.Cut(field, "[")
	return class, field
}

// mayDerive reports whether the object of u may be of a declared class, or of a child.
func (c *catalog) mayDerive(u *unread, declared *class) bool {
	k := u.class
	switch {
	case u.owner == anyObject || u.owner == ownChannel && !declared.isActor() || k.is(declared):
		return true
	case k.known:
		return u.isSubclass() && declared.is(k)
	case k.declared || k.name == span.NoClass || k.isActor() != declared.isActor():
		return false
	}
	return !slices.ContainsFunc(k.ruledOut, func(name string) bool { return declared.is(c.class(name)) && !k.is(c.class(name)) })
}

// isSubclass reports whether a stock class, found by an object's usual name, sent more than it has.
func (u *unread) isSubclass() bool {
	return u.class.known && !u.class.isGames() && !u.loose && u.part != afterOpaque && u.part < guessedRow
}

// mayBe reports whether the object of u may be one of those that are grouped under k.
func (c *catalog) mayBe(u *unread, k *class) bool {
	switch {
	case u.class == k || u.owner == anyObject || u.owner == ownChannel && !k.isActor():
		return true
	case u.class.known:
		return u.isSubclass() && k.declared && k.is(u.class)
	}
	return u.class.objectName && k.declared && c.mayDerive(u, k)
}

// reaches reports whether u may be that property or RPC, if its object has it.
func (c *catalog) reaches(u *unread, at site) bool {
	size := at.declared
	switch {
	case size == nil:
		return u.part != insideField
	case u.direction == profile.Up && size.Kind != string(profile.KindRPC):
		return false
	}
	declarer := c.class(size.Class)
	switch u.part {
	case fieldsOnly:
		return isField(size)
	case afterHandles:
		return isField(size) || !u.class.is(declarer)
	case afterOpaque:
		return isField(size) || !c.precedesOpaque(u.class, size)
	case insideField:
		return size == u.guess
	case guessedRow:
		if size == u.guess {
			return !size.Stock || u.class.is(at.class)
		}
		// Relatives read the row alike. Any other class that fits reads it as something else.
		guessed := c.class(u.guess.Class)
		return isField(size) == isField(u.guess) && !at.class.is(guessed) && !guessed.is(at.class)
	}
	return true
}

func (c *catalog) precedesOpaque(k *class, size *schema.Size) bool {
	opaque, all := c.firstOpaque(k), k.inherited()
	index := func(size *schema.Size) int {
		return slices.IndexFunc(all, func(s *subject) bool { return s.declared == size })
	}
	return index(size) >= 0 && index(size) < index(opaque)
}

// mayDeclareAgain reports whether u may be a declaration that the schema lacks, made like one that it has.
func (c *catalog) mayDeclareAgain(u *unread, like *schema.Size) bool {
	switch {
	case !u.isOpen() || u.size < like.MinBits:
		return false
	case like.Kind == string(profile.KindRPC):
		return true
	case like.Kind == string(profile.KindFastArray):
		// A profile with no categories is from before fast arrays were looked for.
		looked := u.owner == ownObject && (u.class.ruledOut != nil || c.measures(categoryRule))
		return u.direction == profile.Down && (u.class.fastArrayLike || !looked || u.loose)
	}
	return u.direction == profile.Down && (u.part != fieldsOnly || isField(like))
}

// isOpen reports whether the object of u may have declarations that the schema lacks.
func (u *unread) isOpen() bool {
	return u.part < guessedRow && (u.owner != ownObject || !u.class.known || u.mismatch || u.isSubclass())
}

// couldBelong reports whether u could be more of a subject that was measured.
func (c *catalog) couldBelong(u *unread, selector string, s *subject) bool {
	if u.inferredObject {
		return c.couldBeOther(u, selector, s)
	}
	switch selector {
	case connectionRule:
		return true
	case categoryRule:
		return inCategory(u, s.name)
	case structRule:
		return c.couldHoldStruct(u, s)
	case actorRule:
		return u.class == s.class || u.owner == anyObject || u.class.objectName && s.class.declared && c.mayDerive(u, s.class)
	case classRule:
		return c.mayBe(u, s.class)
	}
	switch {
	case u.part == insideField || u.part == guessedRow && u.class == s.class:
		return false
	case s.usage[u.direction] == nil:
		return false // a property or an RPC goes one way
	}
	return c.mayBe(u, s.class) && c.reaches(u, site{s.class, c.declaration(s.class, selector, s.field)})
}

func (c *catalog) couldHoldStruct(u *unread, s *subject) bool {
	sites := c.sites(structRule, s.name)
	if len(sites) == 0 {
		return u.part < guessedRow && (u.owner != ownObject || slices.Contains(s.classes, u.class.name))
	}
	return slices.ContainsFunc(sites, func(at site) bool { return c.couldHoldAt(u, at) })
}

// couldHoldAt reports whether u could hold a struct that the schema puts at that site.
func (c *catalog) couldHoldAt(u *unread, at site) bool {
	if u.part == guessedRow && at.declared == u.guess {
		return false // the struct's figures have it
	}
	// The parameters of one RPC are no reason to suspect every RPC of every unknown class.
	again := at.declared.Kind != string(profile.KindRPC) && c.mayDeclareAgain(u, at.declared)
	return again || c.mayDerive(u, at.class) && c.reaches(u, at)
}

// couldMatch reports whether u could be something that a rule matches, and that is
// not among the subjects that were measured.
func (c *catalog) couldMatch(u *unread, r *rule, subjects []*subject) bool {
	isMeasured := func(name string) bool {
		return slices.ContainsFunc(subjects, func(s *subject) bool { return strings.EqualFold(s.name, name) })
	}
	switch {
	case r.selector == connectionRule:
		return false
	case r.selector == categoryRule:
		return slices.ContainsFunc(categories, func(name string) bool { return r.matches(name) && inCategory(u, name) && !isMeasured(name) })
	case r.selector == propertyRule && u.direction == profile.Up:
		return false
	case r.selector == rpcRule && !strings.Contains(fieldOf(r.pattern), "*") && len(subjects) > 0 && !sentIn(subjects, u.direction):
		return false
	case u.owner == anyObject || u.owner == ownChannel && r.selector != actorRule && !c.namesOnlyActors(r):
		return r.wildcard() || len(subjects) == 0
	case r.selector == structRule:
		return slices.ContainsFunc(c.declared[structRule], func(s *subject) bool {
			return r.matches(s.name) && !isMeasured(s.name) && c.couldHoldStruct(u, s)
		})
	case r.selector == classRule || r.selector == actorRule:
		if slices.ContainsFunc(subjects, func(s *subject) bool { return s.class == u.class }) {
			return false
		}
		return slices.ContainsFunc(c.sites(r.selector, r.pattern), func(at site) bool { return c.covers(u, at.class) })
	case u.part == insideField:
		return false
	}
	if u.part == guessedRow && slices.ContainsFunc(subjects, func(s *subject) bool { return s.class == u.class && s.field == u.guess.Name }) {
		return false
	}
	classPattern, fieldPattern := splitPattern(r.pattern)
	sites := c.sites(r.selector, r.pattern)
	if u.isOpen() && matchName(classPattern, u.class.name) {
		again := func(at site) bool { return c.mayDeclareAgain(u, at.declared) }
		wholeClass := strings.Contains(fieldPattern, "*")
		if wholeClass || !isMeasured(u.class.name+"."+fieldPattern) && (len(sites) == 0 || slices.ContainsFunc(sites, again)) {
			return true
		}
	}
	return slices.ContainsFunc(sites, func(at site) bool {
		return c.covers(u, at.class) && c.reaches(u, at) && !isMeasured(u.class.name+"."+at.declared.Name)
	})
}

// covers reports whether a rule on a declared class may be one on the object of u. A
// rule covers the children that the schema lacks, and not those that it declares.
func (c *catalog) covers(u *unread, declared *class) bool {
	if u.class.declared {
		return c.mayBe(u, declared)
	}
	return c.mayDerive(u, declared)
}

// namesOnlyActors reports whether a rule on classes or rows can match no sub-object.
func (c *catalog) namesOnlyActors(r *rule) bool {
	name := r.pattern
	if r.selector != classRule {
		name, _ = splitPattern(name)
	}
	k := c.classes[strings.ToLower(name)]
	return r.selector != structRule && k != nil && k.isActor()
}

func fieldOf(pattern string) string {
	_, field := splitPattern(pattern)
	return field
}

func sentIn(subjects []*subject, d profile.Direction) bool {
	return slices.ContainsFunc(subjects, func(s *subject) bool { return s.usage[d] != nil })
}

// inCategory reports whether u could be of a category other than the one that it was counted in.
func inCategory(u *unread, category string) bool {
	switch category {
	case "unattributed":
		return false
	case "property":
		return u.direction == profile.Down && u.part != fieldsOnly && !u.state
	case "fast_array":
		return u.direction == profile.Down
	case "rpc":
		return true
	case "block_header":
		return u.part != fieldsOnly
	case "export", "spawn":
		return u.loose
	}
	return u.inPackets()
}
