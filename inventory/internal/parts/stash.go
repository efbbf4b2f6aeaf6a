package parts

import (
	"fmt"
	"strings"
	"time"

	"repprof/inventory/internal/game"
	"repprof/replication"
)

// The stash holds large items, which a player opens and later saves.
// The mistake sends each in one piece: the first nearly fills a bunch, and the
// second does not fit one. The cure sends pages, a few at a time.

// StashSize is the number of items in a stash.
const StashSize = 280

// The lengths stay within the schema's max_length, and savePage is its max_items.
const (
	loreLength, noteLength = 204, 48
	openPage               = 3 // items a frame, which fit one packet
	savePage, savePause    = 14, 150 * time.Millisecond
	openAfter, saveAfter   = 2200 * time.Millisecond, 6 * time.Second
)

const stashClass, instance = "StashComponent", "Stash"

// StashSaved is the tally of the items that reached the server in saves.
const StashSaved = "stash items saved"

// Stash gives each player a stash.
var Stash = game.Part{Serve: serveStash, Play: playStash}

type stashItem struct {
	ItemTag  string
	Position int
	Lore     string
}

type savedItem struct {
	Item stashItem
	Note string
}

func nthStashItem(n int) stashItem {
	tag := game.ItemTag(n)
	return stashItem{tag, n, filledStash(fmt.Sprintf("%s, number %d of the vault. ", tag, n+1), loreLength)}
}

func filledStash(text string, length int) string {
	return strings.Repeat(text, length/len(text)+1)[:length]
}

func serveStash(s *game.Server) {
	page := StashSize
	if s.Fixed {
		page = openPage
	}
	s.OnJoin(func(c *replication.Conn) { c.Pawn().AddComponent(stashClass, instance).Data = false })
	s.Handle(stashClass+".ServerOpenStash", func(c *replication.Call) { c.Object.Data = true })
	s.Every(0, func() {
		for _, c := range s.Conns() {
			if stash := c.Pawn().Component(instance); stash.Data.(bool) {
				list := stash.FastArray("Items")
				for range min(page, StashSize-list.Len()) {
					list.Add(nthStashItem(list.Len())).MarkDirty()
				}
			}
		}
	})
	s.Handle(stashClass+".ServerSaveStash", func(c *replication.Call) { s.Tally[StashSaved] += c.Get("Items").Len() })
}

func playStash(b *game.Bot) {
	b.NeedComponent(instance)
	page := StashSize
	if b.Fixed {
		page = savePage
	}
	var unsaved []savedItem
	b.After(openAfter, func(pawn *replication.Object) { pawn.Component(instance).Call("ServerOpenStash") })
	b.After(saveAfter, func(*replication.Object) {
		for n := range StashSize {
			unsaved = append(unsaved, savedItem{nthStashItem(n), filledStash("Keep for crafting. ", noteLength)})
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
