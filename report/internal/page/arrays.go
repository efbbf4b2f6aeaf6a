package page

import (
	"fmt"

	"repprof/decode/profile"
	"repprof/internal/safetext"
	"repprof/internal/units"
)

const (
	maxArrays       = 100
	openArrays      = 3
	maxArrayMembers = 6
)

type array struct {
	Name, Colour, Rate, Note string
	Counts                   []fact
	Split, Members           []gauge
	Whole, Breaks            string
	Folded                   bool
}

func (b *builder) arrays() (arrays []array, more int) {
	for i := range b.Costs {
		switch c := &b.Costs[i]; {
		case c.Kind != profile.KindFastArray:
		case len(arrays) == maxArrays:
			more++
		default:
			a := b.array(c)
			a.Folded = len(arrays) >= openArrays
			arrays = append(arrays, a)
		}
	}
	return arrays, more
}

func (b *builder) array(c *profile.Cost) array {
	a := array{Name: c.Subject(), Colour: b.colours.row(c.Key), Rate: units.Rate(b.PerClient(c.Bits)), Note: safetext.Relative(c.Source),
		Counts: []fact{{Name: "Updates", Value: units.Count(c.Count)}}}
	part := func(name string, bits, whole int64) gauge {
		return gauge{Name: name, Figure: units.Size(bits), Share: units.Ratio(bits, whole), Colour: a.Colour}
	}
	f := c.FastArray
	if f == nil {
		return a
	}
	// Opaque items are whatever the header and the deletes leave.
	payload := max(c.Bits-f.HeaderBits-f.DeleteBits, 0)
	// Without their ids, an add cannot be told from a change, nor the array's size known.
	opaque := f.ItemBits < payload
	count := func(name string, n int64) { a.Counts = append(a.Counts, fact{Name: name, Value: units.Count(n)}) }
	if opaque {
		count("Items sent", f.Adds+f.Changes)
		count("Deletes", f.Deletes)
	} else {
		count("Adds", f.Adds)
		count("Changes", f.Changes)
		count("Deletes", f.Deletes)
		count("Most items", f.MaxItems)
	}
	a.Split = []gauge{part("Headers", f.HeaderBits, c.Bits), part("Deleted ids", f.DeleteBits, c.Bits), part("Item payload", payload, c.Bits)}
	left := payload
	for _, m := range first(c.Members, maxArrayMembers) {
		a.Members = append(a.Members, part(m.Name, m.Bits, payload))
		left -= m.Bits
	}
	if name := "(item ids and framing)"; left > 0 && len(a.Members) > 0 {
		if opaque {
			name = "(not read, and other members)"
		} else if len(c.Members) > maxArrayMembers {
			name = "(other members, ids and framing)"
		}
		a.Members = append(a.Members, part(name, left, payload))
	}
	a.Breaks = b.breaksAt(c)
	if opaque {
		a.Whole = "Its items could not all be read, so adds cannot be told from changes, and the cost of resending it whole is not known."
	} else if f.WholeBits > 0 {
		comparison := "so sending only the changes saved nothing"
		if times := units.Ratio(f.WholeBits, c.Bits); times >= 1.05 {
			comparison = "or " + units.Decimal(times) + " times as much"
		}
		a.Whole = fmt.Sprintf("Resending the whole array in each update would have cost about %s, %s.", units.Rate(b.PerClient(f.WholeBits)), comparison)
	}
	return a
}

// breaksAt says at how many items the schema lets an array pass the bunch limit.
func (b *builder) breaksAt(c *profile.Cost) string {
	// The count of parents bounds the walk, since a saved profile may hold a cycle.
	for class, steps := c.Class, 0; class != "" && steps <= len(b.Parents); class, steps = b.Parents[class], steps+1 {
		for _, size := range b.Declared {
			if size.Class == class && size.Name == c.Name && size.BreaksAt > 0 {
				return "Sent whole, it can pass the bunch limit at " + units.Plural(size.BreaksAt, "item") + "."
			}
		}
	}
	return ""
}
