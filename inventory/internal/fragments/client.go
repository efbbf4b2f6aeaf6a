package fragments

import (
	"errors"
	"slices"
	"time"

	"repprof/inventory/internal/fragments/prediction"
	"repprof/inventory/internal/fragments/registry"
	"repprof/replication"
)

// ErrNotSent refuses a request that cannot reach the server.
var ErrNotSent = errors.New("the player has no pack to send the request through")

// A Client shows the server's inventories, with the player's predictions laid over them.
type Client struct {
	// World is for reading. Request changes it.
	World *prediction.World
	// OnAnswer, if set, is called for each prediction once World shows the server's verdict.
	OnAnswer func(prediction.Answer)
	// OnFault, if set, is told of a rollback that failed, after which World is
	// rebuilt from the server's states, and of an answer to nothing.
	OnFault func(error)

	journal *prediction.Journal
	mirror  *prediction.Mirror
	pack    *replication.Object
	changed []*replication.Object // since the last frame
}

// NewClient adds the inventory to a client.
func NewClient(net *replication.Client, c *registry.Catalog) *Client {
	w := prediction.NewWorld()
	client := &Client{World: w, journal: prediction.NewJournal(w), mirror: prediction.NewMirror(w, c)}
	net.OnSpawn(string(Pack), func(o *replication.Object) { client.pack = o })
	net.OnDestroy(baseClass, client.forget)
	net.OnItems(baseClass+".Items", keepRows[prediction.ItemRow]())
	net.OnItems(baseClass+".Fragments", keepRows[prediction.RecordRow]())
	for _, property := range []string{"InventoryID", "BagSlots", "Revision", "Digest", "Items", "Fragments"} {
		net.OnRep(baseClass+"."+property, client.notice)
	}
	net.Handle(string(Pack)+"."+answer, client.answered)
	net.OnTick(func(time.Duration) { client.reconcile() })
	return client
}

// Pack returns the player's own inventory, once it is in World.
func (c *Client) Pack() (registry.InventoryID, bool) {
	if c.pack == nil {
		return 0, false
	}
	id := inventoryID(c.pack)
	return id, c.World.Items.Slots(registry.Bag(id)) != nil
}

// Inventories lists, in order, the inventories that are in World.
func (c *Client) Inventories() []registry.InventoryID { return c.mirror.Inventories() }

// SeesGround reports whether the game has a ground to drop items on.
func (c *Client) SeesGround() bool {
	_, ok := c.mirror.Newest(prediction.Ground)
	return ok
}

// Pending returns the number of predictions that are not settled yet.
func (c *Client) Pending() int { return c.journal.Len() }

// Resolve returns the server's handle for a provisional one that was settled lately.
func (c *Client) Resolve(h registry.Handle) registry.Handle { return c.journal.Resolve(h) }

// Request predicts a transaction and asks the server to run it. What the client
// can already tell will be refused is neither predicted nor sent.
func (c *Client) Request(ops ...prediction.Op) (key uint32, err error) {
	return c.journal.Predict(ops, func(r prediction.Request) error {
		if c.pack == nil || !c.pack.Call(transact, r.Key, opsToWire(r.Ops)) {
			return ErrNotSent
		}
		return nil
	})
}

func (c *Client) answered(call *replication.Call) {
	var list []wireAnswer
	call.Get("Answers").Scan(&list)
	c.fault(c.journal.Answer(prediction.Revision(call.Get("Revision").Uint64()), answersFromWire(list)))
}

func (c *Client) notice(o *replication.Object) {
	if !slices.Contains(c.changed, o) {
		c.changed = append(c.changed, o)
	}
}

func (c *Client) forget(o *replication.Object) {
	c.changed = slices.DeleteFunc(c.changed, func(other *replication.Object) bool { return other == o })
	if id, whole := o.Data.(registry.InventoryID); whole {
		c.mirror.Forget(id)
	}
	if o == c.pack {
		c.pack = nil
	}
}

// reconcile runs once a frame, and not in the arrays' callbacks, which each see half of a change.
func (c *Client) reconcile() {
	for _, o := range c.changed {
		state := prediction.State{
			ID: inventoryID(o), Slots: o.Get("BagSlots").Int(), Revision: prediction.Revision(o.Get("Revision").Uint64()),
			Rows: prediction.Rows{Items: rows[prediction.ItemRow](o.FastArray("Items")), Records: rows[prediction.RecordRow](o.FastArray("Fragments"))},
		}
		if c.mirror.Offer(state, uint32(o.Get("Digest").Uint64())) {
			o.Data = state.ID
		}
	}
	c.changed = nil

	closed, err := c.journal.Reconcile(c.mirror)
	c.fault(err)
	for _, a := range closed {
		if c.OnAnswer != nil {
			c.OnAnswer(a)
		}
	}
}

func (c *Client) fault(err error) {
	if err != nil && c.OnFault != nil {
		c.OnFault(err)
	}
}

func inventoryID(o *replication.Object) registry.InventoryID {
	return registry.InventoryID(o.Get("InventoryID").Uint64())
}

// keepRows has each element of an array keep its row in Data.
func keepRows[Row any]() replication.ItemCallbacks {
	keep := func(element *replication.Item) {
		var row Row
		element.Value().Scan(&row)
		element.Data = row
	}
	return replication.ItemCallbacks{PostAdd: keep, PostChange: keep}
}

func rows[Row any](array *replication.FastArray) []Row {
	list := make([]Row, array.Len())
	for i := range list {
		list[i], _ = array.At(i).Data.(Row)
	}
	return list
}
