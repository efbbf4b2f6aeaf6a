package probe

import (
	"slices"

	"repprof/decode/span"
	"repprof/replication/schema"
)

// A game is recognised only if it names nearly all of the traffic, and that has this much
// of the game's own arrays and RPCs. Any game has a Character, and a single property fits by chance.
const (
	recognisedShare = 0.9
	enoughOwnSends  = 3
	enoughOwnBits   = 256
)

// A guess is a map, and how its schema has read the flows so far.
type guess struct {
	name                             string
	in                               *schema.Schema
	data, unnamed, ownSends, ownBits int
}

// FindMap returns the map whose schema reads flows that have no Welcome, or "". Of equals
// it takes the first. The flows must have their server at the end that f gives.
func FindMap(flows [][]Sample, f *Framing, names []string, compile func(name string) (*schema.Schema, error)) string {
	var left []*guess
	for _, name := range names {
		in, err := compile(name)
		if err != nil {
			continue
		}
		t := Try(flows[0], f, in.NetVersion, in)
		// The maps of one game have much in common, so the first spares other games the rest.
		if left == nil && 2*t.unnamedBlocks > t.allBlocks {
			return ""
		}
		left = append(left, (&guess{name: name, in: in}).add(&t))
	}
	for i := 1; len(left) > 0; i++ {
		least := slices.MinFunc(left, func(a, b *guess) int { return a.unnamed - b.unnamed }).unnamed
		left = slices.DeleteFunc(left, func(g *guess) bool { return g.unnamed > least })
		if i == len(flows) {
			break
		}
		for _, g := range left {
			t := Try(flows[i], f, g.in.NetVersion, g.in)
			g.add(&t)
		}
	}
	for _, g := range left {
		if float64(g.data-g.unnamed) >= recognisedShare*float64(g.data) && g.ownSends >= enoughOwnSends && g.ownBits >= enoughOwnBits {
			return g.name
		}
	}
	return ""
}

func (g *guess) add(t *Trial) *guess {
	g.data, g.unnamed, g.ownSends, g.ownBits = g.data+t.data, g.unnamed+t.unnamed, g.ownSends+t.ownSends, g.ownBits+t.ownBits
	return g
}

// isGamesOwn reports whether a row is an array or an RPC that the game declares.
func isGamesOwn(row *span.Row) bool {
	if row.Kind == span.Property && (row.Type == nil || row.Type.Kind != schema.Array) {
		return false
	}
	for c := row.Class.Schema; c != nil && !c.Stock; c = c.Parent {
		if slices.Contains(c.Properties, row.Property) || slices.Contains(c.RPCs, row.RPC) {
			return true
		}
	}
	return false
}
