package dissect

import (
	"math"
	"net"

	"github.com/google/gopacket"
	"github.com/google/gopacket/layers"
)

// hopLimit is the TTL of made-up headers.
const hopLimit = 64

// overIPv4 reports whether both ends are IPv4. If only one is, as across a relay,
// it is mapped into IPv6.
func (d *Datagram) overIPv4() bool {
	return d.Src.Addr().Unmap().Is4() && d.Dst.Addr().Unmap().Is4()
}

// PlainHeaders returns the size of IP and UDP headers without options.
func (d *Datagram) PlainHeaders() int {
	if d.overIPv4() {
		return ipv4Header + udpHeader
	}
	return ipv6Header + udpHeader
}

// MaxPayload returns the most that a datagram between these addresses can hold.
func (d *Datagram) MaxPayload() int {
	if d.overIPv4() {
		return math.MaxUint16 - ipv4Header - udpHeader
	}
	return math.MaxUint16 - udpHeader
}

// A Framer makes up the Ethernet, IP and UDP headers that would carry a datagram.
// Its zero value is ready.
type Framer struct {
	buffer   gopacket.SerializeBuffer
	src, dst [net.IPv6len]byte
	ethernet layers.Ethernet
	ipv4     layers.IPv4
	ipv6     layers.IPv6
	udp      layers.UDP
	payload  gopacket.Payload
}

// Frame returns d in its headers. The bytes last until the next call.
func (f *Framer) Frame(d *Datagram) ([]byte, error) {
	if f.buffer == nil {
		f.buffer = gopacket.NewSerializeBuffer()
		f.ethernet.SrcMAC, f.ethernet.DstMAC = make(net.HardwareAddr, 6), make(net.HardwareAddr, 6)
		f.ipv4 = layers.IPv4{Version: 4, IHL: ipv4Header / 4, Flags: layers.IPv4DontFragment, TTL: hopLimit, Protocol: layers.IPProtocolUDP}
		f.ipv6 = layers.IPv6{Version: 6, HopLimit: hopLimit, NextHeader: layers.IPProtocolUDP}
	}
	// The lengths are set here, since they include what a snap length cut off.
	length := uint16(udpHeader + len(d.Payload) + d.Missing)
	f.src, f.dst, f.payload = d.Src.Addr().As16(), d.Dst.Addr().As16(), d.Payload
	f.udp.SrcPort, f.udp.DstPort, f.udp.Length = layers.UDPPort(d.Src.Port()), layers.UDPPort(d.Dst.Port()), length
	f.ipv4.Id++
	var ip interface {
		gopacket.NetworkLayer
		gopacket.SerializableLayer
	}
	if d.overIPv4() {
		f.ethernet.EthernetType, ip = layers.EthernetTypeIPv4, &f.ipv4
		f.ipv4.SrcIP, f.ipv4.DstIP, f.ipv4.Length = f.src[12:], f.dst[12:], ipv4Header+length
	} else {
		f.ethernet.EthernetType, ip = layers.EthernetTypeIPv6, &f.ipv6
		f.ipv6.SrcIP, f.ipv6.DstIP, f.ipv6.Length = f.src[:], f.dst[:], length
	}
	if err := f.udp.SetNetworkLayerForChecksum(ip); err != nil {
		return nil, err
	}
	if err := gopacket.SerializeLayers(f.buffer, gopacket.SerializeOptions{ComputeChecksums: true}, &f.ethernet, ip, &f.udp, &f.payload); err != nil {
		return nil, err
	}
	headers, frame := ethernetHeader+d.PlainHeaders(), f.buffer.Bytes()
	if f.udp.Checksum == 0 { // which would mean that there is none
		be.PutUint16(frame[headers-2:], math.MaxUint16)
	}
	return frame[:headers+len(d.Payload)], nil // without Ethernet's padding
}
