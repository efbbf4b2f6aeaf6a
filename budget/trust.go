package budget

import (
	"fmt"
	"slices"
	"strings"

	"repprof/budget/internal/findings"
	"repprof/decode/profile"
	"repprof/internal/units"
)

// checkCapture asks whether the input as a whole can be trusted.
func (c *checker) checkCapture() {
	p := c.now.Profile
	if c.otherWarmup = c.warmup.given() && !sameSeconds(c.warmup.value.Seconds(), p.WarmupSeconds); c.otherWarmup {
		c.doubt("warmup", p.Source.Kind, c.warmup.line, "The budget has a warm-up of %s, and the profile was made with %s. Make it again with --warmup %s.",
			units.Duration(c.warmup.value), warmupOf(p), c.warmup.value)
	}
	c.checkShare("max_unattributed", c.maxUnattributed, unattributedPercent(p), "of the game's data has no name", largestGap(p))
	if p.Source.Kind != profile.SourceReplay {
		c.checkShare("max_missing", c.maxMissing, missingPercent(p), "of the packets are not in the capture, or not whole",
			"Capture with a larger buffer, and with no snap length.")
	}
	if gaps := incomplete(p); len(gaps) > 0 && !c.allowIncomplete {
		c.doubt("capture", p.Source.Kind, 0, "It is incomplete: %s. To check it anyway, set allow_incomplete: true.", strings.Join(gaps, "; "))
		c.results[len(c.results)-1].Place = p.Gaps.First
	}
}

func (c *checker) checkShare(key string, most setting[float64], percent float64, what, advice string) {
	result := Result{Status: Passed, Line: most.line, Check: key, Subject: c.now.Source.Kind, Value: percent, Limit: most.value, Unit: unitPercent}
	result.ValueText, result.LimitText = describeBoth(percent, most.value, unitPercent)
	result.Message = fmt.Sprintf("%s %s, within the limit of %s.", result.ValueText, what, result.LimitText)
	if percent > most.value {
		result.Status = Unsure
		result.Message = fmt.Sprintf("%s %s, over the limit of %s. %s", result.ValueText, what, result.LimitText, advice)
	}
	c.results = append(c.results, result)
}

func unattributedPercent(p *profile.Profile) float64 { return 100 * p.UnattributedShare() }

// missingPercent takes the larger of two counts that may be of the same packets:
// those that acks show to be missing, and those that the capture tool says it lost.
func missingPercent(p *profile.Profile) float64 {
	absent := max(p.Gaps.MissedPackets, p.Gaps.DroppedPackets)
	return min(100, 100*float64(absent+p.Gaps.CutPackets)/float64(max(p.Totals.Packets+absent, 1)))
}

func largestGap(p *profile.Profile) string {
	i := slices.IndexFunc(p.Costs, func(row profile.Cost) bool { return row.Kind == profile.KindUnattributed })
	if i < 0 {
		return ""
	}
	return fmt.Sprintf("The largest gap is %s (%s); repprof schema check lists them.", p.Costs[i].Class, p.Costs[i].Name)
}

// incomplete lists the gaps whose size cannot be known.
func incomplete(p *profile.Profile) (gaps []string) {
	if n := p.Gaps.LateConnections; n > 0 {
		gaps = append(gaps, "it starts after the handshake of "+units.Plural(n, "connection"))
	}
	if n := p.Gaps.OneWayConnections; n > 0 {
		gaps = append(gaps, "it has only one direction of "+units.Plural(n, "connection"))
	}
	for _, name := range p.Gaps.CutFiles {
		gaps = append(gaps, name+" is cut short")
	}
	if findings.IsDoubled(p) {
		gaps = append(gaps, "most packets are in it twice (editcap -d removes copies)")
	}
	if n := p.Gaps.ClockSteps; n > 0 {
		gaps = append(gaps, "its clock steps "+units.Plural(n, "time")+" (repprof analyze says how)")
	}
	if slices.ContainsFunc(p.Costs, func(row profile.Cost) bool { return row.Name == profile.Other && row.Class == profile.Other }) {
		gaps = append(gaps, "it has more rows than a profile keeps apart")
	}
	for _, warning := range p.Source.Warnings {
		gaps = append(gaps, strings.TrimSuffix(warning, "."))
	}
	return gaps
}
