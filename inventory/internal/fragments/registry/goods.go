package registry

import (
	"fmt"
)

// The definitions that players start with.
const (
	Backpack DefinitionID = iota + 1
	Pouch
	Sword
	Rifle
	Vest
	Bullets // all of its fragments are read-only
	Ration  // stacks merge only if their condition is equal
)

// FirstWare is the lowest id of the shop's wares, all of whose fragments are read-only.
const FirstWare DefinitionID = 16

// Wares is how many of them there are.
const Wares = 96

var (
	rarities = []string{"Common", "Uncommon", "Rare", "Legendary"}
	calibres = []string{"Pistol", "Rifle", "Shotgun", "Crossbow"}
)

// Goods returns the definitions, with their read-only data (rarity, category
// and ammo type) stored as given. It belongs in Static.
func Goods(readOnly Storage) *Catalog {
	assets := map[string]Fragment{}
	shared := func(kind FragmentKind, name string) FragmentEntry {
		tag := fmt.Sprintf("Item.%v.%s", kind, name)
		assets[tag] = Fragment{Kind: kind, Tag: tag}
		return FragmentEntry{Asset: tag, Storage: readOnly}
	}
	inline := func(kind FragmentKind, value uint32) FragmentEntry {
		return FragmentEntry{Inline: &Fragment{Kind: kind, Value: value}}
	}
	var specs []Spec
	define := func(t Traits, category, rarity string, more ...FragmentEntry) {
		t.MaxStack = max(t.MaxStack, 1)
		entries := append(more, shared(Category, category), shared(Rarity, rarity))
		specs = append(specs, Spec{Traits: t, Entries: entries})
	}

	define(Traits{ID: Backpack, Name: "Backpack", Slots: 6, Equip: Back}, "Container", "Uncommon")
	define(Traits{ID: Pouch, Name: "Pouch", Slots: 3}, "Container", "Common")
	define(Traits{ID: Sword, Name: "Sword", Equip: Hand}, "Weapon", "Rare", inline(Durability, 100))
	define(Traits{ID: Rifle, Name: "Rifle", Equip: Hand}, "Weapon", "Rare",
		inline(Durability, 100), inline(Ammo, 30), shared(AmmoType, "Rifle"))
	define(Traits{ID: Vest, Name: "Vest", Equip: Body}, "Armour", "Uncommon", inline(Durability, 80))
	define(Traits{ID: Bullets, Name: "Bullets", MaxStack: 60}, "Ammunition", "Common", shared(AmmoType, "Rifle"))
	define(Traits{ID: Ration, Name: "Ration", MaxStack: 10, MatchFragments: true}, "Consumable", "Common",
		inline(Condition, 100))
	for i := range Wares {
		ware := Traits{ID: FirstWare + DefinitionID(i), Name: fmt.Sprint("Ware ", i+1), MaxStack: 100}
		define(ware, "Ammunition", rarities[i%len(rarities)], shared(AmmoType, calibres[i/len(rarities)%len(calibres)]))
	}

	c, err := NewCatalog(assets, specs)
	if err != nil {
		panic(err) // the specs are constants
	}
	return c
}
