package capture

import (
	"math"
	"math/bits"
	"net/netip"
)

// hopLimit is the TTL of made-up headers.
const hopLimit = 64

// overIPv4 reports whether both ends are IPv4. If only one is, as across a relay,
// it is mapped into IPv6.
func overIPv4(src, dst netip.AddrPort) bool {
	return src.Addr().Unmap().Is4() && dst.Addr().Unmap().Is4()
}

func maxPayload(d *Datagram) int {
	if overIPv4(d.Src, d.Dst) {
		return math.MaxUint16 - ipv4Header - udpHeader
	}
	return math.MaxUint16 - udpHeader
}

// appendHeaders appends the Ethernet, IP and UDP headers that would carry d.
func appendHeaders(b []byte, d *Datagram, id uint16) []byte {
	const noHardwareAddresses, dontFragment = "\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00", 0x40
	length := uint16(udpHeader + len(d.Payload) + d.Missing)
	src, dst := d.Src.Addr().As16(), d.Dst.Addr().As16()
	b = append(b, noHardwareAddresses...)
	var addresses int // where they start
	if overIPv4(d.Src, d.Dst) {
		b = be.AppendUint16(b, etherIPv4)
		ip := len(b)
		b = be.AppendUint16(append(b, 0x45, 0), ipv4Header+length)
		b = append(be.AppendUint16(b, id), dontFragment, 0, hopLimit, protoUDP, 0, 0)
		addresses = len(b)
		b = append(append(b, src[12:]...), dst[12:]...)
		be.PutUint16(b[ip+10:], foldChecksum(addChecksum(0, b[ip:])))
	} else {
		b = append(be.AppendUint16(b, etherIPv6), 0x60, 0, 0, 0)
		b = append(be.AppendUint16(b, length), protoUDP, hopLimit)
		addresses = len(b)
		b = append(append(b, src[:]...), dst[:]...)
	}
	b = be.AppendUint16(be.AppendUint16(be.AppendUint16(b, d.Src.Port()), d.Dst.Port()), length)
	sum := foldChecksum(addChecksum(addChecksum(protoUDP+uint64(length), b[addresses:]), d.Payload))
	if sum == 0 {
		sum = 0xffff // 0 would mean that there is none
	}
	return be.AppendUint16(b, sum)
}

// addChecksum adds b to an Internet checksum, eight bytes at a time.
func addChecksum(sum uint64, b []byte) uint64 {
	var carry uint64
	for ; len(b) >= 8; b = b[8:] {
		sum, carry = bits.Add64(sum, be.Uint64(b), carry)
	}
	var tail [8]byte
	copy(tail[:], b)
	sum, carry = bits.Add64(sum, be.Uint64(tail[:]), carry)
	sum, carry = bits.Add64(sum, carry, 0)
	return sum + carry
}

func foldChecksum(sum uint64) uint16 {
	for sum > math.MaxUint16 {
		sum = sum>>16 + sum&math.MaxUint16
	}
	return ^uint16(sum)
}
