package session

import (
	"context"
	"io"
	"time"

	"repprof/capture"
)

// A Pace says how a recording is played.
type Pace struct {
	Speed float64
	// What precedes From, or follows an Until that is not 0, passes at once.
	From, Until time.Duration
}

type paced struct {
	capture.Source
	Pace
	ctx          context.Context
	first, began time.Time
}

// Paced yields each datagram of a recording at its own time, until ctx is done.
func Paced(ctx context.Context, source capture.Source, pace Pace) capture.Source {
	return &paced{Source: source, Pace: pace, ctx: ctx}
}

func (p *paced) Read(d *capture.Datagram) error {
	if err := p.Source.Read(d); err != nil {
		return err
	}
	if p.first.IsZero() {
		p.first = d.Time
	}
	if at := d.Time.Sub(p.first); at >= p.From && (p.Until == 0 || at <= p.Until) {
		if p.began.IsZero() {
			p.began = time.Now()
		}
		const longest = 1 << 62
		p.sleep(time.Duration(min(float64(at-p.From)/p.Speed, longest)) - time.Since(p.began))
	}
	if p.ctx.Err() != nil {
		return io.EOF
	}
	return nil
}

func (p *paced) sleep(d time.Duration) {
	if d > 0 {
		select {
		case <-time.After(d):
		case <-p.ctx.Done():
		}
	}
}
