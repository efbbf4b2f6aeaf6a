// Package game is what the parts of the reference game are written against: a
// server and a bot, with seeded chance, timers and a tally of what they saw.
package game

import (
	"fmt"
	"hash/fnv"
	"math/rand/v2"
	"time"

	"repprof/internal/engine"
	"repprof/replication"
)

// A Part is one feature of the game. Each side is called once, before the first
// frame, to add its hooks. Either may be nil.
//
// Pawns come first in every scenario, so a part's OnJoin hook finds Conn.Pawn set.
type Part struct {
	Serve func(*Server)
	Play  func(*Bot)
}

// A Tally counts what a side saw that no capture shows, by a phrase that reads
// well beside a number: "slots drawn empty".
type Tally map[string]int

// A Server is the game's server.
type Server struct {
	*replication.Server
	Engine engine.Version // whose stock classes it has
	Fixed  bool           // it plays the cure
	Seed   uint64
	Tally  Tally
}

// Rand returns a stream of its own for each purpose and player, so that a cure
// that draws more or fewer numbers for one purpose leaves the others alike.
func (s *Server) Rand(purpose string, player int) *rand.Rand { return stream(s.Seed, purpose, player) }

// Every calls do once in each interval, and at most once a frame.
func (s *Server) Every(interval time.Duration, do func()) {
	t := timer{interval: interval}
	s.OnTick(func(now time.Duration) {
		if t.due(now) {
			do()
		}
	})
}

// A Bot is a client that plays by itself.
//
// A scenario and its cure must see the same player actions. So a bot chooses by
// its seed and its own past, and not by the order or the timing of what arrives.
type Bot struct {
	*replication.Client
	Index int  // among the bots of one run, from 0
	Fixed bool // it plays the cure
	Seed  uint64
	Tally Tally

	frozenUntil time.Duration
	pawnClass   string
	components  []string
	misfit      error
}

// NeedPawn says which class of pawn the bot plays with.
func (b *Bot) NeedPawn(class string) { b.pawnClass = class }

// NeedComponent says that the bot's pawn must have a component of that name.
func (b *Bot) NeedComponent(name string) { b.components = append(b.components, name) }

// Misfit returns why the bot left, if its pawn was not what it needs. The name of
// a map is no promise of that, since any server can send it.
func (b *Bot) Misfit() error { return b.misfit }

func (b *Bot) checkPawn() error {
	pawn := b.Pawn()
	if pawn == nil {
		return nil
	}
	if b.pawnClass != "" && !pawn.Is(b.pawnClass) {
		return fmt.Errorf("a player's pawn has the class %s, and is not an %s", pawn.Class(), b.pawnClass)
	}
	for _, name := range b.components {
		if pawn.Component(name) == nil {
			return fmt.Errorf("a player's pawn lacks the component %s", name)
		}
	}
	return nil
}

// Rand returns a stream of the bot's own for each purpose.
func (b *Bot) Rand(purpose string) *rand.Rand { return stream(b.Seed, "bot "+purpose, b.Index) }

// Every calls do once in each interval, and at most once a frame, while the bot
// has a pawn. Bots start at different points of the interval.
func (b *Bot) Every(interval time.Duration, do func(pawn *replication.Object)) {
	phase := time.Duration(b.Rand("phase").Float64() * float64(interval))
	t := timer{interval: interval, wait: phase}
	b.OnTick(func(now time.Duration) {
		if pawn := b.Pawn(); pawn != nil && t.due(now) {
			do(pawn)
		}
	})
}

// After calls do once, that long after the bot got its pawn.
func (b *Bot) After(wait time.Duration, do func(pawn *replication.Object)) {
	t, done := timer{wait: wait}, false
	b.OnTick(func(now time.Duration) {
		if pawn := b.Pawn(); pawn != nil && !done && t.due(now) {
			done = true
			do(pawn)
		}
	})
}

// Hitch has the bot skip its frames for a while, as a slow machine does. It
// sends nothing meanwhile, not even acks.
func (b *Bot) Hitch(d time.Duration) { b.frozenUntil = b.Now() + d }

// Tick runs one frame, unless the bot is in a hitch.
func (b *Bot) Tick(now time.Duration) {
	if now < b.frozenUntil || b.Closed() {
		return
	}
	if b.misfit = b.checkPawn(); b.misfit != nil {
		b.Close()
	}
	b.Client.Tick(now)
}

func stream(seed uint64, purpose string, index int) *rand.Rand {
	name := fnv.New64a()
	name.Write([]byte(purpose))
	return rand.New(rand.NewPCG(seed, name.Sum64()+uint64(index)))
}

// A timer starts when it is first asked. It waits, and then is due at each interval.
type timer struct {
	wait, interval time.Duration
	next           time.Duration
	started        bool
}

func (t *timer) due(now time.Duration) bool {
	if !t.started {
		t.started, t.next = true, now+t.wait
	}
	if now < t.next {
		return false
	}
	t.next += t.interval
	return true
}
