package wire

import (
	"math/rand/v2"
	"testing"

	"repprof/internal/bitio"
)

// noise has mostly clear bits, as the headers that take a fast path do.
func noise(random *rand.Rand, bytes int) []byte {
	data := make([]byte, bytes+bitio.Slack)
	for i := range bytes {
		data[i] = byte(random.Uint32() & random.Uint32())
	}
	return data
}

func TestFastPathsAgreeWithTheGeneralOnes(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	var bunches, blocks, movements int
	for range 30000 {
		data := noise(random, 4+random.IntN(1200))
		start := *bitio.NewReader(data, 8*(len(data)-bitio.Slack))
		d := Stock([]int{17, 23, 32, 36, 43}[random.IntN(5)])
		d.BunchLengthBound = []uint32{8192, 2048, 9600}[random.IntN(3)]

		var general BunchHeader
		slow := start
		general.Read(&slow, &d)
		if channel, at := PeekPlainBunch(start.Peek()); at > 0 && d.PlainLengthBits() > 0 && slow.OK() {
			bunches++
			plain := BunchHeader{Channel: channel, Bits: int32(start.Peek() >> at & (1<<d.PlainLengthBits() - 1))}
			if plain != general || slow.Pos() != at+d.PlainLengthBits() {
				t.Fatalf("% x: the bunch header is %+v, or %+v", data[:4], plain, general)
			}
		}

		var block BlockHeader
		slow = start
		block.Read(&slow, &d, true)
		if headerBits, bits, hasProperties := PeekActorBlock(start.Peek()); headerBits > 0 && slow.OK() {
			blocks++
			if want := (BlockHeader{IsActor: true, HasProperties: hasProperties, Bits: int(bits)}); block != want || slow.Pos() != int(headerBits) {
				t.Fatalf("% x: the block header is %+v, or %+v", data[:4], want, block)
			}
		}

		tags := TagFormat{Fast: random.IntN(4) > 0, Bits: random.IntN(20), FirstSegment: random.IntN(12)}
		fast := start
		slow = start
		if sized := new(Tag).Read(&slow, &d, &tags); slow.OK() && (SkipTag(&fast, &d, &tags) != sized || fast.Pos() != slow.Pos()) {
			t.Fatalf("% x at net version %d, with %+v: the tag ends at %d, or %d", data[:4], d.NetVersion, tags, fast.Pos(), slow.Pos())
		}

		var frame Frame
		if frame.ReadOuter(&slow, data, len(data)-bitio.Slack, &d); slow.OK() && PeekHandshake(data, &d) != frame.Handshake {
			t.Fatalf("% x at net version %d: the handshake bit is not %t", data[:4], d.NetVersion, frame.Handshake)
		}

		format := MovementFormat{ShortRotation: random.IntN(2) == 0}
		slow = start
		new(RepMovement).Read(&slow, &d, &format)
		if end := format.Ruler(&d).End(start.View(), 0, start.Peek()); end >= 0 && slow.OK() {
			movements++
			if end != slow.Pos() {
				t.Fatalf("% x at net version %d: the movement ends at %d, or %d", data[:32], d.NetVersion, end, slow.Pos())
			}
		}
	}
	if min(bunches, blocks, movements) < 1000 {
		t.Errorf("only %d bunches, %d blocks and %d movements took a fast path", bunches, blocks, movements)
	}
}
