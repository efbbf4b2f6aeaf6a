package shadow

// MaxElements is the longest plain array that is remembered.
const MaxElements = 8192

const (
	maxOffset   = 32 // how far to look for where an element came from
	maxSearches = 16 // fruitless ones, in one update
	leastRun    = 4  // fewer in a row may match by chance
)

// Elements is a plain array. Set Members before its first use.
type Elements struct {
	Members int

	digests []uint32 // Members for each element
	whole   []uint32 // one for each element, as of the last Compare
	length  int
	taken   int // elements paid for
}

// Resize begins an update. It fails, and forgets all, if there is no room.
func (a *Elements) Resize(length int, budget *Budget) bool {
	if length > MaxElements || length > a.taken && !budget.take((length-a.taken)*(a.Members+1)) {
		a.Release(budget)
		return false
	}
	a.taken = max(a.taken, length)
	if grow := length - a.length; grow > 0 {
		a.digests = append(a.digests, make([]uint32, grow*a.Members)...)
	}
	a.digests, a.length = a.digests[:length*a.Members], length
	return true
}

// Element returns the digests of an element's members, to bring up to date.
func (a *Elements) Element(index int) []uint32 { return a.digests[index*a.Members:][:a.Members] }

func (a *Elements) digest(index int32) uint32 {
	var h uint64
	for _, d := range a.Element(int(index)) {
		h = mix(h, uint64(d))
	}
	return uint32(h)
}

// An Update is what the elements that were sent turned out to be.
type Update struct {
	Moved   int // they were in the array before, in the same order, at another index
	Fresh   int // new, or changed in place
	Removed int
}

// Compare ends an update, in which the elements at those rising indices were sent. It works in room.
func (a *Elements) Compare(sent []int32, room *[]uint32) Update {
	*room = (*room)[:0]
	var u Update
	var offset, run, varied, searches int
	var last [2]uint32
	endRun := func() {
		if varied >= leastRun {
			u.Moved += run
		} else {
			u.Fresh += run
		}
		run, varied = 0, 0
	}
	for i, index := range sent {
		d := a.digest(index)
		*room = append(*room, d)
		if a.had(int(index), d) {
			continue // sent again after a loss
		}
		if offset == 0 || !a.had(int(index)+offset, d) {
			endRun()
			if offset = 0; len(sent) >= leastRun && searches < maxSearches {
				offset = a.findOffset(sent[i:])
			}
			if offset == 0 {
				searches++
			}
		}
		// A run of one or two values, as in an array of bools, matches anywhere.
		if run++; offset != 0 && d != last[0] && d != last[1] {
			varied++
		}
		last = [2]uint32{d, last[0]}
	}
	endRun()

	u.Removed = max(len(a.whole)-a.length, 0)
	if u.Moved > 0 {
		u.Removed = max(len(a.whole)+u.Fresh-a.length, 0)
	}
	a.whole = append(a.whole, make([]uint32, max(a.length-len(a.whole), 0))...)[:a.length]
	for i, index := range sent {
		a.whole[index] = (*room)[i]
	}
	return u
}

func (a *Elements) had(index int, digest uint32) bool {
	return uint(index) < uint(len(a.whole)) && a.whole[index] == digest
}

// findOffset returns how far away the first two elements of sent were, or 0.
func (a *Elements) findOffset(sent []int32) int {
	if len(sent) < 2 {
		return 0
	}
	first, second := a.digest(sent[0]), a.digest(sent[1])
	fits := func(offset int) bool { return a.had(int(sent[0])+offset, first) && a.had(int(sent[1])+offset, second) }
	if shrunk := len(a.whole) - a.length; fits(shrunk) {
		return shrunk
	}
	for offset := 1; offset <= maxOffset; offset++ {
		if fits(offset) {
			return offset
		}
		if fits(-offset) {
			return -offset
		}
	}
	return 0
}

// Release gives back all that the array took.
func (a *Elements) Release(budget *Budget) {
	*budget += Budget(a.taken * (a.Members + 1))
	*a = Elements{Members: a.Members}
}
