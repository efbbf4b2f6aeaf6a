package decode

import (
	"strings"
	"testing"

	"repprof/decode/internal/link"
	"repprof/decode/internal/route"
	"repprof/decode/span"
	"repprof/internal/wire"
)

func TestTooManyConnections(t *testing.T) {
	s := newScript(t)
	for port := range uint16(route.MaxConnections + 1) {
		s.session(port+1, 0, 0).step(wire.HandshakeInitial)
		s.datagrams[port].Time = s.datagrams[0].Time
	}
	if _, err := s.tryDecode(Options{}); err == nil || !strings.Contains(err.Error(), "limit of 8192") {
		t.Errorf("got %v", err)
	}
}

// flood sends one bunch on each of that many new channels.
func (c *session) flood(channels int, each func(channel uint32) bunch) {
	const perPacket = 64
	for first := 0; first < channels; first += perPacket {
		var bunches []bunch
		for i := range perPacket {
			bunches = append(bunches, each(uint32(10+first+i)))
		}
		c.send(down, bunches...)
		c.send(up)
	}
}

func (s *script) wantRefusal(text string) {
	s.t.Helper()
	if _, err := s.tryDecode(Options{}); err == nil || !strings.Contains(err.Error(), text) || !strings.Contains(err.Error(), "test.pcap, frame ") {
		s.t.Errorf("got %v, want a refusal with its place and %q", err, text)
	}
}

func TestTooManyChannels(t *testing.T) {
	c := chest(t)
	c.flood(link.MaxOwnChannels, func(channel uint32) bunch { return unreliable(channel, c.gold()) })
	c.wantRefusal("65536 channels")
}

// A few bytes can claim that hundreds of reliable bunches went before them.
func TestTooManySkippedSequences(t *testing.T) {
	const skipped = 500
	c := chest(t)
	c.flood(link.MaxSlots/skipped, func(channel uint32) bunch {
		c.reliable[down][channel] = skipped
		return c.numbered(down, unreliable(channel, c.gold()))
	})
	c.wantRefusal("reliable bunches are outstanding")
}

// Every packet looks at each channel that waits, so they must stay few.
func TestChannelsThatWaitAreFew(t *testing.T) {
	const channels, mostWaiting = 4096, 1024
	c := chest(t)
	c.flood(channels, func(channel uint32) bunch { return unreliable(channel, c.gold()) })
	var last lastDelivered
	d, _ := New(Options{}, &last)
	for i := range c.datagrams {
		d.Datagram(&c.datagrams[i])
	}
	if _, err := d.Close(); err != nil || last.atEnd > mostWaiting || last.all < channels {
		t.Errorf("%d of %d bunches were held to the end: %v", last.atEnd, last.all, err)
	}
}

type lastDelivered struct{ all, atEnd int }

func (l *lastDelivered) Packet(p *span.Packet) {
	for _, b := range p.Bunches {
		if b.Flags.Has(span.Delivered) && b.Channel >= wire.FirstActorChannel {
			if l.all++; p.Bits == 0 {
				l.atEnd++
			}
		}
	}
}
