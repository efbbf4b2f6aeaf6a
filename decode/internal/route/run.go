package route

import (
	"context"
	"errors"
	"io"
	"time"

	"repprof/capture"
)

// untilSlack is how far past the end of what is wanted a capture is read, since
// a class is inferred from the blocks that follow its first.
const untilSlack = 3 * time.Second

// Run decodes src, which it does not close, and closes the Router. While the shards
// work on one window it reads the next. If until is above 0, it stops soon after
// that time from the game's first datagram.
func (r *Router) Run(ctx context.Context, src capture.Source, until time.Duration) (Summary, error) {
	var g capture.Datagram
	err := src.Read(&g)
	for next := new(batch); err == nil && r.err == nil && (until <= 0 || r.clock <= until+untilSlack); {
		err = r.readWindow(ctx, src, &g, next)
		r.shards.Wait()
		r.batch, next = next, r.batch
		next.reset()
		for i := 0; i < len(r.batch.arrivals) && r.err == nil; i++ {
			r.route(&r.batch.arrivals[i])
		}
		r.shards.Start()
	}
	r.shards.Wait()
	if err != nil && !errors.Is(err, io.EOF) {
		r.noteFailure() // which came earlier in the capture
		r.fail(err)
		r.placed = true
	}
	return r.Close(new(src.Stats()))
}

// readWindow fills b, from g on. It leaves in g the first datagram of the next window.
func (r *Router) readWindow(ctx context.Context, src capture.Source, g *capture.Datagram, b *batch) error {
	const checkEvery = 256
	for n := 0; n == 0 || !r.intake.endsWindow(g); n++ {
		if n%checkEvery == 0 && ctx.Err() != nil {
			return context.Cause(ctx)
		}
		r.intake.take(b, g, r.port)
		if err := src.Read(g); err != nil {
			return err
		}
	}
	return nil
}
