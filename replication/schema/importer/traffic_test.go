package importer

import (
	"net/netip"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"repprof/capture"
	"repprof/decode"
	"repprof/decode/profile"
	"repprof/replication"
	"repprof/replication/schema"
	"repprof/replication/schema/importer/internal/asset"
)

// played returns the profile of a game with one client, decoded with one schema and played with another.
func played(t *testing.T, decoding string, game *schema.Schema, spawn func(*replication.Server)) *profile.Profile {
	t.Helper()
	settings := replication.Defaults(game)
	serverAddr, clientAddr := netip.MustParseAddrPort("192.0.2.1:7777"), netip.MustParseAddrPort("192.0.2.2:50000")
	server, client := replication.NewServer(settings), replication.NewClient(settings, serverAddr)
	path := filepath.Join(t.TempDir(), "game.pcap")
	out, err := capture.Create(path)
	if err != nil {
		t.Fatal(err)
	}
	var now time.Duration
	carry := func(from, to replication.Endpoint, src netip.AddrPort) {
		from.Tick(now)
		from.Drain(func(dst netip.AddrPort, datagram []byte) {
			out.Write(&capture.Datagram{Time: time.Unix(1e9, 0).Add(now), Src: src, Dst: dst, Payload: datagram})
			to.Receive(now, src, datagram)
		})
	}
	for frame := range 20 {
		if frame == 10 {
			spawn(server)
		}
		carry(client, server, clientAddr)
		carry(server, client, serverAddr)
		now += server.Interval()
	}
	if err := out.Close(); err != nil || len(server.Conns()) != 1 {
		t.Fatalf("the client did not stay, or %v", err)
	}
	set, err := schema.Parse("imported.yaml", []byte(decoding))
	if err != nil {
		t.Fatal(err)
	}
	src, err := capture.Open(path)
	if err != nil {
		t.Fatal(err)
	}
	defer src.Close()
	p, err := profile.FromCapture(t.Context(), src, profile.Options{Decode: decode.Options{Schema: set}})
	if err != nil {
		t.Fatal(err)
	}
	return p
}

// The namesakes have equal layouts, so that only their paths and owners tell them apart.
func TestNamesakesAreToldApartInTraffic(t *testing.T) {
	const component = "/Script/Engine.ActorComponent"
	const doorA, doorB, bagA, bagB = "/Game/A/Door.Door_C", "/Game/B/Door.Door_C", "/Game/A/Bag.Bag_C", "/Game/B/Bag.Bag_C"
	p := project{}
	p.class(asset.Class{Path: bagA, Parent: component, Properties: vars("Coins int")})
	p.class(asset.Class{Path: bagB, Parent: component, Properties: vars("Gems int")})
	p.class(asset.Class{Path: doorA, Parent: actor, Actor: true, Properties: vars("Angle int"), Components: []asset.Component{{Name: "Gear", Class: bagA}}})
	p.class(asset.Class{Path: doorB, Parent: actor, Actor: true, Properties: vars("Code int"), Components: []asset.Component{{Name: "Gear", Class: bagB}}})
	p.class(asset.Class{Path: "/Game/Gate.Gate_C", Parent: doorB})
	text := string(importFiles(t, "5.7", p).YAML)
	got := played(t, text, compile(t, text), func(s *replication.Server) {
		a, b := s.Spawn(doorA), s.Spawn(doorB)
		a.Set("Angle", 1)
		b.Set("Code", 1)
		a.AddComponent(bagA, "Gear").Set("Coins", 1)
		a.AddSubObject(bagA).Set("Coins", 1)
		b.AddComponent(bagB, "Gear").Set("Gems", 1)
		b.AddSubObject(bagB).Set("Gems", 1)
		s.Spawn("Gate_C").AddComponent(bagB, "Gear").Set("Gems", 1)
	})
	counts := map[string]int64{}
	for _, c := range got.Costs {
		counts[c.Subject()] += c.Count
		if c.Inferred || c.Kind == profile.KindUnattributed {
			t.Errorf("%+v is not known", c.Key)
		}
	}
	for row, want := range map[string]int64{doorA + ".Angle": 1, doorB + ".Code": 1, bagA + ".Coins": 2, bagB + ".Gems": 3} {
		if counts[row] != want {
			t.Errorf("%s was sent %d times, and is counted %d times", row, want, counts[row])
		}
	}
}

func TestAClassWhoseParentIsMissingLendsNoNames(t *testing.T) {
	p := project{}
	p.class(asset.Class{Path: "/Game/Gun.Gun_C", Parent: "/Script/Grip.Grippable", Actor: true, Properties: vars("Safe bool", "Loaded bool", "Hot bool")})
	text := string(importFiles(t, "5.7", p).YAML)
	game := compile(t, text, "{version: 1, classes: {Grippable: {parent: Actor}}}")
	got := played(t, text, game, func(s *replication.Server) {
		s.Spawn("Gun_C").SetMovement(replication.Movement{Location: replication.Vector{X: 120}})
	})
	var rows []string
	for _, c := range got.Costs {
		if c.Class == "Gun_C" {
			rows = append(rows, c.Name)
		}
	}
	if !slices.Contains(rows, "ReplicatedMovement") || slices.Contains(rows, "Safe") {
		t.Errorf("got the rows %q", rows)
	}
}
