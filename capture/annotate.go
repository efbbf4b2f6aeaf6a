package capture

import (
	"io"
	"os"

	"repprof/capture/internal/frames"
	"repprof/capture/internal/merge"
)

// Annotate copies the capture file at path to out as pcapng, with every frame under
// the number that it had. comment gives a frame's comment, of up to 65,535 bytes,
// or "" for none. The name chooses the compression, as it does for NewWriter.
func Annotate(out io.Writer, name, path string, comment func(frame int64) string) error {
	file, err := os.Open(path)
	if err != nil {
		return merge.FileError(path, err)
	}
	defer file.Close()
	r, err := frames.NewReader(file)
	if err != nil {
		return merge.FileError(path, err)
	}
	defer r.Close()
	w := NewWriter(out, name)
	defer w.Close()
	w.pending = w.pending[:0] // the file has a header of its own
	for blocks := frames.NewAnnotator(r, comment); w.err == nil; {
		w.pending, err = blocks.AppendNext(w.pending)
		if err == io.EOF {
			break
		}
		if err != nil {
			return merge.FileError(path, err)
		}
		if len(w.pending) >= writeBatch {
			w.drain()
		}
	}
	return w.Close()
}
