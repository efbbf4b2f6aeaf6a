package inventory

import (
	"context"
	"errors"
	"net/netip"
	"time"

	"repprof/internal/simnet"
)

// A Tap sees each datagram that the server sends or receives. The payload lasts
// until it returns.
type Tap = func(at time.Time, src, dst netip.AddrPort, payload []byte)

// epoch is when every simulation starts, so that equal games give equal files.
var epoch = time.Date(2026, time.January, 1, 12, 0, 0, 0, time.UTC)

// Simulate plays the game on virtual time, through a seeded link. Equal games give
// equal datagrams at equal times. The tap, which may be nil, is at the server,
// before anything is lost on the way down. If ctx ends, the game ends early, in
// good order, and Simulate returns the cause.
func (g Game) Simulate(ctx context.Context, tap Tap) (*Outcome, error) {
	setup, err := g.setup()
	if err != nil {
		return nil, err
	}
	if g.Duration == 0 {
		return nil, errors.New("a simulation needs a duration")
	}
	match := setup.Simulate(g.Clients, simnet.Link{Latency: g.Latency, Jitter: g.Jitter, Loss: g.Loss})
	if tap != nil {
		match.Tap = func(at time.Duration, src, dst netip.AddrPort, payload []byte) { tap(epoch.Add(at), src, dst, payload) }
	}
	outcome := newOutcome()
	outcome.watch(match.Server)
	match.RunUntil(g.Duration, func() bool { return ctx.Err() != nil })
	match.Close()
	outcome.addServer(match.Server)
	outcome.addBots(match.Bots)
	return outcome, context.Cause(ctx)
}
