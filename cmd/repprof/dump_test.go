package main

import (
	"encoding/json"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"repprof/decode/profile"
)

type dumpedPacket struct {
	Packet    int64
	Direction string
	Ack       *int
	Lost      bool
	Events    []struct{ Bits int64 }
	Bunches   []struct {
		Channel     int
		Flags       []string
		CloseReason string `json:"close_reason"`
		Actor       struct {
			Class    string
			GUID     int
			Location *[3]float64
		}
		Exports []struct{ Bits int64 }
	}
}

func dumped(t *testing.T, args ...string) []dumpedPacket {
	t.Helper()
	var out struct{ Packets []dumpedPacket }
	err := json.Unmarshal([]byte(mustCLI(t, append([]string{"dump", "--json", "-"}, args...)...)), &out)
	if err != nil {
		t.Fatal(err)
	}
	return out.Packets
}

func lossyGame(t *testing.T) string {
	path := filepath.Join(t.TempDir(), "game.pcap")
	mustCLI(t, "reference", "simulate", "--scenario", "plain-array", "--clients", "2", "--duration", "8s", "--loss", "15%", "--write", path)
	return path
}

func TestDumpMarksWhatWasLost(t *testing.T) {
	game := lossyGame(t)
	p, err := profile.Read("profile", strings.NewReader(mustCLI(t, "analyze", game, "--json", "-")))
	if err != nil {
		t.Fatal(err)
	}
	var want, lost []int64
	var exportBits, eventBits int64
	for _, packet := range dumped(t, game) {
		if packet.Lost && packet.Direction == "down" && packet.Ack != nil {
			lost = append(lost, packet.Packet)
		}
		for _, e := range packet.Events {
			eventBits += e.Bits
		}
		for _, b := range packet.Bunches {
			for _, e := range b.Exports {
				exportBits += e.Bits
			}
		}
	}
	// The capture is taken at the server, so it has all that the server sent.
	want = []int64{p.Connections[0].Down.LostPackets + p.Connections[1].Down.LostPackets, 0}
	for _, e := range p.Exports {
		if e.Path != "" {
			want[1] += e.Bits
		}
	}
	if got := []int64{int64(len(lost)), eventBits}; !slices.Equal(got, want) || exportBits != eventBits {
		t.Fatalf("lost packets and export bits are %v, want %v; %d bits under bunches", got, want, exportBits)
	}
	if text := mustCLI(t, "dump", game, "--packet", strconv.FormatInt(lost[0], 10)); !strings.Contains(text, "lost: packet") {
		t.Errorf("one packet alone is not marked:\n%s", text)
	}
	if text := mustCLI(t, "dump", game, "--field", "ReplicatedMovement"); !strings.Contains(text, "lost: packet") {
		t.Error("a history marks no packet")
	}
}

func TestAResentOpeningKeepsItsLocation(t *testing.T) {
	path := filepath.Join(t.TempDir(), "game.pcap")
	mustCLI(t, "reference", "simulate", "--scenario", "match", "--clients", "6", "--duration", "3s", "--loss", "20%", "--write", path)
	resent := 0
	for _, packet := range dumped(t, path) {
		for _, b := range packet.Bunches {
			if b.Actor.Class != "InventoryCharacter" || b.Actor.Location == nil || !slices.Contains(b.Flags, "resent") {
				continue
			}
			if resent++; *b.Actor.Location == [3]float64{} {
				t.Errorf("in packet %d, character %d spawns at the origin", packet.Packet, b.Actor.GUID)
			}
		}
	}
	if resent == 0 {
		t.Error("no opening was sent again")
	}
}

func TestDumpShowsAnActorsLife(t *testing.T) {
	game := filepath.Join(t.TempDir(), "game.pcap")
	mustCLI(t, "reference", "simulate", "--scenario", "reliable-flood", "--clients", "4", "--duration", "9s", "--write", game)
	closes := map[string]bool{}
	var gone, channel int
	for _, packet := range dumped(t, game, "--connection", "c3", "--actor", "inventorychar*") {
		for _, b := range packet.Bunches {
			closes[b.Actor.Class+" "+b.CloseReason] = true
			if b.CloseReason != "" && gone == 0 {
				gone, channel = b.Actor.GUID, b.Channel
			}
		}
	}
	if !closes["InventoryCharacter destroyed"] || closes["EffectEmitter "] {
		t.Fatalf("got %v", closes)
	}
	life := mustCLI(t, "dump", game, "--connection", "c3", "--actor", "#"+strconv.Itoa(gone))
	spawn, update, end := strings.Index(life, "spawn InventoryCharacter"), strings.LastIndex(life, "ReplicatedMovement"), strings.Index(life, "is destroyed")
	if spawn < 0 || update < spawn || end < update || strings.Count(life, "spawn ") != 1 {
		t.Errorf("the spawn, the last update and the close are at %d, %d and %d", spawn, update, end)
	}
	for _, packet := range dumped(t, game, "--connection", "c3", "--channel", strconv.Itoa(channel)) {
		for _, b := range packet.Bunches {
			if b.Channel != channel {
				t.Fatalf("packet %d has channel %d", packet.Packet, b.Channel)
			}
		}
	}
}
