package capture

import (
	"encoding/binary"
	"maps"
	"net/netip"
	"slices"
	"time"

	"repprof/capture/internal/frames"
)

var be = binary.BigEndian

// An outcome is what a frame turned out to be: one of the constants below, or
// the name under which Stats.Other counts it.
type outcome string

const (
	found     outcome = ""
	held      outcome = "held"      // a fragment, until the others come
	duplicate outcome = "duplicate" // counted in Stats.Duplicates
	malformed outcome = "malformed headers"
	snapped   outcome = "headers cut by the snap length"
	tooDeep   outcome = "tunnels nested too deep"
	orphaned  outcome = "incomplete IP fragments"
	otherPort outcome = "UDP on other ports"
)

const (
	// maxTunnels bounds the tunnels around one datagram.
	maxTunnels = 8
	// maxKinds bounds the keys of Stats.Other.
	maxKinds = 64
	// commonMTU is the largest IP packet that crosses the Internet whole.
	commonMTU = 1500
)

// A dissector takes frames apart down to their UDP datagram. It indexes the bytes
// in place: gopacket's layers are slower, and lack many of these headers.
type dissector struct {
	// port, unless 0, finishes the work of a capture filter, which must let
	// through the fragments whose ports it cannot see.
	port      uint16
	stats     Stats
	fragments reassembler
	recent    sightings
	packet
}

// A packet is what the headers so far have told of the current frame.
type packet struct {
	now int64
	// uncaptured counts the bytes that the snap length cut off the current layer.
	uncaptured int
	tunnels    int
	vantage    vantage
	alone      bool // the file has no other interface
	src, dst   netip.Addr
	id         uint16 // IPv4's
	headers    int    // the size of the IP headers
	fragmented bool
	udp        []byte
}

// dissect reports whether the frame completes a datagram, and if so fills in all
// of d but its Frame and File.
func (x *dissector) dissect(f *frames.Frame, d *Datagram) bool {
	if f.Link == linkEthernet && f.Alone && x.ordinary(f, d) {
		return true
	}
	x.begin(f.Time, f.Length-len(f.Data), vantage{device: f.Interface})
	x.alone = f.Alone
	return x.finish(x.link(f.Link, f.Data), d)
}

// ordinary is a short cut for nearly every frame of nearly every capture: a whole
// UDP datagram, in IPv4 without options, in Ethernet.
func (x *dissector) ordinary(f *frames.Frame, d *Datagram) bool {
	const headers, fragmentBits = ipv4Header + udpHeader, 0x3fff
	if len(f.Data) < ethernetHeader+headers || be.Uint16(f.Data[12:]) != etherIPv4 || x.port != 0 {
		return false
	}
	ip := f.Data[ethernetHeader:]
	udp := ip[ipv4Header:headers]
	length, port := int(be.Uint16(ip[2:])), be.Uint16(udp[2:])
	if ip[0] != 0x45 || ip[9] != protoUDP || be.Uint16(ip[6:])&fragmentBits != 0 || isTunnelPort(port) ||
		length < headers || length > min(len(ip), commonMTU) || int(be.Uint16(udp[4:])) != length-ipv4Header {
		return false
	}
	d.Src = netip.AddrPortFrom(netip.AddrFrom4([4]byte(ip[12:])), be.Uint16(udp))
	d.Dst = netip.AddrPortFrom(netip.AddrFrom4([4]byte(ip[16:])), port)
	d.Time, d.Payload, d.Missing, d.Transport = time.Unix(0, f.Time).UTC(), ip[headers:length], 0, headers
	x.stats.Frames++
	x.stats.Datagrams++
	return true
}

// mayRepeat reports whether the capture can hold the packet a second time.
func (p *packet) mayRepeat() bool { return !p.alone || p.vantage.index != 0 || p.vantage.way != 0 }

func (x *dissector) begin(now int64, uncaptured int, from vantage) {
	x.stats.Frames++
	x.now, x.uncaptured, x.tunnels, x.vantage = now, uncaptured, 0, from
}

func (x *dissector) finish(result outcome, d *Datagram) bool {
	if result != found {
		x.leaveAside(result, 1)
		return false
	}
	d.Src, d.Dst = netip.AddrPortFrom(x.src, be.Uint16(x.udp)), netip.AddrPortFrom(x.dst, be.Uint16(x.udp[2:]))
	if x.port != 0 && d.Src.Port() != x.port && d.Dst.Port() != x.port {
		x.leaveAside(otherPort, 1)
		return false
	}
	d.Payload = x.udp[udpHeader:]
	if x.mayRepeat() && x.recent.repeats(&x.packet, be.Uint32(x.udp), d.Payload) {
		x.stats.Duplicates++
		return false
	}
	d.Time, d.Missing, d.Transport = time.Unix(0, x.now).UTC(), x.uncaptured, x.headers+udpHeader
	if !x.fragmented && d.Transport+len(d.Payload)+d.Missing > commonMTU {
		x.stats.Oversized++
	}
	x.stats.Datagrams++
	return true
}

func (x *dissector) leaveAside(what outcome, count int64) {
	if what == held || what == duplicate {
		return
	}
	if x.stats.Other == nil {
		x.stats.Other = map[string]int64{}
	}
	if len(x.stats.Other) >= maxKinds && x.stats.Other[string(what)] == 0 {
		what = "other"
	}
	x.stats.Other[string(what)] += count
}

// short is the outcome for a header that the frame has no room for.
func (x *dissector) short() outcome {
	if x.uncaptured > 0 {
		return snapped
	}
	return malformed
}

// trim ends b at the length that its header declares. It fails if the packet
// was never that long.
func (x *dissector) trim(b []byte, length int) ([]byte, bool) {
	if length <= len(b) {
		x.uncaptured = 0
		return b[:length], true
	}
	if length > len(b)+x.uncaptured {
		return nil, false
	}
	x.uncaptured = length - len(b)
	return b, true
}

func (s Stats) clone() Stats {
	s.Files, s.Cut, s.Other = slices.Clone(s.Files), slices.Clone(s.Cut), maps.Clone(s.Other)
	return s
}
