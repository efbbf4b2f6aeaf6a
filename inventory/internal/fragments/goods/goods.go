// Package goods is the reference game's catalog of item definitions.
package goods

import (
	"fmt"

	"repprof/inventory/internal/fragments/catalog"
)

// The definitions that players start with.
const (
	Backpack catalog.ID = iota + 1
	Pouch
	Sword
	Rifle
	Vest
	Bullets // all of its fragments are read-only
	Ration  // stacks merge only if their condition is equal
)

// FirstWare is the lowest id of the shop's wares, all of whose fragments are read-only.
const FirstWare catalog.ID = 16

// Wares is how many of them there are.
const Wares = 96

var (
	rarities = []string{"Common", "Uncommon", "Rare", "Legendary"}
	calibres = []string{"Pistol", "Rifle", "Shotgun", "Crossbow"}
)

// Catalog returns the definitions, with their read-only data (rarity, category
// and ammo type) stored as given. It belongs in catalog.Static.
func Catalog(readOnly catalog.Storage) *catalog.Catalog {
	assets := map[string]catalog.Fragment{}
	shared := func(kind catalog.Kind, name string) catalog.Entry {
		tag := fmt.Sprintf("Item.%v.%s", kind, name)
		assets[tag] = catalog.Fragment{Kind: kind, Tag: tag}
		return catalog.Entry{Asset: tag, Storage: readOnly}
	}
	inline := func(kind catalog.Kind, value uint32) catalog.Entry {
		return catalog.Entry{Inline: &catalog.Fragment{Kind: kind, Value: value}}
	}
	var specs []catalog.Spec
	define := func(t catalog.Traits, category, rarity string, more ...catalog.Entry) {
		t.MaxStack = max(t.MaxStack, 1)
		entries := append(more, shared(catalog.Category, category), shared(catalog.Rarity, rarity))
		specs = append(specs, catalog.Spec{Traits: t, Entries: entries})
	}

	define(catalog.Traits{ID: Backpack, Name: "Backpack", Slots: 6, Equip: catalog.Back}, "Container", "Uncommon")
	define(catalog.Traits{ID: Pouch, Name: "Pouch", Slots: 3}, "Container", "Common")
	define(catalog.Traits{ID: Sword, Name: "Sword", Equip: catalog.Hand}, "Weapon", "Rare", inline(catalog.Durability, 100))
	define(catalog.Traits{ID: Rifle, Name: "Rifle", Equip: catalog.Hand}, "Weapon", "Rare",
		inline(catalog.Durability, 100), inline(catalog.Ammo, 30), shared(catalog.AmmoType, "Rifle"))
	define(catalog.Traits{ID: Vest, Name: "Vest", Equip: catalog.Body}, "Armour", "Uncommon", inline(catalog.Durability, 80))
	define(catalog.Traits{ID: Bullets, Name: "Bullets", MaxStack: 60}, "Ammunition", "Common", shared(catalog.AmmoType, "Rifle"))
	define(catalog.Traits{ID: Ration, Name: "Ration", MaxStack: 10, MatchFragments: true}, "Consumable", "Common",
		inline(catalog.Condition, 100))
	for i := range Wares {
		ware := catalog.Traits{ID: FirstWare + catalog.ID(i), Name: fmt.Sprint("Ware ", i+1), MaxStack: 100}
		define(ware, "Ammunition", rarities[i%len(rarities)], shared(catalog.AmmoType, calibres[i/len(rarities)%len(calibres)]))
	}

	c, err := catalog.New(assets, specs)
	if err != nil {
		panic(err) // the specs are constants
	}
	return c
}
