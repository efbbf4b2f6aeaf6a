package parts

import (
	"slices"
	"time"

	"repprof/inventory/internal/game"
	"repprof/replication"
)

// The backpack is a queue of 200 stacks that is used from the front. As a
// plain array, each use resends every stack that moved up. The cure is a fast array.

// BackpackSize is the number of stacks in a backpack.
const BackpackSize = 200

// BackpackStacks names the backpack's component.
var BackpackStacks = StackKind{Class: "BackpackComponent", Instance: "Backpack", Property: "Items"}

// nthBackpackStack returns the nth stack that passes through a backpack. Server and bots agree
// on it without a seed.
func nthBackpackStack(n int) (tag string, quantity int) { return game.ItemTag(n), 1 + n*7%20 }

// Backpack gives each player a backpack. Once in each interval, a bot uses up the
// first stack and puts a new one last.
func Backpack(interval time.Duration) game.Part {
	return game.Part{Serve: serveBackpack, Play: func(b *game.Bot) {
		used := 0
		b.Every(interval, func(pawn *replication.Object) {
			if backpack := BackpackStacks.Replica(pawn); backpack.Remove(nthBackpackStack(used)) {
				backpack.Add(nthBackpackStack(used + BackpackSize))
				used++
			}
		})
	}}
}

func serveBackpack(s *game.Server) {
	BackpackStacks.Serve(s.Server)
	s.OnJoin(func(c *replication.Conn) {
		if !s.Fixed {
			attachPlain(c.Pawn())
			return
		}
		backpack := BackpackStacks.Attach(c.Pawn())
		for n := range BackpackSize {
			backpack.Add(nthBackpackStack(n))
		}
	})
}

// A plainArray keeps the rules of package stacks in a plain array.
type plainArray struct {
	component *replication.Object
	stacks    []Stack
}

func attachPlain(pawn *replication.Object) {
	a := &plainArray{component: pawn.AddComponent(BackpackStacks.Class, BackpackStacks.Instance), stacks: make([]Stack, BackpackSize)}
	for n := range a.stacks {
		a.stacks[n].ItemTag, a.stacks[n].Quantity = nthBackpackStack(n)
	}
	a.component.Data = a
	a.component.Set(BackpackStacks.Property, a.stacks)
}

func (a *plainArray) find(tag string) int {
	return slices.IndexFunc(a.stacks, func(s Stack) bool { return s.ItemTag == tag })
}

func (a *plainArray) Add(tag string, count int) bool {
	if count < 1 || !game.ItemExists(tag) {
		return false
	}
	if i := a.find(tag); i >= 0 {
		a.stacks[i].Quantity = Raised(a.stacks[i].Quantity, count)
	} else {
		a.stacks = append(a.stacks, Stack{ItemTag: tag, Quantity: count})
	}
	a.component.Set(BackpackStacks.Property, a.stacks)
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
	a.component.Set(BackpackStacks.Property, a.stacks)
	return true
}
