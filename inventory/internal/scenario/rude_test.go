package scenario_test

import (
	"math"
	"math/rand/v2"
	"testing"
	"time"

	"repprof/internal/simnet"
	"repprof/inventory/internal/scenario"
	"repprof/replication"
	"repprof/replication/schema"
)

// anyValue returns a value that fits a type, and that the game may not expect.
func anyValue(random *rand.Rand, classes *schema.Schema, t *schema.Type) any {
	switch t.Kind {
	case schema.Int, schema.Uint, schema.Enum, schema.Ranged, schema.Packed:
		return []int{-1, 0, 1, 2, 15, 16, 255, math.MaxInt32, math.MinInt32}[random.IntN(9)]
	case schema.Tag:
		return classes.Tags.Names[random.IntN(len(classes.Tags.Names))]
	case schema.Composite:
		fields := replication.Fields{}
		for _, m := range t.Struct.Members {
			if m.Count == 1 {
				fields[m.Name] = anyValue(random, classes, m.Type)
			}
		}
		return fields
	case schema.Array:
		return []any{anyValue(random, classes, t.Elem)}
	}
	return nil
}

// rudeCall calls one of the game's server RPCs on the client's pawn or a component of it.
func rudeCall(random *rand.Rand, classes *schema.Schema, pawn *replication.Object) {
	parts := pawn.SubObjects()
	if len(parts) == 0 || random.IntN(8) == 0 {
		pawn.Call("ServerMovePacked", make([]byte, 8+random.IntN(3)))
		return
	}
	part := parts[random.IntN(len(parts))]
	rpcs := classes.Class(part.Class()).RPCs
	if len(rpcs) == 0 {
		return
	}
	if rpc := rpcs[random.IntN(len(rpcs))]; rpc.To == schema.ToServer {
		var args []any
		for _, param := range rpc.Params {
			args = append(args, anyValue(random, classes, param.Type))
		}
		part.Call(rpc.Name, args...)
	}
}

// FuzzRudeClients has clients ask for anything and leave in the same breath, while a bot plays on.
func FuzzRudeClients(f *testing.F) {
	all := scenario.All()
	for i := range 2 * len(all) {
		f.Add(uint8(i), uint64(i))
	}
	f.Fuzz(func(t *testing.T, which uint8, seed uint64) {
		s := all[int(which)/2%len(all)]
		setup, random := s.Setup(which%2 == 1, seed), rand.New(rand.NewPCG(seed, 0))
		m := setup.Simulate(1, simnet.Link{})
		for range 8 {
			rude := replication.NewClient(setup.Settings, simnet.ServerAddr)
			m.Join(rude, simnet.Link{})
			if !m.RunUntil(time.Second, func() bool { return rude.Pawn() != nil }) {
				t.Fatalf("%s lets nobody in", s.Name)
			}
			for range 1 + random.IntN(4) {
				rudeCall(random, setup.Settings.Schema, rude.Pawn())
			}
			rude.Close()
		}
		m.Run(200 * time.Millisecond)
		if m.Bots[0].Closed() || len(m.Server.Conns()) != 1 {
			t.Errorf("%s: the bot's reason to leave is %q, and %d clients are left", s.Name, m.Bots[0].Reason(), len(m.Server.Conns()))
		}
	})
}
