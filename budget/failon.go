package budget

import (
	"fmt"
	"slices"
	"strings"

	"repprof/budget/internal/findings"
	"repprof/decode/profile"
	"repprof/replication/schema"
)

var (
	// needAcks are the findings that only a live connection, seen both ways, can show.
	needAcks = []string{"reliable-pressure", "reliable-overflow", "reliable-stall", "saturation"}
	// needBunches are about the size of an actor's bunch, which Iris does not have.
	needBunches = []string{"oversize", "split-update"}
	// needTypes rest on what a schema declares and a replay does not record.
	needTypes = []string{"array-shift", "wide-value", "not-owner", "unmapped-reference", "rpc-before-state", "multicast-cap"}
	// needRows are found inside content blocks.
	needRows = slices.Concat(needTypes, []string{"unchanged", "constant-member", "reliable-spam", "repeated-rpc"})
	// needPeers are about what one side does while the other sends.
	needPeers = []string{"silent-client", "resynchronising"}
	// needSecondRelease rest on figures that the first release did not save.
	needSecondRelease = slices.Concat(needPeers, []string{"repeated-rpc", "repeated-export"})
)

// blindTo says why the traffic cannot show a finding, or is empty if it can.
func (c *catalog) blindTo(id string) string {
	p := c.Profile
	replay := p.Source.Kind == profile.SourceReplay
	whole := func(c profile.Connection) bool {
		return !c.Late && c.Down.MissedPackets == 0 && c.Down.Packets > 0 && c.Up.Packets > 0
	}
	switch {
	case replay && slices.Contains(needAcks, id):
		return "A replay has no acks and no rate limit, so it cannot show this."
	case replay && slices.Contains(needTypes, id):
		return "A replay has no types and no clients, so it cannot show this."
	case replay && (slices.Contains(needPeers, id) || id == "repeated-export"):
		return "A replay has no clients, so it cannot show this."
	case !c.measures(categoryRule) && slices.Contains(needSecondRelease, id):
		return "The profile was saved before repprof looked for this. Make it again from its capture."
	case p.Gaps.OneWayConnections > 0 && slices.Contains(slices.Concat(needAcks, needPeers), id):
		return "The capture has only one direction of a connection, so it cannot show this."
	case p.Gaps.UnreadableConnections > 0:
		return "Some of the traffic could not be read, so it could not be looked for."
	case len(p.Mismatches) > 0 && slices.Contains(needRows, id):
		return fmt.Sprintf("There is a schema mismatch in %s, so it could not be looked for there. Bring the schema up to date.", p.Mismatches[0].Class)
	case id == "unmapped-reference" && !slices.ContainsFunc(p.Connections, whole):
		return "No connection was captured whole, from its handshake on, so it cannot show this."
	case p.Iris.Connections > 0 && id != "saturation" && slices.Contains(slices.Concat(needRows, needAcks, needBunches, []string{"repeated-export"}), id):
		return "The game replicates with Iris, so it cannot show this."
	}
	for _, u := range c.unreadFor(propertyRule) {
		if c.couldRaise(u, id) {
			return fmt.Sprintf("It may lie unseen: %s. %s", u.cause, u.cure)
		}
	}
	return ""
}

// couldRaise reports whether u is enough to raise a finding that needs it read.
func (c *catalog) couldRaise(u *unread, id string) bool {
	switch {
	case u.unbounded || u.part >= guessedRow || u.state:
		return false
	case id == "oversize":
		return u.loose && findings.Nears(u.size, 8*int64(c.Limits.MaxBunchBytes))
	case id == "reliable-pressure":
		deepest := 0
		for i := range c.Connections {
			deepest = max(deepest, c.Connections[i].Flow(u.direction).ReliablePeak)
		}
		return u.inPackets() && findings.Nears(int64(deepest)+u.size/leastBunchBits, int64(c.Limits.ReliableBuffer))
	case id == "repeated-rpc" && u.kind == profile.KindFastArray:
		// A fast array has a length, so an estimate within it hides no call.
		return false
	case id == "repeated-export":
		return u.loose && findings.MayBeWorthIt(u.usage, c.Traffic(u.direction))
	case id == "reliable-spam":
		return findings.MaySpam(u.usage)
	}
	return slices.Contains(needRows, id) && findings.MayBeWorthIt(u.usage, c.Traffic(u.direction))
}

func (c *checker) checkFindings() {
	if len(c.failOn) == 0 {
		return
	}
	found := Findings(c.now.Profile)
	for _, id := range c.failOn {
		if kind, ok := changes[id.value]; ok {
			c.checkChange(id, kind)
			continue
		}
		result := Result{Status: Passed, Check: "fail_on", Line: id.line, Subject: id.value, Message: "It was not raised."}
		before := len(c.results)
		for _, f := range found {
			if f.ID == id.value {
				c.results = append(c.results, raised(f, id.line))
			}
		}
		switch {
		case len(c.results) > before:
			continue
		case !c.hasTraffic() && id.value == "oversize":
			result.Message = "No size that the schema bounds passes the engine's limits."
			if slices.ContainsFunc(c.now.Declared, func(s schema.Size) bool { return s.Defaulted != "" && !s.Stock }) {
				result.Message += " For some, that rests on the schema's defaults."
			}
		case !c.hasTraffic():
			c.withoutTraffic(result)
			continue
		default:
			if why := c.now.blindTo(id.value); why != "" {
				result.Status, result.Message = Unsure, why
			}
		}
		c.results = append(c.results, result)
	}
}

func raised(f profile.Finding, line int) Result {
	result := Result{
		Status: Failed, Rule: "fail_on: " + f.ID, Line: line, Check: "fail_on", Subject: f.Subject, Direction: f.Direction,
		Value: f.Value, Limit: f.Limit, Unit: f.Unit, Message: strings.TrimSpace(f.Message + " " + f.Advice), Place: f.Place, Source: f.Source,
	}
	if f.Unit != "" {
		result.ValueText, result.LimitText = describeBoth(f.Value, f.Limit, f.Unit)
	}
	return result
}
