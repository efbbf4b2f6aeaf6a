package relay

import (
	"net/netip"
	"sync"
	"time"
)

// The backlog that may wait for the reader, in bytes of payload and in datagrams.
const (
	maxBacklog = 32 << 20
	maxRecords = 256 << 10
)

// A Record is a datagram that was passed on.
type Record struct {
	Time     int64 // in nanoseconds since 1970
	Src, Dst netip.AddrPort
	Payload  []byte
}

type batch struct {
	records  []Record
	payloads []byte
}

// A tap hands records to one reader, and never makes a writer wait for it. The
// reader and the writers swap two batches, so that nothing is allocated.
type tap struct {
	start time.Time

	mu             sync.Mutex
	arrived        sync.Cond
	filling, taken batch
	dropped        int64
	ended          bool
}

func newTap() *tap {
	t := &tap{start: time.Now()}
	t.arrived.L = &t.mu
	return t
}

// now does not jump when the system's clock is set.
func (t *tap) now() int64 { return t.start.UnixNano() + int64(time.Since(t.start)) }

func (t *tap) record(src, dst netip.AddrPort, payload []byte) {
	t.mu.Lock()
	defer t.mu.Unlock()
	b := &t.filling
	if len(b.payloads)+len(payload) > maxBacklog || len(b.records) == maxRecords {
		t.dropped++
		return
	}
	b.payloads = append(b.payloads, payload...)
	end := len(b.payloads)
	b.records = append(b.records, Record{t.now(), src, dst, b.payloads[end-len(payload) : end : end]})
	t.arrived.Signal()
}

func (t *tap) end() {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.ended = true
	t.arrived.Signal()
}

// Take waits for records, which last until the next call. It returns none at the end.
func (t *tap) Take() []Record {
	t.mu.Lock()
	defer t.mu.Unlock()
	for len(t.filling.records) == 0 && !t.ended {
		t.arrived.Wait()
	}
	t.filling, t.taken = batch{t.taken.records[:0], t.taken.payloads[:0]}, t.filling
	return t.taken.records
}

// Dropped counts the datagrams that were passed on without a record.
func (t *tap) Dropped() int64 {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.dropped
}
