package report_test

import (
	"fmt"
	"slices"
	"testing"

	"repprof/decode/profile"
)

// The bounds of docs/profile.md.
const (
	boundRows, boundClasses, boundExports, boundConnections = 4096, 2048, 4096, 1024
	boundBuckets, boundAllNumbers, boundClientNumbers       = 512, 300_000, 900_000
)

// atTheBounds returns a profile in which every list is as long as it can be.
func atTheBounds(t testing.TB) *profile.Profile {
	p := madeUp(t, same)
	p.Costs, p.Classes, p.Structs, p.Actors, p.Exports = nil, nil, nil, nil, nil
	p.DurationSeconds, p.ClientSeconds = boundBuckets, boundBuckets*boundConnections
	p.Timeline.Buckets, p.Timeline.ClientMillis = boundBuckets, spread(1000*boundBuckets*boundConnections, 0, boundBuckets)
	// The sizes fall off slowly, so that nothing is negligible.
	usage := func(rank int) profile.Usage {
		return profile.Usage{Count: 1e9 / int64(rank+50), Bits: 2e11 / int64(rank+50), MaxBits: 900, P99Bits: 700}
	}
	members := func(of profile.Usage) (list []profile.Member) {
		for i := range 4 {
			list = append(list, profile.Member{Name: fmt.Sprint("MemberName", i), Type: "int32", Count: of.Count, Bits: of.Bits / 5})
		}
		return list
	}
	class := func(i int) string { return fmt.Sprintf("BP_SomeFairlyLongActorName%d_C", i) }
	down := &p.Totals.Down
	down.Categories = profile.Categories{PacketHeader: 1e10}
	for i := range boundRows {
		p.Costs = append(p.Costs, profile.Cost{Usage: usage(i), Members: members(usage(i)), Type: "array<Item>", Source: "Source/Game/Actor.h:120",
			Key: profile.Key{Kind: profile.KindProperty, Class: class(i / 2), Name: fmt.Sprint("ReplicatedPropertyName", i), Direction: profile.Down}})
		down.Categories.Property += usage(i).Bits
	}
	for i := range boundClasses {
		a := profile.Actor{Class: class(i), Direction: profile.Down, Usage: usage(2 * i), Instances: 3}
		for _, row := range []int{2 * i, 2*i + 1} {
			a.Rows = append(a.Rows, profile.ActorRow{Cost: row, Count: usage(row).Count, Bits: usage(row).Bits})
			a.Categories.Property += usage(row).Bits
		}
		a.Categories.BunchHeader, a.Categories.Export = a.Bits/10, a.Bits/10
		a.Bits = a.Categories.Sum()
		down.Categories.BunchHeader, down.Categories.Export = down.Categories.BunchHeader+a.Categories.BunchHeader, down.Categories.Export+a.Categories.Export
		p.Actors = append(p.Actors, a)
		p.Classes = append(p.Classes, profile.Class{Name: a.Class, Direction: profile.Down, Usage: usage(i), Known: true})
		p.Structs = append(p.Structs, profile.Struct{Name: fmt.Sprint("FSomeStruct", i), Down: usage(i), Bits: usage(i).Bits, Members: members(usage(i))})
	}
	for i := range boundExports {
		a := &p.Actors[i/2]
		p.Exports = append(p.Exports, profile.Export{Path: fmt.Sprintf("/Game/Characters/Heroes/Animations/AM_Montage%d", i), Count: 900,
			Bits: a.Categories.Export / 2, Actors: []profile.Share{{Name: a.Class, Bits: a.Categories.Export / 2}}})
	}
	down.Bits = down.Categories.Sum()

	first := p.Connections[0]
	first.EndSeconds, first.Seconds = boundBuckets, boundBuckets
	first.Down.Series, first.Down.Depth = spread(down.Bits/boundConnections, 0, boundBuckets), spread(20*boundBuckets, 0, boundBuckets)
	first.Up.Series = first.Down.Series
	p.Connections, p.Totals.Connections = slices.Repeat([]profile.Connection{first}, boundConnections), boundConnections
	p.Breakdowns = []profile.Breakdown{fullBreakdown(p, "", 2, boundAllNumbers, 1)}
	for i := range p.Connections {
		p.Connections[i].ID = fmt.Sprint("c", i+1)
		p.Breakdowns = append(p.Breakdowns, fullBreakdown(p, p.Connections[i].ID, 64, boundClientNumbers/boundConnections, boundConnections))
	}
	return p
}

// fullBreakdown fills its room with the largest of each list, sent evenly to one of so many clients.
func fullBreakdown(p *profile.Profile, connection string, stepBuckets, room int, clients int64) profile.Breakdown {
	b := profile.Breakdown{Connection: connection, Direction: profile.Down, StepBuckets: stepBuckets, Cut: true}
	add := func(kind profile.TrackKind, index int, bits int64, path ...string) {
		values := spread(bits/clients, 0, boundBuckets/stepBuckets).Values
		b.Tracks = append(b.Tracks, profile.Track{Kind: kind, Index: index, Path: path, Bits: values, Count: spread(bits/clients/200, 0, len(values)).Values})
		room -= 2 * len(values)
	}
	add(profile.TrackTotal, 0, p.Totals.Down.Bits)
	add(profile.TrackTotal, 0, p.Totals.Down.Categories.Export, "export")
	for i := 0; room > 0; i++ {
		add(profile.TrackRow, i, p.Costs[i].Bits)
		add(profile.TrackRow, i, p.Costs[i].Members[0].Bits, p.Costs[i].Members[0].Name)
		add(profile.TrackActor, i, p.Actors[i].Bits)
		add(profile.TrackExport, i, p.Exports[i].Bits)
	}
	return b
}
