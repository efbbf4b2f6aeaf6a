// Package merge reads the frames of several capture files in the order of their times.
// Within a file it keeps the file's order, as mergecap does.
package merge

import (
	"cmp"
	"container/heap"
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"slices"
	"sync/atomic"

	"repprof/capture/internal/frames"
)

// MaxOpen bounds the files that overlap in time.
const MaxOpen = 256

// Files is a set of files being read, or one stream.
type Files struct {
	// Names has the base names of the files begun, and Cut of those that end inside a record.
	Names, Cut []string
	// BytesTotal is 0 for a stream.
	BytesTotal int64

	parts   []part // by their first frames; none for a stream
	begun   int    // of parts
	current *Cursor
	others  cursors // each at a frame that Next has yet to return
	// unordered is set once a file's time has gone back, and ended once all is read.
	unordered, ended bool
	split            bool  // parts are already those of SplitAppended
	dropped          int64 // by the cursors that have ended
	// A decompressor adds to bytesRead from its own goroutine.
	bytesRead atomic.Int64
}

// Stream waits for a stream's file header.
func Stream(name string, stream io.Reader) (*Files, error) {
	f := &Files{Names: []string{name}}
	reader, err := frames.NewReader(countingReader{stream, &f.bytesRead})
	if err != nil {
		return nil, FileError(name, err)
	}
	f.current = &Cursor{Name: name, part: part{path: name}, reader: reader}
	return f, nil
}

// Open checks that each of one or more paths is a capture.
func Open(paths []string) (*Files, error) {
	if len(paths) == 1 {
		return openOne(paths[0])
	}
	f := new(Files)
	var infos []os.FileInfo
	for _, path := range paths {
		info, err := os.Stat(path)
		if err != nil {
			return nil, FileError(path, err)
		}
		if !info.Mode().IsRegular() {
			return nil, fmt.Errorf("%s: each of several captures must be a regular file", path)
		}
		if slices.ContainsFunc(infos, func(other os.FileInfo) bool { return other.Size() == info.Size() && os.SameFile(other, info) }) {
			continue // overlapping wildcards must not double the traffic
		}
		first, err := firstTime(path)
		if err != nil {
			return nil, err
		}
		infos, f.parts = append(infos, info), append(f.parts, part{path: path, first: first})
		f.BytesTotal += info.Size()
	}
	if f.BytesTotal == 0 {
		return nil, FileError(paths[0], frames.ErrEmpty)
	}
	sortParts(f.parts)
	return f, nil
}

// openOne opens its file only once, since it may be a pipe.
func openOne(path string) (*Files, error) {
	f := new(Files)
	c, err := part{path: path}.open(&f.bytesRead)
	if err != nil {
		return nil, err
	}
	f.current, f.Names = c, []string{c.Name}
	info, err := c.file.Stat()
	if err == nil && info.Mode().IsRegular() {
		f.BytesTotal, f.parts, f.begun = info.Size(), []part{c.part}, 1
	}
	return f, nil
}

func sortParts(parts []part) {
	slices.SortStableFunc(parts, func(a, b part) int {
		// The shorter name first, so that match.pcap9 precedes match.pcap10.
		return cmp.Or(cmp.Compare(a.first, b.first), cmp.Compare(len(a.path), len(b.path)), cmp.Compare(a.path, b.path))
	})
}

// firstTime returns the time of a file's first packet. A file that has none, as
// the newest of a rotation may, sorts last.
func firstTime(path string) (int64, error) {
	c, err := part{path: path}.open(new(atomic.Int64))
	if unwritten(err) {
		return math.MaxInt64, nil
	}
	if err != nil {
		return 0, err
	}
	defer c.close()
	for c.advance() == nil {
		if c.Frame.Link != frames.NoPacket {
			return c.Frame.Time, nil
		}
	}
	return math.MaxInt64, nil // Next will meet any damage
}

// unwritten reports whether a file stops before the end of its header.
func unwritten(err error) bool {
	return errors.Is(err, frames.ErrEmpty) || errors.Is(err, frames.ErrCut)
}

// Next returns the cursor that is at the next frame, until Next is called again. It
// ends with io.EOF.
func (f *Files) Next() (*Cursor, error) {
	if f.current != nil {
		err := f.current.advance()
		if err == nil && len(f.others) == 0 && !f.beginsBefore(f.current) {
			return f.current, nil
		}
		c := f.current
		f.current = nil
		if err := f.queue(c, err); err != nil {
			return nil, err
		}
	}
	for f.begun < len(f.parts) && (len(f.others) == 0 || f.beginsBefore(f.others[0])) {
		if err := f.begin(); err != nil {
			return nil, err
		}
	}
	if len(f.others) == 0 {
		f.ended = true
		return nil, io.EOF
	}
	f.current = heap.Pop(&f.others).(*Cursor)
	return f.current, nil
}

// beginsBefore reports whether the next part starts before a cursor's frame.
func (f *Files) beginsBefore(c *Cursor) bool {
	return f.begun < len(f.parts) && f.parts[f.begun].first < c.Frame.Time
}

// begin opens the next part.
func (f *Files) begin() error {
	p := f.parts[f.begun]
	if len(f.others) == MaxOpen {
		return fmt.Errorf("%s: more files overlap in time than the limit of %d; join them with mergecap, or profile each and add up the profiles", p.path, MaxOpen)
	}
	f.begun++
	if p.mark == nil {
		f.Names = append(f.Names, p.name())
	}
	c, err := p.open(&f.bytesRead)
	switch {
	case unwritten(err):
		f.Cut = append(f.Cut, p.name())
		return nil
	case err != nil:
		return err
	}
	c.rank = f.begun
	if p.mark != nil {
		return f.queue(c, nil)
	}
	return f.queue(c, c.advance())
}

// queue lets a cursor wait for its frame's turn, or closes it if advancing failed.
func (f *Files) queue(c *Cursor, failure error) error {
	if failure == nil {
		heap.Push(&f.others, c)
		return nil
	}
	err := f.end(c)
	switch failure {
	case io.EOF:
	case frames.ErrCut:
		f.Cut = append(f.Cut, c.Name)
	default:
		return fmt.Errorf("%s: %w", c.path, failure)
	}
	return err
}

func (f *Files) end(c *Cursor) error {
	f.dropped += c.reader.Dropped
	f.unordered = f.unordered || c.jumps > 0
	return c.close()
}

func (f *Files) open() []*Cursor {
	if f.current == nil {
		return f.others
	}
	return append(slices.Clip(f.others), f.current)
}

// Dropped counts the packets that the files say their writers lost, so far.
func (f *Files) Dropped() int64 {
	sum := f.dropped
	for _, c := range f.open() {
		sum += c.reader.Dropped
	}
	return sum
}

// BytesRead counts the bytes taken from the files, before decompression.
func (f *Files) BytesRead() int64 { return f.bytesRead.Load() }

// Close closes the files that are open.
func (f *Files) Close() (err error) {
	for _, c := range f.open() {
		err = cmp.Or(err, f.end(c))
	}
	f.current, f.others = nil, nil
	return err
}

// cursors is a heap. Of equal times, the part that began first comes first.
type cursors []*Cursor

func (h cursors) Len() int      { return len(h) }
func (h cursors) Swap(i, j int) { h[i], h[j] = h[j], h[i] }
func (h *cursors) Push(c any)   { *h = append(*h, c.(*Cursor)) }

func (h cursors) Less(i, j int) bool {
	return cmp.Or(cmp.Compare(h[i].Frame.Time, h[j].Frame.Time), cmp.Compare(h[i].rank, h[j].rank)) < 0
}

func (h *cursors) Pop() any {
	last := (*h)[len(*h)-1]
	*h = (*h)[:len(*h)-1]
	return last
}
