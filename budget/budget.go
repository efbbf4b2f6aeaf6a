// Package budget judges a profile: against the engine's limits, with Findings,
// and against a team's own, with a Budget.
//
// A Budget passes only on proof. Bits that were seen and not read count against every
// limit that they could belong to, and a limit that does not hold even so is Unsure.
package budget

import (
	"path/filepath"
	"slices"
	"strings"
	"time"

	"repprof/decode/span"
	"repprof/internal/yamlfile"
)

const (
	fileVersion = 1
	maxRules    = 4096

	// In percent, where a budget does not say.
	defaultMaxUnattributed = 5
	defaultMaxMissing      = 1
)

// A Budget is a budget file. It never changes, and is safe for concurrent use.
type Budget struct {
	name                        string
	warmup                      setting[time.Duration]
	maxUnattributed, maxMissing setting[float64]
	maxGrowth                   setting[float64]
	minClients                  setting[int]
	minDuration                 setting[time.Duration]
	allowIncomplete             bool
	failOn                      []setting[string]
	rules                       []*rule
}

// A setting is a value and the line that gives it, which is 0 for a default.
type setting[T any] struct {
	value T
	line  int
}

func (s setting[T]) given() bool { return s.line > 0 }

// The keys that select what a rule judges.
const (
	structRule     = "struct"
	propertyRule   = "property"
	rpcRule        = "rpc"
	classRule      = "class"
	actorRule      = "actor"
	categoryRule   = "category"
	connectionRule = "connection"
)

var selectors = []string{structRule, propertyRule, rpcRule, classRule, actorRule, categoryRule, connectionRule}

// categories are what a category rule may name.
var categories = func() (keys []string) {
	for category := range span.Categories {
		keys = append(keys, category.String())
	}
	return keys
}()

type rule struct {
	selector, pattern string
	line              int
	direction         string // "" if not given
	broken            Status // what a broken limit comes to
	allowMissing      bool
	maxGrowth         setting[float64]
	limits            []limit
}

func (r *rule) String() string { return r.selector + ": " + r.pattern }
func (r *rule) wildcard() bool { return strings.Contains(r.pattern, "*") }

func (r *rule) matches(name string) bool { return matchName(r.pattern, name) }

type limit struct {
	*measure
	amount
	written string
	line    int
}

// quote adds the limit as the file has it, where shown is in another unit.
func (l limit) quote(shown string) string {
	if l.percent || strings.HasSuffix(shown, unitBits) && !strings.Contains(l.written, "bit") {
		return shown + " (" + l.written + ")"
	}
	return shown
}

// findingIDs are what fail_on may name.
var findingIDs = []string{
	"oversize", "split-update", "reliable-pressure", "reliable-overflow", "reliable-spam", "reliable-stall",
	"multicast-cap", "saturation", "array-shift", "unchanged", "wide-value", "constant-member", "not-owner",
	"unmapped-reference", "rpc-before-state", "unreadable", "schema-mismatch", "incomplete-capture", "resynchronising",
	"silent-client", "repeated-rpc", "repeated-export",
}

// Load reads a budget file. An error names the file, the line and the cause.
func Load(path string) (*Budget, error) {
	data, err := yamlfile.ReadFile(path)
	if err != nil {
		return nil, err
	}
	return Parse(path, data)
}

// Parse is Load for a file in memory.
func Parse(name string, data []byte) (*Budget, error) {
	b, err := yamlfile.Decode(name, data, readBudget)
	if err != nil {
		return nil, err
	}
	// A verdict is passed around, and must not tell where someone keeps their files.
	if b.name = filepath.ToSlash(name); filepath.IsAbs(name) {
		b.name = filepath.Base(name)
	}
	return b, nil
}

// Warmup returns the warm-up with which a profile must be made, if the budget gives one.
func (b *Budget) Warmup() (time.Duration, bool) { return b.warmup.value, b.warmup.given() }

type value = yamlfile.Value

// read parses a value that may be absent.
func read[T any](v value, parse func(string) (T, error), absent T) setting[T] {
	if !v.Given() {
		return setting[T]{value: absent}
	}
	parsed, err := parse(v.Text())
	if err != nil {
		v.Failf("%s: %v", v.Key(), err)
	}
	return setting[T]{parsed, v.Line}
}

func readBudget(v value) *Budget {
	v.Version(fileVersion)
	r := v.Record("version", "warmup", "max_unattributed", "max_missing", "max_growth", "min_clients", "min_duration", "allow_incomplete", "fail_on", "rules")
	b := &Budget{
		warmup:          read(r.Get("warmup"), parseDuration, 0),
		maxUnattributed: read(r.Get("max_unattributed"), parseShare, defaultMaxUnattributed),
		maxMissing:      read(r.Get("max_missing"), parseShare, defaultMaxMissing),
		maxGrowth:       read(r.Get("max_growth"), parsePercent, 0),
		minClients:      read(r.Get("min_clients"), parseClients, 0),
		minDuration:     read(r.Get("min_duration"), parseDuration, 0),
		allowIncomplete: r.Get("allow_incomplete").IsSet(),
	}
	for _, item := range r.Get("fail_on").OneOrMore() {
		id := item.OneOf("finding", append(slices.Clip(findingIDs), widerCondition, newlyReliable)...)
		if !slices.ContainsFunc(b.failOn, func(s setting[string]) bool { return s.value == id }) {
			b.failOn = append(b.failOn, setting[string]{id, item.Line})
		}
	}
	for i, item := range r.Get("rules").List() {
		if i == maxRules {
			item.Failf("there are more rules than the limit of %d", maxRules)
			break
		}
		b.rules = append(b.rules, readRule(item, b.maxGrowth))
	}
	if len(b.rules)+len(b.failOn) == 0 {
		v.Failf("the budget has no rules and no fail_on, so it would pass anything")
	}
	return b
}

func readRule(v value, maxGrowth setting[float64]) *rule {
	keys := append([]string{"direction", "severity", "allow_missing", "max_growth"}, selectors...)
	for _, m := range measures {
		keys = append(keys, m.key)
	}
	record := v.Record(keys...)
	r := &rule{line: v.Line, broken: Failed, allowMissing: record.Get("allow_missing").IsSet(), maxGrowth: maxGrowth}
	for _, selector := range selectors {
		if pattern := record.Get(selector); pattern.Given() {
			if r.selector != "" {
				pattern.Failf("this rule has both %s and %s; start each rule with \"- \"", r.selector, selector)
			}
			r.selector, r.pattern = selector, pattern.Text()
		}
	}
	if r.selector == "" {
		v.Failf("this rule does not say what it limits; it needs one of: %s", strings.Join(selectors, ", "))
	}
	if r.selector == categoryRule && !slices.ContainsFunc(categories, r.matches) {
		record.Get(categoryRule).OneOf("category", categories...)
	}
	if d := record.Get("direction"); d.Given() {
		r.direction = d.OneOf("direction", "down", "up")
	}
	if s := record.Get("severity"); s.Given() && s.OneOf("severity", "error", "warning") == "warning" {
		r.broken = Warned
	}
	if g := read(record.Get("max_growth"), parsePercent, 0); g.given() {
		r.maxGrowth = g
	}
	for _, m := range measures {
		given := record.Get(m.key)
		if !given.Given() {
			continue
		}
		if !slices.Contains(m.selectors, r.selector) {
			given.Failf("%s does not apply to a %s rule, only to: %s", m.key, r.selector, strings.Join(m.selectors, ", "))
		}
		r.limits = append(r.limits, limit{m, read(given, m.parse, amount{}).value, given.Text(), given.Line})
	}
	if len(r.limits) == 0 {
		v.Failf("the rule for %s has no limit, such as max_size or max_mean_rate", yamlfile.Quote(r.pattern))
	}
	slices.SortStableFunc(r.limits, func(a, b limit) int { return a.line - b.line })
	return r
}
