package budget

import (
	"fmt"
	"slices"

	"repprof/decode/span"
	"repprof/replication/schema"
)

// Where the capture lacks the opening of a channel, its objects are read as the class that
// fits their blocks. They may be of another class that fits, or of one that the schema lacks.

const startEarlier = "Start the capture before clients join, and let it miss no packets."

// inferObject makes u the bits of objects whose class is only inferred.
func (u *unread) inferObject(what string) {
	u.owner, u.inferredObject, u.cure = anyObject, true, startEarlier
	u.cause = fmt.Sprintf("%s is inferred: the capture lacks the opening of some channels (%s)", what, span.ReasonNotOpened)
}

// couldBeOther reports whether u, which was read as an inferred class, could be more of s.
func (c *catalog) couldBeOther(u *unread, selector string, s *subject) bool {
	k := u.class
	switch {
	case selector == connectionRule:
		return false
	case selector == categoryRule:
		return c.hasRivals(k) && inCategory(u, s.name)
	case selector == structRule:
		// What a rival has from k, or shares with it, they read alike.
		return c.lacksClasses() || slices.ContainsFunc(c.sites(structRule, s.name), func(at site) bool {
			return !k.is(at.class) && slices.ContainsFunc(k.alternatives, func(other *class) bool { return other.is(at.class) && !other.is(k) })
		})
	case s.class == k || s.usage[u.direction] == nil && s.field != "":
		return false
	case !s.class.declared:
		return true
	case s.field != "" && (s.class.is(k) || k.is(s.class)) && s.field != u.field:
		return false
	}
	return slices.Contains(k.alternatives, s.class)
}

// hasRivals reports whether some of the objects that are counted under k may be of another class.
func (c *catalog) hasRivals(k *class) bool {
	return k.inferredObjects && (len(k.alternatives) > 0 || c.lacksClasses())
}

// lacksClasses reports whether the game is seen to have classes that the schema does not.
func (c *catalog) lacksClasses() bool {
	return slices.ContainsFunc(c.classOrder, func(k *class) bool { return !k.declared && !k.nameless && k.largestBlock > 0 })
}

// isDisproved reports whether a row of a class that the schema lacks was read as
// a declaration that the class has since been found not to inherit.
func (c *catalog) isDisproved(k *class, declared *schema.Size) bool {
	if declared == nil {
		return len(k.ruledOut) > 0
	}
	return slices.ContainsFunc(k.ruledOut, func(name string) bool { return c.class(declared.Class).is(c.class(name)) })
}
