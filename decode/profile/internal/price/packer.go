package price

import (
	"math/bits"
	"time"

	"repprof/decode/span"
	"repprof/internal/wire"
)

const (
	// burstGap is the most between two packets that one frame sends.
	burstGap = 5 * time.Millisecond
	// maxWaiting bounds the channels of one flow whose pieces are remembered.
	maxWaiting = 4096
)

// A packer puts bunches into packets as the engine does. Each flow has two, one fed
// the recorded sizes and one the new ones. Only their difference is used, so whatever
// the model gets wrong about traffic that does not change drops out.
type packer struct {
	closed, packets int64 // before the open packet
	header, body    int
	// sent is set if the open packet goes out, and split if its frame has filled another.
	sent, split bool
}

func (k *packer) total() (bits, packets int64) {
	if !k.sent {
		return k.closed, k.packets
	}
	return k.closed + int64(k.header+k.body+7)&^7, k.packets + 1
}

// begin starts a frame's first packet, which goes out even if empty when it is needed.
func (k *packer) begin(header int, needed bool) {
	k.closed, k.packets = k.total()
	k.header, k.body, k.sent, k.split = header, 0, needed, false
}

func (k *packer) add(bits, room int) {
	if k.body > 0 && k.body+bits > room {
		k.begin(k.header, true)
		k.split = true
	}
	k.body += bits
	k.sent = k.sent || bits > 0
}

// A flow is one direction of a connection.
type flow struct {
	before, after packer
	dialect       *wire.Dialect
	room          int // for bunches, in a packet
	// last and lastBody are of the last recorded packet.
	last     time.Duration
	lastBody int
	acker
	// changed and irregular are of the frame in hand. With both, its packets are an estimate.
	changed, irregular bool

	pieces map[uint32]*pieces
	// shrunk has, for reliable bunches that changed, their new size over their old.
	shrunk map[sequence]float64
	backlog
}

type sequence struct {
	channel uint32
	seq     int32
}

// pieces are those of a channel's next bunch, which are placed once it is whole.
type pieces struct {
	header                       int // of a piece of data
	exports, exportHeaders, lead int // lead counts the export pieces
	// spared is the bits of names that would not be sent, and needed is set if any would.
	spared int
	needed bool
}

// open starts on a recorded packet, and reports whether it is the first of its frame.
func (f *flow) open(p *span.Packet) (first bool) {
	body, firstBunch := 0, 0
	for i := range p.Bunches {
		if u := &p.Bunches[i]; u.Flags.Has(span.OnWire) {
			body += int(u.HeaderBits + u.Bits)
			if firstBunch == 0 {
				firstBunch = body
			}
		}
	}
	f.dialect = &p.Conn.Server.Dialect
	f.room = max(f.room, f.dialect.MaxBodyBits(), body)
	first = p.Time-f.last > burstGap || f.lastBody+firstBunch <= f.room
	f.last, f.lastBody, f.irregular = p.Time, body, f.irregular || !first
	if !first {
		return false
	}
	needed := f.needsPacket(p.Time, body == 0, f.after.sent)
	header := int(p.Overhead[span.PacketHeader]) - padding(p)
	f.before.begin(header, true)
	f.after.begin(header, needed)
	f.changed, f.irregular = false, false
	return true
}

// emptied reports whether the change leaves no bunch in the open packet.
func (f *flow) emptied() bool { return f.before.body > 0 && f.after.body <= 0 }

// padding is the zeros after a packet's terminator.
func padding(p *span.Packet) int {
	if last := p.Bits/8 - 1; last >= 0 && last < len(p.Data) {
		return bits.LeadingZeros8(p.Data[last]) % 8
	}
	return 0
}

// wait remembers a piece, or a whole bunch that must wait for an earlier one.
func (f *flow) wait(u *span.Bunch) {
	f.irregular = true
	w := f.pieces[u.Channel]
	if w == nil {
		if f.pieces == nil || len(f.pieces) >= maxWaiting {
			f.pieces = map[uint32]*pieces{}
		}
		w = new(pieces)
		f.pieces[u.Channel] = w
	}
	if u.Flags.Has(span.Exports) {
		w.exports, w.exportHeaders, w.lead = w.exports+int(u.Bits), w.exportHeaders+int(u.HeaderBits), w.lead+1
	}
	w.header = int(u.HeaderBits)
}

// place adds a bunch in as many pieces as it takes, and returns the bits of their headers.
func (f *flow) place(k *packer, u *span.Bunch, w *pieces, payload int) (headers int) {
	const maxPiecePadding = 7
	most := f.room - f.dialect.MaxBodyBits() + f.dialect.MaxBunchBits()
	for range w.lead {
		k.add((w.exports+w.exportHeaders)/w.lead, f.room)
	}
	if w.lead > 0 {
		k.add((w.exports+w.exportHeaders)%w.lead, f.room)
	}
	header := w.header
	if u.Flags.Has(span.Partial) {
		header -= f.partialBits()
	}
	if w.lead > 0 || payload > most {
		header += f.partialBits()
	}
	for headers = w.exportHeaders + header; payload > most; payload -= most &^ maxPiecePadding {
		k.add(header+most&^maxPiecePadding, f.room)
		headers += header
	}
	k.add(header+payload, f.room)
	return headers
}

// partialBits is the flags that only a piece's header has.
func (f *flow) partialBits() int {
	if f.dialect.NetVersion >= wire.VersionCustomExports {
		return 3
	}
	return 2
}

func sequenceOf(u *span.Bunch, back int) sequence {
	return sequence{u.Channel, (u.Seq - int32(back)) & wire.ChannelSeqMask}
}

// remember notes by how much a reliable bunch changed, for its resends.
func (f *flow) remember(u *span.Bunch, ratio float64) {
	if f.shrunk == nil || len(f.shrunk) > maxWaiting {
		f.shrunk = map[sequence]float64{}
	}
	for back := range int(max(u.Slices, 1)) {
		if ratio == 1 {
			delete(f.shrunk, sequenceOf(u, back))
		} else {
			f.shrunk[sequenceOf(u, back)] = ratio
		}
	}
}
