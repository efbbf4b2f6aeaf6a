package game

import "slices"

// ItemTags has the gameplay tag of each kind of item, sorted. The schemas list the same.
var ItemTags = func() []string {
	var tags []string
	for _, thing := range []string{
		"Arrow", "Axe", "Boots", "Bow", "Dagger", "Gloves", "Hammer", "Helmet",
		"Ingot", "Mail", "Ore", "Pick", "Ring", "Shield", "Spear", "Sword",
	} {
		for _, material := range []string{
			"Amber", "Bone", "Brass", "Bronze", "Cobalt", "Copper", "Crystal", "Flint",
			"Gold", "Iron", "Jade", "Oak", "Onyx", "Silver", "Steel", "Tin",
		} {
			tags = append(tags, "Item."+thing+"."+material)
		}
	}
	return tags
}()

// ItemExists reports whether tag names a kind of item. That bounds an inventory to one
// stack for each of Tags, whatever a client asks for.
func ItemExists(tag string) bool {
	_, found := slices.BinarySearch(ItemTags, tag)
	return found
}

// ItemTag returns the nth tag of an endless order that spreads over all things and
// materials. Any len(Tags) in a row are different.
func ItemTag(n int) string {
	const stride = 37 // it shares no factor with len(Tags)
	return ItemTags[n*stride%len(ItemTags)]
}
