package page

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"repprof/internal/units"
	"repprof/report/internal/view"
)

const (
	maxUnnamed  = 3
	maxWarnings = 10
)

type trust struct {
	Facts   []fact
	Gaps    []string
	Runs    []string
	Blind   string
	Private string
}

type fact struct{ Name, Value, Note string }

func (b *builder) trust() trust {
	engine, known, _ := strings.Cut(view.Engine(b.Profile), " (")
	source := fact{"Capture", view.Files(b.Source), units.Plural(b.Totals.Packets, "packet") + ", " + units.Size(b.Totals.Bits)}
	length := fact{"Duration", view.Span(b.DurationSeconds), view.Connections(b.Profile)}
	t := trust{Gaps: b.gaps(), Runs: view.RunNotes(b.Profile),
		Blind: "Whatever the sender held back or refused to send: dormant and culled actors, dropped multicasts, and updates " +
			"past the size limit. Rates are UDP payload; IP and UDP headers add " + units.Percent(units.Ratio(b.Totals.TransportBits, b.Totals.Bits)) + ".",
		Private: "Names of classes, properties, RPCs, maps and files. No addresses, player names, login URLs or values.",
	}
	if b.replay() {
		source.Name, length.Note = "Replay", ""
		t.Blind = "What a client receives: a replay has its own update rate and framing, and no acks, loss or reliable buffer."
	}
	if b.Source.Identified {
		t.Private = "Made with --identify: this file holds network addresses, and what each peer said on closing. Take care to whom you send it."
		if len(b.Source.Servers) > 0 {
			source.Note += ", server " + strings.Join(first(b.Source.Servers, maxUnnamed), ", ")
		}
	}
	named := fact{"Named", "No game data", "no actor was replicated"}
	if share := view.Named(b.Profile); share >= 0 {
		named = fact{"Named", units.Percent(share) + " of game data", "the rest is listed as unattributed"}
		if view.IsIris(b.Profile) {
			named.Note = units.Percent(view.OfKnownClass(b.Profile)) + " has a known class"
		} else if inferred := view.Inferred(b.Profile); inferred > 0 {
			named.Note = units.Percent(inferred) + " of that is inferred"
		} else if share == 1 {
			named.Note = "every bit has a name"
		}
	}
	t.Facts = []fact{source, {"Engine", capital(strings.TrimPrefix(engine, "engine ")), strings.TrimSuffix(known, ")")}, length, named}
	return t
}

func (b *builder) gaps() (gaps []string) {
	add := func(n int64, noun, text string) {
		if n > 0 {
			gaps = append(gaps, units.Plural(n, noun)+" "+text+".")
		}
	}
	g, gaps := b.Gaps, view.IrisNotes(b.Profile)
	add(int64(g.UnreadableConnections), "connection", "could not be read")
	add(int64(g.LateConnections), "connection", "began before the capture did")
	add(int64(g.OneWayConnections), "connection", "seen in one direction only")
	add(g.MissedPackets, "packet", "acknowledged, yet not in the capture")
	add(g.DroppedPackets, "packet", "dropped by the capture tool")
	add(g.CutPackets, "packet", "cut by a short snap length")
	add(g.BrokenPackets, "packet", "did not parse or decrypt")
	add(g.OversizedPackets, "packet", "above the MTU, a sign of UDP offload")
	add(g.RepeatedPackets, "packet", "seen twice, and counted once")
	add(int64(g.ClockSteps), "step", "of the capture's clock")
	add(int64(len(g.CutFiles)), "file", "cut off inside a record")
	gaps = append(gaps, first(b.Source.Warnings, maxWarnings)...)
	if unnamed := view.Unnamed(b.Profile); len(unnamed) > 0 && !view.Unreadable(b.Profile) {
		var names []string
		for _, c := range first(unnamed, maxUnnamed) {
			names = append(names, fmt.Sprintf("%s, %s", view.Name(c.Key), units.Size(c.Bits)))
		}
		gaps = append(gaps, "Largest without a name: "+strings.Join(names, "; ")+".")
	}
	if len(b.Limits.Assumed) > 0 {
		gaps = append(gaps, "Limits assumed, for lack of a schema that gives them: "+strings.Join(b.Limits.Assumed, ", ")+".")
	}
	var ignored []string
	for _, what := range first(slices.Sorted(maps.Keys(b.Source.Ignored)), maxWarnings) {
		ignored = append(ignored, units.Count(b.Source.Ignored[what])+" "+what)
	}
	if len(ignored) > 0 {
		gaps = append(gaps, "Other frames, left aside: "+strings.Join(ignored, ", ")+".")
	}
	return gaps
}
