package profile_test

import (
	"context"
	"fmt"
	"log"
	"net/netip"
	"time"

	"repprof/budget"
	"repprof/capture"
	"repprof/decode"
	"repprof/decode/profile"
	"repprof/inventory"
)

// This profiles the reference game while it plays one of its mistakes.
func ExampleFeed() {
	feed, err := profile.NewFeed(profile.Options{Decode: decode.Options{Maps: inventory.Schema}, Warmup: profile.DefaultWarmup})
	if err != nil {
		log.Fatal(err)
	}
	game, err := inventory.New("dirty-slots")
	if err != nil {
		log.Fatal(err)
	}
	game.Duration = 5 * time.Second
	_, err = game.Simulate(context.Background(), func(at time.Time, src, dst netip.AddrPort, payload []byte) {
		if err := feed.Datagram(&capture.Datagram{Time: at, Src: src, Dst: dst, Payload: payload}); err != nil {
			log.Fatal(err)
		}
	})
	if err != nil {
		log.Fatal(err)
	}
	p, err := feed.Close(capture.Stats{})
	if err != nil {
		log.Fatal(err)
	}
	for _, f := range budget.Findings(p) {
		fmt.Println(f.Severity, f.ID, f.Subject)
	}
	// Output: warning unchanged SlotInventoryComponent.Slots
}
