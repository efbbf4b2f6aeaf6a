package budget

import (
	"maps"
	"regexp"
	"slices"
	"strings"

	"repprof/decode/profile"
	"repprof/decode/span"
	"repprof/replication/schema"
)

// A class is what a profile knows of a class, whether declared, sent or both.
type class struct {
	name, source string
	// parent is declared, or else inferred.
	parent *class
	// own are the properties and RPCs that it declares, in order.
	own []*subject

	declared bool // the schema has it
	known    bool // and its blocks were read by that
	actor    bool
	// objectName is set if name is an object's, so that it may be of a declared class.
	objectName bool
	// nameless is set if name stands in for one that the capture lacks: "channel 7".
	nameless bool
	// inferredObjects is set if the class of some of its objects is only inferred.
	inferredObjects bool
	// alternatives are then the other classes that fit them.
	alternatives []*class

	ruledOut      []string
	fastArrayLike bool
	largestBlock  int64
}

// class returns the class of that name, which may be one of which nothing is known.
func (c *catalog) class(name string) *class {
	key := strings.ToLower(name)
	if c.classes[key] == nil {
		c.classes[key] = &class{name: name, nameless: name == span.NoClass}
		c.classOrder = append(c.classOrder, c.classes[key])
	}
	return c.classes[key]
}

// adopt keeps a damaged profile from making a class its own ancestor.
func (k *class) adopt(parent *class) {
	parent.declared = true
	if k.parent == nil && !parent.is(k) {
		k.parent = parent
	}
}

// is reports whether k is that class, or derives from it.
func (k *class) is(ancestor *class) bool {
	for ; k != nil; k = k.parent {
		if k == ancestor {
			return true
		}
	}
	return false
}

// isRoot reports whether so much derives from k that doing so tells nothing.
func (k *class) isRoot() bool { return k.declared && k.parent == nil && !k.isGames() }

// isGames reports whether the game declares anything in k itself.
func (k *class) isGames() bool {
	return slices.ContainsFunc(k.own, func(s *subject) bool { return !s.declared.Stock })
}

func (k *class) isActor() bool {
	for ; k != nil; k = k.parent {
		if k.actor || k.name == "Actor" {
			return true
		}
	}
	return false
}

// cure says how to have the blocks of k read.
func (k *class) cure() string {
	switch {
	case k.known:
		return "Bring the schema up to date; see repprof schema check."
	case k.objectName:
		return "List " + k.name + " under the instances of its class in the schema."
	}
	return "Add " + k.name + " to the schema, and have a rule name it too."
}

func (c *catalog) addClasses() {
	for _, name := range slices.Sorted(maps.Keys(c.Parents)) {
		k := c.class(name)
		k.declared = true
		k.adopt(c.class(c.Parents[name]))
	}
	for i := range c.Classes {
		sent := &c.Classes[i]
		k := c.class(sent.Name)
		k.known, k.declared, k.actor, k.source = sent.Known, k.declared || sent.Known, sent.Actor, sent.Source
		k.objectName, k.ruledOut, k.fastArrayLike = sent.ObjectName, sent.RuledOut, k.fastArrayLike || sent.FastArrayLike
		k.largestBlock, k.nameless = max(k.largestBlock, sent.MaxBits), k.nameless || sent.StandIn
		k.inferredObjects = k.inferredObjects || sent.InferredObjects
		for _, name := range sent.Alternatives {
			k.alternatives = append(k.alternatives, c.class(name))
		}
		if sent.Parent != "" {
			k.adopt(c.class(sent.Parent))
		}
	}
	for i := range c.Actors {
		k := c.class(c.Actors[i].Class)
		k.actor, k.nameless = true, k.nameless || c.Actors[i].Inferred && !k.declared && k.parent == nil
	}
	for i := range c.Costs {
		if row := &c.Costs[i]; row.Kind == profile.KindUnattributed && (row.Name == span.ReasonNotOpened || channelName.MatchString(row.Class)) {
			k := c.class(row.Class)
			k.nameless = k.nameless || !k.inferredObjects
		}
	}
}

var channelName = regexp.MustCompile(`^channel \d+$`)

// inferredAs lists the classes that an undeclared one was read as a child of, nearest first.
func (c *catalog) inferredAs(k *class) (list []*class) {
	if k.declared {
		return nil
	}
	for k = k.parent; k != nil && !k.isRoot(); k = k.parent {
		list = append(list, k)
	}
	return list
}

// inherited lists what a class's ancestors declare, and then what it does.
func (k *class) inherited() []*subject {
	if k == nil {
		return nil
	}
	return slices.Concat(k.parent.inherited(), k.own)
}

// declaration finds a property or an RPC in a class or its ancestors. It may be nil.
func (c *catalog) declaration(k *class, selector, name string) *schema.Size {
	for ; k != nil; k = k.parent {
		if s := c.find(true, selector, k.name+"."+name); s != nil {
			return s.declared
		}
	}
	return nil
}

// isField reports whether a declaration is sent after the properties of its block.
func isField(size *schema.Size) bool {
	return size.Kind != string(profile.KindProperty) || size.Type == "delta"
}

func isOpaque(m *schema.Size) bool { return m.Type == "opaque" || m.Type == "array<opaque>" }

// holds reports whether a declaration is wanted, or has such a member at any depth.
func (c *catalog) holds(size *schema.Size, wanted func(*schema.Size) bool) bool {
	return c.search(size, wanted, true, map[string]bool{}) != nil
}

// opaqueMember looks through the game's own structs. In the engine's, the opaque
// members are ones that are seldom sent.
func (c *catalog) opaqueMember(size *schema.Size) *schema.Size {
	if size.Stock {
		return nil
	}
	return c.search(size, isOpaque, false, map[string]bool{})
}

func (c *catalog) search(size *schema.Size, wanted func(*schema.Size) bool, inStock bool, seen map[string]bool) *schema.Size {
	if wanted(size) {
		return size
	}
	members := size.Members
	if inner := c.find(true, structRule, size.Struct); inner != nil && !seen[size.Struct] && (inStock || !inner.declared.Stock) {
		seen[size.Struct], members = true, inner.declared.Members
	}
	for i := range members {
		if found := c.search(&members[i], wanted, inStock, seen); found != nil {
			return found
		}
	}
	return nil
}

// firstOpaque returns the first property of a class that can hide the rest of a block, or nil.
func (c *catalog) firstOpaque(k *class) *schema.Size {
	for _, s := range k.inherited() {
		if !isField(s.declared) && c.holds(s.declared, isOpaque) {
			return s.declared
		}
	}
	return nil
}

// openEnded matches the types whose size rests on max_items, max_length or max_bits.
var openEnded = regexp.MustCompile(`(?i)<|^(string|text|name|opaque|delta|instanced|GameplayTagContainer|UniqueNetId\w*)$`)

// sizeByType is the most that a declaration can take whatever the game puts in it, or 0.
func (c *catalog) sizeByType(size *schema.Size) int64 {
	open := func(m *schema.Size) bool {
		return openEnded.MatchString(m.Type) || m.Struct != "" && c.find(true, structRule, m.Struct) == nil
	}
	if size == nil || size.Unbounded != "" || c.holds(size, open) {
		return 0
	}
	return size.MaxBits
}
