package route

import "repprof/internal/bitio"

// A batch grows by pages. Growing one slice would leave several times its size as garbage.
const (
	pageArrivals = 256
	pageBytes    = 64 << 10
)

// A batch holds copies of datagrams. What it has handed out stays valid until reset.
type batch struct {
	arrivals     []*[pageArrivals]arrival
	count, bytes int
	pages        []*[pageBytes]byte
	begun        int    // of the pages
	room         []byte // what is left of the last that was begun
}

func (b *batch) isFull() bool { return b.bytes+arrivalBytes*b.count >= windowBytes }

func (b *batch) reset() { b.count, b.bytes, b.begun, b.room = 0, 0, 0, nil }

func (b *batch) at(i int) *arrival { return &b.arrivals[i/pageArrivals][i%pageArrivals] }

// add returns an arrival with a copy of the payload as its Data. Its other fields may hold anything.
func (b *batch) add(payload []byte) *arrival {
	if b.count == len(b.arrivals)*pageArrivals {
		b.arrivals = append(b.arrivals, new([pageArrivals]arrival))
	}
	a := b.at(b.count)
	a.Data = b.take(len(payload) + bitio.Slack)
	*(*[bitio.Slack]byte)(a.Data[copy(a.Data, payload):]) = [bitio.Slack]byte{}
	b.count, b.bytes = b.count+1, b.bytes+len(a.Data)
	return a
}

func (b *batch) take(n int) []byte {
	if n > pageBytes {
		return make([]byte, n)
	}
	if n > len(b.room) {
		if b.begun == len(b.pages) {
			b.pages = append(b.pages, new([pageBytes]byte))
		}
		b.room, b.begun = b.pages[b.begun][:], b.begun+1
	}
	data := b.room[:n:n]
	b.room = b.room[n:]
	return data
}
