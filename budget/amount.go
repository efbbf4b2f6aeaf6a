package budget

import (
	"errors"
	"fmt"
	"math/big"
	"regexp"
	"strconv"
	"strings"
	"time"

	"repprof/internal/units"
	"repprof/internal/yamlfile"
)

// The units of a Result.
const (
	unitBits    = "bits"
	unitRate    = "bits/s"
	unitCalls   = "calls/s"
	unitBunches = "bunches"
	unitPercent = "%"
)

// An amount is a limit in its measure's unit, or a percentage of the engine's own.
type amount struct {
	number  float64
	percent bool
}

var (
	quantity  = regexp.MustCompile(`^(\d[\d_,]{0,24}(?:\.\d{1,12})?|\.\d{1,12})\s*(\D*)$`)
	grouped   = regexp.MustCompile(`^[1-9]\d{0,2}(,\d{3})+(\.\d+)?$`)
	perSecond = regexp.MustCompile(`(?i)\s*(/|\bper\s)\s*(s|sec|second)$`)
)

// split parts a quantity into its number and its unit.
func split(text, example string) (number, unit string, err error) {
	m := quantity.FindStringSubmatch(text)
	if m == nil {
		return "", "", fmt.Errorf("%s should be a number that is not negative, and a unit, as in %q", yamlfile.Quote(text), example)
	}
	return strings.ReplaceAll(m[1], "_", ""), m[2], nil
}

// scaled multiplies exactly, so that "0.1 kB" is 800 bits and no more. A lone
// comma may part thousands or mark decimals, unless the unit has no fractions.
func scaled(number string, by int64, whole bool) (float64, error) {
	digits := strings.ReplaceAll(number, ",", "")
	lone := len(number) == len(digits)+1 && !strings.Contains(number, ".")
	switch {
	case digits == number:
	case !grouped.MatchString(number):
		return 0, fmt.Errorf("%q has a comma; write decimals with a point, as in 1.5", number)
	case lone && !whole:
		return 0, fmt.Errorf("%q could be %s or %s; write one of those", number, digits, strings.Replace(number, ",", ".", 1))
	}
	r, _ := new(big.Rat).SetString(digits) // the pattern lets only decimals through
	f, _ := r.Mul(r, big.NewRat(by, 1)).Float64()
	return f, nil
}

// Symbols keep their letter case, which tells bits from bytes. Words need not.
var (
	sizeSymbols = map[string]int64{"B": 8, "kB": 8e3, "MB": 8e6, "GB": 8e9, "KiB": 8 << 10, "kiB": 8 << 10, "MiB": 8 << 20, "GiB": 8 << 30}
	sizeWords   = map[string]int64{
		"bit": 1, "kbit": 1e3, "kilobit": 1e3, "mbit": 1e6, "megabit": 1e6, "gbit": 1e9,
		"byte": 8, "kbyte": 8e3, "kilobyte": 8e3, "mbyte": 8e6, "megabyte": 8e6,
	}
	rateSymbols = map[string]string{
		"bps": "bit", "kbps": "kbit", "Kbps": "kbit", "Mbps": "Mbit", "mbps": "Mbit", "Gbps": "Gbit",
		"Bps": "B", "kBps": "kB", "MBps": "MB",
	}
	// unclear has the two readings of each unit that has more than one.
	unclear = map[string][2]string{
		"": {"B", "bit"}, "b": {"B", "bit"}, "kb": {"kB", "kbit"}, "mb": {"MB", "Mbit"}, "gb": {"GB", "Gbit"},
		"k": {"kB", "kbit"}, "m": {"MB", "Mbit"}, "kib": {"KiB", "kbit"}, "mib": {"MiB", "Mbit"},
	}
)

// bitsOf reads a size. The suffix is what a rate adds to the spellings in an error.
func bitsOf(text, number, unit, suffix string) (amount, error) {
	by := max(sizeSymbols[unit], sizeWords[strings.TrimSuffix(strings.ToLower(unit), "s")])
	if by > 0 {
		bits, err := scaled(number, by, by <= 8)
		return amount{number: bits}, err
	}
	spell := func(unit string) string { return strconv.Quote(number + " " + unit + suffix) }
	if unit == "KB" {
		return amount{}, fmt.Errorf("%q could count 1,000 bytes or 1,024; write %s or %s", text, spell("kB"), spell("KiB"))
	}
	if both, ok := unclear[strings.ToLower(unit)]; ok {
		return amount{}, fmt.Errorf("%q could be bytes or bits; write %s or %s", text, spell(both[0]), spell(both[1]))
	}
	return amount{}, fmt.Errorf("unknown unit in %s; use bits, kbit, Mbit, B, kB, MB, KiB or MiB", yamlfile.Quote(text))
}

func parseSize(text string) (amount, error) {
	number, unit, err := split(text, "20 B")
	if err != nil {
		return amount{}, err
	}
	if perSecond.MatchString(unit) || rateSymbols[unit] != "" {
		return amount{}, fmt.Errorf("%s is a rate, and this is a size, as in \"20 B\"", yamlfile.Quote(text))
	}
	return bitsOf(text, number, unit, "")
}

func parseRate(text string) (amount, error) {
	number, unit, err := split(text, "1.5 kB/s")
	if err != nil {
		return amount{}, err
	}
	if size, ok := rateSymbols[unit]; ok {
		return bitsOf(text, number, size, "/s")
	}
	if size, ok := strings.CutSuffix(strings.ToLower(unit), "ps"); ok {
		return bitsOf(text, number, size, "/s")
	}
	size := perSecond.ReplaceAllString(unit, "")
	bits, err := bitsOf(text, number, size, "/s")
	if err == nil && size == unit {
		err = fmt.Errorf("%q is a size, and this is a rate; write %q", text, text+"/s")
	}
	return bits, err
}

func parseCalls(text string) (amount, error) {
	number, unit, err := split(text, "10/s")
	if err != nil {
		return amount{}, err
	}
	what := strings.ToLower(perSecond.ReplaceAllString(unit, ""))
	if what != "hz" && (!perSecond.MatchString(unit) || what != "" && what != "calls" && what != "call") {
		return amount{}, fmt.Errorf("%s should be calls a second; write %q", yamlfile.Quote(text), number+"/s")
	}
	calls, err := scaled(number, 1, false)
	return amount{number: calls}, err
}

func parseDepth(text string) (amount, error) {
	number, unit, err := split(text, "25%")
	switch unit = strings.ToLower(unit); {
	case err != nil:
		return amount{}, err
	case unit == "%":
		percent, err := parseShare(text)
		return amount{percent, true}, err
	case unit != "bunches" && unit != "bunch":
		return amount{}, fmt.Errorf("%s needs a unit; write %q or %q", yamlfile.Quote(text), number+"%", number+" bunches")
	}
	bunches, err := scaled(number, 1, true)
	return amount{number: bunches}, err
}

func parsePercent(text string) (float64, error) {
	number, unit, err := split(text, "5%")
	if err != nil {
		return 0, err
	}
	if unit != "%" {
		return 0, fmt.Errorf("%s should be a percentage, with its sign, as in \"5%%\"", yamlfile.Quote(text))
	}
	return scaled(number, 1, false)
}

// parseShare is parsePercent for a part of a whole.
func parseShare(text string) (float64, error) {
	percent, err := parsePercent(text)
	if percent > 100 {
		err = errors.New("it cannot be more than 100%")
	}
	return percent, err
}

func parseClients(text string) (int, error) {
	n, err := strconv.Atoi(text)
	if err != nil || n < 0 {
		return 0, fmt.Errorf("%s should be a whole number of clients, as in 8", yamlfile.Quote(text))
	}
	return n, nil
}

var secondWords = strings.NewReplacer(" ", "", "seconds", "s", "second", "s", "secs", "s", "sec", "s")

func parseDuration(text string) (time.Duration, error) {
	d, err := time.ParseDuration(secondWords.Replace(strings.ToLower(text)))
	if err != nil || d < 0 {
		return 0, fmt.Errorf("%s should be a length of time with its unit, as in \"2s\" or \"500ms\"", yamlfile.Quote(text))
	}
	return d, nil
}

// exact writes a number to six decimals, less any that are 0.
func exact(v float64) string {
	return strings.TrimSuffix(strings.TrimRight(units.Fixed(v, 6), "0"), ".")
}

// smallBits is the size up to which people think in bits.
const smallBits = 8000

// describe writes a figure for people.
func describe(v float64, unit string) string {
	switch {
	case unit == unitBits && v >= smallBits:
		return units.Size(v)
	case unit == unitRate:
		return units.Rate(v)
	case unit == unitPercent:
		return units.Percent(v / 100)
	}
	return describeExactly(v, unit)
}

func describeExactly(v float64, unit string) string {
	switch {
	case unit == unitPercent:
		return exact(v) + "%"
	case unit == unitCalls:
		return exact(v) + "/s"
	case v == 1 && unit == unitBits:
		return "1 bit"
	case v == 1 && unit == unitBunches:
		return "1 bunch"
	}
	return strings.TrimSpace(exact(v) + " " + unit)
}

// describeChange writes a figure and what it was, never one in bits and the other in bytes.
func describeChange(now, then float64, unit string) (string, string) {
	if unit != unitBits || (now < smallBits) == (then < smallBits) {
		return describeBoth(now, then, unit)
	}
	if x, y := units.Size(now), units.Size(then); x != y {
		return x, y
	}
	return describeExactly(now, unit), describeExactly(then, unit)
}

// describeBoth writes two figures so that they look alike only if they are equal.
func describeBoth(a, b float64, unit string) (string, string) {
	if x, y := describe(a, unit), describe(b, unit); x != y || a == b {
		return x, y
	}
	return describeExactly(a, unit), describeExactly(b, unit)
}
