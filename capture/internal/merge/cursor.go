package merge

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"sync/atomic"
	"time"

	"repprof/capture/internal/frames"
)

// minJump is how far a file's time must go back to be more than the disorder of a tap.
const minJump = int64(50 * time.Millisecond)

// A part is a file, or one of the captures that were appended in it.
type part struct {
	path  string
	first int64 // the time of its first packet
	// A part that does not start its file has its first frame here, and the rest after mark.
	head frames.Frame
	mark *frames.Mark
	last int64 // the number of its last frame, or 0 if it ends with the file
}

func (p part) name() string { return filepath.Base(p.path) }

// A Cursor is at one frame of a part.
type Cursor struct {
	Frame frames.Frame
	// Name is the base name of the file.
	Name string

	part
	rank   int
	file   *os.File // nil for a stream
	reader *frames.Reader
	jumps  int   // how often the time has gone back
	time   int64 // of the last packet
	timed  bool  // there has been one
}

// Number is Wireshark's number for the frame, within its file.
func (c *Cursor) Number() int64 { return c.reader.Number }

func (p part) open(bytesRead *atomic.Int64) (*Cursor, error) {
	file, err := os.Open(p.path)
	if err != nil {
		return nil, FileError(p.path, err)
	}
	c := &Cursor{Frame: p.head, Name: p.name(), part: p, file: file}
	counted := countingReader{file, bytesRead}
	if p.mark == nil {
		c.reader, err = frames.NewReader(counted)
	} else {
		c.reader, err = p.mark.Resume(struct {
			io.Reader
			io.Seeker
		}{counted, file})
	}
	if err != nil {
		file.Close()
		return nil, FileError(p.path, err)
	}
	return c, nil
}

// advance moves to the next frame, and fails as frames.Reader.Next does.
func (c *Cursor) advance() error {
	if err := c.reader.Next(&c.Frame); err != nil {
		return err
	}
	if c.last != 0 && c.reader.Number > c.last {
		return io.EOF
	}
	if c.timed && c.Frame.Time < c.time-minJump {
		c.jumps++
	}
	c.time, c.timed = c.Frame.Time, true
	return nil
}

func (c *Cursor) close() error {
	c.reader.Close()
	if c.file == nil {
		return nil
	}
	return c.file.Close()
}

// FileError puts a path before an error, in place of the system call's name.
func FileError(path string, err error) error {
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		err = pathErr.Err
	}
	return fmt.Errorf("%s: %w", path, err)
}

type countingReader struct {
	io.Reader
	count *atomic.Int64
}

func (c countingReader) Read(p []byte) (int, error) {
	n, err := c.Reader.Read(p)
	c.count.Add(int64(n))
	return n, err
}
