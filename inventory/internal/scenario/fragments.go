package scenario

import "repprof/inventory/internal/game"

// What the fragments inventory adds to the game.
var (
	fragmentScenarios []Scenario
	fragmentsInMatch  []game.Part
)
