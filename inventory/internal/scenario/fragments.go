package scenario

import (
	"time"

	"repprof/internal/simnet"
	"repprof/inventory/internal/fragments"
	"repprof/inventory/internal/game"
	"repprof/inventory/internal/parts"
)

// What the fragments inventory adds to the game.
var (
	fragmentScenarios = []Scenario{{
		Name: "fragments", Map: "V1/Fragments",
		Mistake:  "a large shop keeps read-only data in runtime fragments",
		Cure:     "static fragments",
		Findings: []Finding{{"constant-member", "FragmentShop.Fragments"}},
		Clients:  4, Duration: 15 * time.Second, Link: broadband,
		World: parts.Sparse, Parts: []game.Part{fragments.Shop},
	}, {
		Name: "transfers", Map: "V1/Transfers",
		Mistake: "none: chains of predicted transfers, under loss",
		Clients: 6, Duration: 15 * time.Second,
		Link:  simnet.Link{Latency: 100 * time.Millisecond, Jitter: 20 * time.Millisecond, Loss: 0.10},
		World: parts.Sparse, Parts: []game.Part{fragments.Transfers},
	}}
	fragmentsInMatch = []game.Part{fragments.Match}
)
