package view

import (
	"fmt"

	"repprof/decode/profile"
	"repprof/decode/span"
	"repprof/internal/units"
)

// IsIris reports whether any connection replicates with Iris.
func IsIris(p *profile.Profile) bool { return p.Iris.Connections > 0 }

// gameBits is the sum of all rows.
func gameBits(p *profile.Profile) (bits int64) {
	for i := range p.Costs {
		bits += p.Costs[i].Bits
	}
	return bits
}

// OfKnownClass is the share of an Iris game's data whose class is known.
func OfKnownClass(p *profile.Profile) float64 {
	unknown := map[string]bool{span.NoClass: true}
	for i := range p.Classes {
		unknown[p.Classes[i].Name] = p.Classes[i].StandIn || p.Classes[i].Name == span.NoClass
	}
	var known int64
	for i := range p.Costs {
		if c := &p.Costs[i]; !unknown[c.Class] {
			known += c.Bits
		}
	}
	return units.Ratio(known, gameBits(p))
}

// IrisNotes says what Iris hides, and how to see more. Other traffic has none.
func IrisNotes(p *profile.Profile) (notes []string) {
	if !IsIris(p) {
		return nil
	}
	notes = append(notes, fmt.Sprintf("The game replicates with Iris (the layout of %s). Bits for each property cannot be read: "+
		"a class's properties are one row, %s.", p.Iris.Layout, profile.StateRow))
	if p.Iris.CombinedBits > 0 {
		notes = append(notes, "An actor's "+profile.StateRow+" includes its components, and the RPCs that were sent with it. "+
			"For bits for each component, set net.Iris.ReplicationWriter.WriteBatchSizePerObject 1 on the server.")
	}
	if bits := p.Iris.DebugBits; bits > 0 {
		notes = append(notes, fmt.Sprintf("Iris's debug variables added %s of block headers (%s of the traffic), which normal traffic lacks.",
			units.Size(bits), units.Percent(units.Ratio(bits, p.Totals.Bits))))
	}
	return notes
}
