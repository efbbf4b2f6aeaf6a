package inventory

import (
	"context"

	"repprof/replication"
)

// Serve runs the game's server on a socket, which it closes, until Duration has
// passed or ctx ends.
func (g Game) Serve(ctx context.Context, socket *replication.Socket) (*Outcome, error) {
	setup, err := g.setup()
	if err != nil {
		socket.Close()
		return nil, err
	}
	if g.Duration > 0 {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, g.Duration)
		defer cancel()
	}
	server, outcome := setup.NewServer(), newOutcome()
	outcome.watch(server)
	err = socket.Run(ctx, server.Server)
	outcome.addServer(server)
	return outcome, err
}
