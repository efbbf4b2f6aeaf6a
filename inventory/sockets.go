package inventory

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/netip"
	"sync"
	"time"

	"repprof/inventory/internal/game"
	"repprof/inventory/internal/scenario"
	"repprof/replication"
	"repprof/replication/schema"
)

// Serve runs the game's server on a socket, which it closes, until Duration has
// passed or ctx ends.
func (g Game) Serve(ctx context.Context, socket *replication.Socket) (*Outcome, error) {
	setup, err := g.setup()
	if err != nil {
		socket.Close()
		return nil, err
	}
	ctx, cancel := g.limit(ctx)
	defer cancel()
	server, outcome := setup.NewServer(), newOutcome()
	outcome.watch(server)
	err = socket.Run(ctx, server.Server)
	outcome.addServer(server)
	return outcome, err
}

func (g Game) limit(ctx context.Context) (context.Context, context.CancelFunc) {
	if g.Duration == 0 {
		return context.WithCancel(ctx)
	}
	return context.WithTimeout(ctx, g.Duration)
}

// A WrongGameError says that a server plays another scenario than its bots, or
// another side of it.
type WrongGameError struct {
	// Map is what the server named. Scenario is empty if that is no map of this game.
	Map, Scenario string
	WithFix       bool
}

func (e *WrongGameError) Error() string {
	switch {
	case e.Scenario == "":
		return fmt.Sprintf("the server's map is %q, which is not one that these bots can play", e.Map)
	case e.WithFix:
		return fmt.Sprintf("the server plays %s with its fix", e.Scenario)
	}
	return fmt.Sprintf("the server plays %s without a fix", e.Scenario)
}

func wrongGame(mapName string) error {
	for _, s := range scenario.All() {
		if mapName == s.MapName(false) || mapName == s.MapName(true) {
			return &WrongGameError{mapName, s.Name, mapName != s.MapName(false)}
		}
	}
	return &WrongGameError{Map: mapName}
}

// welcomeTimeout is how long the first bot waits for a server.
const welcomeTimeout = 10 * time.Second

// Play runs the game's bots against a server, each on a socket of its own, until
// Duration has passed, ctx ends or all are disconnected. One bot goes first, and if
// the server plays another game, Play ends there with a [*WrongGameError].
func (g Game) Play(ctx context.Context, server netip.AddrPort) (*Outcome, error) {
	setup, err := g.setup()
	if err != nil {
		return nil, err
	}
	ctx, cancel := g.limit(ctx)
	defer cancel()
	p := &party{setup: setup, server: server, outcome: newOutcome()}
	if err = p.gather(ctx, g.Clients); err != nil {
		cancel()
	}
	p.running.Wait()
	if err != nil {
		return nil, err
	}
	p.outcome.addBots(p.bots)
	return p.outcome, p.err
}

// A party is bots that each run on a goroutine of their own.
type party struct {
	setup   scenario.Setup
	server  netip.AddrPort
	bots    []*game.Bot
	running sync.WaitGroup

	mu      sync.Mutex // guards the rest, while any bot runs
	outcome *Outcome
	err     error
}

// gather starts one bot, and the others once the server has named the right map.
func (p *party) gather(ctx context.Context, clients int) error {
	scout, welcome := p.setup.NewBot(0, p.server), make(chan error, 1)
	scout.OnWelcome(func(mapName string) (*schema.Schema, error) {
		var err error
		if mapName != p.setup.Settings.Map {
			err = wrongGame(mapName)
		}
		welcome <- err
		return nil, err
	})
	ended, err := p.start(ctx, scout)
	if err != nil {
		return err
	}
	select {
	case err = <-welcome:
	case <-ended:
		switch {
		case len(welcome) > 0:
			err = <-welcome
		case errors.Is(ctx.Err(), context.Canceled):
			err = fmt.Errorf("interrupted before the server at %v had answered", p.server)
		case ctx.Err() != nil:
			err = fmt.Errorf("no server answered at %v", p.server)
		default:
			err = fmt.Errorf("the server at %v did not let a bot in: %s", p.server, scout.Reason())
		}
	case <-time.After(welcomeTimeout):
		err = fmt.Errorf("no server answered at %v in %v", p.server, welcomeTimeout)
	}
	for i := 1; i < clients && err == nil; i++ {
		_, err = p.start(ctx, p.setup.NewBot(i, p.server))
	}
	return err
}

// start runs a bot, and returns a channel that is closed when it has ended.
func (p *party) start(ctx context.Context, bot *game.Bot) (<-chan struct{}, error) {
	socket, err := replication.Dial(p.server)
	if err != nil {
		return nil, fmt.Errorf("cannot open a socket to %v: %w", p.server, err)
	}
	p.bots = append(p.bots, bot)
	ended := make(chan struct{})
	p.running.Go(func() {
		defer close(ended)
		err := socket.Run(ctx, bot)
		p.mu.Lock()
		defer p.mu.Unlock()
		p.err = errors.Join(p.err, err)
		if bot.Joined() {
			p.outcome.Joined++
		}
		if ctx.Err() == nil {
			p.outcome.addDisconnect(cmp.Or(bot.Reason(), "the server has stopped"))
		}
	})
	return ended, nil
}
