// Package hostport reads the addresses that people give on a command line. One
// that names no host is on loopback, so nothing is exposed by accident.
package hostport

import (
	"cmp"
	"fmt"
	"net"
	"net/netip"
	"strconv"
)

var loopback = netip.AddrFrom4([4]byte{127, 0, 0, 1})

// Split reads "host:port", ":port" or "port".
func Split(address string) (host string, port uint16, err error) {
	host, digits, err := net.SplitHostPort(address)
	if err != nil {
		digits = address
	}
	number, err := strconv.ParseUint(digits, 10, 16)
	if err != nil {
		return "", 0, fmt.Errorf("%q is not an address with a port, such as 127.0.0.1:7777 or [::1]:7777", address)
	}
	return cmp.Or(host, loopback.String()), uint16(number), nil
}

// Resolve returns an address to listen on. It prefers IPv4, as game servers do.
func Resolve(address string) (netip.AddrPort, error) {
	host, port, err := Split(address)
	if err != nil {
		return netip.AddrPort{}, err
	}
	found, err := net.ResolveUDPAddr("udp", net.JoinHostPort(host, "0"))
	if err != nil {
		return netip.AddrPort{}, err
	}
	return netip.AddrPortFrom(found.AddrPort().Addr().Unmap(), port), nil
}

// Peer returns an address to send to.
func Peer(address string) (netip.AddrPort, error) {
	peer, err := Resolve(address)
	switch {
	case err != nil:
		return peer, err
	case peer.Port() == 0:
		return peer, fmt.Errorf("%q needs the server's port", address)
	case peer.Addr() == netip.IPv4Unspecified():
		return netip.AddrPortFrom(loopback, peer.Port()), nil
	case peer.Addr() == netip.IPv6Unspecified():
		return netip.AddrPortFrom(netip.IPv6Loopback(), peer.Port()), nil
	}
	return peer, nil
}
