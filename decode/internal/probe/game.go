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
	flows                            int
	data, unnamed, ownSends, ownBits int
	rows                             map[ownRow]bool
}

// An ownRow is an array or an RPC that the game declares.
type ownRow struct{ class, name string }

// FindMap returns the map whose schema reads flows that have no Welcome, or "". Of equals
// it takes the first. The flows must have their server at the end that f gives.
func FindMap(flows [][]Sample, f *Framing, names []string, compile func(name string) (*schema.Schema, error)) string {
	var all []*guess
	for _, name := range names {
		in, err := compile(name)
		if err != nil {
			continue
		}
		t := Try(flows[0], f, in.NetVersion, in)
		// The maps of one game have much in common, so the first spares other games the rest.
		if all == nil && 2*t.unnamedBlocks > t.allBlocks {
			return ""
		}
		g := &guess{name: name, in: in, rows: map[ownRow]bool{}}
		g.add(&t)
		all = append(all, g)
	}
	best := bestGuesses(all, flows, f)
	if len(best) == 0 || !best[0].isRecognised() {
		return ""
	}
	// Where they give the same bits different names, a map that leaves those unnamed is better.
	disputed := func(g *guess) bool {
		for row := range g.rows {
			if slices.ContainsFunc(best, func(other *guess) bool { return !other.rows[row] }) {
				return true
			}
		}
		return false
	}
	if !disputed(best[0]) {
		return best[0].name
	}
	for _, g := range all {
		g.readUpTo(len(flows), flows, f)
	}
	if modest := bestGuesses(slices.DeleteFunc(all, disputed), flows, f); len(modest) > 0 {
		return modest[0].name
	}
	return ""
}

// bestGuesses keeps those that leave least unnamed, a flow at a time.
func bestGuesses(all []*guess, flows [][]Sample, f *Framing) []*guess {
	left := slices.Clone(all)
	for n := 1; n <= len(flows) && len(left) > 0; n++ {
		for _, g := range left {
			g.readUpTo(n, flows, f)
		}
		least := slices.MinFunc(left, func(a, b *guess) int { return a.unnamed - b.unnamed }).unnamed
		left = slices.DeleteFunc(left, func(g *guess) bool { return g.unnamed > least })
	}
	return left
}

func (g *guess) readUpTo(n int, flows [][]Sample, f *Framing) {
	for g.flows < n {
		t := Try(flows[g.flows], f, g.in.NetVersion, g.in)
		g.add(&t)
	}
}

func (g *guess) add(t *Trial) {
	g.flows, g.data, g.unnamed = g.flows+1, g.data+t.data, g.unnamed+t.unnamed
	for row, use := range t.own {
		g.rows[row], g.ownSends, g.ownBits = true, g.ownSends+use.sends, g.ownBits+use.bits
		if use.toOthers {
			g.unnamed += use.bits
		}
	}
}

func (g *guess) isRecognised() bool {
	return float64(g.data-g.unnamed) >= recognisedShare*float64(g.data) && g.ownSends >= enoughOwnSends && g.ownBits >= enoughOwnBits
}

// An ownUse is how one flow had an ownRow.
type ownUse struct {
	sends, bits int
	actor       *span.Object
	// toOthers is set if it is only for an actor's owner, and came for several actors. So it is something else.
	toOthers bool
}

func (t *Trial) addOwn(b *span.Block, s *span.Span) {
	key := ownRow{s.Row.Class.Name, s.Row.Name}
	if t.own == nil {
		t.own = map[ownRow]ownUse{}
	}
	use, ownerOnly := t.own[key], s.Row.Property != nil && s.Row.Property.Condition == "owner_only"
	t.own[key] = ownUse{use.sends + 1, use.bits + int(s.Bits), b.Object.Actor, use.toOthers || ownerOnly && use.sends > 0 && use.actor != b.Object.Actor}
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

// unreliablySent returns the bits that were read as reliable RPCs in unreliable bunches, and so are something else.
func unreliablySent(p *span.Packet) (bits int) {
	for _, u := range p.Bunches {
		if u.Flags.Has(span.Reliable) {
			continue
		}
		for _, b := range p.Blocks[u.Blocks.From:u.Blocks.To] {
			for _, s := range p.Spans[b.Spans.From:b.Spans.To] {
				if rpc := s.Row.RPC; s.Kind == span.Top && rpc != nil && rpc.Reliable != nil && *rpc.Reliable {
					bits += int(s.Bits)
				}
			}
		}
	}
	return bits
}
