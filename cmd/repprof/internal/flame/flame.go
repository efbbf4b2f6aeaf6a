// Package flame writes a profile in pprof's format, for flame graphs. A stack is an
// actor, an object, a property and its members, and its own bits are what they leave.
package flame

import (
	"io"
	"maps"
	"math"
	"math/bits"
	"slices"
	"strconv"
	"strings"

	pprof "github.com/google/pprof/profile"

	"repprof/decode/profile"
	"repprof/internal/safetext"
	"repprof/internal/units"
)

// A frame is one level of a stack.
type frame struct{ name, source string }

// A graph is a pprof profile in the making.
type graph struct {
	in        *profile.Profile
	out       *pprof.Profile
	locations map[frame]*pprof.Location
	direction profile.Direction
}

// Write writes the profile, compressed. Its bits add up to the profile's total.
func Write(w io.Writer, p *profile.Profile) error {
	g := &graph{in: p, locations: map[frame]*pprof.Location{}, out: &pprof.Profile{
		// Values are whole numbers, and a small row's rate is under a bit a second.
		SampleType:        []*pprof.ValueType{{Type: "bits", Unit: "bits"}, {Type: "rate", Unit: "bits/client/minute"}},
		DefaultSampleType: "bits",
		Mapping:           []*pprof.Mapping{{ID: 1, File: "repprof", HasFunctions: true, HasFilenames: true, HasLineNumbers: true}},
	}}
	if !p.StartedAt.IsZero() {
		g.out.TimeNanos = p.StartedAt.UnixNano()
	}
	for _, key := range slices.Sorted(maps.Keys(p.Labels)) {
		g.out.Comments = append(g.out.Comments, safetext.Line(key+"="+p.Labels[key]))
	}
	for _, g.direction = range []profile.Direction{profile.Down, profile.Up} {
		g.addDirection()
	}
	return g.out.Write(w)
}

// addDirection gives each actor its part, and the rest to no actor.
func (g *graph) addDirection() {
	p := g.in
	overhead := p.Traffic(g.direction).Categories.Overhead()
	taken := make([]int64, len(p.Costs))
	for i := range p.Actors {
		actor := &p.Actors[i]
		if actor.Direction != g.direction {
			continue
		}
		stack := []frame{{name: marked(actor.Class, actor.Inferred)}}
		for k, share := range actor.Categories.Overhead() {
			g.add(append(stack, frame{name: "(" + share.Name + ")"}), share.Bits)
			overhead[k].Bits -= share.Bits
		}
		for _, row := range actor.Rows {
			g.addRow(stack, &p.Costs[row.Cost], row.Bits)
			taken[row.Cost] += row.Bits
		}
	}
	var stack []frame
	if len(p.Actors) > 0 {
		stack = []frame{{name: profile.Unowned}}
	}
	for _, share := range overhead {
		g.add(append(stack, frame{name: "(" + share.Name + ")"}), share.Bits)
	}
	for i := range p.Costs {
		if c := &p.Costs[i]; c.Direction == g.direction {
			g.addRow(stack, c, c.Bits-taken[i])
		}
	}
}

func marked(name string, inferred bool) string {
	if inferred {
		return name + "~"
	}
	return name
}

// addRow adds the bits of a row that one actor carried.
func (g *graph) addRow(stack []frame, c *profile.Cost, carried int64) {
	if carried <= 0 {
		return
	}
	// An actor that is its own object would look like a recursive call.
	if len(stack) == 0 || stack[0].name != c.Class {
		stack = append(stack, frame{name: c.Class})
	}
	if c.Kind == profile.KindUnattributed {
		g.add(append(stack, frame{name: "(unattributed: " + c.Name + ")"}), carried)
		return
	}
	unsure := c.Inferred || c.EstimatedBits > 0
	if c.Property != "" {
		stack = append(stack, frame{name: marked(c.Class+"."+c.Property, unsure)})
	}
	g.addMembers(append(stack, frame{marked(c.Subject(), unsure), c.Source}), c.Subject(), c.Members, carried, c.Bits)
}

// addMembers divides bits as the members divide the whole, since members are not kept apart by actor.
func (g *graph) addMembers(stack []frame, path string, members []profile.Member, carried, whole int64) {
	left := carried
	for _, m := range members {
		name, part := path+"."+m.Name, min(scale(m.Bits, carried, whole), left)
		g.addMembers(append(stack, frame{name, m.Source}), name, m.Members, part, m.Bits)
		left -= part
	}
	g.add(stack, left)
}

// scale is n*part/whole, for a part that is at most the whole.
func scale(n, part, whole int64) int64 {
	if part >= whole {
		return n
	}
	high, low := bits.Mul64(uint64(n), uint64(part))
	scaled, _ := bits.Div64(high, low, uint64(whole))
	return int64(scaled)
}

func (g *graph) add(stack []frame, bits int64) {
	if bits <= 0 {
		return
	}
	const minute = 60
	s := &pprof.Sample{
		Value: []int64{bits, int64(math.Round(minute * units.Ratio(bits, g.in.ClientSeconds)))},
		Label: map[string][]string{"direction": {string(g.direction)}},
	}
	for _, f := range slices.Backward(stack) {
		s.Location = append(s.Location, g.location(f))
	}
	g.out.Sample = append(g.out.Sample, s)
}

func (g *graph) location(f frame) *pprof.Location {
	if known := g.locations[f]; known != nil {
		return known
	}
	id := uint64(len(g.locations) + 1)
	// With no SystemName, pprof does not take the name for C++ and cut its brackets out.
	line := pprof.Line{Function: &pprof.Function{ID: id, Name: safetext.Line(f.name)}}
	line.Function.Filename, line.Line = fileAndLine(safetext.Line(safetext.Relative(f.source)))
	g.locations[f] = &pprof.Location{ID: id, Mapping: g.out.Mapping[0], Line: []pprof.Line{line}}
	g.out.Function, g.out.Location = append(g.out.Function, line.Function), append(g.out.Location, g.locations[f])
	return g.locations[f]
}

func fileAndLine(source string) (string, int64) {
	colon := strings.LastIndexByte(source, ':')
	line, err := strconv.ParseInt(source[colon+1:], 10, 64)
	if colon < 0 || err != nil {
		return source, 0
	}
	return source[:colon], line
}
