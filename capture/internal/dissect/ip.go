package dissect

import (
	"fmt"
	"net/netip"
	"sync"

	"github.com/google/gopacket"
	"github.com/google/gopacket/layers"
)

// The IP protocol numbers.
const (
	protoHopByHop    = 0
	protoICMP        = 1
	protoIGMP        = 2
	protoIPv4        = 4
	protoTCP         = 6
	protoUDP         = 17
	protoIPv6        = 41
	protoRouting     = 43
	protoFragment    = 44
	protoGRE         = 47
	protoESP         = 50
	protoAuth        = 51
	protoICMPv6      = 58
	protoDestination = 60
	protoSCTP        = 132
)

const (
	ipv4Header = 20
	ipv6Header = 40
	udpHeader  = 8
)

func (x *Dissector) ip(b []byte) outcome {
	switch {
	case len(b) < ipv4Header:
		return x.short()
	case b[0]>>4 == 4:
		return x.ipv4(b)
	case b[0]>>4 == 6:
		return x.ipv6(b)
	}
	return "non-IP traffic"
}

func (x *Dissector) ipv4(b []byte) outcome {
	ip := &x.layer.ipv4
	// It sets the payload before it reads the options, whose faults do no harm.
	failed := ip.DecodeFromBytes(b, gopacket.NilDecodeFeedback) != nil && ip.Payload == nil
	if offloaded := be.Uint16(b[2:]) == 0; !offloaded { // offload leaves the length to the card
		x.declared(int(ip.Length), b)
	}
	if failed {
		return x.short()
	}
	x.src, x.dst = netip.AddrFrom4([4]byte(ip.SrcIP)), netip.AddrFrom4([4]byte(ip.DstIP))
	x.id, x.headers, x.fragmented = ip.Id, len(ip.Contents), false
	more := ip.Flags&layers.IPv4MoreFragments != 0
	if more || ip.FragOffset != 0 {
		return x.fragment(fragment{byte(ip.Protocol), uint32(ip.Id), int(ip.FragOffset) * fragmentUnit, more}, ip.Payload)
	}
	return x.transport(byte(ip.Protocol), ip.Payload)
}

// declared takes an IP header's word for the packet's length, and not the file's:
// NFLOG and port mirrors cut a packet and record the cut size as the original.
func (x *Dissector) declared(length int, b []byte) { x.uncaptured = max(length-len(b), 0) }

func (x *Dissector) ipv6(b []byte) outcome {
	if len(b) < ipv6Header {
		return x.short()
	}
	if length := int(be.Uint16(b[4:])); length != 0 { // 0 is a jumbogram, or offload
		x.declared(ipv6Header+length, b)
		b = b[:min(ipv6Header+length, len(b))]
	}
	x.src, x.dst = netip.AddrFrom16([16]byte(b[8:])).Unmap(), netip.AddrFrom16([16]byte(b[24:])).Unmap()
	x.id, x.headers, x.fragmented = 0, ipv6Header, false
	return x.transport(b[6], b[ipv6Header:])
}

func isExtension(proto byte) bool {
	return proto == protoHopByHop || proto == protoRouting || proto == protoDestination ||
		proto == protoAuth || proto == protoFragment
}

func (x *Dissector) transport(proto byte, b []byte) outcome {
	for isExtension(proto) {
		if len(b) < 8 {
			return x.short()
		}
		size := (int(b[1]) + 1) * 8
		switch proto {
		case protoAuth:
			size = (int(b[1]) + 2) * 4
		case protoFragment:
			size = 8
			f := fragment{b[0], be.Uint32(b[4:]), int(be.Uint16(b[2:]) &^ 7), b[3]&1 != 0}
			if f.more || f.offset > 0 {
				x.headers += size
				return x.fragment(f, b[size:])
			}
		}
		if len(b) < size {
			return x.short()
		}
		x.headers += size
		proto, b = b[0], b[size:]
	}
	switch proto {
	case protoUDP:
		return x.readUDP(b)
	case protoIPv4, protoIPv6, protoGRE:
		return x.ipTunnel(proto, b)
	}
	return protocolName(proto)
}

// mayHoldUDP reports whether a protocol's fragments are worth reassembling.
func mayHoldUDP(proto byte) bool {
	return proto == protoUDP || proto == protoIPv4 || proto == protoIPv6 || proto == protoGRE || isExtension(proto)
}

func protocolName(proto byte) outcome {
	switch proto {
	case protoTCP:
		return "TCP"
	case protoICMP, protoICMPv6:
		return "ICMP"
	case protoIGMP:
		return "IGMP"
	case protoESP:
		return "IPsec"
	case protoSCTP:
		return "SCTP"
	}
	return numberedProtocols()[proto]
}

var numberedProtocols = sync.OnceValue(func() (names *[256]outcome) {
	names = new([256]outcome)
	for proto := range names {
		names[proto] = outcome(fmt.Sprint("IP protocol ", proto))
	}
	return names
})

// readUDP does not check the checksum: a sender's capture sees it before the card fills it in.
func (x *Dissector) readUDP(b []byte) outcome {
	udp := &x.layer.udp
	if len(b) < udpHeader {
		return x.short()
	}
	if udp.DecodeFromBytes(b, gopacket.NilDecodeFeedback) != nil || int(udp.Length) > len(b)+x.uncaptured {
		return malformed
	}
	if udp.Length != 0 { // 0 is a jumbogram
		x.declared(int(udp.Length), b)
	}
	kind, inner, ok := udpTunnel(uint16(udp.DstPort), udp.Payload)
	if ok {
		return x.tunnelled(kind, inner)
	}
	return found
}
