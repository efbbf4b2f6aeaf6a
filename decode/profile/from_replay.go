package profile

import (
	"context"
	"io"
	"path/filepath"

	"repprof/decode"
)

// FromReplay profiles an Unreal replay. With a nil in it opens the path name,
// which may be a directory-style replay. It needs no schema, and ignores opts.Decode.
func FromReplay(ctx context.Context, name string, in io.Reader, opts Options) (*Profile, error) {
	if err := opts.check(); err != nil {
		return nil, err
	}
	all := newBuilders(opts, 1, 0, 0)
	warnings, err := decode.Replay(ctx, name, in, all.each[0])
	if err != nil {
		return nil, err
	}
	// A folder may be given as ".".
	if full, err := filepath.Abs(name); err == nil {
		name = full
	}
	return all.nonEmpty(all.profile(Source{Kind: SourceReplay, Files: baseNames([]string{name}), Warnings: warnings}))
}
