package schema

import (
	"cmp"
	"fmt"
	"math/bits"
	"regexp"
	"slices"
	"strings"

	"repprof/internal/engine"
	"repprof/internal/names"
)

// A compiler makes one Schema.
type compiler struct {
	*Schema
	release  engine.Release
	defaults defaults
	enums    table[enumDecl]
	structs  table[structDraft]
	classes  table[classDraft]
	types    map[string]*Type
	shapes   map[*Type]shape
	ranks    int
	open     []string // the structs or classes being resolved, outermost first
	room     int      // bytes left of maxTableBytes
}

// A state says how far a draft is resolved. Meeting one in progress is a cycle.
type state uint8

const (
	untouched state = iota
	inProgress
	resolved
)

// Compile lays the files over the stock classes of the release nearest to
// netVersion, and numbers the handles and fields. A netVersion of 0 is the one
// that the files give, or else that of 5.7.
func (s *Set) Compile(netVersion int) (*Schema, error) {
	given := engine.Default().NetVersion
	overlay(&given, s.Wire().NetVersion)
	netVersion = cmp.Or(netVersion, given)
	if err := engine.CheckNetVersion(netVersion); err != nil {
		return nil, err
	}
	speaking := engine.Speaking(netVersion)
	release := speaking[len(speaking)-1]
	if named := s.release(); named != nil && netVersion == given {
		release.Version = named.Version
	}
	return s.compile(release)
}

// CompileAs is Compile for the release that traffic has shown, whichever the files
// name. It tells apart the releases that share a net version. Without an Engine it
// is Compile.
func (s *Set) CompileAs(r Release) (*Schema, error) {
	if r.Engine == "" {
		return s.Compile(r.NetVersion)
	}
	release, err := engine.Find(r.Engine)
	if err != nil {
		return nil, err
	}
	release.NetVersion = cmp.Or(r.NetVersion, release.NetVersion)
	if err := engine.CheckNetVersion(release.NetVersion); err != nil {
		return nil, err
	}
	return s.compile(release)
}

func (s *Set) compile(release engine.Release) (*Schema, error) {
	c := &compiler{
		Schema: &Schema{
			Engine: release.String(), NetVersion: release.NetVersion, Limits: defaultLimits(release.Version),
			Tags: Tags{FirstSegment: 16, ContainerCountBits: 6},
			index: index{
				files: s, release: release,
				classes: map[string]*Class{}, structs: map[string]*Struct{}, exact: map[string]instance{},
			},
		},
		release: release, types: map[string]*Type{}, shapes: map[*Type]shape{}, room: maxTableBytes,
	}
	if err := c.layAll(s); err != nil {
		return nil, err
	}
	if err := c.resolveAll(); err != nil {
		return nil, err
	}
	if err := c.resolveObjects(s); err != nil {
		return nil, err
	}
	return c.Schema, nil
}

func (c *compiler) layAll(s *Set) error {
	stock, err := stockFiles()
	if err != nil {
		return err
	}
	for _, f := range stock {
		if err := c.lay(f, true); err != nil {
			return err
		}
	}
	for _, f := range s.layers() {
		if err := c.lay(f, false); err != nil {
			return err
		}
	}
	c.Tags.Names = slices.Clone(c.Tags.Names)
	c.Tags.BitsAssumed = c.Tags.Incomplete && c.Tags.Bits == 0
	c.Tags.Bits = cmp.Or(c.Tags.Bits, bits.Len(uint(len(c.Tags.Names))))
	return nil
}

func (c *compiler) resolveAll() error {
	for _, s := range c.structs.order {
		if err := c.resolveStruct(s, s.at); err != nil {
			return err
		}
		c.Structs = append(c.Structs, &s.Struct)
		c.index.structs[s.Name], c.index.structs[s.at.id()] = &s.Struct, &s.Struct
	}
	for _, k := range c.classes.order {
		if err := c.resolveClass(k, k.at); err != nil {
			return err
		}
	}
	slices.SortStableFunc(c.classes.order, func(a, b *classDraft) int { return b.rank - a.rank })
	for _, k := range c.classes.order {
		for _, pattern := range k.instances {
			c.index.addInstance(instance{strings.ToLower(pattern), &k.Class, k.rank})
		}
	}
	return nil
}

func (c *compiler) cycle(name string) string {
	return strings.Join(c.open[slices.Index(c.open, name):], " > ") + " > " + name
}

// resolveStruct refuses a struct that holds itself even through an array, as
// the engine's header tool does.
func (c *compiler) resolveStruct(s *structDraft, from ref) (err error) {
	switch {
	case s.state == resolved:
		return nil
	case s.state == inProgress:
		return from.Errorf("struct %s contains itself (%s), which the engine cannot replicate; give that member the type opaque", s.Name, c.cycle(s.Name))
	case len(c.open) > maxNesting:
		return tooDeep(from)
	}
	s.state, c.open = inProgress, append(c.open, s.Name)
	if s.Members, err = c.resolveMembers(&s.members, false, s.NetSerialize); err != nil {
		return err
	}
	if err = c.linkStruct(s); err != nil {
		return err
	}
	s.state, c.open = resolved, c.open[:len(c.open)-1]
	s.shape, err = c.shapeOf(s.at, s.Members)
	return err
}

func (c *compiler) resolveMembers(drafts *table[memberDraft], properties, serialized bool) ([]*Member, error) {
	members := make([]*Member, len(drafts.order))
	for i, m := range drafts.order {
		var err error
		if m.Type, err = c.resolveType(c.described(m), properties, 0); err != nil {
			return nil, err
		}
		c.applyDefaults(&m.Member)
		if !m.Type.custom() {
			m.Reserved = 0
		}
		if !serialized && (m.PresenceBit || m.when.on != "" || m.unless.on != "") {
			return nil, m.at.Errorf("%q has presence_bit, when or unless, which need a struct with net_serialize: true", m.Name)
		}
		members[i] = &m.Member
	}
	return members, nil
}

// described returns a member's type, with opaque replaced by what it stands for
// if some file describes that.
func (c *compiler) described(m *memberDraft) ref {
	if id := m.standsFor.id(); c.structs.byID[id] == nil && c.enums.byID[id] == nil {
		return m.typ
	}
	return ref{opaqueWord.ReplaceAllLiteralString(m.typ.name, m.standsFor.name), m.typ.Pos}
}

var opaqueWord = regexp.MustCompile(`\bopaque\b`)

func (c *compiler) resolveClass(k *classDraft, from ref) (err error) {
	switch k.state {
	case resolved:
		return nil
	case inProgress:
		return from.Errorf("class %s is its own ancestor (%s)", k.Name, c.cycle(k.Name))
	}
	k.state, k.Movement = inProgress, Movement{LocationScale: 1, VelocityScale: 1}
	if unknown := k.unknownParent; unknown != nil && k.parent == nil {
		if c.classes.byID[unknown.id()] != nil {
			k.parent = unknown
		} else {
			k.UnknownAncestor = unknown.name
			k.Incomplete = cmp.Or(k.Incomplete, fmt.Sprintf("%s, the parent of %s, is not in the schema", unknown.name, k.Name))
		}
	}
	if k.parent != nil {
		if err := c.inherit(k); err != nil {
			return err
		}
	}
	k.state = resolved
	overlay(&k.NetUpdateFrequency, k.frequency)
	overlay(&k.Movement.LocationScale, k.movement.location)
	overlay(&k.Movement.VelocityScale, k.movement.velocity)
	overlay(&k.Movement.ShortRotation, k.movement.shortRotation)
	if k.Properties, err = c.resolveMembers(&k.properties, true, false); err != nil {
		return err
	}
	for _, r := range k.rpcs.order {
		if r.Params, err = c.resolveMembers(&r.params, false, false); err != nil {
			return err
		}
		if _, err = c.shapeOf(ref{r.Name, k.at.Pos}, r.Params); err != nil {
			return err
		}
		k.RPCs = append(k.RPCs, &r.RPC)
	}
	k.markIncomplete()
	c.Classes = append(c.Classes, &k.Class)
	c.index.classes[k.Name], c.index.classes[k.at.id()] = &k.Class, &k.Class
	c.index.hasPaths = c.index.hasPaths || strings.HasPrefix(k.Name, "/")
	return c.number(k)
}

// markIncomplete makes the numbering a guess if the class, or a struct that takes
// its handles, may lack a member.
func (k *Class) markIncomplete() {
	k.Incomplete = cmp.Or(k.Incomplete, incompleteAmong(k.Properties, map[*Struct]bool{}))
	if k.Incomplete != "" {
		k.HandlesAssumed, k.FieldsAssumed = true, true
	}
}

func incompleteAmong(members []*Member, seen map[*Struct]bool) string {
	for _, m := range members {
		s := m.Type.Struct
		if !m.Type.flattened() || seen[s] {
			continue
		}
		if s.Incomplete != "" {
			return s.Name + " is incomplete: " + s.Incomplete
		}
		seen[s] = true
		if reason := incompleteAmong(s.Members, seen); reason != "" {
			return reason
		}
	}
	return ""
}

func (c *compiler) inherit(k *classDraft) error {
	parent := c.classes.byID[k.parent.id()]
	if parent == nil {
		return k.parent.Errorf("unknown parent %q%s", k.parent.name, hint(k.parent.name, c.classes.names))
	}
	if c.open = append(c.open, k.Name); len(c.open) <= maxAncestors {
		if err := c.resolveClass(parent, *k.parent); err != nil {
			return err
		}
	}
	if k.ancestors = parent.ancestors + 1; max(k.ancestors, len(c.open)) > maxAncestors {
		return k.parent.Errorf("the chain of parents through %s is longer than the limit of %d", k.Name, maxAncestors)
	}
	c.open = c.open[:len(c.open)-1]
	k.Parent, k.Movement, k.NetUpdateFrequency = &parent.Class, parent.Movement, parent.NetUpdateFrequency
	k.Incomplete, k.UnknownAncestor = cmp.Or(k.Incomplete, parent.Incomplete), parent.UnknownAncestor
	k.HandlesAssumed = k.HandlesAssumed || parent.HandlesAssumed
	k.FieldsAssumed = k.FieldsAssumed || parent.FieldsAssumed
	return nil
}

// hint also knows the commonest slip, a name that keeps its C++ prefix.
func hint(name string, known []string) string {
	if len(name) > 1 && strings.IndexByte("AUF", name[0]) >= 0 && slices.Contains(known, name[1:]) {
		return fmt.Sprintf("; did you mean %q? Names have no A, U or F prefix", name[1:])
	}
	return names.Hint(name, known)
}
