package inventory

import (
	"cmp"
	"context"
	"fmt"
	"net/netip"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"repprof/inventory/internal/game"
	"repprof/inventory/internal/scenario"
	"repprof/replication"
	"repprof/replication/schema"
)

// welcomeTimeout is how long the first bot waits for a server.
const welcomeTimeout = 10 * time.Second

// Play runs the game's bots against a server, each on a socket of its own, until
// Duration has passed, ctx ends or all are disconnected. It is an error if the
// server plays another game.
func (g Game) Play(ctx context.Context, server netip.AddrPort) (*Outcome, error) {
	return g.Follow(ctx, server, func(string, bool) (Game, error) { return g, nil })
}

// Follow is [Game.Play] for a server that may play another scenario, or the other
// side of this one. If it does, choose is told which, and returns the game to go on with.
func (g Game) Follow(ctx context.Context, server netip.AddrPort, choose func(scenario string, withFix bool) (Game, error)) (*Outcome, error) {
	setup, err := g.setup()
	if err != nil {
		return nil, err
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	p := &party{game: g, setup: setup, server: server, choose: choose, outcome: newOutcome()}
	began := time.Now()
	if err = p.gather(ctx); err != nil {
		cancel()
	} else if p.game.Duration > 0 {
		end := time.AfterFunc(p.game.Duration-time.Since(began), cancel)
		defer end.Stop()
	}
	p.running.Wait()
	if err = cmp.Or(err, p.err); err != nil {
		return nil, err
	}
	p.outcome.addBots(p.bots)
	return p.outcome, nil
}

// A party is bots that each run on a goroutine of their own.
type party struct {
	// The first bot may change these two, before it reports the Welcome.
	game  Game
	setup scenario.Setup

	server  netip.AddrPort
	choose  func(scenario string, withFix bool) (Game, error)
	bots    []*game.Bot
	running sync.WaitGroup

	mu      sync.Mutex // guards the rest, while any bot runs
	outcome *Outcome
	err     error
}

// gather starts one bot, and the others once the server has named a map that they can play.
func (p *party) gather(ctx context.Context) error {
	patience := min(cmp.Or(p.game.Duration, welcomeTimeout), welcomeTimeout)
	first := newScout(p)
	ended, err := p.start(ctx, first.Bot, first)
	if err != nil {
		return err
	}
	select {
	case err = <-first.welcome:
	case <-ended:
		switch {
		case len(first.welcome) > 0:
			err = <-first.welcome
		case ctx.Err() != nil:
			err = fmt.Errorf("interrupted before the server at %v had let a bot in", p.server)
		default:
			err = fmt.Errorf("the server at %v did not let a bot in: %s", p.server, first.Reason())
		}
	case <-time.After(patience):
		if first.answered.Load() {
			return fmt.Errorf("the server at %v answered, but had not let a bot in after %v; if one of them has a key, both need the same", p.server, patience)
		}
		return fmt.Errorf("no server answered at %v in %v; if one is there, it may speak another engine than %s", p.server, patience, p.setup.Settings.Schema.Engine)
	}
	for i := 1; err == nil && i < p.game.Clients; i++ {
		bot := p.setup.NewBot(i, p.server)
		_, err = p.start(ctx, bot, bot)
	}
	return err
}

// adopt makes the server's game the party's.
func (p *party) adopt(mapName string) (err error) {
	if mapName == p.setup.Settings.Map {
		return nil
	}
	all := scenario.All()
	for i := range all {
		all[i].Engine = p.setup.Engine
	}
	i := slices.IndexFunc(all, func(s scenario.Scenario) bool { return mapName == s.MapName(false) || mapName == s.MapName(true) })
	if i < 0 {
		return fmt.Errorf("the server's map is %q, which is not one that these bots can play", mapName)
	}
	withFix, side := false, "without a fix"
	if mapName != all[i].MapName(false) {
		withFix, side = true, "with its fix"
	}
	if p.game, err = p.choose(all[i].Name, withFix); err != nil {
		return fmt.Errorf("the server plays %s %s: %w", all[i].Name, side, err)
	}
	if p.setup, err = p.game.setup(); err == nil && mapName != p.setup.Settings.Map {
		return fmt.Errorf("the server plays %s %s", all[i].Name, side)
	}
	return err
}

// start runs a bot, and returns a channel that is closed when it has ended.
func (p *party) start(ctx context.Context, bot *game.Bot, endpoint replication.Endpoint) (<-chan struct{}, error) {
	socket, err := replication.Dial(p.server)
	if err != nil {
		return nil, fmt.Errorf("cannot open a socket to %v: %w", p.server, err)
	}
	p.bots = append(p.bots, bot)
	ended := make(chan struct{})
	p.running.Go(func() {
		defer close(ended)
		err := socket.Run(ctx, endpoint)
		if misfit := bot.Misfit(); misfit != nil {
			err = fmt.Errorf("the server at %v names the map %s, but plays another game: %w", p.server, bot.Map(), misfit)
		}
		p.mu.Lock()
		defer p.mu.Unlock()
		p.err = cmp.Or(p.err, err)
		if bot.Joined() {
			p.outcome.Joined++
		}
		if ctx.Err() == nil {
			p.outcome.addDisconnect(cmp.Or(bot.Reason(), "the server has stopped"))
		}
	})
	return ended, nil
}

// A scout is the first bot. It learns the game from the server's Welcome, and plays
// on over the same connection, so that a capture has one connection for each bot.
type scout struct {
	*game.Bot
	answered atomic.Bool
	welcome  chan error
	lesson   *scenario.Setup // from the Welcome until the end of its datagram
}

func newScout(p *party) *scout {
	s := &scout{Bot: p.setup.NewIdleBot(0, p.server), welcome: make(chan error, 1)}
	s.OnWelcome(func(mapName string) (*schema.Schema, error) {
		err := p.adopt(mapName)
		if s.welcome <- err; err != nil {
			return nil, err
		}
		s.lesson = &p.setup
		return p.setup.Settings.Schema, nil
	})
	return s
}

func (s *scout) Receive(now time.Duration, from netip.AddrPort, datagram []byte) {
	s.answered.Store(true)
	// Hooks name classes, which the client knows only once OnWelcome has returned.
	if s.Bot.Receive(now, from, datagram); s.lesson != nil {
		s.lesson.Teach(s.Bot)
		s.lesson = nil
	}
}
