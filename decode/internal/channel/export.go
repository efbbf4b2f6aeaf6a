package channel

import (
	"maps"
	"slices"

	"repprof/decode/span"
	"repprof/internal/bitio"
	"repprof/internal/wire"
)

const (
	// maxWaitingExports is how many of a connection's exports wait for their bunch to be delivered.
	maxWaitingExports = 1 << 12
	// maxSentWords bounds the set of exported GUIDs, which is then forgotten. That can only hide a repeat.
	maxSentWords = 1 << 12
)

// exports follows the names that one connection is sent.
type exports struct {
	reader wire.ExportReader
	read   []span.ExportedName // of the bunch in hand
	// waiting holds, by channel, those whose bunch has not been delivered.
	waiting map[uint32][]span.ExportedName
	count   int
	sent    map[uint64]uint64 // a bit for each GUID
}

// ReadExports reads the GUID exports that lead a bunch, and takes them off it. The
// engine reads them on arrival, whether or not the bunch has to wait.
func (t *Table) ReadExports(b *Piece) {
	var r bitio.Reader
	x, start, end := &t.exports, b.Start, b.Start+b.Bits
	r.Reset(t.Packet.Data, int(start), int(end))
	x.read = x.read[:0]
	x.reader.ReadBunch(&r)
	if !r.OK() {
		t.Faults++
		t.Unread(b.Channel, span.ReasonBadBunch, start, b.Bits)
		b.Start, b.Bits = end, 0
		return
	}
	b.Start = int32(r.Pos())
	if b.Partial {
		b.Start = end // an export piece adds nothing to the joined payload
	}
	b.Bits = end - b.Start
	t.Packet.Overhead[span.Export] += b.Start - start
	t.Packet.Bunches[b.OnWire].ExportBits += b.Start - start
	if x.count+len(x.read) > maxWaitingExports {
		t.FlushExports()
	}
	if x.waiting == nil {
		x.waiting = map[uint32][]span.ExportedName{}
	}
	x.waiting[b.Channel] = append(x.waiting[b.Channel], x.read...)
	x.count += len(x.read)
}

func (t *Table) exported(guid, outer uint64, name []byte) {
	p, x := t.Packet, &t.exports
	if guid == wire.DefaultGUID || p.Dir != span.Down {
		return
	}
	t.GUIDs.SetName(guid, outer, name)
	p.Events = append(p.Events, span.Event{Kind: span.Mapped, Value: int64(guid), Text: t.GUIDs.Name(guid), Bits: int32(x.reader.Bits)})
	if x.sent == nil || len(x.sent) > maxSentWords {
		x.sent = map[uint64]uint64{}
	}
	word, bit := x.sent[guid/64], uint64(1)<<(guid%64)
	x.sent[guid/64] = word | bit
	x.read = append(x.read, span.ExportedName{GUID: guid, Bits: int32(x.reader.Bits), Repeat: word&bit != 0, Time: p.Time, Frame: p.Frame})
}

func (t *Table) mapped(guid uint64, name string) {
	t.Packet.Events = append(t.Packet.Events, span.Event{Kind: span.Mapped, Value: int64(guid), Text: name})
}

// FlushExports reports all exports that still wait, as those of the actors that their channels now have.
func (t *Table) FlushExports() {
	for _, index := range slices.Sorted(maps.Keys(t.exports.waiting)) {
		t.reportExports(index, t.channel(index).class)
	}
}

func (t *Table) reportExports(index uint32, actor *span.Class) {
	x := &t.exports
	if len(x.waiting) == 0 {
		return
	}
	for _, e := range x.waiting[index] {
		e.Path, e.Actor, e.Channel = t.shared.Catalog.Path(t.GUIDs, e.GUID), actor, index
		t.Packet.Exports = append(t.Packet.Exports, e)
	}
	x.count -= len(x.waiting[index])
	delete(x.waiting, index)
}
