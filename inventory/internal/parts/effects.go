package parts

import (
	"time"

	"repprof/inventory/internal/game"
	"repprof/replication"
)

// Cosmetic effects are played as multicasts. Whether they are reliable
// is the schema's choice.

var effectTags = []string{"Effect.Dust", "Effect.Ember", "Effect.Smoke", "Effect.Spark"}

// Effects has each of some emitters play perFrame effects in every frame.
func Effects(emitters, perFrame int) game.Part {
	return game.Part{Serve: func(s *game.Server) {
		actors := make([]*replication.Object, emitters)
		for i := range actors {
			actors[i] = s.Spawn("EffectEmitter")
			actors[i].SetPolicy(replication.Policy{AlwaysRelevant: true})
		}
		random := s.Rand("effects", 0)
		somewhere := func() float64 { return float64(random.IntN(8000) - 4000) }
		s.Every(0, func() {
			// The emitters take turns, since calls in a row on one channel would merge into one bunch.
			for i := range emitters * perFrame {
				where := replication.Vector{X: somewhere(), Y: somewhere(), Z: 100}
				actors[i%emitters].Call("MulticastPlayEffect", effectTags[random.IntN(len(effectTags))], where)
			}
		})
	}}
}

// SlowClient puts the first bot on a machine that hitches, for longer each time.
// It needs no bad network, so it works on loopback too.
var SlowClient = game.Part{Play: func(b *game.Bot) {
	if b.Index != 0 {
		return
	}
	for _, hitch := range []struct{ at, lasts time.Duration }{
		{2500 * time.Millisecond, 250 * time.Millisecond},
		{4 * time.Second, 500 * time.Millisecond},
		{6 * time.Second, 2 * time.Second},
	} {
		b.After(hitch.at, func(*replication.Object) { b.Hitch(hitch.lasts) })
	}
}}
