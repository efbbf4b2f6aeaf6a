package findings

import (
	"fmt"

	"repprof/decode/profile"
	"repprof/internal/units"
)

func (j *judge) overruledRelease() {
	e := j.Engine
	if e.Overruled.Release == "" {
		return
	}
	found, advice := e.Release, fmt.Sprintf("Set engine: %q in the schema, or run repprof schema import again.", e.Release)
	if e.OldestRelease != "" {
		found = fmt.Sprintf("any release from %s to %s", e.OldestRelease, e.Release)
		advice = "Set engine in the schema to the game's release, or run repprof schema import again."
	}
	j.raise(profile.Finding{
		ID: "schema-mismatch", Severity: profile.Warning, Subject: "engine", Capture: true,
		Value: float64(e.NetVersion), Limit: float64(e.Overruled.NetVersion), Unit: "net version",
		Message: fmt.Sprintf("The schema gives engine %s (net version %d), but the traffic reads as %s. It was decoded as %s (net version %d).",
			e.Overruled.Release, e.Overruled.NetVersion, found, e.Release, e.NetVersion),
		Advice: advice,
	})
}

func (j *judge) overruledTagWidth() {
	e := j.Engine
	if e.Overruled.TagBits == 0 {
		return
	}
	j.raise(profile.Finding{
		ID: "schema-mismatch", Severity: profile.Warning, Subject: "tags.bits", Capture: true,
		Value: float64(e.TagBits), Limit: float64(e.Overruled.TagBits), Unit: "bits",
		Message: fmt.Sprintf("The schema gives gameplay tags %s, but the traffic reads with %d, which was used. Tags have no names then, since the schema's list of them is not the game's.",
			units.Plural(e.Overruled.TagBits, "bit"), e.TagBits),
		Advice: fmt.Sprintf("Set tags: {bits: %d} in the schema, or leave bits and names out. The engine, plugins and data tables add tags to those of the config files.", e.TagBits),
	})
}

func (j *judge) resynchronising() {
	for _, r := range j.Evidence.Resyncs {
		side, peer := "server", "a client"
		if r.Direction == profile.Up {
			side, peer = "client", "the server"
		}
		j.raise(profile.Finding{
			ID: "resynchronising", Severity: profile.Warning, Subject: side, Place: r.Place, Direction: r.Direction,
			Value: float64(r.Packets), Unit: "packets",
			Message: fmt.Sprintf("On %s the %s had over 256 packets to ack that %s had not heard about. It discarded all that arrived until its acks got through, and sent %s meanwhile.",
				units.Plural(r.Connections, "connection"), side, peer, units.Plural(r.Packets, "packet")),
			Advice: "Look for a long stall on either side, a burst of loss, or hundreds of packets sent within one round trip.",
			Dump:   dumpPacket(r.Place),
		})
	}
}
