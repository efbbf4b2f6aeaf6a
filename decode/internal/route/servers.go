package route

import (
	"fmt"
	"net/netip"

	"repprof/decode/internal/handler"
	"repprof/decode/span"
	"repprof/replication/schema"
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
	*span.Server
	number  int
	mapName string
	release schema.Release
	used    bool // a chosen connection has it

	inquiries int
	settled   bool // its dialect is as well known as it will be
	opaque    bool // its first packets did not parse
	handlers  handler.Handlers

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
	s := &server{number: len(t.all), Server: &span.Server{Addr: addr}}
	t.all, t.byAddr[addr] = append(t.all, s), s
	return s, nil
}

// review tells each server what its connections have shown. They must have no datagram pending.
func (r *Router) review() {
	for _, c := range r.conns {
		s := c.flow.server
		s.parsedBits, s.brokenBits = s.parsedBits+c.ParsedBits, s.brokenBits+c.BrokenBits
		c.ParsedBits, c.BrokenBits = 0, 0
		if c.Map != c.mapName {
			s.mapName, c.mapName = c.Map, c.Map
		}
	}
	for _, c := range r.conns {
		c.assess(false)
	}
}

// assess calls a server unreadable for as long as most of its bits do not parse.
func (c *connection) assess(ended bool) {
	isEnough := func(faults int) bool { return faults >= enoughBroken || ended && faults > 0 }
	switch s := c.flow.server; {
	case isEnough(c.IrisFaults()) || s.Unreadable == "iris":
		s.Unreadable = "iris"
	case s.brokenBits <= s.parsedBits:
		s.Unreadable = ""
	case isEnough(c.Broken + c.Hidden):
		s.Unreadable, c.Unreadable = c.Cause(), c.Broken > c.Parsed
	}
}
