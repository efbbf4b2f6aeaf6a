package frames

import (
	"fmt"
	"iter"
	"math/bits"
)

// The block types of pcapng. Each block is: type 4, size 4, body, size 4.
const (
	blockSection        = 0x0a0d0d0a
	blockInterface      = 1
	blockObsoletePacket = 2
	blockSimplePacket   = 3
	blockStatistics     = 5
	blockPacket         = 6
	blockJournal        = 9
	blockSysdig         = 0x204
	blockSysdigV2       = 0x216
	blockSysdigLarge    = 0x221
	blockCustom         = 0xbad
	blockCustomNoCopy   = 0x40000bad

	blockFraming   = 12
	packetHeader   = 20
	byteOrderMagic = 0x1a2b3c4d
)

// The options that matter here.
const (
	optionEnd            = 0
	optionPacketDrops    = 4
	optionInterfaceDrops = 5
	optionSystemDrops    = 7
	optionResolution     = 9
	optionOffset         = 14
)

// A section holds the interfaces described since the last section header.
type section struct {
	interfaces []device
	lastTime   int64 // for simple packets, which have no time
}

type device struct {
	link       int
	snapLength uint32
	perSecond  uint64 // ticks
	tick       int64  // in nanoseconds, or 0 if that is not a whole number
	offset     int64  // in nanoseconds
	// Packets and statistics may both report the same drops.
	packetDrops, dropped int64
}

func (d *device) time(ticks uint64) int64 {
	if d.tick != 0 {
		return d.offset + int64(ticks)*d.tick
	}
	hi, lo := bits.Mul64(ticks%d.perSecond, 1e9)
	fraction, _ := bits.Div64(hi, lo, d.perSecond)
	return d.offset + int64(ticks/d.perSecond*1e9+fraction)
}

// checkByteOrder takes the byte order from the section header that comes next.
func (r *Reader) checkByteOrder() error {
	b, err := r.in.peek(blockFraming)
	if err != nil {
		return err
	}
	r.order.big = b[8] == byteOrderMagic>>24
	if r.order.uint32(b[8:]) == byteOrderMagic {
		return nil
	}
	if r.in.offset() == 0 {
		return ErrNotCapture
	}
	return r.damaged("a section header has no byte order")
}

func (r *Reader) nextBlock() (kind uint32, body []byte, err error) {
	b, err := r.in.peek(blockFraming)
	if err != nil {
		return 0, nil, err
	}
	if kind = r.order.uint32(b); kind == blockSection {
		if err := r.checkByteOrder(); err != nil {
			return 0, nil, err
		}
	}
	size := r.order.uint32(b[4:])
	switch {
	case size > MaxBlock:
		return 0, nil, r.damaged("a block of %d bytes is above the limit of %d", size, MaxBlock)
	case size < blockFraming:
		return 0, nil, r.damaged("a block claims %d bytes", size)
	}
	padded := pad(int(size))
	if b, err = r.in.peek(padded); err != nil {
		return 0, nil, r.cutOrDamaged(kind, padded, err)
	}
	if again := r.order.uint32(b[padded-4:]); again != size && int(again) != padded {
		if again == 0 {
			r.in.skip(padded) // a zeroed tail may start inside the block
		}
		return 0, nil, r.damaged("a block starts with a size of %d and ends with %d", size, again)
	}
	r.in.skip(padded)
	return kind, b[8 : padded-4], nil
}

// maxPacketOptions is more than a packet's comments and other options come to.
const maxPacketOptions = 4 << 10

// cutOrDamaged tells a file that ends inside a block from a block whose damaged
// size reaches past the end, and would hide all the packets after it.
func (r *Reader) cutOrDamaged(kind uint32, size int, err error) error {
	const capturedAt = 20
	if b := r.in.unread; err == ErrCut && kind == blockPacket && len(b) >= capturedAt+4 {
		if captured := r.order.uint32(b[capturedAt:]); int64(size) > int64(captured)+maxPacketOptions {
			return r.damaged("a block of %d bytes holds a packet of %d", size, captured)
		}
	}
	return err
}

func pad(n int) int { return (n + 3) &^ 3 }

func (r *Reader) nextPacketBlock(f *Frame) error {
	for {
		kind, body, err := r.nextBlock()
		if err != nil {
			return err
		}
		isFrame, err := r.readBlock(f, kind, body)
		if isFrame || err != nil {
			return err
		}
	}
}

// readBlock overwrites f if the block is one that Wireshark numbers.
func (r *Reader) readBlock(f *Frame, kind uint32, body []byte) (isFrame bool, err error) {
	switch kind {
	case blockPacket, blockObsoletePacket:
		return true, r.readPacket(f, kind, body)
	case blockSimplePacket:
		return true, r.readSimplePacket(f, body)
	case blockCustom, blockCustomNoCopy, blockJournal, blockSysdig, blockSysdigV2, blockSysdigLarge:
		*f = Frame{Link: NoPacket, Time: r.pcapng.lastTime}
		return true, nil
	case blockSection:
		err = r.readSection(body)
	case blockInterface:
		err = r.readInterface(body)
	case blockStatistics:
		r.readStatistics(body)
	}
	return false, err
}

func short(block string) error {
	return fmt.Errorf("the file is damaged: %s block is too short", block)
}

// readSection reads: byte order 4, version 2+2, length 8, options.
func (r *Reader) readSection(b []byte) error {
	if len(b) < 16 {
		return short("a section")
	}
	if major := r.order.uint16(b[4:]); major != 1 {
		return fmt.Errorf("pcapng version %d.%d is not known", major, r.order.uint16(b[6:]))
	}
	r.pcapng.interfaces = r.pcapng.interfaces[:0]
	return nil
}

// readInterface reads: link type 2, unused 2, snap length 4, options.
func (r *Reader) readInterface(b []byte) error {
	if len(b) < 8 {
		return short("an interface")
	}
	if len(r.pcapng.interfaces) == MaxInterfaces {
		return fmt.Errorf("a section has more than the limit of %d interfaces", MaxInterfaces)
	}
	d := device{link: int(r.order.uint16(b)), snapLength: r.order.uint32(b[4:]), perSecond: 1e6}
	for code, value := range r.options(b[8:]) {
		switch {
		case code == optionResolution && len(value) == 1:
			if d.perSecond = ticksPerSecond(value[0]); d.perSecond == 0 {
				return fmt.Errorf("the file is damaged: time resolution %#x is impossible", value[0])
			}
		case code == optionOffset && len(value) == 8:
			d.offset = int64(r.order.uint64(value)) * 1e9
		}
	}
	if 1e9%d.perSecond == 0 {
		d.tick = int64(1e9 / d.perSecond)
	}
	r.pcapng.interfaces = append(r.pcapng.interfaces, d)
	return nil
}

// ticksPerSecond returns 0 if the result does not fit.
func ticksPerSecond(resolution byte) uint64 {
	const powerOfTwo, maxPowerOfTen = 0x80, 19
	if resolution&powerOfTwo != 0 {
		return 1 << (resolution &^ powerOfTwo)
	}
	if resolution > maxPowerOfTen {
		return 0
	}
	ticks := uint64(1)
	for range resolution {
		ticks *= 10
	}
	return ticks
}

func (r *Reader) device(id uint32) (*device, error) {
	if id >= uint32(len(r.pcapng.interfaces)) {
		return nil, fmt.Errorf("the file is damaged: a packet is from interface %d, which is not described", id)
	}
	return &r.pcapng.interfaces[id], nil
}

// settledAfter is the number of frames by which a file has described its second
// interface, if it has one. Some writers wait for an interface's first packet.
const settledAfter = 4096

// readPacket reads: interface 4, time 4+4, captured length 4, original length 4,
// data, options. The obsolete form has 2 bytes for the interface.
func (r *Reader) readPacket(f *Frame, kind uint32, b []byte) error {
	if len(b) < packetHeader {
		return short("a packet")
	}
	id, captured := r.order.uint32(b), r.order.uint32(b[12:])
	if kind == blockObsoletePacket {
		id = uint32(r.order.uint16(b))
	}
	d, err := r.device(id)
	if err != nil {
		return err
	}
	if captured > uint32(len(b)-packetHeader) {
		return short("a packet")
	}
	end := packetHeader + int(captured)
	f.Data, f.Length = b[packetHeader:end], int(max(min(r.order.uint32(b[16:]), maxLength), captured))
	f.Time = d.time(uint64(r.order.uint32(b[4:]))<<32 | uint64(r.order.uint32(b[8:])))
	f.Link, f.Interface = d.link, id+1
	f.Alone = len(r.pcapng.interfaces) == 1 && r.Number >= settledAfter
	r.pcapng.lastTime = f.Time
	if pad(end) < len(b) {
		r.readPacketOptions(d, b[pad(end):])
	}
	return nil
}

func (r *Reader) readPacketOptions(d *device, b []byte) {
	for code, value := range r.options(b) {
		if code == optionPacketDrops {
			d.packetDrops += r.dropCount(value)
			r.noteDrops(d, d.packetDrops)
		}
	}
}

// readSimplePacket reads: original length 4, data.
func (r *Reader) readSimplePacket(f *Frame, b []byte) error {
	if len(b) < 4 {
		return short("a packet")
	}
	d, err := r.device(0)
	if err != nil {
		return err
	}
	length := min(r.order.uint32(b), maxLength)
	captured := min(length, uint32(len(b)-4))
	if d.snapLength != 0 && pad(int(d.snapLength)) == len(b)-4 {
		captured = min(captured, d.snapLength) // the rest is padding
	}
	*f = Frame{Data: b[4 : 4+captured], Length: int(length), Time: r.pcapng.lastTime, Link: d.link, Interface: 1}
	return nil
}

// readStatistics reads: interface 4, time 4+4, options.
func (r *Reader) readStatistics(b []byte) {
	if len(b) < 12 {
		return
	}
	d, err := r.device(r.order.uint32(b))
	if err != nil {
		return // no packet depends on it
	}
	var total int64
	for code, value := range r.options(b[12:]) {
		if code == optionInterfaceDrops || code == optionSystemDrops {
			total += r.dropCount(value)
		}
	}
	r.noteDrops(d, total)
}

// dropCount takes a huge count, such as all ones, to mean that it is not known.
func (r *Reader) dropCount(value []byte) int64 {
	const maxDrops = 1<<32 - 2
	if len(value) != 8 || r.order.uint64(value) > maxDrops {
		return 0
	}
	return int64(r.order.uint64(value))
}

func (r *Reader) noteDrops(d *device, total int64) {
	if total > d.dropped {
		r.Dropped += total - d.dropped
		d.dropped = total
	}
}

// options yields each option's code and value: code 2, length 2, padded value.
func (r *Reader) options(b []byte) iter.Seq2[uint16, []byte] {
	return func(yield func(uint16, []byte) bool) {
		for len(b) >= 4 {
			code, end := r.order.uint16(b), 4+int(r.order.uint16(b[2:]))
			if code == optionEnd || pad(end) > len(b) || !yield(code, b[4:end]) {
				return
			}
			b = b[pad(end):]
		}
	}
}
