package simnet

import (
	"encoding/binary"
	"net/netip"
	"testing"
	"time"
)

// A counter sends the time in each frame, and keeps what it receives.
type counter struct {
	peer          netip.AddrPort
	outbox        []byte
	sent          int
	stamps, times []time.Duration
	closed        bool
}

func (c *counter) Interval() time.Duration { return 10 * time.Millisecond }
func (c *counter) Close()                  { c.closed = true }
func (c *counter) Closed() bool            { return c.closed }

func (c *counter) Tick(now time.Duration) {
	if c.peer.IsValid() {
		c.outbox = binary.LittleEndian.AppendUint64(nil, uint64(now))
		c.sent++
	}
}

func (c *counter) Drain(send func(netip.AddrPort, []byte)) {
	if c.outbox != nil {
		send(c.peer, c.outbox)
		c.outbox = nil
	}
}

func (c *counter) Receive(now time.Duration, _ netip.AddrPort, datagram []byte) {
	c.stamps, c.times = append(c.stamps, time.Duration(binary.LittleEndian.Uint64(datagram))), append(c.times, now)
}

func TestALinkDoesWhatItSays(t *testing.T) {
	const latency, jitter = 50 * time.Millisecond, 30 * time.Millisecond
	for name, c := range map[string]struct {
		link      Link
		share     float64
		disorder  bool
		mostDelay time.Duration
	}{
		"jitter":    {Link{Latency: latency, Jitter: jitter}, 1, false, latency + jitter},
		"loss":      {Link{Latency: latency, Loss: 0.3}, 0.7, false, latency},
		"reorder":   {Link{Latency: latency, Reorder: 0.2}, 1, true, latency + reorderDelay},
		"duplicate": {Link{Latency: latency, Duplicate: 0.2}, 1.2, true, latency + reorderDelay},
	} {
		server, client, tapped := new(counter), &counter{peer: ServerAddr}, 0
		n := New(1, server)
		n.Tap = func(time.Duration, netip.AddrPort, netip.AddrPort, []byte) { tapped++ }
		n.Join(client, c.link)
		n.Run(time.Minute)
		n.Close()
		disorder := false
		for i, stamp := range server.stamps {
			disorder = disorder || i > 0 && stamp < server.stamps[i-1]
			if delay := server.times[i] - stamp; delay < latency || delay > c.mostDelay {
				t.Fatalf("%s: a datagram took %v", name, delay)
			}
		}
		share := float64(len(server.stamps)) / float64(client.sent)
		if share < c.share-0.02 || share > c.share+0.02 || disorder != c.disorder || tapped != len(server.stamps) {
			t.Errorf("%s: %.2f arrived, out of order %v, %d of %d tapped", name, share, disorder, tapped, len(server.stamps))
		}
	}
}
