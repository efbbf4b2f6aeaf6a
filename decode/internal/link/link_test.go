package link

import (
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"repprof/decode/internal/catalog"
	"repprof/decode/span"
	"repprof/internal/bitio"
	"repprof/internal/wire"
)

// A line is a connection whose packets a test writes, and may lose. The tap is at the client.
type line struct {
	*Conn
	now     time.Duration
	seq     [2]int // the next to send
	ack     [2]int
	arrived [2]map[int]bool
}

func newLine(first int) *line {
	shared := NewShared(new(catalog.Catalog), 1)
	conn := shared.NewConn(&span.Conn{Server: new(span.Server)}, wire.Latest(), new(catalog.GUIDs).View(0))
	conn.Handshake(new(span.Packet), &wire.Handshake{Type: wire.HandshakeAck, Cookie: wire.Cookie{byte(first), byte(first >> 8), byte(first), byte(first >> 8)}})
	return &line{Conn: conn, seq: [2]int{first, first}, ack: [2]int{first - 1, first - 1}, arrived: [2]map[int]bool{{}, {}}}
}

// send writes a packet with an empty reliable bunch for each channel sequence, and
// decodes it unless it is lost.
func (l *line) send(dir span.Direction, lost bool, reliables ...int) *span.Packet {
	seq := l.seq[dir]
	l.seq[dir]++
	p := &span.Packet{Dir: dir}
	if lost {
		return p
	}
	h := wire.PacketHeader{Seq: seq & wire.SeqMask, Ack: l.ack[1-dir] & wire.SeqMask, HistoryWords: 1}
	for back := range 32 {
		if l.arrived[1-dir][l.ack[1-dir]-back] {
			h.History[0] |= 1 << back
		}
	}
	var w bitio.Writer
	var f wire.Frame
	f.Write(&w, &l.dialect)
	h.Write(&w, &l.dialect, dir == span.Down)
	for _, n := range reliables {
		b := wire.BunchHeader{Channel: wire.VoiceChannel, Name: wire.NameVoice, Reliable: true, Seq: uint16(n & wire.ChannelSeqMask)}
		b.Write(&w, &l.dialect)
	}
	f.Finish(&w, &l.dialect)
	l.now += time.Millisecond
	l.arrived[dir][seq], l.ack[dir] = true, seq
	p.Time, p.Bits, p.Data = l.now, 8*len(w.Bytes()), slices.Concat(w.Bytes(), make([]byte, bitio.Slack))
	l.Receive(p, nil)
	return p
}

func TestReliableBunchesAreDeliveredOnceAndInOrder(t *testing.T) {
	const bunches = 1500 // more than a channel sequence can count
	for seed := range uint64(10) {
		random := rand.New(rand.NewPCG(seed, 0))
		first := wire.SeqMask - random.IntN(200) // so that packet sequences wrap too
		l := newLine(first)
		l.send(span.Up, false)
		var delivered []int32
		var resend []int
		lost, reported := 0, 0
		for next := first + 1; next <= first+bunches || len(resend) > 0; {
			batch := resend
			if next <= first+bunches {
				batch, next = append(batch, next), next+1
			}
			resend = nil
			// A resend goes a packet later than it could, so that another bunch overtakes it.
			if random.IntN(10) == 0 {
				l.send(span.Down, true, batch...)
				resend, batch, lost = batch, nil, lost+1
				if next <= first+bunches {
					batch, next = []int{next}, next+1
				}
			}
			for _, u := range l.send(span.Down, false, batch...).Bunches {
				if u.Flags.Has(span.Delivered) {
					delivered = append(delivered, u.Seq)
				}
			}
			reported += l.send(span.Up, false).Lost
		}
		l.send(span.Down, false)
		l.send(span.Up, false)
		if len(delivered) != bunches || !slices.IsSorted(delivered) || delivered[bunches-1]-delivered[0] != bunches-1 || reported != lost {
			t.Errorf("seed %d: %d bunches were delivered, and %d of %d losses reported", seed, len(delivered), reported, lost)
		}
		if l.shared.slots != 0 || l.shared.channels.HeldBytes != 0 {
			t.Errorf("seed %d: with all acked, %d slots and %d bytes are still held", seed, l.shared.slots, l.shared.channels.HeldBytes)
		}
	}
}

func TestTheBufferIsFreedOnlyFromItsHead(t *testing.T) {
	l := newLine(100)
	l.send(span.Up, false)
	l.send(span.Down, true, 101)
	var depths []uint16
	drained := 0
	for _, n := range []int{102, 103, 101, 104} {
		for _, p := range []*span.Packet{l.send(span.Down, false, n), l.send(span.Up, false), l.send(span.Down, false), l.send(span.Up, false)} {
			if len(p.Bunches) > 0 {
				depths = append(depths, p.Bunches[0].Depth)
			}
			if slices.ContainsFunc(p.Events, func(e span.Event) bool { return e.Kind == span.Drained }) {
				drained++
			}
		}
	}
	if !slices.Equal(depths, []uint16{2, 3, 3, 1}) || drained != 2 {
		t.Errorf("the depths are %v, and the buffer drained %d times", depths, drained)
	}
}
