package schema

import (
	"slices"
	"strings"
	"testing"

	"repprof/internal/testenv"
)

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
		{34, "Character", 31, "ReplicatedGravityDirection"},
		{32, "Actor", 12, "ReplicatedMovement"},
		{32, "GameStateBase", 20, "ReplicatedWorldTimeSecondsDouble"},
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
	if k := old.Class("Hero"); k.Fields[39].RPC.Name != "ServerMovePacked" || k.FieldsAssumed || k.HandlesAssumed || old.Class("Pawn").FieldsAssumed {
		t.Errorf("4.27: field 39 is %s; assumed: fields %v, handles %v", k.Fields[39].RPC.Name, k.FieldsAssumed, k.HandlesAssumed)
	}
}

func TestLyraCompilesAtEveryVersion(t *testing.T) {
	set, err := Load(testenv.Shared(t, "unreal/lyra/schema.yaml"))
	if err != nil {
		t.Fatal(err)
	}
	for v := 14; v <= 44; v++ {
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
		if _, err := parseStock(); err != nil {
			b.Fatal(err)
		}
	}
}

func BenchmarkCompileStock(b *testing.B) {
	for b.Loop() {
		compile(b, 17)
	}
}

func TestEngineChoosesStockClassesAndLimits(t *testing.T) {
	for _, c := range []struct {
		text, engine       string
		netVersion, buffer int
		assumed            []string
	}{
		{"version: 1", "5.7", 43, 512, nil},
		{"engine: 4.25", "4.25", 14, 256, nil},
		{"engine: UE 4.27.2", "4.27", 17, 256, nil},
		{"engine: 5.0", "5.0", 23, 256, []string{"partial_reliable_threshold"}},
		{"engine: 5.2", "5.2", 32, 256, []string{"partial_reliable_threshold"}},
		{"wire: {net_version: 32}", "5.3", 32, 256, []string{"partial_reliable_threshold"}},
		{"engine: 5.5", "5.5", 36, 512, nil},
		{"{engine: 5.5, wire: {net_version: 41}, limits: {reliable_buffer: 1024}}", "5.5", 41, 1024, nil},
	} {
		s := compile(t, 0, c.text)
		if s.Engine != c.engine || s.NetVersion != c.netVersion || s.Limits.ReliableBuffer != c.buffer || !slices.Equal(s.Limits.Assumed, c.assumed) {
			t.Errorf("%s gives %s, net version %d, %+v", c.text, s.Engine, s.NetVersion, s.Limits)
		}
	}
	if _, err := tryCompile(0, "wire: {net_version: 45}"); err == nil || !strings.Contains(err.Error(), "6.0 development branch") {
		t.Errorf("net version 45 gives %v", err)
	}
}

func TestWidthsFollowTheNetVersion(t *testing.T) {
	for _, c := range []struct{ netVersion, role, vector int }{{16, 2, 96}, {17, 3, 96}, {21, 3, 96}, {22, 3, 192}} {
		handles := compile(t, c.netVersion).Class("PlayerController").Handles
		if role, vector := handles[4].Type.Bits, handles[18].Type.Bits; role != c.role || vector != c.vector {
			t.Errorf("net version %d: a role has %d bits and a vector %d", c.netVersion, role, vector)
		}
	}
}
