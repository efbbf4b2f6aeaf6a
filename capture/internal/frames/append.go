package frames

import "encoding/binary"

// snapLength is what files declare: libpcap's default, above any IP packet.
const snapLength = 256 << 10

var le = binary.LittleEndian

// A Format writes the records of a little-endian file with one interface and
// nanosecond times.
type Format struct{ Pcapng bool }

// AppendHeader appends the start of a file.
func (f Format) AppendHeader(b []byte, link uint16) []byte {
	if !f.Pcapng {
		return appendWords(b, magicNano, 2|4<<16, 0, 0, snapLength, uint32(link))
	}
	const unknownLength, nanoseconds = 0xffffffff, 9
	b = appendWords(b, blockSection, 28, byteOrderMagic, 1, unknownLength, unknownLength, 28)
	return appendWords(b, blockInterface, 32, uint32(link), snapLength, optionResolution|1<<16, nanoseconds, optionEnd, 32)
}

// AppendFrame appends a frame from which the snap length has cut the missing bytes.
func (f Format) AppendFrame(b []byte, time int64, frame []byte, missing int) []byte {
	captured := len(frame)
	if !f.Pcapng {
		b = appendWords(b, uint32(time/1e9), uint32(time%1e9), uint32(captured), uint32(captured+missing))
		return append(b, frame...)
	}
	size := uint32(blockFraming + 20 + pad(captured))
	b = appendWords(b, blockPacket, size, 0, uint32(time>>32), uint32(time), uint32(captured), uint32(captured+missing))
	b = append(b, frame...)
	b = append(b, "\x00\x00\x00"[:pad(captured)-captured]...)
	return le.AppendUint32(b, size)
}

// AppendDropped appends the count of packets lost so far. pcap has no place for it.
func (f Format) AppendDropped(b []byte, time, dropped int64) []byte {
	if !f.Pcapng {
		return b
	}
	return appendWords(b, blockStatistics, 40, 0, uint32(time>>32), uint32(time),
		optionInterfaceDrops|8<<16, uint32(dropped), uint32(dropped>>32), optionEnd, 40)
}

func appendWords(b []byte, words ...uint32) []byte {
	for _, word := range words {
		b = le.AppendUint32(b, word)
	}
	return b
}
