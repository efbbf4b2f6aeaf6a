package prediction

import (
	"crypto/sha256"
	"encoding/binary"
	"slices"

	"repprof/inventory/internal/fragments/registry"
)

// An ItemRow is one element of the item array.
type ItemRow struct {
	Handle     registry.Handle
	Definition registry.DefinitionID
	Quantity   int
	Holder     registry.Handle // none if it is at the top of its inventory
	Equipped   bool
	Slot       int
	Capacity   int
}

// A RecordRow is one element of the fragment array.
type RecordRow struct {
	Item registry.Handle
	registry.Fragment
}

// Rows are an inventory as it replicates: two lists, each in any order.
type Rows struct {
	Items   []ItemRow
	Records []RecordRow
}

// Flatten returns the rows of an inventory's contents.
func Flatten(nodes []registry.Node) Rows {
	rows := Rows{Items: make([]ItemRow, len(nodes))}
	for i, n := range nodes {
		rows.Items[i] = ItemRow{n.Handle, n.Definition, n.Quantity, n.Parent.Holder, n.Parent.Equipment, n.Slot, n.Capacity}
		for _, f := range n.Fragments {
			rows.Records = append(rows.Records, RecordRow{n.Handle, f})
		}
	}
	return rows
}

// trees undoes Flatten. It returns a list for each outermost item, parents first.
func (r Rows) trees(id registry.InventoryID) (trees [][]registry.Node) {
	fragments := map[registry.Handle][]registry.Fragment{}
	for _, record := range r.Records {
		fragments[record.Item] = append(fragments[record.Item], record.Fragment)
	}
	held := map[registry.Handle][]registry.Node{}
	for _, row := range r.Items {
		parent := registry.Inside(row.Holder)
		if row.Holder.IsZero() {
			parent = registry.Container{Inventory: id, Equipment: row.Equipped}
		}
		registry.SortFragments(fragments[row.Handle])
		held[row.Holder] = append(held[row.Holder], registry.Node{
			Item: registry.Item{
				Handle: row.Handle, Definition: row.Definition, Quantity: row.Quantity,
				Parent: parent, Slot: row.Slot, Capacity: row.Capacity,
			},
			Fragments: fragments[row.Handle],
		})
	}
	// Each list is taken once, so rows that hold each other cannot make a loop.
	take := func(holder registry.Handle) []registry.Node {
		nodes := held[holder]
		delete(held, holder)
		slices.SortFunc(nodes, func(a, b registry.Node) int { return a.Slot - b.Slot })
		return nodes
	}
	var grow func(tree []registry.Node, n registry.Node) []registry.Node
	grow = func(tree []registry.Node, n registry.Node) []registry.Node {
		tree = append(tree, n)
		for _, child := range take(n.Handle) {
			tree = grow(tree, child)
		}
		return tree
	}
	for _, root := range take(registry.Handle{}) {
		trees = append(trees, grow(nil, root))
	}
	return trees
}

// A State is one inventory at the end of one of the server's frames.
type State struct {
	ID       registry.InventoryID
	Slots    int // of its bag
	Revision Revision
	Rows
}

// Digest sums up a state, whatever the order of its rows. After a lost packet a
// client can hold one array of this frame and the other of an earlier one. They
// agree when their digest is the server's.
func (s State) Digest() uint32 {
	sum := hashRow("state", uint32(s.ID), uint32(s.Slots), uint32(s.Revision))
	for _, i := range s.Items {
		container := "bag"
		if i.Equipped {
			container = "equipment"
		}
		sum += hashRow(container, i.Handle.ID, i.Handle.Generation, uint32(i.Definition), uint32(i.Quantity),
			i.Holder.ID, i.Holder.Generation, uint32(i.Slot), uint32(i.Capacity))
	}
	for _, r := range s.Records {
		sum += hashRow(r.Tag, r.Item.ID, r.Item.Generation, uint32(r.Kind), r.Value)
	}
	return sum
}

// hashRow must not be close to linear, as a CRC or FNV is: in the sum, one
// stack's gain would then cancel another's loss.
func hashRow(text string, numbers ...uint32) uint32 {
	row := make([]byte, 0, 64)
	for _, n := range numbers {
		row = binary.LittleEndian.AppendUint32(row, n)
	}
	hash := sha256.Sum256(append(row, text...))
	return binary.LittleEndian.Uint32(hash[:])
}
