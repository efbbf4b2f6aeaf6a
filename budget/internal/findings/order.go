package findings

import (
	"cmp"
	"fmt"

	"repprof/decode/profile"
	"repprof/internal/units"
)

const (
	leastUnmapped   = 5
	leastCalls      = 10
	followedPercent = 80
	// A multicast sits at the cap if, on the mean client, that many of its updates
	// and that share of them do.
	leastCapped   = 10
	cappedPercent = 50
)

func (j *judge) unmappedReference() {
	for _, u := range j.Evidence.Unmapped {
		if u.References < leastUnmapped {
			continue
		}
		f, _ := j.about("unmapped-reference", profile.Info, u.Witness)
		f.Value, f.Limit, f.Unit = float64(u.References), leastUnmapped, "references"
		f.Message = fmt.Sprintf("On %s, %s named objects that the client still lacked a second later, so it read them as null.", u.Connection, units.Plural(u.References, "reference"))
		f.Advice = "Handle null, and act in the RepNotify that fires when the object arrives; or make the object relevant to this client."
		if u.InItems {
			f.Severity = profile.Warning
			f.Advice = "Put a stable id in the item in place of the pointer, or make the object relevant whenever the array is (bNetUseOwnerRelevancy, or a replicated sub-object)."
		}
		j.raise(f)
	}
}

func (j *judge) multicastCap() {
	const engineDefault = 2
	limit := cmp.Or(j.Limits.MulticastsPerUpdate, engineDefault)
	for _, m := range j.Evidence.Multicasts {
		// More in an update shows that the game has raised the cap. A cap of one
		// cannot be told from a game that calls once.
		if limit == 1 || m.MostCalls != limit || m.Pairs < leastCapped*int64(m.Connections) || 100*m.Pairs < cappedPercent*m.Updates {
			continue
		}
		f, _ := j.about("multicast-cap", profile.Info, m.Witness)
		f.Value, f.Limit, f.Unit = 100*share(m.Pairs, m.Updates), cappedPercent, "%"
		f.Message = fmt.Sprintf("%s of its %s held %d calls, which is all that net.MaxRPCPerNetUpdate allows, so more were probably dropped.",
			units.Percent(share(m.Pairs, m.Updates)), units.Plural(m.Updates, "update"), limit)
		f.Advice = "If every call matters, gather a frame's events into one call with an array, or raise the actor's NetUpdateFrequency."
		j.raise(f)
	}
}

func (j *judge) rpcBeforeState() {
	for _, r := range j.Evidence.Races {
		if r.Calls < leastCalls || 100*r.Followed < followedPercent*r.Calls {
			continue
		}
		f, c := j.about("rpc-before-state", profile.Info, r.Witness)
		state := &j.Costs[r.State]
		f.Value, f.Limit, f.Unit = 100*share(r.Followed, r.Calls), followedPercent, "%"
		f.Message = fmt.Sprintf("In %s of %s, %s changed just after the call. Nothing orders an RPC against a property, so the client may act on the old value.",
			units.Percent(share(r.Followed, r.Calls)), units.Plural(r.Calls, "call"), state.Subject())
		f.Advice = "React in the property's RepNotify (PostReplicatedAdd and PostReplicatedChange for a fast array), or pass the value in the call."
		if state.Class == c.Class {
			f.Dump = dumpAt(r.Place, "--class", c.Class)
		}
		j.raise(f)
	}
}
