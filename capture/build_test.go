package capture

import (
	"bytes"
	"encoding/binary"
	"net/netip"
	"slices"
	"testing"
	"time"
)

// The helpers here build captures byte by byte, apart from the Writer.

var be, le = binary.BigEndian, binary.LittleEndian

// snapPrefix starts an LLC header that an EtherType follows.
const snapPrefix = "\xaa\xaa\x03\x00\x00\x00"

var game = []byte("forty bytes that stand for a game packet")

func join(parts ...[]byte) []byte { return slices.Concat(parts...) }
func zeros(n int) []byte          { return make([]byte, n) }
func be16(v int) []byte           { return be.AppendUint16(nil, uint16(v)) }
func be32(v int) []byte           { return be.AppendUint32(nil, uint32(v)) }
func le16(v int) []byte           { return le.AppendUint16(nil, uint16(v)) }
func le32(v int) []byte           { return le.AppendUint32(nil, uint32(v)) }

func udpTo(port int, payload []byte) []byte {
	return join(be16(50000), be16(port), be16(8+len(payload)), zeros(2), payload)
}

func ip4With(proto byte, id, flags int, body []byte) []byte {
	return join([]byte{0x45, 0}, be16(20+len(body)), be16(id), be16(flags), []byte{64, proto, 0, 0},
		client.Addr().AsSlice(), server.Addr().AsSlice(), body)
}

func ip4(proto byte, body []byte) []byte { return ip4With(proto, 7, 0, body) }

func ip6(next byte, body []byte) []byte {
	return join([]byte{0x60, 0, 0, 0}, be16(len(body)), []byte{next, 64}, client6.Addr().AsSlice(), server6.Addr().AsSlice(), body)
}

func ether(kind int, body []byte) []byte { return join(zeros(12), be16(kind), body) }

var (
	gameUDP   = udpTo(7777, game)
	gameIP4   = ip4(17, gameUDP)
	gameIP6   = ip6(17, gameUDP)
	gameEther = ether(0x0800, gameIP4)
)

// A layout writes the numbers of a file in one byte order.
type layout struct{ binary.AppendByteOrder }

var little, big = layout{binary.LittleEndian}, layout{binary.BigEndian}

func (l layout) halves(a, b int) []byte {
	return l.AppendUint16(l.AppendUint16(nil, uint16(a)), uint16(b))
}

func (l layout) words(all ...uint32) (b []byte) {
	for _, word := range all {
		b = l.AppendUint32(b, word)
	}
	return b
}

func (l layout) pcapHeader(magic, snapLength, link uint32) []byte {
	return join(l.words(magic), l.halves(2, 4), l.words(0, 0, snapLength, link))
}

func (l layout) record(seconds, fraction uint32, frame []byte) []byte {
	return join(l.words(seconds, fraction, uint32(len(frame)), uint32(len(frame))), frame)
}

func padded(b []byte) []byte { return join(b, zeros(-len(b)&3)) }

func (l layout) block(kind uint32, parts ...[]byte) []byte {
	body := padded(join(parts...))
	return join(l.words(kind, uint32(len(body)+12)), body, l.words(uint32(len(body)+12)))
}

func (l layout) option(code int, value []byte) []byte {
	return join(l.halves(code, len(value)), padded(value))
}

func (l layout) section() []byte {
	return l.block(0x0a0d0d0a, l.words(0x1a2b3c4d), l.halves(1, 0), l.words(0xffffffff, 0xffffffff))
}

func (l layout) device(link int, options ...[]byte) []byte {
	return l.block(1, l.halves(link, 0), l.words(0), join(options...))
}

func (l layout) packet(device uint32, ticks uint64, frame []byte, options ...[]byte) []byte {
	size := uint32(len(frame))
	return l.block(6, l.words(device, uint32(ticks>>32), uint32(ticks), size, size), padded(frame), join(options...))
}

// pcapOf holds the frames a microsecond apart.
func pcapOf(link uint32, frames ...[]byte) []byte {
	file := little.pcapHeader(0xa1b2c3d4, 65535, link)
	for i, frame := range frames {
		file = append(file, little.record(1, uint32(i), frame)...)
	}
	return file
}

func tryBytes(file []byte) ([]Datagram, Stats, error) {
	r, err := NewReader("test", bytes.NewReader(file))
	if err != nil {
		return nil, Stats{}, err
	}
	defer r.Close()
	all, err := drain(r)
	return all, r.Stats(), err
}

func readBytes(t testing.TB, file []byte) ([]Datagram, Stats) {
	t.Helper()
	all, stats, err := tryBytes(file)
	if err != nil {
		t.Fatal(err)
	}
	return all, stats
}

// onlyGame checks that a file holds the game's datagram and no other.
func onlyGame(t testing.TB, file []byte) Datagram {
	t.Helper()
	all, stats := readBytes(t, file)
	if len(all) != 1 || !bytes.Equal(all[0].Payload, game) || all[0].Missing != 0 || len(stats.Cut) > 0 {
		t.Fatalf("got %+v with %+v", all, stats)
	}
	ends := [2]netip.AddrPort{all[0].Src, all[0].Dst}
	if ends != [2]netip.AddrPort{client, server} && ends != [2]netip.AddrPort{client6, server6} {
		t.Fatalf("from %v to %v", ends[0], ends[1])
	}
	return all[0]
}

// patience bounds a wait that only a fault makes long.
const patience = time.Minute
