package span_test

import (
	"context"
	"fmt"
	"log"

	"repprof/capture"
	"repprof/decode"
	"repprof/decode/span"
	"repprof/inventory"
)

// spawns counts the actors that clients were sent, by class.
type spawns map[string]int

func (s spawns) Packet(p *span.Packet) {
	for _, o := range p.Created {
		if o.Actor == o {
			s[o.Class.Name]++
		}
	}
}

// largestSend finds the largest single update of any fast array.
type largestSend struct {
	row  *span.Row // a sink may keep this pointer, but not the span
	bits int32
}

func (l *largestSend) Packet(p *span.Packet) {
	for _, s := range p.Spans {
		if s.Kind == span.Top && s.Row.Kind == span.FastArray && s.Bits > l.bits {
			l.row, l.bits = s.Row, s.Bits
		}
	}
}

// Two sinks of your own read one pass over a capture.
func Example() {
	src, err := capture.Open("../../testdata/v1/capture.pcapng.gz")
	if err != nil {
		log.Fatal(err)
	}
	defer src.Close()
	actors, largest := spawns{}, new(largestSend)
	_, err = decode.Run(context.Background(), src, decode.Options{Maps: inventory.Schema}, span.Sinks{actors, largest})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(actors["InventoryCharacter"], "characters were spawned")
	fmt.Printf("%s.%s took %d bits at once\n", largest.row.Class.Name, largest.row.Name, largest.bits)
	// Output:
	// 4 characters were spawned
	// SlotInventoryComponent.Slots took 6724 bits at once
}
