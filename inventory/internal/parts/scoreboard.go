package parts

import (
	"time"

	"repprof/internal/engine"
	"repprof/inventory/internal/game"
	"repprof/replication"
)

// Scoreboard is the engine's game state and player states, which every client
// has, and which change slowly.
var Scoreboard = game.Part{Serve: serveScoreboard}

func serveScoreboard(s *game.Server) {
	match := s.Spawn("GameState")
	match.SetPolicy(replication.Policy{AlwaysRelevant: true, Frequency: 10})
	match.Set("bReplicatedHasBegunPlay", true)
	match.Set("MatchState", "InProgress")
	clock := "ReplicatedWorldTimeSeconds"
	if s.Engine.AtLeast(engine.UE5_2) {
		clock = "ReplicatedWorldTimeSecondsDouble"
	}
	s.OnTick(func(now time.Duration) {
		match.Set(clock, now.Seconds())
		match.Set("ElapsedTime", int(now.Seconds()))
	})

	states := map[*replication.Conn]*replication.Object{}
	s.OnJoin(func(c *replication.Conn) {
		state := s.Spawn("PlayerState")
		state.SetPolicy(replication.Policy{AlwaysRelevant: true, Frequency: 1})
		state.SetOwner(c.Controller())
		state.Set("PlayerId", 256+c.Index())
		state.Set("PlayerNamePrivate", c.Name())
		state.Set("StartTime", int(s.Now().Seconds()))
		c.Controller().Set("PlayerState", state)
		c.Pawn().Set("PlayerState", state)
		states[c] = state
	})
	s.OnLeave(func(c *replication.Conn) {
		states[c].Destroy()
		delete(states, c)
	})

	random := s.Rand("score", 0)
	s.Every(time.Second, func() {
		for _, c := range s.Conns() {
			if state := states[c]; random.IntN(10) == 0 {
				state.Set("Score", state.Get("Score").Float()+12.5)
			}
		}
	})
}
