package decode

import (
	"maps"
	"slices"
	"testing"

	"repprof/capture"
	"repprof/decode/span"
	"repprof/replication/schema"
)

// stockValues is a sink that counts the values of the engine's own types. A property
// has a span only if its block ended exactly, so it is calls that need a check here.
type stockValues struct {
	types map[string]int
	// exact and inexact count RPCs and fast arrays by whether their members reach their last bit.
	exact, inexact map[string]int
	unattributed   int
	newMoveAlone   int // packed moves with no pending move and no old one
}

func (v *stockValues) Packet(p *span.Packet) {
	for i, s := range p.Spans {
		// Such a one has three flags after it.
		if s.Row.Name == "PackedBits" && int(p.Spans[i+1].Start+p.Spans[i+1].Bits)+3 == int(s.Start+s.Bits) {
			v.newMoveAlone++
		}
		switch {
		case s.Kind == span.Struct:
			if s.Row.Struct.Stock {
				v.types[s.Row.Name] += 1 + int(s.Value)
			}
		case s.Row.Kind == span.Unattributed:
			v.unattributed += int(s.Bits)
		case s.Kind == span.Top && s.Row.Kind != span.Property && reachesItsEnd(s, p.Spans[i+1:]):
			v.exact[s.Row.Name]++
		case s.Kind == span.Top && s.Row.Kind != span.Property:
			v.inexact[s.Row.Name]++
		case s.Kind != span.Top && s.Kind != span.Member || s.Bits == int32(s.Head):
		case isEngineStruct(s.Row.Type):
			v.types[s.Row.Type.Name]++
		}
	}
}

func isEngineStruct(t *schema.Type) bool {
	return slices.Contains([]schema.Kind{
		schema.Vector, schema.Quantized, schema.Normal, schema.Rotator, schema.RepMovement, schema.Tag, schema.TagContainer,
		schema.UniqueNetID, schema.String, schema.Name, schema.Text,
	}, t.Kind)
}

func reachesItsEnd(field span.Span, after []span.Span) bool {
	end := field.Start + int32(field.Head)
	for _, s := range after {
		if s.Kind == span.Top {
			break
		}
		if s.Kind != span.Struct && s.Row.Type.Kind == schema.Opaque {
			return false
		}
		if s.Depth == 1 {
			end = s.Start + s.Bits
		}
	}
	return end == field.Start+field.Bits
}

func stockValuesOf(t *testing.T, path string, set *schema.Set) *stockValues {
	src, err := capture.Open(path)
	if err != nil {
		t.Fatal(err)
	}
	defer src.Close()
	v := &stockValues{types: map[string]int{}, exact: map[string]int{}, inexact: map[string]int{}}
	if _, err := Run(t.Context(), src, Options{Schema: set}, v); err != nil {
		t.Fatal(err)
	}
	if len(v.inexact) > 0 || v.unattributed > 0 {
		t.Errorf("%d bits are unattributed, and these do not end on their last bit: %v", v.unattributed, v.inexact)
	}
	return v
}

func TestStockValuesInLyraEndOnTheirLastBit(t *testing.T) {
	path, set, _ := recording(t, "lyra")
	want := map[string]int{
		"ActiveGameplayCue": 3, "ActiveGameplayEffect": 3, "BasedMovementInfo": 38, "GameplayAbilityActivationInfo": 1,
		"GameplayAbilityRepAnimMontage": 72, "GameplayAbilitySpec": 18, "GameplayAbilitySpecHandle": 19, "GameplayCueParameters": 25,
		"GameplayEffectContext": 6, "GameplayEffectContextHandle": 6, "GameplayEffectSpec": 3, "GameplayTag": 28, "GameplayTagContainer": 73,
		"PredictionKey": 102, "RepAttachment": 7, "RepMovement": 337, "Rotator": 8, "Vector_NetQuantize10": 20, "Vector_NetQuantize100": 7,
		"Vector_NetQuantizeNormal": 20, "ViewTargetTransitionParams": 1, "name": 12, "string": 4,
	}
	if got := stockValuesOf(t, path, set).types; !maps.Equal(got, want) {
		t.Errorf("\n got %v\nwant %v", got, want)
	}
}

func TestTheCallsOfAnOlderClientEndOnTheirLastBit(t *testing.T) {
	path, set, _ := recording(t, "client-4.27")
	told := withSchema(t, "objects: [{channel: 2, class: PlayerController}, {channel: 4, class: Character}]")
	got := stockValuesOf(t, path, set.Then(told.Schema))
	if got.exact["ServerUpdateCamera"] != 1379 || got.exact["ServerMovePacked"] != 1341 || got.newMoveAlone != 1153 {
		t.Errorf("got %v, of which %d have a new move alone", got.exact, got.newMoveAlone)
	}
	want := map[string]int{
		"CharacterServerMovePackedBits": 1341, "CharacterNetworkMoveData": 1341, "CharacterNetworkEarlierMoveData": 201,
		"Rotator": 1545, "Vector": 3, "Vector_NetQuantize": 1379, "Vector_NetQuantize10": 1542, "Vector_NetQuantize100": 1542,
	}
	if !maps.Equal(got.types, want) {
		t.Errorf("\n got %v\nwant %v", got.types, want)
	}
}
