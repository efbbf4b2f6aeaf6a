// Package parts holds what scenarios are made of, but for the fragments inventory:
// pawns, the inventories of stacks and of slots, the backpack, the stash and effects.
package parts
