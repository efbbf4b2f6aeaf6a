package fragments

import (
	"repprof/inventory/internal/fragments/prediction"
	"repprof/inventory/internal/fragments/registry"
	"repprof/inventory/internal/game"
)

// add makes a stack in a slot of an inventory's bag, or of the item in.
func add(s *Server, to registry.InventoryID, in registry.Handle, slot int, def registry.DefinitionID, quantity int) registry.Handle {
	stack := registry.NewSnapshot(s.Catalog.Definition(def), quantity)
	return must(s.Execute(prediction.Op{Kind: prediction.Add, From: to, To: to, Target: in, Slot: slot, Snapshot: stack}))[0]
}

// must is for the server's own transactions that no player can get in the way of.
func must(made []registry.Handle, err error) []registry.Handle {
	if err != nil {
		panic(err)
	}
	return made
}

// newClient gives a bot the inventory, and tallies how its predictions end.
func newClient(b *game.Bot, c *registry.Catalog) *Client {
	client := NewClient(b.Client, c)
	client.OnAnswer = func(a prediction.Answer) {
		if a.Refusal == nil {
			b.Tally["predictions confirmed"]++
		} else {
			b.Tally["predictions refused and rolled back"]++
		}
	}
	client.OnFault = func(error) { b.Tally["rollbacks failed"]++ }
	return client
}
