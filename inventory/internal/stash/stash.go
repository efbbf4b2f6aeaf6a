// Package stash is a stash of large items, which a player opens and later saves.
// The mistake sends each in one piece: the first nearly fills a bunch, and the
// second does not fit one. The cure sends pages, a few at a time.
package stash

import (
	"fmt"
	"strings"
	"time"

	"repprof/inventory/internal/game"
	"repprof/inventory/internal/items"
	"repprof/replication"
)

// Size is the number of items in a stash.
const Size = 280

// The lengths stay within the schema's max_length, and savePage is its max_items.
const (
	loreLength, noteLength = 204, 48
	openPage               = 3 // items a frame, which fit one packet
	savePage, savePause    = 14, 150 * time.Millisecond
	openAfter, saveAfter   = 2200 * time.Millisecond, 6 * time.Second
)

const class, instance = "StashComponent", "Stash"

// Saved is the tally of the items that reached the server in saves.
const Saved = "stash items saved"

// Part gives each player a stash.
var Part = game.Part{Serve: serve, Play: play}

type stashItem struct {
	ItemTag  string
	Position int
	Lore     string
}

type savedItem struct {
	Item stashItem
	Note string
}

func nth(n int) stashItem {
	tag := items.Tag(n)
	return stashItem{tag, n, filled(fmt.Sprintf("%s, number %d of the vault. ", tag, n+1), loreLength)}
}

func filled(text string, length int) string { return strings.Repeat(text, length/len(text)+1)[:length] }

func serve(s *game.Server) {
	page := Size
	if s.Fixed {
		page = openPage
	}
	s.OnJoin(func(c *replication.Conn) { c.Pawn().AddComponent(class, instance).Data = false })
	s.Handle(class+".ServerOpenStash", func(c *replication.Call) { c.Object.Data = true })
	s.Every(0, func() {
		for _, c := range s.Conns() {
			if stash := c.Pawn().Component(instance); stash.Data.(bool) {
				list := stash.FastArray("Items")
				for range min(page, Size-list.Len()) {
					list.Add(nth(list.Len())).MarkDirty()
				}
			}
		}
	})
	s.Handle(class+".ServerSaveStash", func(c *replication.Call) { s.Tally[Saved] += c.Get("Items").Len() })
}

func play(b *game.Bot) {
	b.NeedComponent(instance)
	page := Size
	if b.Fixed {
		page = savePage
	}
	var unsaved []savedItem
	b.After(openAfter, func(pawn *replication.Object) { pawn.Component(instance).Call("ServerOpenStash") })
	b.After(saveAfter, func(*replication.Object) {
		for n := range Size {
			unsaved = append(unsaved, savedItem{nth(n), filled("Keep for crafting. ", noteLength)})
		}
	})
	b.Every(savePause, func(pawn *replication.Object) {
		if n := min(page, len(unsaved)); n > 0 {
			// The engine does not tell a game that its call was refused, so the bot does not look.
			pawn.Component(instance).Call("ServerSaveStash", unsaved[:n])
			unsaved = unsaved[n:]
		}
	})
}
