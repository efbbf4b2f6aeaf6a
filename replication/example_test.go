package replication_test

import (
	"fmt"
	"log"
	"net/netip"
	"time"

	"repprof/replication"
	"repprof/replication/schema"
)

const fishingSchema = `
version: 1
structs:
  Fish:
    members:
      - {name: Species, type: name}
      - {name: Grams, type: uint16}
classes:
  Angler:
    parent: Pawn
    properties:
      - {name: Casts, type: int32}
      - {name: Basket, type: fastarray<Fish>, condition: owner_only}
    rpcs:
      - {name: ServerCast, to: server, reliable: true, params: [{name: Metres, type: uint8}]}
`

type Fish struct {
	Species string
	Grams   int
}

// A whole game: each player gets an angler, casts once and lands a fish.
func Example() {
	set, err := schema.Parse("fishing.yaml", []byte(fishingSchema))
	if err != nil {
		log.Fatal(err)
	}
	classes, err := set.Compile(43)
	if err != nil {
		log.Fatal(err)
	}
	settings := replication.Defaults(classes)

	server := replication.NewServer(settings)
	server.OnJoin(func(c *replication.Conn) { c.Possess(server.Spawn("Angler")) })
	server.Validate("Angler.ServerCast", func(c *replication.Call) bool { return c.Get("Metres").Int() <= 50 })
	server.Handle("Angler.ServerCast", func(c *replication.Call) {
		angler := c.Object
		angler.Set("Casts", angler.Get("Casts").Int()+1)
		angler.FastArray("Basket").Add(Fish{"Perch", 20 * c.Get("Metres").Int()}).MarkDirty()
	})

	serverAddr, clientAddr := netip.MustParseAddrPort("192.0.2.1:7777"), netip.MustParseAddrPort("192.0.2.2:50000")
	client := replication.NewClient(settings, serverAddr)
	cast := false
	client.OnTick(func(time.Duration) {
		if angler := client.Pawn(); angler != nil && !cast {
			cast = angler.Call("ServerCast", 12)
		}
	})
	client.OnRep("Angler.Casts", func(o *replication.Object) { fmt.Println("casts:", o.Get("Casts").Int()) })
	client.OnItems("Angler.Basket", replication.ItemCallbacks{PostAdd: func(item *replication.Item) {
		var fish Fish
		item.Value().Scan(&fish)
		fmt.Printf("landed: %+v\n", fish)
	}})

	// One second on virtual time. Listen and Dial would run the same two on sockets.
	for now := time.Duration(0); now < time.Second; now += server.Interval() {
		client.Tick(now)
		client.Drain(func(_ netip.AddrPort, datagram []byte) { server.Receive(now, clientAddr, datagram) })
		server.Tick(now)
		server.Drain(func(_ netip.AddrPort, datagram []byte) { client.Receive(now, serverAddr, datagram) })
	}
	for _, cost := range server.Count().Costs {
		if cost.Class == "Angler" && cost.Kind == "fast_array" {
			fmt.Println(cost.Name, "took", cost.Bits, "bits")
		}
	}
	// Output:
	// landed: {Species:Perch Grams:240}
	// casts: 1
	// Basket took 335 bits
}
