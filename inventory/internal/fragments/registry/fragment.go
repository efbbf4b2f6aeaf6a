package registry

import "fmt"

// A FragmentKind is one type of fragment. An item has at most one fragment of a kind.
type FragmentKind uint8

// The first three kinds hold a number, and the rest a tag.
const (
	Durability FragmentKind = iota
	Ammo
	Condition
	Rarity
	Category
	AmmoType
	Kinds // how many there are
)

var kindNames = [Kinds]string{"Durability", "Ammo", "Condition", "Rarity", "Category", "AmmoType"}

func (k FragmentKind) String() string {
	if k >= Kinds {
		return fmt.Sprintf("Kind(%d)", k)
	}
	return kindNames[k]
}

// Tagged reports whether the kind holds a tag rather than a number.
func (k FragmentKind) Tagged() bool { return k >= Rarity }

// A Fragment is one piece of an item's data.
type Fragment struct {
	Kind  FragmentKind
	Value uint32
	Tag   string
}

// Check reports a fragment of no known kind, or one that holds the wrong sort of data.
func (f Fragment) Check() error {
	switch {
	case f.Kind >= Kinds:
		return fmt.Errorf("unknown fragment %v", f.Kind)
	case f.Kind.Tagged() && (f.Tag == "" || f.Value != 0):
		return fmt.Errorf("a %v fragment holds a tag and no number", f.Kind)
	case !f.Kind.Tagged() && f.Tag != "":
		return fmt.Errorf("a %v fragment holds a number and no tag", f.Kind)
	}
	return nil
}

// Storage says where a fragment lives.
type Storage uint8

const (
	// Runtime fragments have a record for each item, which replicates and can change.
	Runtime Storage = iota
	// Static fragments stay on the definition, and cost nothing on the wire.
	Static
)

func (s Storage) String() string {
	if s == Static {
		return "static"
	}
	return "runtime"
}
