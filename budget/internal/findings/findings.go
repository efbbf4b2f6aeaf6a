// Package findings applies thresholds to a profile's evidence, and words the
// result. A false alarm costs more trust than a miss.
package findings

import (
	"cmp"
	"math"
	"slices"

	"repprof/decode/profile"
)

// A figure is a warning from half its limit, and an error from 90%.
const (
	warningPercent = 50
	errorPercent   = 90
)

// Avoidable bits are worth it at 5% of their direction, and at 100 B/s or 8 kB
// on one connection.
const (
	worthShare = 0.05
	worthRate  = 100 * 8
	worthBits  = 8000 * 8
)

// A judge gathers the findings of one profile.
type judge struct {
	*profile.Profile
	found []profile.Finding
	index map[[2]string]int // by id and subject
}

// Of returns a profile's findings: those about the capture, then the gravest.
func Of(p *profile.Profile) []profile.Finding {
	j := &judge{Profile: p, index: map[[2]string]int{}}
	for _, check := range []func(){
		j.unreadable, j.overruledRelease, j.overruledTagWidth, j.schemaMismatch, j.incompleteCapture,
		j.reliableOverflow, j.reliablePressure, j.oversize, j.saturation, j.reliableSpam, j.reliableStall, j.resynchronising, j.silentClient,
		j.arrayShift, j.unchanged, j.unmappedReference, j.notOwner, j.wideValue, j.constantMember,
		j.splitUpdate, j.multicastCap, j.rpcBeforeState, j.repeatedRPC, j.repeatedExport,
	} {
		check()
	}
	for i := range j.found {
		j.found[i].Message += j.atJoin(&j.found[i])
	}
	slices.SortStableFunc(j.found, func(a, b profile.Finding) int {
		if a.Capture != b.Capture {
			if a.Capture {
				return -1
			}
			return 1
		}
		return cmp.Or(cmp.Compare(gravity[b.Severity], gravity[a.Severity]), cmp.Compare(rankedSaving(b), rankedSaving(a)))
	})
	return j.found
}

var gravity = map[profile.Severity]int{profile.Warning: 1, profile.Error: 2}

// rankedSaving orders advice by what it saves. Faults keep the order of the checks.
func rankedSaving(f profile.Finding) int64 {
	if f.Severity == profile.Info {
		return f.SavingBits
	}
	return 0
}

// raise keeps one finding for each id and subject: the gravest, and then the
// furthest toward its limit.
func (j *judge) raise(f profile.Finding) {
	const steps = 1000
	f.Value = math.Round(steps*f.Value) / steps
	key := [2]string{f.ID, f.Subject}
	i, known := j.index[key]
	if !known {
		j.index[key], j.found = len(j.found), append(j.found, f)
		return
	}
	had := j.found[i]
	if cmp.Or(cmp.Compare(gravity[f.Severity], gravity[had.Severity]), cmp.Compare(f.Value*had.Limit, had.Value*f.Limit)) > 0 {
		j.found[i] = f
	}
}

// about begins a finding on a row.
func (j *judge) about(id string, severity profile.Severity, w profile.Witness) (profile.Finding, *profile.Cost) {
	c := &j.Costs[w.Cost]
	return profile.Finding{
		ID: id, Severity: severity, Subject: c.Subject(), Place: w.Place, Direction: c.Direction, Source: c.Source,
		Dump: dumpRow(c, w.Place),
	}, c
}

// row finds a row by its subject. It is empty if the subject is not a row.
func (j *judge) row(subject string, dir profile.Direction) *profile.Cost {
	for i := range j.Costs {
		if c := &j.Costs[i]; c.Direction == dir && len(c.Class)+1+len(c.Name) == len(subject) && c.Subject() == subject {
			return c
		}
	}
	return &profile.Cost{}
}

func dumpAt(at profile.Place, args ...string) []string {
	if at.Connection == "" {
		return nil
	}
	return append([]string{"--connection", at.Connection}, args...)
}

func dumpPacket(at profile.Place) []string { return dumpAt(at, "--packet", itoa(at.Packet)) }

func dumpRow(c *profile.Cost, at profile.Place) []string {
	if c.Kind == profile.KindUnattributed || c.Class == profile.Other {
		return dumpPacket(at)
	}
	return dumpAt(at, "--class", c.Class, "--field", c.Name)
}

// nearing grades a figure against an engine limit. It is empty below half.
func nearing(value, limit int64) profile.Severity {
	switch {
	case limit <= 0:
	case 100*value >= errorPercent*limit:
		return profile.Error
	case 100*value >= warningPercent*limit:
		return profile.Warning
	}
	return ""
}

// worthIt reports whether avoidable bits of a row deserve a developer's time.
// Each connection is taken to have its share of them.
func (j *judge) worthIt(cost int, avoidable int64) bool {
	c := &j.Costs[cost]
	if avoidable <= 0 || float64(avoidable) < worthShare*float64(j.Traffic(c.Direction).Bits) {
		return false
	}
	for i := range j.Connections {
		conn := &j.Connections[i]
		for _, row := range conn.Flow(c.Direction).Rows {
			bits := float64(row.Bits) * share(avoidable, c.Bits)
			if row.Cost == cost && (bits >= worthBits || conn.Seconds >= 1 && bits >= worthRate*conn.Seconds) {
				return true
			}
		}
	}
	return false
}

func share(part, whole int64) float64 {
	if whole <= 0 {
		return 0
	}
	return float64(part) / float64(whole)
}
