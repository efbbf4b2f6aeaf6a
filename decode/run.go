package decode

import (
	"context"
	"errors"
	"io"

	"repprof/capture"
	"repprof/decode/span"
)

// Run decodes all of src. It calls sink on another goroutine, which is done when
// Run returns. It does not close src.
func Run(ctx context.Context, src capture.Source, opts Options, sink span.Sink) (Summary, error) {
	d, err := New(opts, sink)
	if err != nil {
		return Summary{}, err
	}
	d.output.detach()
	var g capture.Datagram
	for n := 0; err == nil; n++ {
		const checkEvery = 256
		if n%checkEvery == 0 && ctx.Err() != nil {
			err = context.Cause(ctx)
		} else if err = src.Read(&g); err == nil {
			err = d.Datagram(&g)
		}
	}
	if !errors.Is(err, io.EOF) {
		d.fail(err)
	}
	return d.close(new(src.Stats()))
}
