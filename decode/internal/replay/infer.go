package replay

import (
	"maps"
	"slices"
	"strings"

	"repprof/decode/internal/catalog"
)

// infer gives each subject its class and the groups that name its content.
func (s *survey) infer() {
	for _, sub := range s.order {
		if sub.classPath != "" {
			sub.group, sub.table, sub.exact = s.groups.byPath[sub.classPath], s.groups.tableOf(sub.classPath), true
			if sub.class = s.catalog.Class(nil, sub.displayName(), sub.actor); sub.group != nil {
				sub.group.declared = true
			}
		}
	}
	for _, sub := range s.order {
		if sub.classPath != "" {
			continue
		}
		if sub.group = s.byName(sub); sub.group != nil {
			sub.class, sub.exact = s.catalog.Class(nil, sub.group.name, sub.actor), true
		} else {
			// A group that only fits may be a relative's, so the object keeps its own name.
			sub.class = s.catalog.Instance(nil, sub.name, sub.actor)
			if sub.group, sub.exact = s.byFit(sub.used, sub.displayName(), sub.actor); sub.exact {
				sub.class.Parent = sub.group.name
			}
		}
		sub.table = s.tableFor(sub)
	}
	for _, table := range s.groups.tables {
		for _, handle := range slices.Sorted(maps.Keys(table.slots)) {
			field := table.slots[handle]
			field.itemGroup, _ = s.byFit(field.items, field.name, false)
		}
	}
}

// byName finds the class that an object is named after.
func (s *survey) byName(sub *subject) *group {
	name, _, _ := strings.Cut(sub.name, "_UAID_")
	for _, stem := range [...]string{name, catalog.WithoutSuffix(name), strings.TrimRight(name, "0123456789_")} {
		for _, class := range [...]string{stem, stem + "_C", strings.TrimSuffix(stem, "_C")} {
			for _, g := range s.groups.named[class] {
				if s.fits(g, sub.used, func(*slot, int64) bool { return true }) {
					return g
				}
			}
		}
	}
	return nil
}

// byFit finds a group that names the handles that were used, as far as the
// evidence goes, and reports whether it is one class and not what several share.
func (s *survey) byFit(used usage, name string, actor bool) (g *group, only bool) {
	if len(used) == 0 || s.guesses > maxGuesses {
		return nil, false
	}
	var fitting, named, timely, undeclared []*group
	s.guesses += len(s.groups.classes)
	for _, g := range s.groups.classes {
		if g.actor != actor || !s.fits(g, used, func(s *slot, frame int64) bool { return s.frame <= frame }) {
			continue
		}
		fitting = append(fitting, g)
		if strings.Contains(g.name, name) {
			named = append(named, g)
		}
		// A slot is exported when it is first used, by any object.
		if s.fits(g, used, func(s *slot, frame int64) bool { return s.frame == frame }) {
			timely = append(timely, g)
		}
		// A group that no declared object accounts for was exported for one like this.
		if !g.declared {
			undeclared = append(undeclared, g)
		}
	}
	if len(named) != 1 {
		named = nil
	}
	for _, groups := range [...][]*group{named, fitting, timely, undeclared} {
		if len(groups) == 1 {
			return groups[0], true
		}
		if g := common(groups, used); len(g.slots) == len(used) {
			return g, false
		}
	}
	return common(fitting, used), false
}

// fits reports whether a group has every used handle, each in a slot that passes the test.
func (s *survey) fits(g *group, used usage, test func(s *slot, firstUse int64) bool) bool {
	if len(g.slots) < len(used) || s.guesses > maxGuesses {
		return false
	}
	s.guesses += len(used)
	for handle, frame := range used {
		if slot := g.slot(handle); slot == nil || !test(slot, frame) {
			return false
		}
	}
	return true
}

// common returns a group of the used handles to which all these groups give the same name.
func common(groups []*group, used usage) *group {
	agreed := &group{slots: map[uint32]*slot{}}
	for handle := range used {
		if len(groups) > 0 && !slices.ContainsFunc(groups, func(g *group) bool { return g.slot(handle).name != groups[0].slot(handle).name }) {
			agreed.slots[handle] = groups[0].slot(handle)
		}
	}
	return agreed
}

// tableFor chooses among the tables under which all of an object's fields parsed.
func (s *survey) tableFor(sub *subject) *group {
	if len(sub.tables) == 0 {
		return nil
	}
	first := sub.tables[0]
	if !slices.ContainsFunc(sub.tables, func(c candidate) bool { return c.names != first.names }) {
		return first.table
	}
	if sub.exact {
		own := s.groups.tableOf(sub.group.path)
		if slices.ContainsFunc(sub.tables, func(c candidate) bool { return c.table == own }) {
			return own
		}
	}
	return nil
}
