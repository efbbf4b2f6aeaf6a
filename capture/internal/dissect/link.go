package dissect

import (
	"encoding/binary"
	"fmt"

	"github.com/google/gopacket"

	"repprof/capture/internal/frames"
)

// The link types, as tcpdump.org numbers them.
const (
	linkNull       = 0 // loopback on Windows and macOS
	LinkEthernet   = 1
	linkPPP        = 9
	linkRawBSD     = 12
	linkRawOpenBSD = 14
	linkPPPSerial  = 50
	linkRaw        = 101
	linkCiscoHDLC  = 104
	linkWiFi       = 105
	linkLoop       = 108
	linkSLL        = 113
	linkRadiotap   = 127
	linkPktapApple = 149 // macOS writes its private number into files
	linkPPI        = 192
	linkIPv4       = 228
	linkIPv6       = 229
	linkNFLOG      = 239
	linkPktap      = 258
	linkSLL2       = 276
)

// The EtherTypes, which GRE and Geneve use too.
const (
	etherIPv4          = 0x0800
	etherARP           = 0x0806
	etherERSPAN3       = 0x22eb
	etherBridged       = 0x6558
	etherVLAN          = 0x8100
	etherIPv6          = 0x86dd
	etherMPLS          = 0x8847
	etherMPLSMulticast = 0x8848
	etherPPPoE         = 0x8864
	etherQinQ          = 0x88a8
	etherERSPAN2       = 0x88be
	etherLLDP          = 0x88cc
	etherQinQ1         = 0x9100
	etherQinQ2         = 0x9200
	etherQinQ3         = 0x9300
)

const (
	ethernetHeader = 14
	// snapPrefix starts an LLC header that an EtherType follows.
	snapPrefix = "\xaa\xaa\x03\x00\x00\x00"

	otherEthernet outcome = "other Ethernet"
)

var le = binary.LittleEndian

func (x *Dissector) link(kind int, b []byte) outcome {
	switch kind {
	case LinkEthernet:
		return x.labelledEthernet(b)
	case linkRaw, linkRawBSD, linkRawOpenBSD, linkIPv4, linkIPv6:
		return x.ip(b)
	case linkNull, linkLoop:
		// The address family's number and byte order differ between systems.
		// The IP version that follows says the same.
		return x.after(4, b, x.ip)
	case linkSLL:
		return x.sll(b)
	case linkSLL2:
		return x.sll2(b)
	case linkPktap, linkPktapApple:
		return x.pktap(b)
	case linkNFLOG:
		return x.nflog(b)
	case linkPPP, linkPPPSerial:
		return x.ppp(b)
	case linkCiscoHDLC:
		return x.typed(b, 2, 4)
	case linkWiFi:
		return x.wifi(b)
	case linkRadiotap, linkPPI:
		return x.radio(kind, b)
	case frames.NoPacket:
		return "metadata"
	}
	return outcome(fmt.Sprint("unknown link type ", kind))
}

// after hands what follows a header to the next layer.
func (x *Dissector) after(header int, b []byte, next func([]byte) outcome) outcome {
	if header < 0 || len(b) < header {
		return x.short()
	}
	return next(b[header:])
}

// typed passes a header that has an EtherType at the given offset.
func (x *Dissector) typed(b []byte, offset, header int) outcome {
	if len(b) < header {
		return x.short()
	}
	return x.etherType(be.Uint16(b[offset:]), b[header:])
}

func (x *Dissector) ethernet(b []byte) outcome {
	ethernet := &x.layer.ethernet
	if ethernet.DecodeFromBytes(b, gopacket.NilDecodeFeedback) != nil {
		return x.short()
	}
	return x.etherType(uint16(ethernet.EthernetType), ethernet.Payload)
}

// labelledEthernet allows for pktmon, which calls every frame Ethernet: also
// those of Wi-Fi adapters, and the bare IP packets of VPNs.
func (x *Dissector) labelledEthernet(b []byte) outcome {
	result := x.ethernet(b)
	if result != otherEthernet {
		return result
	}
	switch length := len(b) + x.uncaptured; {
	case b[0] == 0x45 && int(be.Uint16(b[2:])) == length, b[0]>>4 == 6 && int(be.Uint16(b[4:]))+ipv6Header == length:
		return x.ip(b)
	case wifiHeader(b) > 0:
		return x.wifi(b)
	}
	return result
}

func (x *Dissector) etherType(kind uint16, b []byte) outcome {
	for {
		switch kind {
		case etherIPv4, etherIPv6:
			return x.ip(b)
		case etherVLAN, etherQinQ, etherQinQ1, etherQinQ2, etherQinQ3:
			vlan := &x.layer.vlan
			if vlan.DecodeFromBytes(b, gopacket.NilDecodeFeedback) != nil {
				return x.short()
			}
			kind, b = uint16(vlan.Type), vlan.Payload
		case etherMPLS, etherMPLSMulticast:
			return x.mpls(b)
		case etherPPPoE:
			return x.after(6, b, x.ppp)
		case etherARP:
			return "ARP"
		case etherLLDP:
			return "LLDP"
		default:
			if kind > commonMTU || !hasSNAP(b) {
				return otherEthernet
			}
			kind, b = be.Uint16(b[len(snapPrefix):]), b[len(snapPrefix)+2:]
		}
	}
}

func hasSNAP(b []byte) bool {
	return len(b) >= len(snapPrefix)+2 && string(b[:len(snapPrefix)]) == snapPrefix
}

func (x *Dissector) mpls(b []byte) outcome {
	for ; len(b) >= 4; b = b[4:] {
		if bottom := b[2]&1 != 0; bottom {
			return x.ip(b[4:])
		}
	}
	return x.short()
}

func (x *Dissector) ppp(b []byte) outcome {
	const pppIPv4, pppIPv6 = 0x21, 0x57
	if len(b) >= 2 && b[0] == 0xff && b[1] == 3 { // address and control
		b = b[2:]
	}
	if len(b) >= 1 && b[0] == 0 { // a protocol number that is not compressed
		b = b[1:]
	}
	if len(b) >= 1 && (b[0] == pppIPv4 || b[0] == pppIPv6) {
		return x.ip(b[1:])
	}
	return "PPP"
}

// sll reads: packet type 2, hardware type 2, address length 2, address 8, protocol 2.
func (x *Dissector) sll(b []byte) outcome {
	if len(b) >= 2 {
		x.vantage.way, x.vantage.unnamed = b[1]+1, true
	}
	return x.typed(b, 14, 16)
}

// sll2 reads: protocol 2, unused 2, interface 4, hardware type 2, packet type 1,
// address length 1, address 8.
func (x *Dissector) sll2(b []byte) outcome {
	if len(b) >= 11 {
		x.vantage.index, x.vantage.way = be.Uint32(b[4:]), b[10]+1
	}
	return x.typed(b, 0, 20)
}

// pktap reads: header length 4, record type 4, link type 4, interface name 24, more.
func (x *Dissector) pktap(b []byte) outcome {
	const nameEnd = 36
	if len(b) < nameEnd {
		return x.short()
	}
	var order binary.ByteOrder = le
	if le.Uint16(b) == 0 {
		order = be
	}
	x.vantage.index = checksum32(b[12:nameEnd]) | 1
	return x.wrapped(int(order.Uint32(b)), int(order.Uint32(b[8:])), b)
}

// radio reads the start that radiotap and PPI share: version 2, header length 2.
// PPI goes on with the link type.
func (x *Dissector) radio(kind int, b []byte) outcome {
	if len(b) < 8 {
		return x.short()
	}
	inner := linkWiFi
	if kind == linkPPI {
		inner = int(le.Uint32(b[4:]))
	}
	return x.wrapped(int(le.Uint16(b[2:])), inner, b)
}

// wrapped passes a header that precedes a whole frame of another link type.
func (x *Dissector) wrapped(header, kind int, b []byte) outcome {
	return x.after(header, b, func(b []byte) outcome {
		if !x.enterTunnel() {
			return tooDeep
		}
		return x.link(kind, b)
	})
}

// nflog reads: family 1, version 1, resource 2, then attributes of length 2, type 2
// and a padded value, in the byte order of the machine that captured.
func (x *Dissector) nflog(b []byte) outcome {
	const payload = 9
	for at := 4; at+4 <= len(b); {
		length, kind := le.Uint16(b[at:]), le.Uint16(b[at+2:])
		if kind&0x3f == 0 { // every type is small, and none is 0
			length, kind = be.Uint16(b[at:]), be.Uint16(b[at+2:])
		}
		if length < 4 {
			return malformed
		}
		if kind == payload {
			return x.ip(b[at+4 : min(at+int(length), len(b))])
		}
		at += (int(length) + 3) &^ 3
	}
	return x.short()
}

func (x *Dissector) wifi(b []byte) outcome {
	header := wifiHeader(b)
	if header == 0 {
		return "Wi-Fi, encrypted or without data"
	}
	return x.typed(b[header:], len(snapPrefix), len(snapPrefix)+2)
}

// wifiHeader returns the size of the header of an 802.11 data frame in the clear,
// or else 0. It finds the LLC header by sight: optional fields, padding and what
// is left of the encryption make the size vary from driver to driver.
func wifiHeader(b []byte) int {
	const typeMask, data, shortest, longest = 0x0f, 0x08, 24, 44
	for size := shortest; size <= longest && size < len(b) && b[0]&typeMask == data; size += 2 {
		if hasSNAP(b[size:]) {
			return size
		}
	}
	return 0
}
