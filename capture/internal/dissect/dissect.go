// Package dissect takes frames apart down to their UDP datagram, and makes up the
// headers for a datagram that is written to a file.
//
// gopacket reads and writes Ethernet, VLAN tags, IPv4 and UDP. The other headers are
// read here: gopacket lacks many, and panics on bad SLL, GRE and Geneve headers.
package dissect

import (
	"encoding/binary"
	"net/netip"
	"time"

	"github.com/google/gopacket/layers"

	"repprof/capture/internal/frames"
)

var be = binary.BigEndian

// An outcome is what a frame turned out to be: one of the constants below, or
// the name under which Counts.Other counts it.
type outcome string

const (
	found     outcome = ""
	held      outcome = "held"      // a fragment, until the others come
	duplicate outcome = "duplicate" // counted in Counts.Duplicates
	malformed outcome = "malformed headers"
	snapped   outcome = "headers cut by the snap length"
	tooDeep   outcome = "tunnels nested too deep"
	orphaned  outcome = "incomplete IP fragments"
	otherPort outcome = "UDP on other ports"
)

const (
	// MaxTunnels bounds the tunnels around one datagram.
	MaxTunnels = 8
	// MaxKinds bounds the keys of Counts.Other.
	MaxKinds = 64
	// commonMTU is the largest IP packet that crosses the Internet whole.
	commonMTU = 1500
)

// A Datagram has the fields of capture.Datagram, which converts to it.
type Datagram struct {
	Time      time.Time
	Src, Dst  netip.AddrPort
	Payload   []byte
	Missing   int
	Transport int
	Frame     int64
	File      string
}

// Counts are the fields of capture.Stats that dissection fills.
type Counts struct {
	Frames, Datagrams, Duplicates, Oversized int64
	Other                                    map[string]int64
}

// A Dissector follows the frames of one capture. Its zero value is ready.
type Dissector struct {
	// Port, unless 0, finishes the work of a capture filter, which must let
	// through the fragments whose ports it cannot see.
	Port   uint16
	Counts Counts

	fragments reassembler
	recent    sightings
	packet
	// The layers are reused, so that a frame costs no allocation.
	layer struct {
		ethernet layers.Ethernet
		vlan     layers.Dot1Q
		ipv4     layers.IPv4
		udp      layers.UDP
	}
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
}

// Frame reports whether a frame of a file completes a datagram, and if so fills in
// all of d but its Frame and File.
func (x *Dissector) Frame(f *frames.Frame, d *Datagram) bool {
	x.begin(f, vantage{device: f.Interface})
	return x.finish(x.link(f.Link, f.Data), d)
}

// Cooked is Frame for a packet whose link header the kernel has taken off, and has
// told of instead: the EtherType, and the packet type (in, out, passing by).
func (x *Dissector) Cooked(f *frames.Frame, etherType uint16, way byte, d *Datagram) bool {
	var from vantage
	if !f.Alone {
		from = vantage{index: f.Interface, way: way + 1}
	}
	x.begin(f, from)
	return x.finish(x.etherType(etherType, f.Data), d)
}

// End counts the fragments that still wait for the rest of their datagram.
func (x *Dissector) End() { x.fragments.abandonAll(x) }

// mayRepeat reports whether the capture can hold the packet a second time.
func (p *packet) mayRepeat() bool { return !p.alone || p.vantage.index != 0 || p.vantage.way != 0 }

func (x *Dissector) begin(f *frames.Frame, from vantage) {
	x.Counts.Frames++
	x.now, x.uncaptured, x.tunnels, x.vantage, x.alone = f.Time, f.Length-len(f.Data), 0, from, f.Alone
}

func (x *Dissector) finish(result outcome, d *Datagram) bool {
	if result != found {
		x.leaveAside(result, 1)
		return false
	}
	src, dst := uint16(x.layer.udp.SrcPort), uint16(x.layer.udp.DstPort)
	d.Src, d.Dst = netip.AddrPortFrom(x.src, src), netip.AddrPortFrom(x.dst, dst)
	if x.Port != 0 && src != x.Port && dst != x.Port {
		x.leaveAside(otherPort, 1)
		return false
	}
	d.Payload = x.layer.udp.Payload
	if x.mayRepeat() && x.recent.repeats(&x.packet, uint32(src)<<16|uint32(dst), d.Payload) {
		x.Counts.Duplicates++
		return false
	}
	d.Time, d.Missing, d.Transport = time.Unix(0, x.now).UTC(), x.uncaptured, x.headers+udpHeader
	if !x.fragmented && d.Transport+len(d.Payload)+d.Missing > commonMTU {
		x.Counts.Oversized++
	}
	x.Counts.Datagrams++
	return true
}

func (x *Dissector) leaveAside(what outcome, count int64) {
	if what == held || what == duplicate {
		return
	}
	if x.Counts.Other == nil {
		x.Counts.Other = map[string]int64{}
	}
	if len(x.Counts.Other) >= MaxKinds && x.Counts.Other[string(what)] == 0 {
		what = "other"
	}
	x.Counts.Other[string(what)] += count
}

// short is the outcome for a header that the frame has no room for.
func (x *Dissector) short() outcome {
	if x.uncaptured > 0 {
		return snapped
	}
	return malformed
}
