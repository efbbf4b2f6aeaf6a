package comments

import (
	"bufio"
	"cmp"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"os"
	"time"

	"repprof/decode/span"
)

// An entry of the index is a comment's offset in the text, above its length.
const entryBytes, lengthBits = 8, 16

// A Store is a span.Sink that keeps each packet's comment until the capture is copied.
// Packets need not come in the order of their frames, and a capture may be far larger
// than memory, so the comments wait in temporary files.
type Store struct {
	describer
	from, until time.Duration
	text, index *os.File
	writer      *bufio.Writer // of text
	written     uint64
	scratch     []byte
	err         error
}

// NewStore returns a Store for the packets from one time until another, which is 0 for the end.
func NewStore(from, until time.Duration) (*Store, error) {
	s := &Store{describer: describer{names: map[*span.Row]string{}, position: map[string]int{}}, from: from, until: until}
	var textErr, indexErr error
	s.text, textErr = os.CreateTemp("", "repprof-comments-*")
	s.index, indexErr = os.CreateTemp("", "repprof-frames-*")
	s.err = cmp.Or(textErr, indexErr)
	if s.err != nil {
		s.Close()
		return nil, s.Err()
	}
	s.writer = bufio.NewWriter(s.text)
	return s, nil
}

// Packet implements span.Sink.
func (s *Store) Packet(p *span.Packet) {
	if p.Bits == 0 || p.Time < s.from || s.until > 0 && p.Time > s.until || s.err != nil {
		return
	}
	s.scratch = s.describe(s.scratch[:0], p)
	comment := s.scratch[:min(len(s.scratch), 1<<lengthBits-1)]
	var entry [entryBytes]byte
	binary.LittleEndian.PutUint64(entry[:], s.written<<lengthBits|uint64(len(comment)))
	_, textErr := s.writer.Write(comment)
	_, indexErr := s.index.WriteAt(entry[:], p.Frame*entryBytes)
	s.written, s.err = s.written+uint64(len(comment)), cmp.Or(textErr, indexErr)
}

// Comment returns a frame's comment, or "" if it is not a game's packet. Check Err afterwards.
func (s *Store) Comment(frame int64) string {
	var entry [entryBytes]byte
	_, err := s.index.ReadAt(entry[:], frame*entryBytes)
	if errors.Is(err, io.EOF) {
		return ""
	}
	at := binary.LittleEndian.Uint64(entry[:])
	comment := make([]byte, at&(1<<lengthBits-1))
	err = cmp.Or(err, s.writer.Flush())
	if err == nil {
		_, err = s.text.ReadAt(comment, int64(at>>lengthBits))
	}
	s.err = cmp.Or(s.err, err)
	return string(comment)
}

// IsEmpty reports whether no packet has a comment.
func (s *Store) IsEmpty() bool { return s.written == 0 && s.err == nil }

// Err is the first failure of the temporary files.
func (s *Store) Err() error {
	if s.err != nil {
		return fmt.Errorf("cannot keep the comments in a temporary file: %v", s.err)
	}
	return nil
}

// Close removes the temporary files.
func (s *Store) Close() {
	for _, f := range []*os.File{s.text, s.index} {
		if f != nil {
			f.Close()
			os.Remove(f.Name())
		}
	}
}
