package replication

import (
	"slices"

	"repprof/internal/bitio"
	"repprof/internal/wire"
	"repprof/replication/internal/transport"
)

// outgoing is the actor bunch being written. Nothing in it counts, and no
// connection's state moves on, unless it is sent.
type outgoing struct {
	dialect *wire.Dialect

	data  bitio.Writer // the spawn header and the blocks
	block encoded      // the payload of the block being written
	whole bitio.Writer // data behind its must-be-mapped list

	reliable bool
	exports  []*path
	mapped   []uint64

	spawnBits, headerBits int
	entries               []entry
	values                []sentValue
	pending               []pending
}

// An entry is one occurrence of a costs row.
type entry struct {
	row        *Cost
	head, bits int
}

// A sentValue is a property, other than an array, that the bunch carries.
type sentValue struct {
	replica *replica
	cell    int
	value   cell
}

// A pending is any other part of a bunch whose fate matters.
type pending interface {
	commit()
	// settle is told whether the bunch's packets all arrived. A reliable bunch is
	// sent again if not.
	settle(delivered, reliable bool)
}

func (b *outgoing) reset(reliable bool) *outgoing {
	b.data.Reset()
	b.block.reset()
	b.reliable, b.spawnBits, b.headerBits = reliable, 0, 0
	b.exports, b.mapped, b.entries = b.exports[:0], b.mapped[:0], b.entries[:0]
	b.values, b.pending = b.values[:0], b.pending[:0]
	return b
}

// addField adds an RPC or a fast array's update to the block.
func (b *outgoing) addField(k *class, index int, row *Cost, payload *encoded) {
	start := b.block.Len()
	wire.WriteField(&b.block.Writer, index, len(k.Fields), payload.Len())
	head := b.block.Len() - start
	b.block.add(payload)
	b.entries = append(b.entries, entry{row, head, head + payload.Len()})
}

func (b *outgoing) endBlock(h wire.BlockHeader, fromServer bool) {
	start := b.data.Len()
	h.Bits = b.block.Len()
	h.Write(&b.data, b.dialect, fromServer)
	b.headerBits += b.data.Len() - start
	b.data.Append(&b.block.Writer)
	b.block.reset()
}

// largest names the row that is most to blame for the bunch's size.
func (b *outgoing) largest() string {
	if len(b.entries) == 0 {
		return ""
	}
	return slices.MaxFunc(b.entries, func(x, y entry) int { return x.bits - y.bits }).row.subject()
}

// send hands the bunch to the transport and, if that takes it, counts it.
func (p *peer) send(ch *transport.Channel, open bool, exports []*bitio.Writer) (transport.Sent, bool) {
	b, ledger := &p.world.bunch, &p.world.ledger
	bunch := transport.Bunch{Reliable: b.reliable, Open: open, Exports: exports, Payload: &b.data}
	if len(b.mapped) > 0 {
		b.whole.Reset()
		wire.WriteMustBeMapped(&b.whole, b.mapped)
		b.whole.Append(&b.data)
		bunch.MustBeMapped, bunch.Payload = true, &b.whole
	}
	sent, err := p.conn.Send(ch, &bunch)
	switch err {
	case nil:
	case transport.ErrOversize:
		p.world.refuse(RefusedOversize, b.largest())
		return sent, false
	default:
		p.close(wire.OverflowFailure)
		return sent, false
	}
	for _, piece := range exports {
		ledger.export += int64(piece.Len())
	}
	ledger.export += int64(bunch.Payload.Len() - b.data.Len())
	ledger.spawn += int64(b.spawnBits)
	ledger.blockHeader += int64(b.headerBits)
	for _, e := range b.entries {
		e.row.Count++
		e.row.Bits += int64(e.bits)
		e.row.ValueBits += int64(e.bits - e.head)
		e.row.MaxBits = max(e.row.MaxBits, int64(e.bits))
	}
	return sent, true
}
