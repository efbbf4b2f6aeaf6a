package parts

import (
	"math"

	"repprof/replication"
)

// A StackReplica is a client's side of one inventory.
type StackReplica struct {
	kind      StackKind
	component *replication.Object // nil until it has arrived
}

// Replica returns a client's side of a pawn's inventory.
func (k StackKind) Replica(pawn *replication.Object) StackReplica {
	return StackReplica{k, pawn.Component(k.Instance)}
}

// Add asks the server for more of a tag. It reports whether the request was sent.
func (r StackReplica) Add(tag string, count int) bool { return r.request("ServerAddItem", tag, count) }

// Remove asks the server to lower a stack. It reports whether the request was sent.
func (r StackReplica) Remove(tag string, count int) bool {
	return r.request("ServerRemoveItem", tag, count)
}

func (r StackReplica) request(rpc, tag string, count int) bool {
	return count >= 1 && r.component != nil && r.component.Call(rpc, tag, min(count, math.MaxInt32))
}

// Quantity returns the size of a tag's stack as the client has it, or 0.
func (r StackReplica) Quantity(tag string) int {
	if r.component == nil {
		return 0
	}
	for _, item := range r.component.FastArray(r.kind.Property).Items() {
		if item.Get("ItemTag").String() == tag {
			return item.Get("Quantity").Int()
		}
	}
	return 0
}

// Watch makes one event of the fast array's three callbacks, for every inventory
// that the client has.
func (k StackKind) Watch(c *replication.Client, changed func(StackChange)) {
	raise := func(item *replication.Item, quantity int) {
		changed(StackChange{item.Array().Object(), item.Get("ItemTag").String(), quantity})
	}
	arrived := func(item *replication.Item) { raise(item, item.Get("Quantity").Int()) }
	c.OnItems(k.Class+"."+k.Property, replication.ItemCallbacks{
		PreRemove:  func(item *replication.Item) { raise(item, 0) },
		PostAdd:    arrived,
		PostChange: arrived,
	})
}
