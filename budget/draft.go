package budget

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"repprof/decode/profile"
	"repprof/internal/units"
)

// A draft has rules for this many of the heaviest subjects of each kind.
const draftedSubjects = 20

// leastDraftedBuffer is a percentage. A healthy buffer's depth follows the round
// trip and the luck of loss, so a limit close to it would fail at random.
const leastDraftedBuffer = 25

// A draftLine is a limit of the rule above it, or else starts a rule. It may take several lines.
type draftLine struct {
	text  string
	limit bool
}

// Draft returns the text of a budget that the profile passes. Each limit is the
// measured figure and a headroom, which is a share: 0.1 for 10%. With any headroom,
// a rate or a join size gets at least what two runs of one build can differ by. For a
// sum of several runs, each limit first gets room for their spread, so 0 is enough.
func Draft(p *profile.Profile, headroom float64) ([]byte, error) {
	if err := checkHeadroom(headroom); err != nil {
		return nil, err
	}
	d := drafter{newCatalog(p), headroom}
	head, lines := d.head(), slices.Concat(
		d.rules(structRule, maxSize, maxDeclaredSize, maxMeanRate),
		d.rules(propertyRule, maxSize, maxMeanRate),
		d.rules(rpcRule, maxSize, maxCallRate),
		d.irisActors(),
		d.connections())
	// The gate itself says which limits it cannot vouch for, and those are left out.
	for {
		text := head
		for _, line := range lines {
			text += line.text + "\n"
		}
		b, err := Parse("budget.yaml", []byte(text))
		if err != nil || len(lines) == 0 {
			return nil, errors.New("nothing in this recording can be given a limit")
		}
		v := b.Check(Input{Profile: p})
		if v.Status == Passed {
			return []byte(text), nil
		}
		kept := passing(lines, v, strings.Count(head, "\n")+1)
		if len(kept) == len(lines) {
			return nil, fmt.Errorf("no budget can pass this recording: %s", v.Results[0].Message)
		}
		lines = kept
	}
}

func checkHeadroom(headroom float64) error {
	if !(headroom >= 0 && headroom <= 100) {
		return errors.New("the headroom should be from 0% to 10000%")
	}
	return nil
}

// passing drops the limits and rules that did not pass, and rules left with no limit.
func passing(lines []draftLine, v *Verdict, firstLine int) (kept []draftLine) {
	var indexAt []int // in lines, for each line of text
	for i, line := range lines {
		indexAt = append(indexAt, slices.Repeat([]int{i}, strings.Count(line.text, "\n")+1)...)
	}
	bad := map[int]bool{}
	for _, r := range v.Results {
		if at := r.Line - firstLine; r.Status != Passed && at >= 0 && at < len(indexAt) {
			bad[indexAt[at]] = true
		}
	}
	rule, ruleKept := 0, false
	for i, line := range lines {
		switch {
		case !line.limit:
			rule, ruleKept = i, false
		case bad[rule] || bad[i]:
		case ruleKept:
			kept = append(kept, line)
		default:
			kept, ruleKept = append(kept, lines[rule], line), true
		}
	}
	return kept
}

type drafter struct {
	*catalog
	headroom float64
}

// raise adds the headroom. It forgives a float's last digit: 100 and 10% is 110.
func (d drafter) raise(v float64) float64 { return max(math.Ceil(v), math.Ceil(v*(1+d.headroom)-1e-6)) }

func (d drafter) head() string {
	var b strings.Builder
	b.WriteString(d.basis())
	fmt.Fprintf(&b, "version: %d\nwarmup: %s\n", fileVersion, units.Seconds(d.WarmupSeconds))
	fmt.Fprintf(&b, "max_unattributed: %.0f%%\n", max(2, d.share(unattributedPercent(d.Profile))))
	if missing := missingPercent(d.Profile); missing > defaultMaxMissing {
		fmt.Fprintf(&b, "max_missing: %.0f%%  # this recording lacks packets\n", d.share(missing))
	}
	if len(incomplete(d.Profile)) > 0 {
		b.WriteString("allow_incomplete: true  # this recording is incomplete\n")
	}
	b.WriteString(draftSize(d.Profile))
	b.WriteString("# max_growth: 5%  # needs repprof check --baseline\n")
	var failOn []string
	for _, id := range []string{"oversize", "reliable-pressure", "reliable-overflow"} {
		trial := &Budget{failOn: []setting[string]{{id, 1}}}
		results := trial.Check(Input{Profile: d.Profile}).Results
		switch results[slices.IndexFunc(results, func(r Result) bool { return r.Check == "fail_on" })].Status {
		case Passed:
			failOn = append(failOn, id)
		case Failed:
			fmt.Fprintf(&b, "# This recording raises %s. Add it to fail_on once that is fixed.\n", id)
		}
	}
	fmt.Fprintf(&b, "fail_on: [%s]\nrules:\n", strings.Join(failOn, ", "))
	return b.String()
}

func (d drafter) rules(selector string, limited ...*measure) (lines []draftLine) {
	bits := func(s *subject) (sum int64) {
		for _, u := range s.usage {
			sum += u.Bits
		}
		return sum
	}
	subjects := slices.DeleteFunc(slices.Clone(d.measured[selector]), func(s *subject) bool {
		// An inferred class may be another in the next run.
		if selector == actorRule && slices.ContainsFunc(s.actors, func(a *profile.Actor) bool { return a.Inferred }) {
			return true
		}
		if declared := d.find(true, selector, s.name); declared != nil && !declared.declared.Stock {
			return false
		}
		// Of what the game does not declare, only heavy rows are worth a rule.
		return s.whole != "" || selector == structRule || bits(s) < d.Totals.BlockPayloadBits/500
	})
	slices.SortStableFunc(subjects, func(a, b *subject) int { return cmp.Compare(bits(b), bits(a)) })
	for _, s := range subjects[:min(len(subjects), draftedSubjects)] {
		r := &rule{selector: selector, pattern: s.name}
		start := "  - " + selector + ": " + quoted(s.name)
		if d.mayBeMissing(s) {
			start += "\n    allow_missing: true  # a run may not send it"
		}
		var limits []draftLine
		for _, m := range limited {
			limits = append(limits, d.limit(r, m)...)
		}
		if limits != nil {
			lines = append(append(lines, draftLine{text: start}), limits...)
		}
	}
	return lines
}

// irisActors limits actors where nothing finer can be read.
func (d drafter) irisActors() []draftLine {
	if d.Iris.Connections == 0 {
		return nil
	}
	return d.rules(actorRule, maxMeanRate)
}

func (d drafter) connections() []draftLine {
	r := &rule{selector: connectionRule, pattern: "*"}
	lines := []draftLine{{text: `  - connection: "*"`}}
	for _, m := range []*measure{maxMeanRate, maxPeakRate, maxJoinSize, maxReliableBuffer} {
		if m != maxReliableBuffer || d.Iris.Connections == 0 {
			lines = append(lines, d.limit(r, m)...)
		}
	}
	if len(lines) == 1 {
		lines = append(lines, d.limit(r, maxSize)...)
	}
	if len(lines) == 1 {
		return nil
	}
	r.direction = string(profile.Up)
	if up := d.limit(r, maxMeanRate); up != nil {
		lines = append(lines, draftLine{text: lines[0].text + "\n    direction: up"}, up[0])
	}
	return lines
}

// limit returns the line for the worst figure that a rule finds, or none.
func (d drafter) limit(r *rule, m *measure) []draftLine {
	worst, measured := 0.0, false
	subjects, figures := d.figures(r, m)
	_, hidden := d.hidden(r, m, subjects)
	for _, f := range slices.Concat(figures, hidden) {
		worst = max(worst, f.most)
	}
	measured = !math.IsInf(worst, 1) && slices.ContainsFunc(figures, func(f figure) bool { return f.doubt == "" })
	// A trickle differs by more than any headroom from one run to the next.
	trickle := m.unit == unitRate && worst < m.floor && r.selector != connectionRule
	if !measured || trickle || worst == 0 && m != maxReliableBuffer {
		return nil
	}
	most, remark := d.raise(worst), ""
	if d.several() {
		room, known := d.room(r, m, subjects[0])
		if !known {
			return nil
		}
		most, remark = d.raise(worst+room), d.remark(r, m, subjects[0], room)
	} else if m.timed && d.headroom > 0 {
		most = max(most, worst+m.floor)
	}
	var text string
	switch {
	case m == maxReliableBuffer:
		text = fmt.Sprintf("%.0f%%", min(100, max(leastDraftedBuffer, math.Ceil(100*most/float64(max(d.Limits.ReliableBuffer, 1))))))
	case m.unit == unitCalls:
		text = fmt.Sprintf("%.0f/s", most)
	case m.unit == unitRate:
		text = roundedBytes(most) + "/s"
	case d.several() && !m.timed && most-worst <= underAByte: // rounding would let a byte through
		text = fmt.Sprintf("%.0f bits", most)
	default:
		text = sizeText(most)
	}
	return []draftLine{{"    " + m.key + ": " + text + remark, true}}
}

func sizeText(bits float64) string {
	if bits < smallBits {
		return fmt.Sprintf("%.0f bits", bits)
	}
	return roundedBytes(bits)
}

// roundedBytes rounds up to three figures.
func roundedBytes(bits float64) string {
	bytes := math.Ceil(bits / 8)
	if bytes < 1000 {
		return fmt.Sprintf("%.0f B", bytes)
	}
	step := math.Pow10(len(strconv.FormatFloat(bytes, 'f', 0, 64)) - 3)
	return strconv.FormatFloat(math.Ceil(bytes/step)*step/1000, 'f', -1, 64) + " kB"
}

// quoted writes a name from the wire so that YAML reads it back as it is.
func quoted(name string) string {
	plain := func(r rune) bool {
		return r == '_' || r == '.' || r >= '0' && r <= '9' || r|0x20 >= 'a' && r|0x20 <= 'z'
	}
	if strings.TrimFunc(name, plain) == "" && name != "" {
		return name
	}
	return strconv.QuoteToASCII(name)
}
