package route

import (
	"fmt"
	"math"
	"net/netip"
	"strconv"
	"strings"

	"repprof/decode/span"
)

// A choice is the connections that were asked for. The zero value is all of them.
type choice struct {
	text   string
	number int // from 1
	addr   netip.Addr
	port   uint16
}

func parseChoice(opts Options) (choice, error) {
	c := choice{text: opts.Connection}
	if opts.Port < 0 || opts.Port > math.MaxUint16 {
		return c, fmt.Errorf("port %d should be from 1 to %d", opts.Port, math.MaxUint16)
	}
	if n, err := strconv.Atoi(strings.TrimPrefix(strings.ToLower(c.text), "c")); err == nil && n > 0 {
		c.number = n
	} else if addr, err := netip.ParseAddrPort(c.text); err == nil {
		c.addr, c.port = addr.Addr().Unmap(), addr.Port()
	} else if addr, err := netip.ParseAddr(c.text); err == nil {
		c.addr = addr.Unmap()
	} else if c.text != "" {
		return c, fmt.Errorf("connection %q should be an id such as c3, or a client's address such as 192.0.2.7:50123", c.text)
	}
	return c, nil
}

func (c *choice) wants(conn *span.Conn) bool {
	if c.addr.IsValid() {
		return conn.Client.Addr().Unmap() == c.addr && (c.port == 0 || conn.Client.Port() == c.port)
	}
	return c.number == 0 || c.number == conn.Index+1
}

func (c *choice) notFound(connections int) error {
	has := "only c1"
	if connections > 1 {
		has = fmt.Sprintf("c1 to c%d", connections)
	}
	return fmt.Errorf("there is no connection %s: the capture has %s, and --identify shows addresses", c.text, has)
}
