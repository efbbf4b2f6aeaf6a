package relay

import (
	"bytes"
	"container/heap"
	"math/rand/v2"
	"sync"
	"time"
)

const (
	// maxDelayed bounds the memory of the datagrams that are being held.
	maxDelayed = 64 << 20
	// parcelSize is about what holding one costs besides its payload.
	parcelSize = 100
)

// A Network is what happens to each datagram, in each direction.
type Network struct {
	Latency, Jitter time.Duration
	Loss            float64
}

type direction uint8

const (
	toServer direction = iota
	toClient
)

type parcel struct {
	due     time.Time
	number  uint64 // orders those that are due together
	client  *client
	way     direction
	payload []byte
}

// A delayLine loses and holds datagrams.
type delayLine struct {
	Network
	deliver func(*client, direction, []byte)
	wake    chan struct{}

	mu    sync.Mutex
	held  parcels
	size  int
	count uint64
}

func newDelayLine(n Network, deliver func(*client, direction, []byte)) *delayLine {
	return &delayLine{Network: n, deliver: deliver, wake: make(chan struct{}, 1)}
}

// send reports whether there was room for the datagram.
func (l *delayLine) send(c *client, way direction, payload []byte) bool {
	if l.Loss > 0 && rand.Float64() < l.Loss {
		return true
	}
	if l.Latency == 0 && l.Jitter == 0 {
		l.deliver(c, way, payload)
		return true
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.size+len(payload)+parcelSize > maxDelayed {
		return false
	}
	l.size += len(payload) + parcelSize
	l.count++
	// Jitter comes from queues, in which nothing overtakes.
	if due := time.Now().Add(l.Latency + rand.N(l.Jitter+1)); due.After(c.due[way]) {
		c.due[way] = due
	}
	p := &parcel{c.due[way], l.count, c, way, bytes.Clone(payload)}
	if heap.Push(&l.held, p); l.held[0] == p {
		select {
		case l.wake <- struct{}{}:
		default:
		}
	}
	return true
}

func (l *delayLine) run(closed <-chan struct{}) {
	timer := time.NewTimer(0)
	defer timer.Stop()
	for {
		select {
		case <-closed:
			return
		case <-l.wake:
		case <-timer.C:
		}
		p, wait := l.next()
		for ; p != nil; p, wait = l.next() {
			l.deliver(p.client, p.way, p.payload)
		}
		timer.Reset(wait)
	}
}

// next returns a parcel that is due, or else how long to wait for one.
func (l *delayLine) next() (*parcel, time.Duration) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if len(l.held) == 0 {
		return nil, time.Hour
	}
	if wait := time.Until(l.held[0].due); wait > 0 {
		return nil, wait
	}
	p := heap.Pop(&l.held).(*parcel)
	l.size -= len(p.payload) + parcelSize
	return p, 0
}

// parcels is a heap, with the first that is due on top.
type parcels []*parcel

func (h parcels) Len() int      { return len(h) }
func (h parcels) Swap(i, j int) { h[i], h[j] = h[j], h[i] }
func (h *parcels) Push(p any)   { *h = append(*h, p.(*parcel)) }

func (h parcels) Less(i, j int) bool {
	if h[i].due.Equal(h[j].due) {
		return h[i].number < h[j].number
	}
	return h[i].due.Before(h[j].due)
}

func (h *parcels) Pop() any {
	last := len(*h) - 1
	p := (*h)[last]
	(*h)[last], *h = nil, (*h)[:last]
	return p
}
