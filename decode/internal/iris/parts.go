package iris

import (
	"cmp"
	"slices"
	"time"
)

// Limits on the parts that one direction of a connection holds. Past one, the oldest
// whole is given up.
const (
	maxHeldBytes = 4 << 20
	maxWholes    = 64
	// partWait is how long a whole may go without a new part.
	partWait = 10 * time.Second
)

// A heldPart is a part, with the object that it was attached to.
type heldPart struct {
	part
	root, id   uint64
	head, bits int32
	data       []byte
}

// size is about the memory that the part takes.
func (p *heldPart) size() int { return 64 + len(p.data) }

// A whole is the parts that have come of one huge object or large RPC, in order.
// Until its first part has come, it is a run of parts that follow on from each other.
type whole struct {
	parts []heldPart
	last  time.Duration // when its newest part came
}

func (w *whole) first() *heldPart { return &w.parts[0] }
func (w *whole) hasFirst() bool   { return w.first().count > 0 }
func (w *whole) isComplete() bool { return len(w.parts) == int(w.first().count) }

// accepts reports whether a part with that sequence would be one of w's.
func (w *whole) accepts(sequence uint32) bool {
	return sequence-w.first().sequence < uint32(cmp.Or(int(w.first().count), len(w.parts)+1))
}

// bitsBeforeGap is the size of the parts up to the first that is missing.
func (w *whole) bitsBeforeGap() (bits int) {
	for i, p := range w.parts {
		if p.sequence != w.first().sequence+uint32(i) {
			break
		}
		bits += int(p.bits)
	}
	return bits
}

// reach is where in the whole its last part ends. All before that are of one size.
func (w *whole) reach() int {
	last := &w.parts[len(w.parts)-1]
	return int(last.sequence-w.first().sequence)*int(w.first().bits) + int(last.bits)
}

// A joiner collects the parts of one direction. They may come out of order, and
// again after a loss.
type joiner struct {
	wholes []*whole // oldest first
	bytes  int
	// finished has the first sequence and the count of the newest complete wholes.
	finished [][2]uint32
}

// add takes a part, and reports false for one that it has had before.
func (j *joiner) add(p heldPart, now time.Duration) bool {
	if slices.ContainsFunc(j.finished, func(f [2]uint32) bool { return p.sequence-f[0] < f[1] }) {
		return false
	}
	var home *whole
	for _, w := range j.wholes {
		if !w.accepts(p.sequence) {
			continue
		}
		if _, found := w.find(p.sequence); found {
			return false
		}
		if p.count == 0 && (home == nil || w.hasFirst()) {
			home = w
		}
	}
	if home == nil {
		home = new(whole)
		j.wholes = append(j.wholes, home)
	}
	home.insert(p)
	home.last, j.bytes = now, j.bytes+p.size()
	if p.count > 0 {
		j.adoptEarly(home)
	}
	return true
}

func (w *whole) find(sequence uint32) (int, bool) {
	if len(w.parts) == 0 {
		return 0, false
	}
	base := w.first().sequence // sequences may wrap
	return slices.BinarySearchFunc(w.parts, sequence-base, func(p heldPart, offset uint32) int { return cmp.Compare(p.sequence-base, offset) })
}

func (w *whole) insert(p heldPart) {
	i, _ := w.find(p.sequence)
	w.parts = slices.Insert(w.parts, i, p)
}

// adoptEarly gives a whole the parts that came before its first.
func (j *joiner) adoptEarly(home *whole) {
	j.wholes = slices.DeleteFunc(j.wholes, func(w *whole) bool {
		if w.hasFirst() {
			return false
		}
		for len(w.parts) > 0 && home.accepts(w.first().sequence) {
			home.insert(w.parts[0])
			w.parts = w.parts[1:]
		}
		return len(w.parts) == 0
	})
}

// next removes a whole that is complete, or that can wait no longer, or with all any whole.
func (j *joiner) next(now time.Duration, all bool) *whole {
	i := slices.IndexFunc(j.wholes, (*whole).isComplete)
	if i < 0 {
		all = all || j.bytes > maxHeldBytes || len(j.wholes) > maxWholes
		i = slices.IndexFunc(j.wholes, func(w *whole) bool { return all || now-w.last > partWait })
	}
	if i < 0 {
		return nil
	}
	w := j.wholes[i]
	j.wholes = slices.Delete(j.wholes, i, i+1)
	for _, p := range w.parts {
		j.bytes -= p.size()
	}
	if w.isComplete() {
		j.finished = append(j.finished[max(len(j.finished)-maxWholes, 0):], [2]uint32{w.first().sequence, uint32(len(w.parts))})
	}
	return w
}
