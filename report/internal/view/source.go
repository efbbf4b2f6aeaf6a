// Package view works out what every view of a profile says, so that the
// terminal, Markdown and the page agree. Its strings are not yet escaped.
package view

import (
	"fmt"
	"slices"
	"strings"

	"repprof/decode/profile"
	"repprof/decode/span"
	"repprof/internal/safetext"
	"repprof/internal/units"
)

// ReplayNote is what every view of a replay says of it.
const ReplayNote = "This is a replay: it has its own update rate and framing, so its rates are not a client's. " +
	"Value bits carry over to the network; handles and lengths do not."

// IsReplay reports whether a profile was made from an Unreal replay.
func IsReplay(p *profile.Profile) bool { return p.Source.Kind == profile.SourceReplay }

// Files names a source in a few words: "match.pcap +13 files".
func Files(s profile.Source) string {
	switch {
	case s.Runs > 1:
		return "the sum of " + units.Plural(s.Runs, "run")
	case len(s.Files) == 0:
		return "live traffic"
	case s.Files[0] == "-":
		return "standard input"
	case len(s.Files) == 1:
		return safetext.Relative(s.Files[0])
	}
	return safetext.Relative(s.Files[0]) + " +" + units.Plural(len(s.Files)-1, "file")
}

// Engine names the engine, and says how it is known.
func Engine(p *profile.Profile) string {
	if p.Engine.TagBits != 0 {
		return fmt.Sprintf("%s, %d-bit tags (detected)", release(p), p.Engine.TagBits)
	}
	return release(p)
}

func release(p *profile.Profile) string {
	e := p.Engine
	name := "UE " + e.Release
	switch {
	case Unreadable(p) && e.Detected, e.Release == "" && e.NetVersion == 0:
		return "engine version unknown"
	case e.Release == "":
		name = fmt.Sprintf("net version %d", e.NetVersion)
	}
	switch {
	case IsReplay(p):
		return name
	case !e.Detected:
		return name + " (from the schema)"
	case e.Oldest == e.Newest && e.OldestRelease != "":
		return fmt.Sprintf("%s (detected; %s fits too)", name, e.OldestRelease)
	case e.Oldest < e.Newest:
		return fmt.Sprintf("%s (detected; net versions %d to %d fit)", name, e.Oldest, e.Newest)
	}
	return name + " (detected)"
}

// Connections counts the connections: "74 connections, 60 at once".
func Connections(p *profile.Profile) string {
	text := units.Plural(p.Totals.Connections, "connection")
	if most := p.Totals.MostConnections; most > 0 && most < p.Totals.Connections {
		text += ", " + units.Count(most) + " at once"
	}
	return text
}

// Span writes a length of time that a profile holds in seconds.
func Span(seconds float64) string { return units.Duration(units.Seconds(seconds)) }

// Clock writes a time that a profile holds in seconds.
func Clock(seconds float64) string { return units.Clock(units.Seconds(seconds)) }

// Part says which part of the source was profiled, or is empty for all of it.
func Part(s profile.Source) string {
	var parts []string
	switch s.Connection {
	case "":
	case "one":
		parts = append(parts, "one connection")
	case "some":
		parts = append(parts, "some connections")
	default:
		parts = append(parts, "connection "+s.Connection)
	}
	if s.FromSeconds > 0 {
		parts = append(parts, "from "+Span(s.FromSeconds))
	}
	if s.UntilSeconds > 0 {
		parts = append(parts, "until "+Span(s.UntilSeconds))
	}
	return strings.Join(parts, ", ")
}

// Unreadable reports whether there is traffic, but none that could be read.
func Unreadable(p *profile.Profile) bool {
	return p.Gaps.UnreadableConnections > 0 && p.UnattributedShare() > 0.99
}

// Named is the share of the game's data that has a name, or -1 if there is no data.
// An Iris state has none.
func Named(p *profile.Profile) float64 {
	if len(p.Costs) == 0 {
		return -1
	}
	if IsIris(p) {
		return max(1-p.UnattributedShare()-units.Ratio(p.Iris.StateBits, gameBits(p)), 0)
	}
	return 1 - p.UnattributedShare()
}

// WorthNaming reports whether so much has no name that a better schema should come first.
func WorthNaming(p *profile.Profile) bool {
	const share = 0.05
	return p.UnattributedShare() >= share && !Unreadable(p) && !IsReplay(p) && !IsIris(p)
}

// SchemaCanName reports whether an unattributed row is of a class, as against
// packets that were cut or did not parse.
func SchemaCanName(k profile.Key) bool { return k.Class != span.NoClass }

// Inferred is the share of the named bits whose class's parent was guessed.
func Inferred(p *profile.Profile) float64 {
	var inferred, named int64
	for i := range p.Costs {
		if c := &p.Costs[i]; c.Kind != profile.KindUnattributed {
			named += c.Bits
			if c.Inferred {
				inferred += c.Bits
			}
		}
	}
	return units.Ratio(inferred, named)
}

// InferredNote explains the mark on an inferred row.
func InferredNote(p *profile.Profile) string {
	if IsIris(p) {
		return "inferred: the capture lacks the export of its class, so it has the one known class with the same protocol id."
	}
	if IsReplay(p) {
		return "inferred: the replay gives only the object's name, so its class is the one that fits what it sent."
	}
	if slices.ContainsFunc(p.Classes, func(c profile.Class) bool { return c.InferredObjects }) {
		return "inferred: the capture or the schema lacks the class, so it is read as the known class that fits it best."
	}
	return "inferred: the class is not in the schema, and is read as the known class that fits it best."
}

// Unnamed lists the unattributed rows, largest first.
func Unnamed(p *profile.Profile) []profile.Cost {
	return slices.DeleteFunc(slices.Clone(p.Costs), func(c profile.Cost) bool { return c.Kind != profile.KindUnattributed })
}

// When says on which connection something was, and when: "c17 at 14:32".
func When(p *profile.Profile, at profile.Place) string {
	if at.Connection == "" || p != nil && IsReplay(p) {
		return "at " + Clock(at.Seconds)
	}
	return at.Connection + " at " + Clock(at.Seconds)
}

// Place says where a packet is: "c17 at 14:32, match.pcap8 frame 88412".
func Place(p *profile.Profile, at profile.Place) string {
	if at.Packet == 0 {
		return at.Connection
	}
	noun := "frame"
	if p != nil && IsReplay(p) {
		noun = "packet"
	}
	where := strings.TrimSpace(fmt.Sprintf("%s %s %d", safetext.Relative(at.File), noun, at.Packet))
	if at.Connection == "" {
		return where
	}
	return When(p, at) + ", " + where
}
