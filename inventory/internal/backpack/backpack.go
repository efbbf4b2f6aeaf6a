// Package backpack is a queue of 200 stacks that is used from the front. As a
// plain array, each use resends every stack that moved up. The cure is a fast array.
package backpack

import (
	"slices"
	"time"

	"repprof/inventory/internal/game"
	"repprof/inventory/internal/items"
	"repprof/inventory/internal/stacks"
	"repprof/replication"
)

// Size is the number of stacks in a backpack.
const Size = 200

// Kind names the backpack's component.
var Kind = stacks.Kind{Class: "BackpackComponent", Instance: "Backpack", Property: "Items"}

// nth returns the nth stack that passes through a backpack. Server and bots agree
// on it without a seed.
func nth(n int) (tag string, quantity int) { return items.Tag(n), 1 + n*7%20 }

// Part gives each player a backpack. Once in each interval, a bot uses up the
// first stack and puts a new one last.
func Part(interval time.Duration) game.Part {
	return game.Part{Serve: serve, Play: func(b *game.Bot) {
		used := 0
		b.Every(interval, func(pawn *replication.Object) {
			if backpack := Kind.Replica(pawn); backpack.Remove(nth(used)) {
				backpack.Add(nth(used + Size))
				used++
			}
		})
	}}
}

func serve(s *game.Server) {
	Kind.Serve(s.Server)
	s.OnJoin(func(c *replication.Conn) {
		if !s.Fixed {
			attachPlain(c.Pawn())
			return
		}
		backpack := Kind.Attach(c.Pawn())
		for n := range Size {
			backpack.Add(nth(n))
		}
	})
}

// A plainArray keeps the rules of package stacks in a plain array.
type plainArray struct {
	component *replication.Object
	stacks    []stacks.Stack
}

func attachPlain(pawn *replication.Object) {
	a := &plainArray{component: pawn.AddComponent(Kind.Class, Kind.Instance), stacks: make([]stacks.Stack, Size)}
	for n := range a.stacks {
		a.stacks[n].ItemTag, a.stacks[n].Quantity = nth(n)
	}
	a.component.Data = a
	a.component.Set(Kind.Property, a.stacks)
}

func (a *plainArray) find(tag string) int {
	return slices.IndexFunc(a.stacks, func(s stacks.Stack) bool { return s.ItemTag == tag })
}

func (a *plainArray) Add(tag string, count int) bool {
	if count < 1 || !items.Exists(tag) {
		return false
	}
	if i := a.find(tag); i >= 0 {
		a.stacks[i].Quantity = stacks.Raised(a.stacks[i].Quantity, count)
	} else {
		a.stacks = append(a.stacks, stacks.Stack{ItemTag: tag, Quantity: count})
	}
	a.component.Set(Kind.Property, a.stacks)
	return true
}

func (a *plainArray) Remove(tag string, count int) bool {
	i := a.find(tag)
	if count < 1 || i < 0 {
		return false
	}
	if a.stacks[i].Quantity -= count; a.stacks[i].Quantity <= 0 {
		a.stacks = slices.Delete(a.stacks, i, i+1)
	}
	a.component.Set(Kind.Property, a.stacks)
	return true
}
