package schema

import (
	"testing"

	"repprof/internal/testenv"
)

func compile(t testing.TB, netVersion int, texts ...string) *Schema {
	t.Helper()
	s, err := tryCompile(netVersion, texts...)
	if err != nil {
		t.Fatal(err)
	}
	return s
}

func tryCompile(netVersion int, texts ...string) (*Schema, error) {
	var set *Set
	for i, text := range texts {
		layer, err := Parse(string(rune('a'+i))+".yaml", []byte(text))
		if err != nil {
			return nil, err
		}
		set = set.Then(layer)
	}
	return set.Compile(netVersion)
}

func TestStockHandles(t *testing.T) {
	for _, c := range []struct {
		netVersion int
		class      string
		handle     int
		name       string
	}{
		{43, "Actor", 12, "ReplicatedMovement"},
		{43, "Actor", 6, "AttachmentReplication.AttachParent"},
		{43, "Character", 20, "ReplicatedBasedMovement.BaseID"},
		{43, "Character", 34, "ReplicatedMovementMode"},
		{43, "Character", 48, "RepRootMotion.LinearVelocity"},
		{43, "PlayerState", 26, "PlayerNamePrivate"},
		{43, "GameStateBase", 19, "ReplicatedWorldTimeSecondsDouble"},
		{42, "Pawn", 16, "RemoteViewPitch16"},
		{41, "Pawn", 16, "RemoteViewPitch"},
		{34, "Character", 30, "ReplicatedGravityDirection"},
		{32, "Actor", 12, "ReplicatedMovement"},
		{31, "GameStateBase", 20, "ReplicatedWorldTimeSecondsDouble"},
		{30, "GameState", 20, "MatchState"},
		{23, "Actor", 6, "ReplicatedMovement"},
		{17, "Character", 19, "ReplicatedBasedMovement.MovementBase"},
		{17, "Character", 23, "ReplicatedBasedMovement.bServerHasBaseComponent"},
		{17, "Character", 26, "AnimRootMotionTranslationScale"},
		{17, "Character", 29, "ReplicatedMovementMode"},
		{17, "Character", 30, "bIsCrouched"},
		{17, "Character", 45, "RepRootMotion.LinearVelocity"},
	} {
		if got := compile(t, c.netVersion).Class(c.class).Handles[c.handle-1].Name; got != c.name {
			t.Errorf("net version %d: %s handle %d is %s, want %s", c.netVersion, c.class, c.handle, got, c.name)
		}
	}
}

func TestStockFields(t *testing.T) {
	s := compile(t, 0)
	for class, want := range map[string]int{"ActorComponent": 2, "Actor": 10, "Pawn": 14, "Character": 42, "PlayerController": 93, "PlayerState": 21, "GameStateBase": 14} {
		if k := s.Class(class); len(k.Fields) != want || k.FieldsAssumed {
			t.Errorf("%s has %d fields (assumed: %v), want %d", class, len(k.Fields), k.FieldsAssumed, want)
		}
	}
	if got := s.Class("PlayerController").Fields[52].RPC.Name; got != "ClientSetViewTarget" {
		t.Errorf("field 52 is %s", got)
	}
	old := compile(t, 17, "classes: {Hero: {parent: Character}}")
	if k := old.Class("Hero"); k.Fields[39].RPC.Name != "ServerMovePacked" || !k.FieldsAssumed || k.HandlesAssumed || old.Class("Pawn").FieldsAssumed {
		t.Errorf("4.27: field 39 is %s; assumed: fields %v, handles %v", k.Fields[39].RPC.Name, k.FieldsAssumed, k.HandlesAssumed)
	}
}

func TestLyraCompilesAtEveryVersion(t *testing.T) {
	set, err := Load(testenv.Shared(t, "unreal/lyra/schema.yaml"))
	if err != nil {
		t.Fatal(err)
	}
	for v := 14; v <= 43; v++ {
		s, err := set.Compile(v)
		if err != nil {
			t.Fatal(err)
		}
		if k := s.Instance("B_WeaponSpawner_C_UAID_1"); !k.Is("Actor") || k.Name != "B_WeaponSpawner_C" {
			t.Fatalf("net version %d: the spawner is a %v", v, k)
		}
	}
}

func BenchmarkParseStock(b *testing.B) {
	for b.Loop() {
		if _, err := stockFile("5.7")(); err != nil {
			b.Fatal(err)
		}
	}
}

func BenchmarkCompileStock(b *testing.B) {
	for b.Loop() {
		compile(b, 17)
	}
}
