package route

import (
	"context"
	"errors"
	"io"
	"sync"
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
	var reading sync.WaitGroup
	next, err := new(batch), src.Read(&g)
	read := func() { err = r.readWindow(ctx, src, &g, next) }
	more := err == nil
	if more {
		read()
	}
	for more {
		r.batch, next = next, r.batch
		next.reset()
		// Reading ahead keeps a core busy while this one routes. With until, routing must first show that more is wanted.
		if more = err == nil; more && until <= 0 {
			reading.Go(read)
		}
		for i := 0; i < r.batch.count && r.err == nil; i++ {
			r.route(r.batch.at(i))
		}
		more = more && r.err == nil && (until <= 0 || r.clock <= until+untilSlack)
		r.shards.Start()
		if more && until > 0 {
			read()
		}
		reading.Wait()
		r.shards.Wait()
	}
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
	for n, stamp := 0, r.intake.stamp(g); n == 0 || !r.intake.endsWindow(stamp); n, stamp = n+1, r.intake.stamp(g) {
		if n%checkEvery == 0 && ctx.Err() != nil {
			return context.Cause(ctx)
		}
		r.intake.take(b, g, stamp, r.port)
		if err := src.Read(g); err != nil {
			return err
		}
	}
	return nil
}
