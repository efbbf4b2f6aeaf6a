package budget

import (
	"repprof/budget/internal/findings"
	"repprof/decode/profile"
)

// Findings judges a profile against the engine's limits and the known ways to
// waste bandwidth. Those about the capture come first, then the gravest. A saved
// profile gives the same findings as its capture.
func Findings(p *profile.Profile) []profile.Finding { return findings.Of(p) }
