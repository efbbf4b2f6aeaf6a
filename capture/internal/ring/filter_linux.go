package ring

import (
	"golang.org/x/net/bpf"
	"golang.org/x/sys/unix"
)

// The verdicts of a filter: how many bytes to keep.
var (
	keep   = bpf.RetConstant{Val: maxPacket}
	reject = bpf.RetConstant{Val: 0}
)

type program []bpf.Instruction

// when runs a branch if the test holds, and otherwise goes on after it.
func (p program) when(test bpf.JumpTest, value uint32, branch ...bpf.Instruction) program {
	return append(append(p, bpf.JumpIf{Cond: test, Val: value, SkipFalse: uint8(len(branch))}), branch...)
}

func (p program) then(next ...bpf.Instruction) program { return append(p, next...) }

// filter keeps UDP from or to a port, or all UDP if that is 0. Offsets count
// from the IP header.
func filter(port uint16) program {
	// Loopback shows each packet as it leaves and again as it arrives. On other
	// interfaces, what leaves is the server's own traffic.
	onLoopback := program{bpf.LoadExtension{Num: bpf.ExtType}}.
		when(bpf.JumpEqual, unix.PACKET_OUTGOING, reject)
	return program{bpf.LoadExtension{Num: bpf.ExtLinkLayerType}}.
		when(bpf.JumpEqual, unix.ARPHRD_LOOPBACK, onLoopback...).
		then(bpf.LoadExtension{Num: bpf.ExtProto}).
		when(bpf.JumpEqual, unix.ETH_P_IP, ipv4(port)...).
		when(bpf.JumpEqual, unix.ETH_P_IPV6, ipv6(port)...).
		then(reject)
}

func ipv4(port uint16) program {
	const protocolAt, fragmentAt, offsetMask = 9, 6, 0x1fff
	return program{bpf.LoadAbsolute{Off: protocolAt, Size: 1}}.
		when(bpf.JumpNotEqual, unix.IPPROTO_UDP, reject).
		then(bpf.LoadAbsolute{Off: fragmentAt, Size: 2}).
		when(bpf.JumpBitsSet, offsetMask, keep). // only the first fragment has the ports
		then(bpf.LoadMemShift{Off: 0}).
		then(ports(port)...)
}

func ipv6(port uint16) program {
	const nextHeaderAt, header = 6, 40
	p := program{bpf.LoadAbsolute{Off: nextHeaderAt, Size: 1}}
	// A filter cannot loop through extension headers, so the reader does.
	for _, extension := range []uint32{unix.IPPROTO_HOPOPTS, unix.IPPROTO_ROUTING, unix.IPPROTO_FRAGMENT, unix.IPPROTO_DSTOPTS} {
		p = p.when(bpf.JumpEqual, extension, keep)
	}
	return p.when(bpf.JumpNotEqual, unix.IPPROTO_UDP, reject).
		then(bpf.LoadConstant{Dst: bpf.RegX, Val: header}).
		then(ports(port)...)
}

// ports judges the UDP header that register X points at.
func ports(port uint16) program {
	if port == 0 {
		return program{keep}
	}
	return program{bpf.LoadIndirect{Off: 0, Size: 2}}.
		when(bpf.JumpEqual, uint32(port), keep).
		then(bpf.LoadIndirect{Off: 2, Size: 2}).
		when(bpf.JumpEqual, uint32(port), keep).
		then(reject)
}

func attach(fd int, p program) error {
	raw, err := bpf.Assemble(p)
	if err != nil {
		return err
	}
	code := make([]unix.SockFilter, len(raw))
	for i, in := range raw {
		code[i] = unix.SockFilter{Code: in.Op, Jt: in.Jt, Jf: in.Jf, K: in.K}
	}
	return unix.SetsockoptSockFprog(fd, unix.SOL_SOCKET, unix.SO_ATTACH_FILTER, &unix.SockFprog{Len: uint16(len(code)), Filter: &code[0]})
}
