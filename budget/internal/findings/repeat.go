package findings

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"repprof/decode/profile"
	"repprof/internal/units"
)

const (
	maxExportFindings = 3
	// An ack is slow from here: a far server and a frame at each end stay below it.
	slowAckMS = 200
)

func (j *judge) repeatedRPC() {
	for _, e := range j.Evidence.EqualCalls {
		if !j.worthIt(e.Cost, e.Bits) {
			continue
		}
		f, c := j.about("repeated-rpc", profile.Info, e.Witness)
		f.Value, f.Limit, f.Unit, f.SavingBits, f.Dump = float64(e.Most), 1, "calls", e.Bits, dumpPacket(e.Place)
		f.Message = fmt.Sprintf("%s of its %s had the same object and arguments as an earlier call in the same packet, with up to %d equal calls in one.",
			units.Percent(share(e.Calls, c.Count)), units.Plural(c.Count, "call"), e.Most)
		f.Advice = "Call it once a frame: keep the latest value and send it from Tick. Look for a loop, or for a delegate or input action that is bound several times."
		j.raise(f)
	}
}

// An asset is an exported name together with the names inside it, which are sent with it.
type asset struct {
	*profile.Export // the one whose repeats cost most
	repeatBits      int64
}

// repeatedAssets has the most bits first.
func (j *judge) repeatedAssets() (assets []*asset, bits int64) {
	byOuter := map[string]*asset{}
	for i := range j.Exports {
		e := &j.Exports[i]
		bits += e.RepeatBits
		if e.RepeatBits == 0 || e.Path == profile.Other {
			continue
		}
		// Only a package is sent with each name inside it. Any other outer is a class.
		outer := e.Path
		if strings.HasPrefix(outer, "/") {
			outer, _, _ = strings.Cut(outer, ".")
		}
		a := byOuter[outer]
		if a == nil {
			a = &asset{Export: e}
			byOuter[outer], assets = a, append(assets, a)
		}
		a.repeatBits += e.RepeatBits
		if e.RepeatBits > a.RepeatBits {
			a.Export = e
		}
	}
	slices.SortStableFunc(assets, func(a, b *asset) int { return cmp.Compare(b.repeatBits, a.repeatBits) })
	return assets, bits
}

// worthForClients is worthIt for bits that are in no row, and that all clients share alike.
func (j *judge) worthForClients(bits int64) bool {
	return share(bits, j.Totals.Down.Bits) >= worthShare &&
		(share(bits, int64(j.Totals.Connections)) >= worthBits || j.ClientSeconds >= 1 && j.PerClient(bits) >= worthRate)
}

// repeatedExport names the largest asset if all repeats together are worth it, and each next one that is so alone.
func (j *judge) repeatedExport() {
	assets, all := j.repeatedAssets()
	if j.Source.Kind == profile.SourceReplay || !j.worthForClients(all) {
		return
	}
	for i, a := range assets[:min(len(assets), maxExportFindings)] {
		if i > 0 && !j.worthForClients(a.repeatBits) {
			return
		}
		f := profile.Finding{
			ID: "repeated-export", Severity: profile.Info, Subject: a.Path, Place: a.FirstRepeat, Direction: profile.Down,
			Value: float64(a.Repeats), Unit: "repeats", SavingBits: a.repeatBits, Dump: dumpPacket(a.FirstRepeat),
		}
		f.Message = fmt.Sprintf("This name was sent %s, %s to a client that had been sent it", units.Plural(a.Count, "time"), units.Count(a.Repeats))
		if len(a.Actors) > 0 {
			f.Message += ", mostly in updates of " + a.Actors[0].Name
		}
		f.Message += "."
		f.Advice = "Refer to it once before it is used often, or replicate an index into a table that clients have."
		if i == 0 {
			f.Message += fmt.Sprintf(" All repeated names are %s of the traffic to clients.", units.Percent(share(all, j.Totals.Down.Bits)))
			f.Advice = "The server repeats a name in every bunch that refers to it, until the client acks one. " + f.Advice
		}
		switch ms := j.connection(a.FirstRepeat.Connection).ExportAckMS; {
		case ms >= slowAckMS:
			f.Message += fmt.Sprintf(" The client's acks were slow: %s on average.", duration(ms/1000))
		case ms > 0:
			f.Message += fmt.Sprintf(" The client's acks were not slow: %s on average.", duration(ms/1000))
		}
		j.raise(f)
	}
}
