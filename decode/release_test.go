package decode

import (
	"fmt"
	"testing"

	"repprof/decode/span"
	"repprof/internal/bitio"
	"repprof/internal/engine"
	"repprof/internal/wire"
)

func scriptOf(t *testing.T, v engine.Version) *script {
	s := newScript(t)
	s.dialect = wire.Stock(v.Release().NetVersion)
	return s
}

func TestTheTrafficOutranksTheSchemasRelease(t *testing.T) {
	// Neighbours among these differ in something that play sends.
	versions := []engine.Version{engine.UE4_27, engine.UE5_0, engine.UE5_4, engine.UE5_5, engine.UE5_6, engine.UE5_7, engine.UE5_8}
	for _, sent := range versions {
		s := scriptOf(t, sent)
		s.join(5000).play()
		for _, given := range versions {
			got := s.decode(withSchema(t, fmt.Sprintf("engine: %q", given)))
			found, want := got.summary.Servers[0], given.String()
			if given == sent {
				want = ""
			}
			if v := sent.Release().NetVersion; found.Overruled.Engine != want || found.Oldest > v || found.Newest < v {
				t.Errorf("%s under a schema for %s: found %+v", sent, given, found)
			}
			if got.categories[span.Unattributed] != 0 || got.row("property Pawn.PlayerState down").Count != 1 {
				t.Errorf("%s under a schema for %s: rows %v", sent, given, got.rows)
			}
		}
	}
}

func TestAnOutdatedClassOverrulesNoRelease(t *testing.T) {
	s := newScript(t)
	s.join(5000).play()
	got := s.decode(withSchema(t, `{engine: "5.7", classes: {Chest: {properties: [{name: Gold, type: uint8}]}}}`))
	if found := got.summary.Servers[0]; found.Overruled.Engine != "" || found.Dialect.NetVersion != 43 || len(got.eventsOf(span.Mismatch)) != 20 {
		t.Errorf("found %+v, with %d mismatches", found, len(got.eventsOf(span.Mismatch)))
	}
}

func TestSpawnRotationsInEitherForm(t *testing.T) {
	rotations := []wire.Rotator{{0, 90, 0}, {}, {-12.25, 359.5, 0.001}, {0, 0, 180}, {45, 0, 0}}
	for _, v := range []engine.Version{engine.UE5_4, engine.UE5_7} {
		for _, doubles := range []bool{false, true} {
			s := scriptOf(t, v)
			s.dialect.PlainSpawnRotation = doubles
			c, spawnBits := s.join(5000), 0
			for i, rotation := range rotations {
				channel := uint32(3 + i)
				bunches := c.open(channel, "Chest")
				spawn := wire.Spawn{Actor: 2 * uint64(channel), Archetype: 2*uint64(channel) + 1, Rotation: rotation}
				header := bits(func(w *bitio.Writer) { spawn.Write(w, &c.dialect) })
				bunches[1].payload, spawnBits = bits(header, c.gold()), spawnBits+header.Len()
				c.send(down, bunches...)
			}
			got := s.decode(withSchema(t))
			got.wantRows(map[string]int{goldRow: 40 * len(rotations)})
			if got.categories[span.Spawn] != spawnBits {
				t.Errorf("%s, doubles %v: spawns take %d bits, want %d", v, doubles, got.categories[span.Spawn], spawnBits)
			}
		}
	}
}

func TestCustomExportsAreRead(t *testing.T) {
	c := chest(t)
	before := c.decode(withSchema(t)).categories[span.Export]
	tokens := unreliable(3, func(w *bitio.Writer) {
		wire.WriteTokens(w, []wire.Token{{Index: 4, FromServer: true, Type: wire.TokenTag, Value: wire.Name{Text: "Loot.Rare"}}})
	})
	update := unreliable(3, c.gold())
	tokens.Partial, tokens.Initial, tokens.CustomDone, update.Partial, update.Final = true, true, true, true, true
	c.send(down, tokens, update)
	got := c.decode(withSchema(t))
	got.wantRows(map[string]int{goldRow: 40})
	told := got.eventsOf(span.Token)
	if exported := got.categories[span.Export] - before; len(told) != 1 || told[0].Value != 4 || told[0].Text != "Loot.Rare" || exported != tokens.payload.Len() {
		t.Errorf("%d bits of exports, with the tokens %+v", exported, told)
	}
}

func TestTheSchemaGivesTheClassOfAChannel(t *testing.T) {
	c := chest(t)
	opening := len(c.datagrams)
	for range 10 {
		c.send(down, unreliable(3, c.gold()))
		c.send(up)
	}
	const told = "objects: [{channel: 3, class: %s}]"
	// What the capture itself says wins.
	c.decode(withSchema(t, fmt.Sprintf(told, "Pawn"))).wantRows(map[string]int{goldRow: 400})
	c.datagrams = c.datagrams[opening:]
	c.decode(withSchema(t, `engine: "5.7"`, fmt.Sprintf(told, "Chest"))).wantRows(map[string]int{goldRow: 400})
	if got := c.decode(withSchema(t, "objects: [{channel: 3, class: Chest, connection: c2}]")); !got.inferred[goldRow] {
		t.Errorf("another connection's channel was taken as given: %v", got.rows)
	}
}
