package merge

import (
	"net/netip"
	"slices"
	"sync/atomic"

	"repprof/capture/internal/dissect"
)

const (
	// MaxJumps bounds how often a file's time may go back for it to be split.
	MaxJumps = MaxOpen - 1
	// MaxCompressedParts bounds the parts of a compressed file. Each needs a decompressor.
	MaxCompressedParts = 6
	// sampled is how many datagrams on each side of a jump tell whose traffic it is.
	sampled = 4096
)

// SplitAppended returns the same files from their beginning, with each capture that was
// appended in one as a part of its own. It returns nil if there is no such capture.
func (f *Files) SplitAppended() *Files {
	if f.split || f.ended && !f.unordered {
		return nil
	}
	f.split = true
	var parts []part
	for _, p := range f.parts {
		parts = append(parts, split(p)...)
	}
	if len(parts) == len(f.parts) {
		return nil
	}
	sortParts(parts)
	return &Files{BytesTotal: f.BytesTotal, parts: parts, split: true}
}

// walk calls visit at each frame of a file. It leaves damage for Next to report.
func walk(file part, visit func(*Cursor) bool) {
	c, err := file.open(new(atomic.Int64))
	if err != nil {
		return
	}
	defer c.close()
	for c.advance() == nil && visit(c) {
	}
}

// split cuts a file where its time goes back and other traffic follows. Where the same
// flows go on, it was the clock that went back, and the file's order is the true one.
func split(file part) []part {
	jumps := 0
	walk(file, func(c *Cursor) bool {
		jumps = c.jumps
		return jumps <= MaxJumps
	})
	if jumps == 0 || jumps > MaxJumps {
		return []part{file}
	}
	file.first, _ = firstTime(file.path)
	s := splitter{parts: []part{file}}
	walk(file, s.frame)
	s.decide()
	if len(s.parts) > MaxCompressedParts && s.parts[1].mark.Compressed() {
		return []part{file}
	}
	return s.parts
}

// A flow is one direction between two addresses.
type flow struct{ src, dst netip.AddrPort }

type splitter struct {
	parts     []part
	dissector dissect.Dissector
	jumps     int
	recent    [sampled]flow // a ring
	count     int           // of datagrams since the last jump

	// While a jump is in question, next is the part that would start there.
	next      *part
	jumpFrame int64 // the number of its first frame
	before    map[flow]bool
}

func (s *splitter) frame(c *Cursor) bool {
	if c.jumps > s.jumps {
		s.decide()
		s.before = map[flow]bool{}
		for _, f := range s.recent[:min(s.count, sampled)] {
			s.before[f] = true
		}
		s.next = &part{path: c.path, first: c.Frame.Time, head: c.Frame, mark: c.reader.Mark()}
		s.next.head.Data = slices.Clone(c.Frame.Data)
		s.jumps, s.jumpFrame, s.count = c.jumps, c.Number(), 0
	}
	var d dissect.Datagram
	if s.dissector.Frame(&c.Frame, &d) {
		s.recent[s.count%sampled] = flow{d.Src, d.Dst}
		s.count++
	}
	if s.count == sampled {
		s.decide()
	}
	return s.jumps <= MaxJumps
}

// decide starts a part at the jump in question, if most of the traffic since is new.
func (s *splitter) decide() {
	if s.next == nil {
		return
	}
	known := 0
	for _, f := range s.recent[:s.count] {
		if s.before[f] {
			known++
		}
	}
	if 2*known < s.count {
		s.parts[len(s.parts)-1].last = s.jumpFrame - 1
		s.parts = append(s.parts, *s.next)
	}
	s.next = nil
}
