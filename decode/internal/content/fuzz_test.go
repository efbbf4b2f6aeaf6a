package content

import (
	"testing"

	"repprof/decode/span"
	"repprof/internal/bitio"
	"repprof/internal/bittest"
)

// FuzzEngineTypes reads any bits as a class that has the most intricate of the engine's types.
func FuzzEngineTypes(f *testing.F) {
	in := compileGame(f, `
tags: {fast: true, bits: 9}
classes:
  C:
    properties: [{name: A, type: HitResult}, {name: B, type: InstancedStruct}, {name: C, type: GameplayCueParameters}, {name: D, type: text},
      {name: E, type: RootMotionSourceGroup}, {name: F, type: MinimalReplicationTagCountMap}, {name: G, type: array<FieldPath>}]
    rpcs:
      - {name: Event, params: [{name: V, type: GameplayEventData}]}
      - {name: Move, params: [{name: V, type: CharacterServerMovePackedBits}]}
      - {name: Respond, params: [{name: V, type: CharacterMoveResponsePackedBits}]}
`)
	for seed, hasProperties := range map[string]bool{
		"0 p:2 1 p:13 1 p:11 32:0 p:3 001000000000 1 0 6:1 1 9:7 1 8:0 1000000 p:4 p:6 5:1 1 9:3 p:0": true,
		"4:8 p:113 1 p:104 f:12.5 6:1 1 000 6:15 1 15:10000 15:-250 15:0 000 0 000 000":               false,
		"4:9 p:42 1 p:33 1 f:12.5": false,
	} {
		data, n := bittest.Layout(seed)
		f.Add(data[:(n+7)/8], uint8(-n&7), hasProperties)
	}
	l, d := newLayout(in, in.Class("C"), nil, trialRows{}), newReader()
	f.Fuzz(func(t *testing.T, data []byte, spare uint8, hasProperties bool) {
		b := span.Block{Bits: int32(max(8*len(data)-int(spare%8), 0)), HasProperties: hasProperties}
		d.spans = d.spans[:0]
		if d.block(l, append(data[:len(data):len(data)], make([]byte, bitio.Slack)...), &b) == contradicted {
			return
		}
		// The outermost spans cover the block, and every other lies inside the one that holds it.
		total, holders := int32(d.overhead), []span.Span{{Bits: b.Bits}}
		for _, s := range d.spans {
			if s.Kind == span.Struct {
				continue
			}
			if s.Depth == 0 {
				total += s.Bits
			}
			holder := holders[s.Depth]
			if s.Bits < 0 || s.Start < holder.Start || s.Start+s.Bits > holder.Start+holder.Bits {
				t.Fatalf("%+v lies outside %+v", s, holder)
			}
			holders = append(holders[:s.Depth+1], s)
		}
		if total != b.Bits {
			t.Fatalf("the spans cover %d of %d bits", total, b.Bits)
		}
	})
}
