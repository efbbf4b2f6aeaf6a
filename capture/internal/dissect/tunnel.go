package dissect

// The ports to which tunnels send.
const (
	portVXLAN      = 4789
	portVXLANGPE   = 4790
	portGeneve     = 6081
	portVXLANLinux = 8472
)

func (x *Dissector) enterTunnel() bool {
	x.tunnels++
	return x.tunnels <= MaxTunnels
}

// tunnelled dissects a tunnel's content, whose kind is an EtherType.
func (x *Dissector) tunnelled(kind uint16, b []byte) outcome {
	switch {
	case !x.enterTunnel():
		return tooDeep
	case kind == etherBridged:
		return x.ethernet(b)
	}
	return x.etherType(kind, b)
}

// udpTunnel finds the content of a VXLAN or Geneve datagram. A game may use these
// ports too, so the header must be right and what follows must look like a packet.
func udpTunnel(port uint16, b []byte) (kind uint16, inner []byte, ok bool) {
	const header, hasNetworkID, hasProtocol = 8, 0x08, 0x04
	if len(b) < header {
		return 0, nil, false
	}
	switch port {
	case portVXLAN, portVXLANLinux, portVXLANGPE:
		kind, inner, ok = etherBridged, b[header:], b[0]&hasNetworkID != 0 && b[7] == 0
		if b[0]&hasProtocol != 0 && (b[3] == 1 || b[3] == 2) { // IPv4 or IPv6, with no Ethernet
			kind = etherIPv4
		}
	case portGeneve:
		size := header + int(b[0])*4 // the version, in the top bits, is 0
		if b[0]>>6 == 0 && size <= len(b) {
			kind, inner, ok = be.Uint16(b[2:]), b[size:], b[7] == 0
		}
	}
	return kind, inner, ok && looksLikePacket(kind, inner)
}

func looksLikePacket(kind uint16, b []byte) bool {
	if kind == etherBridged && len(b) >= ethernetHeader {
		kind, b = be.Uint16(b[12:]), b[ethernetHeader:]
	}
	switch kind {
	case etherIPv4, etherIPv6:
		return len(b) > 0 && (b[0]>>4 == 4 || b[0]>>4 == 6)
	case etherARP, etherVLAN, etherQinQ, etherLLDP:
		return true
	}
	return false
}

func (x *Dissector) ipTunnel(proto byte, b []byte) outcome {
	if proto != protoGRE {
		return x.tunnelled(etherIPv4, b)
	}
	const hasChecksum, hasKey, hasSequence, version = 0x80, 0x20, 0x10, 0x07
	if len(b) < 4 {
		return x.short()
	}
	if b[1]&version != 0 {
		return "GRE"
	}
	kind, header := be.Uint16(b[2:]), 4
	for _, field := range [...]byte{hasChecksum, hasKey, hasSequence} {
		if b[0]&field != 0 {
			header += 4
		}
	}
	switch kind {
	case etherERSPAN2: // type I has no sequence number, and no header of its own
		kind = etherBridged
		if b[0]&hasSequence != 0 {
			header += 8
		}
	case etherERSPAN3: // its last bit announces a further header
		kind, header = etherBridged, header+12
		if header <= len(b) && b[header-1]&1 != 0 {
			header += 8
		}
	}
	if len(b) < header {
		return x.short()
	}
	return x.tunnelled(kind, b[header:])
}
