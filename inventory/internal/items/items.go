// Package items names the kinds of item that every inventory holds.
package items

import "slices"

// Tags has the gameplay tag of each kind of item, sorted. The schemas list the same.
var Tags = func() []string {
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

// Exists reports whether tag names a kind of item. That bounds an inventory to one
// stack for each of Tags, whatever a client asks for.
func Exists(tag string) bool {
	_, found := slices.BinarySearch(Tags, tag)
	return found
}

// Tag returns the nth tag of an endless order that spreads over all things and
// materials. Any len(Tags) in a row are different.
func Tag(n int) string {
	const stride = 37 // it shares no factor with len(Tags)
	return Tags[n*stride%len(Tags)]
}
