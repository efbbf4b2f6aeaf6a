package profile

import (
	"fmt"
	"slices"
	"strings"

	"repprof/decode/profile/internal/price"
	"repprof/decode/profile/internal/sum"
	"repprof/decode/span"
	"repprof/internal/engine"
	"repprof/internal/units"
	"repprof/replication/schema"
)

// settingsOf names the class on which to change an actor's settings, or "". For a channel
// that opened before the capture, that is the class which it is read as.
func settingsOf(k *sum.Class) string {
	switch {
	case k == nil || k.Src == nil || !k.Src.Actor:
		return ""
	case strings.HasPrefix(k.Name, "channel "):
		return k.Src.Parent
	}
	return k.Name
}

// sourceOf is where the schema says that a class is declared.
func (g *suggester) sourceOf(class string) string {
	if c := g.setup.Schema.Class(class); c != nil {
		return c.Source
	}
	return ""
}

func (g *suggester) coarserMovement() {
	var costs []int
	var classes []string
	var finest schema.Movement
	for cost, row := range g.Rows.List {
		class, sampled := settingsOf(row.Class), g.sampled[row.Own.Key]
		if class == "" || sampled == nil || sampled.coarser <= 0 || g.scaleIsWrong(row) {
			continue
		}
		m := row.Own.Src.Movement
		finest = schema.Movement{
			LocationScale: max(finest.LocationScale, m.LocationScale), VelocityScale: max(finest.VelocityScale, m.VelocityScale),
			ShortRotation: finest.ShortRotation || m.ShortRotation,
		}
		costs = append(costs, cost)
		if !slices.Contains(classes, class) {
			classes = append(classes, class)
		}
	}
	if len(costs) == 0 {
		return
	}
	var keys, rounded, code []string
	add := func(finer bool, key, unit, setting string) {
		if finer {
			keys, rounded, code = append(keys, key), append(rounded, unit), append(code, "GetReplicatedMovement_Mutable()."+setting+";")
		}
	}
	add(finest.LocationScale > 1, "location: 1", "the location to whole centimetres", "LocationQuantizationLevel = EVectorQuantization::RoundWholeNumber")
	add(finest.VelocityScale > 1, "velocity: 1", "the velocity to whole centimetres a second", "VelocityQuantizationLevel = EVectorQuantization::RoundWholeNumber")
	add(finest.ShortRotation, "rotation: byte", "the rotation to steps of 1.4 degrees", "RotationQuantizationLevel = ERotatorQuantization::ByteComponents")
	s := g.about("coarser-movement", costs[0])
	s.Action = "Round " + strings.Join(rounded, ", and ") + andOthers(len(classes)-1) + "."
	s.Tradeoff = "Other players see it up to half a step from where it is, which can show as jitter in slow movement."
	s.Code, s.Source = strings.Join(code, "\n"), g.sourceOf(classes[0])
	s.Change = classChange("movement: {"+strings.Join(keys, ", ")+"}", classes...)
	for _, cost := range costs {
		sampled := g.sampled[g.Rows.List[cost].Own.Key]
		g.take(g.draft(s), cost, float64(g.p.Costs[cost].Bits)*units.Ratio(sampled.coarser, sampled.rowBits))
	}
}

func andOthers(classes int) string {
	switch classes {
	case 0:
		return ""
	case 1:
		return ", here and in 1 other class"
	}
	return ", here and in " + units.Count(classes) + " other classes"
}

// scaleIsWrong reports whether the spawns of a class show another scale than its locations are read with.
func (g *suggester) scaleIsWrong(row *sum.Row) bool {
	assumed := row.Own.Src.Movement.LocationScale
	spawns := func(found int) int {
		return g.sample.scales[price.Scale{Class: row.Class.Name, Assumed: assumed, Found: found}]
	}
	return max(spawns(1), spawns(10), spawns(100)) > spawns(assumed)
}

func (g *suggester) noTimestamp() {
	for cost, row := range g.Rows.List {
		src := row.Own.Src
		if src == nil || src.Property == nil || src.Name != "ReplicatedServerLastTransformUpdateTimeStamp" {
			continue
		}
		owner := g.declarerOf(src.Property)
		if owner.class == nil {
			continue
		}
		s := g.about("no-timestamp", cost)
		s.Action = "Stop sending the time stamp with each move, by smoothing characters exponentially and not linearly."
		s.Tradeoff = "Other players' characters are smoothed by when updates arrive, which is less even on a jittery link."
		s.Code = "GetCharacterMovement()->NetworkSmoothingMode = ENetworkSmoothingMode::Exponential;\n" +
			"GetCharacterMovement()->bNetworkAlwaysReplicateTransformUpdateTimestamp = false;"
		s.Change, s.Source = owner.change(memberChange(src.Property, "condition", "never")), g.sourceOf(row.Class.Name)
		g.take(g.draft(s), cost, float64(row.Bits)*g.withHeaders(cost))
	}
}

const lowerFrequency = "lower-frequency"

func (g *suggester) lowerFrequencies() {
	var classes []string
	actors := map[string][]*Actor{}
	for i := range g.p.Actors {
		a := &g.p.Actors[i]
		class := settingsOf(g.Classes.Find(a.Class))
		if class == "" || a.Direction != Down || g.sample.shared[a.Class] == nil {
			continue
		}
		if actors[class] == nil {
			classes = append(classes, class)
		}
		actors[class] = append(actors[class], a)
	}
	for _, class := range classes {
		g.lowerFrequency(class, actors[class])
	}
}

// eachSampled visits the rows of some actors that the sample has.
func (g *suggester) eachSampled(actors []*Actor, visit func(*Actor, ActorRow, *rowSample)) {
	for _, a := range actors {
		for _, row := range a.Rows {
			if sampled := g.sample.rows[actorRow{a.Class, g.Rows.List[row.Cost].Own.Key}]; sampled != nil && sampled.rowBits > 0 {
				visit(a, row, sampled)
			}
		}
	}
}

// lowerFrequency suggests the highest of frequencies that about halves what a class's updates
// cost, or its movement if it moves.
func (g *suggester) lowerFrequency(class string, actors []*Actor) {
	const worthwhile, leastWhenMoving = 0.35, 10
	var all, movement, shared joinable
	var sampledBits, bits int64
	g.eachSampled(actors, func(_ *Actor, row ActorRow, sampled *rowSample) {
		c := &g.p.Costs[row.Cost]
		sampledBits, bits = sampledBits+sampled.rowBits, bits+row.Bits
		if c.Type == "RepMovement" {
			movement.merge(&sampled.joinable)
		}
		if c.Kind == KindProperty || c.Kind == KindFastArray {
			all.merge(&sampled.joinable)
		}
	})
	for _, a := range actors {
		shared.merge(g.sample.shared[a.Class])
	}
	all.merge(&shared)
	moves := movement.saved[len(frequencies)-1] > 0
	if moves {
		all = movement
	}
	rung := slices.IndexFunc(all.saved[:], func(saved int64) bool { return saved > 0 && float64(saved) >= worthwhile*float64(all.bits) })
	if moves && (rung < 0 || frequencies[rung] < leastWhenMoving) {
		rung = slices.Index(frequencies[:], leastWhenMoving)
	}
	known := g.setup.Schema.Class(class)
	if rung < 0 || known != nil && known.NetUpdateFrequency > 0 && known.NetUpdateFrequency <= frequencies[rung] {
		return
	}
	d := g.draft(g.frequencySuggestion(class, frequencies[rung], moves))
	d.Inferred = class != actors[0].Class
	d.takes[pool{span.BunchHeader.String(), class}] = float64(shared.saved[rung]) * units.Ratio(bits, sampledBits)
	g.eachSampled(actors, func(_ *Actor, row ActorRow, sampled *rowSample) {
		g.take(d, row.Cost, float64(row.Bits)*units.Ratio(sampled.saved[rung], sampled.rowBits))
	})
}

func (g *suggester) frequencySuggestion(class string, frequency float64, moves bool) Suggestion {
	s := Suggestion{
		ID: lowerFrequency, Subject: class, Direction: Down, Source: g.sourceOf(class),
		Action:   fmt.Sprintf("Update it at most %g times a second.", frequency),
		Tradeoff: fmt.Sprintf("A change reaches clients up to %.0f ms later; call ForceNetUpdate for one that cannot wait.", 1000/frequency),
		Code:     fmt.Sprintf("NetUpdateFrequency = %g.f;", frequency),
		Change:   classChange(fmt.Sprintf("net_update_frequency: %g", frequency), class),
	}
	if moves {
		s.Tradeoff += " Its movement needs more smoothing."
	}
	if isBlueprint(class) {
		s.Code = fmt.Sprintf("Class Defaults > Replication > Net Update Frequency: %g", frequency)
	} else if engine.Parse(g.setup.Schema.Engine).AtLeast(engine.UE5_5) {
		s.Code = fmt.Sprintf("SetNetUpdateFrequency(%g.f);", frequency)
	}
	return s
}
