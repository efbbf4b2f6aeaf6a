package capture

import (
	"fmt"
	"net/netip"
	"sync"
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

func (x *dissector) ip(b []byte) outcome {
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

func (x *dissector) ipv4(b []byte) outcome {
	const moreFragments, offsetMask = 0x2000, 0x1fff
	header, length := int(b[0]&0xf)*4, int(be.Uint16(b[2:]))
	if length == 0 { // segmentation offload leaves it to the card
		length = len(b) + x.uncaptured
	}
	if header < ipv4Header || length < header {
		return malformed
	}
	x.src, x.dst = netip.AddrFrom4([4]byte(b[12:])), netip.AddrFrom4([4]byte(b[16:]))
	x.id, x.headers, x.fragmented = be.Uint16(b[4:]), header, false
	proto, flags := b[9], be.Uint16(b[6:])
	if b = x.trimIP(b, length); len(b) < header {
		return x.short()
	}
	if flags&(moreFragments|offsetMask) != 0 {
		return x.fragment(fragment{proto, uint32(x.id), int(flags&offsetMask) * 8, flags&moreFragments != 0}, b[header:])
	}
	return x.transport(proto, b[header:])
}

// trimIP is trim for tools that cut a packet and record the cut size as the
// original, as NFLOG and port mirrors do.
func (x *dissector) trimIP(b []byte, length int) []byte {
	x.uncaptured = max(length-len(b), 0)
	return b[:length-x.uncaptured]
}

func (x *dissector) ipv6(b []byte) outcome {
	if len(b) < ipv6Header {
		return x.short()
	}
	if length := int(be.Uint16(b[4:])); length != 0 { // 0 is a jumbogram, or offload
		b = x.trimIP(b, ipv6Header+length)
	}
	x.src, x.dst = netip.AddrFrom16([16]byte(b[8:])).Unmap(), netip.AddrFrom16([16]byte(b[24:])).Unmap()
	x.id, x.headers, x.fragmented = 0, ipv6Header, false
	return x.transport(b[6], b[ipv6Header:])
}

func isExtension(proto byte) bool {
	return proto == protoHopByHop || proto == protoRouting || proto == protoDestination ||
		proto == protoAuth || proto == protoFragment
}

func (x *dissector) transport(proto byte, b []byte) outcome {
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
			if f := (fragment{b[0], be.Uint32(b[4:]), int(be.Uint16(b[2:]) &^ 7), b[3]&1 != 0}); f.more || f.offset > 0 {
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

// readUDP reads: source port 2, destination port 2, length 2, checksum 2. The
// checksum is not checked: a sender's capture sees it before the card fills it in.
func (x *dissector) readUDP(b []byte) outcome {
	if len(b) < udpHeader {
		return x.short()
	}
	if length := int(be.Uint16(b[4:])); length != 0 {
		var ok bool
		if b, ok = x.trim(b, length); !ok || length < udpHeader {
			return malformed
		}
	}
	if kind, inner, ok := udpTunnel(be.Uint16(b[2:]), b[udpHeader:]); ok {
		return x.tunnelled(kind, inner)
	}
	x.udp = b
	return found
}
