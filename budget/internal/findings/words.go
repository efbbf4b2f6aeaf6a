package findings

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"repprof/decode/profile"
	"repprof/internal/units"
)

func itoa(n int64) string { return strconv.FormatInt(n, 10) }

func clock(at profile.Place) string { return units.Clock(units.Seconds(at.Seconds)) }

func duration(seconds float64) string { return units.Duration(units.Seconds(seconds)) }

// maxNamed is how many things a sentence lists.
const maxNamed = 4

// list writes "a", "a and b", or "a, b, c, d and 2 more".
func list(words []string) string {
	if len(words) > maxNamed+1 {
		words = append(slices.Clone(words[:maxNamed]), fmt.Sprintf("%d more", len(words)-maxNamed))
	}
	if last := len(words) - 1; last > 0 {
		return strings.Join(words[:last], ", ") + " and " + words[last]
	}
	return strings.Join(words, "")
}

// verb picks the form that goes with a count.
func verb[T units.Number](n T, one, several string) string {
	if n == 1 {
		return one
	}
	return several
}

// assumed is a sentence for a limit that is a guess, or else empty.
func (j *judge) assumed(key string) string {
	if !slices.Contains(j.Limits.Assumed, key) {
		return ""
	}
	return fmt.Sprintf(" The limit is a guess for this engine version; limits.%s in a schema file sets it.", key)
}

// atJoin is a sentence for a saving that mostly falls in the warm-up, or else empty.
// A diff leaves that part out of its rates, and would seem to show much less.
func (j *judge) atJoin(f *profile.Finding) string {
	if f.SavingBits == 0 || j.SteadySeconds == 0 {
		return ""
	}
	c := j.row(f.Subject, f.Direction)
	if 2*c.JoinBits <= c.Bits {
		return ""
	}
	return fmt.Sprintf(" %s of the row was sent as clients joined, %s each, so most of the saving is at the join.",
		units.Percent(share(c.JoinBits, c.Bits)), units.Size(share(c.JoinBits, int64(j.Totals.Connections))))
}
