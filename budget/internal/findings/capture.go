package findings

import (
	"fmt"
	"strings"

	"repprof/decode/profile"
	"repprof/internal/units"
)

const captureSubject = "capture"

var unreadableCauses = map[string]struct{ cause, cure string }{
	"encryption": {"The likely cause is encryption.",
		"If it is the engine's AES-GCM or AES, pass the key with --key-file. Or " + encryptionOff + ", or profile a replay made with demorec."},
	"compression": {"The likely cause is Oodle compression.", oodleOff},
	"iris": {"The game replicates with Iris, in a layout that repprof does not know.",
		"Capture with generic replication (-UseIrisReplication=0), or use Networking Insights."},
	"dialect": {"The packet format is not one that repprof knows. The likely cause is a changed engine, a newer one, or a packet handler such as encryption or Oodle.",
		"Turn off packet handlers for the capture, describe the format under wire: in a schema file, or profile a replay made with demorec."},
}

func (j *judge) unreadable() {
	g := &j.Gaps
	if g.UnreadableConnections == 0 {
		return
	}
	why, known := unreadableCauses[g.UnreadableCause]
	if !known {
		why = unreadableCauses["dialect"]
	}
	message := "On %s the game's data cannot be read, so only packet totals are known. %s"
	if cause, cure := whyHidden(&j.Handlers, g.UnreadableCause); cause != "" {
		message, why.cause, why.cure = "On %s the game's data cannot be read. %s", cause, cure
	}
	j.raise(profile.Finding{
		ID: "unreadable", Severity: profile.Error, Subject: captureSubject, Capture: true, Place: g.FirstUnreadable,
		Value: float64(g.UnreadableConnections), Unit: "connections",
		Message: fmt.Sprintf(message, units.Plural(g.UnreadableConnections, "connection"), why.cause),
		Advice:  why.cure, Dump: dumpPacket(g.FirstUnreadable),
	})
}

func (j *judge) schemaMismatch() {
	for _, m := range j.Mismatches {
		j.raise(profile.Finding{
			ID: "schema-mismatch", Severity: profile.Warning, Subject: m.Class, Capture: true, Place: m.First, Source: m.Source,
			Value: float64(m.Blocks), Unit: "blocks",
			Message: fmt.Sprintf("%s (%s) %s not fit the schema, and went unattributed. The first is in packet %d, at handle or field %d: %s.",
				units.Plural(m.Blocks, "block"), units.Size(m.Bits), verb(m.Blocks, "does", "do"), m.First.Packet, m.Handle, m.Detail),
			Advice: "Bring the class and its structs up to date in the schema: run repprof schema import again, or see repprof schema check.",
			Dump:   dumpPacket(m.First),
		})
	}
}

func (j *judge) incompleteCapture() {
	g := &j.Gaps
	var faults, cures []string
	gap := func(present bool, cure, format string, args ...any) {
		if present {
			faults, cures = append(faults, fmt.Sprintf(format, args...)), append(cures, cure)
		}
	}
	connections := func(n int) string { return units.Plural(n, "connection") }
	packets := func(n int64) string { return units.Plural(n, "packet") }
	gap(g.CutPackets > 0, "Capture whole packets, as with tcpdump -s 0.",
		"%s %s cut short by the snap length (snaplen).", packets(g.CutPackets), verb(g.CutPackets, "was", "were"))
	unnamed := "the classes of actors that were already open are inferred from their traffic, or else listed by channel"
	if j.Iris.Connections > 0 {
		unnamed = "objects that were created earlier may have an id in place of a class"
	}
	gap(g.LateConnections > 0, "Start the capture before clients join.", "The start of %s is missing, so %s.", connections(g.LateConnections), unnamed)
	gap(g.OneWayConnections > 0, "Capture both directions: filter on the port, not on the source or destination.",
		"%s %s one direction only, so acks are missing, and loss and reliable buffers cannot be measured.",
		connections(g.OneWayConnections), verb(g.OneWayConnections, "has", "have"))
	gap(g.MissedPackets > 0 || g.DroppedPackets > 0, "Give the capture tool a larger buffer (tcpdump -B) and a filter on the game's port.",
		"%s", missing(g))
	gap(len(g.CutFiles) > 0, "Stop the capture tool with Ctrl-C, and copy a file only once it is closed.",
		"%s %s cut short inside a packet; everything before the cut was read.", list(g.CutFiles), verb(len(g.CutFiles), "is", "are"))
	hidden, fault, cure := j.handlerGaps()
	gap(hidden > 0, cure, "%s", fault)
	gap(g.BrokenPackets > hidden, "If many packets do not parse, describe the game's packet format under wire: in a schema file.",
		"%s did not parse, and went unattributed.", packets(g.BrokenPackets-hidden))
	gap(g.OversizedPackets > 0, "Turn off UDP segmentation offload for the capture, or capture on another machine.",
		"%s above the MTU may each be several datagrams.", packets(g.OversizedPackets))
	gap(IsDoubled(j.Profile), "Capture at one point only, or in one direction of a mirror port; editcap -d removes copies.",
		"Most packets are in the capture twice. The %s left out, which is wrong if the game really sent them.",
		units.Plural(g.RepeatedPackets, "duplicate")+" "+verb(g.RepeatedPackets, "was", "were"))
	gap(g.ClockBackSeconds > 0, "Keep the clock from being set during a capture. If captures were appended to one another, give them as separate files.",
		"The capture's clock steps back by %s, and later times were moved to follow on.", duration(g.ClockBackSeconds))
	gap(g.ClockForwardSeconds > 0, "Keep the clock from being set and the game from being paused, or profile one side of the step with --from or --until.",
		"The capture's clock steps forward by %s, or the server and its clients all stood still for that long, so mean rates are too low.",
		duration(g.ClockForwardSeconds))
	gap(len(j.Source.Warnings) > 0, "End a recording with demostop before copying it.",
		"Part of the replay was not read: %s.", strings.TrimSuffix(list(j.Source.Warnings), "."))
	if len(faults) == 0 {
		return
	}
	j.raise(profile.Finding{
		ID: "incomplete-capture", Severity: profile.Warning, Subject: captureSubject, Capture: true, Place: g.First,
		Value: float64(len(faults)), Unit: "gaps",
		Message: strings.Join(faults, " "), Advice: strings.Join(cures, " "), Dump: dumpPacket(g.First),
	})
}

// IsDoubled reports whether most of a capture's packets are in it twice. A network repeats a few.
func IsDoubled(p *profile.Profile) bool { return 2*p.Gaps.RepeatedPackets > p.Totals.Packets }

func missing(g *profile.Gaps) string {
	var parts []string
	if n := g.MissedPackets; n > 0 {
		parts = append(parts, fmt.Sprintf("%s %s acked but missed by the capture", units.Plural(n, "packet"), verb(n, "was", "were")))
	}
	if n := g.DroppedPackets; n > 0 {
		parts = append(parts, fmt.Sprintf("%s %s dropped by the capture tool", units.Plural(n, "packet"), verb(n, "was", "were")))
	}
	return list(parts) + ", so figures are too low."
}
