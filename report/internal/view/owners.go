package view

import (
	"cmp"
	"fmt"
	"slices"

	"repprof/decode/profile"
	"repprof/internal/units"
)

// NoPathName is the name of the exports that carry none.
const NoPathName = "(counts, and GUIDs without a name)"

// NoOwnersNote is what a view says in place of actors and exports that were not measured.
const NoOwnersNote = "This profile was saved before actors and exports were measured: analyze its capture again."

// HasOwners reports whether a profile measured actors and exports.
func HasOwners(p *profile.Profile) bool {
	return len(p.Actors) > 0 || p.Totals.Down.Unowned.Sum()+p.Totals.Up.Unowned.Sum() > 0
}

// Actors lists one direction's actors, most bits first.
func Actors(p *profile.Profile, d profile.Direction) (list []*profile.Actor) {
	for i := range p.Actors {
		if p.Actors[i].Direction == d {
			list = append(list, &p.Actors[i])
		}
	}
	return list
}

// Overhead lists the overhead among categories, largest first, and none that is empty.
func Overhead(c profile.Categories) []profile.Share {
	list := slices.DeleteFunc(c.Overhead(), func(s profile.Share) bool { return s.Bits == 0 })
	slices.SortStableFunc(list, func(a, b profile.Share) int { return cmp.Compare(b.Bits, a.Bits) })
	return list
}

// SumShares adds up their bits.
func SumShares(list []profile.Share) (bits int64) {
	for _, s := range list {
		bits += s.Bits
	}
	return bits
}

// An Owner is an actor class with its overhead, or else all that lies on no actor's channel.
type Owner struct {
	Actor    *profile.Actor // nil for the latter
	Name     string
	Overhead []profile.Share
	Bits     int64
}

// Owners divides one direction's overhead among its owners, largest first.
func Owners(p *profile.Profile, d profile.Direction) (list []Owner) {
	add := func(a *profile.Actor, name string, c profile.Categories) {
		if overhead := Overhead(c); len(overhead) > 0 {
			list = append(list, Owner{a, name, overhead, SumShares(overhead)})
		}
	}
	for _, a := range Actors(p, d) {
		add(a, a.Class, a.Categories)
	}
	add(nil, profile.Unowned, p.Traffic(d).Unowned)
	slices.SortStableFunc(list, func(a, b Owner) int { return cmp.Compare(b.Bits, a.Bits) })
	return list
}

// Mostly names the largest part of an owner's overhead: "GUID exports, 91.0%".
func (o Owner) Mostly() string {
	return Category(o.Overhead[0].Name) + ", " + units.Percent(units.Ratio(o.Overhead[0].Bits, o.Bits))
}

// ExportName is an export's path, or words for the row that has none.
func ExportName(e *profile.Export) string { return cmp.Or(e.Path, NoPathName) }

// ExportsWhole is what an export's share is of: the direction that exports go in.
func ExportsWhole(p *profile.Profile) int64 {
	return p.Totals.Down.Bits + p.Totals.Up.Categories.Export
}

// Repeats says how much of the exports a client already had, or is empty if that is little.
func Repeats(p *profile.Profile) string {
	const worthSaying = 0.01
	var bits int64
	var most *profile.Export
	for i := range p.Exports {
		e := &p.Exports[i]
		bits += e.RepeatBits
		if most == nil || e.RepeatBits > most.RepeatBits {
			most = e
		}
	}
	if units.Ratio(bits, ExportsWhole(p)) < worthSaying {
		return ""
	}
	return fmt.Sprintf("%s of the traffic is names that their client was sent before, led by %s, sent %s.",
		units.Percent(units.Ratio(bits, ExportsWhole(p))), ExportName(most), units.Plural(most.Count, "time"))
}
