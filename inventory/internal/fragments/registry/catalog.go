package registry

import (
	"errors"
	"fmt"
	"slices"
)

// The catalog holds item definitions and their fragments. Server and client
// both ship with it, so none of it replicates.

// MaxSlots bounds the size of any container.
const MaxSlots = 255

// An DefinitionID names a definition. Zero names none.
type DefinitionID uint32

// An EquipSlot is where an item is worn.
type EquipSlot uint8

// The equipment slots.
const (
	NotEquippable EquipSlot = iota
	Hand
	Body
	Back
	EquipSlots = int(Back)
)

// An FragmentEntry gives a definition one fragment: a shared asset or inline data, never both.
type FragmentEntry struct {
	Asset   string
	Inline  *Fragment
	Storage Storage
}

// Traits are what a definition says apart from its fragments.
type Traits struct {
	ID       DefinitionID
	Name     string
	MaxStack int
	Slots    int // of the container that the item holds; 0 for none
	Equip    EquipSlot
	// MatchFragments lets stacks merge only if their runtime fragments are equal.
	MatchFragments bool
}

// A Spec is a definition as a designer writes it.
type Spec struct {
	Traits
	Entries []FragmentEntry
}

// A Definition is a Spec with its entries resolved. It must not be changed.
type Definition struct {
	Traits
	fragments [2][]Fragment // by Storage, each in order of kind
}

// Fragments lists the static fragments, or the defaults of the runtime ones.
// The caller must not change the list.
func (d *Definition) Fragments(s Storage) []Fragment { return d.fragments[s] }

// Fragment returns the fragment of a kind, if the definition stores it that way.
func (d *Definition) Fragment(s Storage, k FragmentKind) (Fragment, bool) {
	if i := IndexFragment(d.fragments[s], k); i >= 0 {
		return d.fragments[s][i], true
	}
	return Fragment{}, false
}

// IndexFragment returns the position of a kind in the list, or -1.
func IndexFragment(list []Fragment, k FragmentKind) int {
	return slices.IndexFunc(list, func(f Fragment) bool { return f.Kind == k })
}

// SortFragments puts fragments in order of kind, in which equal sets are equal lists.
func SortFragments(list []Fragment) {
	slices.SortFunc(list, func(a, b Fragment) int { return int(a.Kind) - int(b.Kind) })
}

// A Catalog is the set of definitions that an inventory can resolve.
type Catalog struct {
	definitions map[DefinitionID]*Definition
}

// NewCatalog resolves every entry, once. Later changes to the assets or specs have no effect.
func NewCatalog(assets map[string]Fragment, specs []Spec) (*Catalog, error) {
	c := &Catalog{definitions: make(map[DefinitionID]*Definition, len(specs))}
	for _, spec := range specs {
		d, err := resolve(assets, spec)
		if other := c.definitions[spec.ID]; other != nil {
			err = fmt.Errorf("%s has the same id", other.Name)
		}
		if err != nil {
			return nil, fmt.Errorf("definition %d (%s): %w", spec.ID, spec.Name, err)
		}
		c.definitions[spec.ID] = d
	}
	return c, nil
}

// Definition returns nil for an id that the catalog does not hold.
func (c *Catalog) Definition(id DefinitionID) *Definition { return c.definitions[id] }

func resolve(assets map[string]Fragment, spec Spec) (*Definition, error) {
	switch {
	case spec.ID == 0:
		return nil, errors.New("ids start at 1")
	case spec.MaxStack < 1:
		return nil, errors.New("a stack must hold at least 1")
	case spec.Slots < 0 || spec.Slots > MaxSlots:
		return nil, fmt.Errorf("a container has at most %d slots, not %d", MaxSlots, spec.Slots)
	case spec.Slots > 0 && spec.MaxStack > 1:
		return nil, errors.New("an item that holds a container cannot stack")
	case int(spec.Equip) > EquipSlots:
		return nil, fmt.Errorf("unknown equipment slot %d", spec.Equip)
	}
	d := &Definition{Traits: spec.Traits}
	var seen [Kinds]bool
	for i, e := range spec.Entries {
		f, err := e.resolve(assets)
		if err == nil && seen[f.Kind] {
			err = fmt.Errorf("a second %v fragment", f.Kind)
		}
		if err != nil {
			return nil, fmt.Errorf("entry %d: %w", i+1, err)
		}
		seen[f.Kind] = true
		d.fragments[e.Storage] = append(d.fragments[e.Storage], f)
	}
	SortFragments(d.fragments[Runtime])
	SortFragments(d.fragments[Static])
	return d, nil
}

func (e FragmentEntry) resolve(assets map[string]Fragment) (Fragment, error) {
	switch {
	case e.Storage > Static:
		return Fragment{}, fmt.Errorf("unknown storage %d", e.Storage)
	case e.Asset != "" && e.Inline != nil:
		return Fragment{}, errors.New("has both an asset and inline data")
	case e.Inline != nil:
		return *e.Inline, e.Inline.Check()
	case e.Asset == "":
		return Fragment{}, errors.New("has neither an asset nor inline data")
	}
	f, ok := assets[e.Asset]
	if !ok {
		return f, fmt.Errorf("no asset is named %q", e.Asset)
	}
	return f, f.Check()
}
