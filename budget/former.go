package budget

import (
	"slices"
	"strings"
)

// This file finds what each declaration was in the baseline. A pull request that widens a
// property may also move it to a parent or a child, or rename its class.

// formerDeclarations returns, for each property and RPC, those of the baseline whose place it
// takes in some class. What is the engine's on both sides is left out.
func formerDeclarations(now, baseline *catalog) map[*subject][]*subject {
	former, renamed := map[*subject][]*subject{}, renamedClasses(now, baseline)
	for _, k := range now.classOrder {
		var olds []*class // of k, and then of its ancestors
		for a := k; a != nil; a = a.parent {
			olds = append(append(olds, baseline.classes[strings.ToLower(a.name)]), renamed[a]...)
		}
		for _, s := range k.inherited() {
			old := baseline.firstDeclaration(olds, s)
			if old != nil && !(old.declared.Stock && s.declared.Stock) && !slices.Contains(former[s], old) {
				former[s] = append(former[s], old)
			}
		}
	}
	return former
}

// firstDeclaration returns the namesake of s in the first of the classes that has one, or nil.
func (c *catalog) firstDeclaration(classes []*class, s *subject) *subject {
	for _, k := range classes {
		for ; k != nil; k = k.parent {
			if found := c.find(true, selectorOf(s.declared.Kind), k.name+"."+s.declared.Name); found != nil {
				return found
			}
		}
	}
	return nil
}

// renamedClasses takes a new class for one that is gone if it declares all that that did.
func renamedClasses(now, baseline *catalog) map[*class][]*class {
	lacks := func(c *catalog, k *class) bool {
		same := c.classes[strings.ToLower(k.name)]
		return same == nil || len(same.own) == 0
	}
	gone := map[string][]*class{} // by the name of their first declaration
	for _, k := range baseline.classOrder {
		if k.isGames() && lacks(now, k) {
			first := strings.ToLower(k.own[0].declared.Name)
			gone[first] = append(gone[first], k)
		}
	}
	renamed := map[*class][]*class{}
	for _, k := range now.classOrder {
		if !lacks(baseline, k) {
			continue
		}
		dropped := func(old *subject) bool { return now.firstDeclaration([]*class{k}, old) == nil }
		for _, s := range k.own {
			for _, old := range gone[strings.ToLower(s.declared.Name)] {
				if !slices.ContainsFunc(old.own, dropped) {
					renamed[k] = append(renamed[k], old)
				}
			}
		}
	}
	return renamed
}

// formerly returns what a declaration was in the baseline, which must be there.
func (c *checker) formerly(s *subject) []*subject {
	if c.former == nil {
		c.former = formerDeclarations(c.now, c.baseline)
	}
	return c.former[s]
}
