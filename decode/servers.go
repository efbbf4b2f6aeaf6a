package decode

import (
	"fmt"
	"net/netip"

	"repprof/decode/span"
)

const (
	maxServers = 1024
	// maxInquiries is how many of a server's flows are searched for its dialect.
	maxInquiries = 8
	// enoughBroken is how many packets must fail before a server is called
	// unreadable while the capture is still going.
	enoughBroken = 8
)

// A server is one address that clients connect to.
type server struct {
	number int
	// facts is the decoder's own copy of info, which belongs to the sink.
	facts   span.Server
	info    *span.Server
	mapName string
	used    bool // a chosen connection has it

	inquiries int
	settled   bool // its dialect is as well known as it will be
	opaque    bool // its first packets did not parse

	parsedBits, brokenBits int64
}

type servers struct {
	all    []*server
	byAddr map[netip.AddrPort]*server
}

// of returns the known server at either end of a flow, or nil.
func (t *servers) of(f *flow) (*server, int) {
	for end, addr := range f.ends {
		if s := t.byAddr[addr]; s != nil {
			return s, end
		}
	}
	return nil, 0
}

func (t *servers) at(addr netip.AddrPort) (*server, error) {
	if s := t.byAddr[addr]; s != nil {
		return s, nil
	}
	if len(t.all) == maxServers {
		return nil, fmt.Errorf("there are more game servers than the limit of %d; pick one with --port", maxServers)
	}
	if t.byAddr == nil {
		t.byAddr = map[netip.AddrPort]*server{}
	}
	s := &server{number: len(t.all), facts: span.Server{Addr: addr}, info: &span.Server{Addr: addr}}
	t.all, t.byAddr[addr] = append(t.all, s), s
	return s, nil
}

// publish has the sink see a server's facts from the next packet on.
func (d *Decoder) publish(s *server) {
	facts := s.facts
	d.output.updates = append(d.output.updates, func() { *s.info = facts })
}

// assess calls a server unreadable for as long as most of its bits do not parse.
func (d *Decoder) assess(c *connection, ended bool) {
	s, cause := c.flow.server, ""
	switch {
	case c.Iris || s.facts.Unreadable == "iris":
		cause = "iris"
	case s.brokenBits <= s.parsedBits:
	case c.Broken >= enoughBroken || ended && c.Broken > 0:
		cause, c.Unreadable = c.Cause(), c.Broken > c.Parsed
	default:
		return
	}
	if cause != s.facts.Unreadable {
		s.facts.Unreadable = cause
		d.publish(s)
	}
}
