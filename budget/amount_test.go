package budget

import (
	"strings"
	"testing"
)

func TestAmounts(t *testing.T) {
	for _, c := range []struct {
		parse func(string) (amount, error)
		want  map[string]float64
	}{
		{parseSize, map[string]float64{
			"20 B": 160, "20B": 160, "20.5 bytes": 164, "1 bit": 1, "18,200 bits": 18200, "1,500 B": 12000, "0.1 kB": 800,
			"1.1 kB": 8800, ".5 kB": 4000, "64 KiB": 64 << 13, "2 Kbit": 2000, "1,200.5 kB": 9604000, "1_000 BITS": 1000, "0 B": 0,
		}},
		{parseRate, map[string]float64{
			"1.5 kB/s": 12000, "40 kbit/s": 40000, "40 kbps": 40000, "1 Mbps": 1e6, "2 kBps": 16000, "8 B / sec": 64, "3 bits per second": 3,
		}},
		{parseCalls, map[string]float64{"10/s": 10, "0.5 calls/s": 0.5, "30 Hz": 30}},
		{parseDepth, map[string]float64{"25 %": 25, "128 bunches": 128}},
	} {
		for text, want := range c.want {
			if got, err := c.parse(text); got.number != want || err != nil {
				t.Errorf("%s is %v (%v), want %v", text, got.number, err, want)
			}
		}
	}
}

func TestUnclearAmountsShowTheRightSpellings(t *testing.T) {
	for _, c := range []struct {
		parse      func(string) (amount, error)
		text, want string
	}{
		{parseSize, "20", `"20 B" or "20 bit"`},
		{parseSize, "20 b", `"20 B" or "20 bit"`},
		{parseSize, "8 kb", `"8 kB" or "8 kbit"`},
		{parseSize, "8 KB", `"8 kB" or "8 KiB"`},
		{parseSize, "1,5 kB", "write decimals with a point"},
		{parseSize, "1,500 kB", "1500 or 1.500"},
		{parseSize, "-1 B", "not negative"},
		{parseSize, "1e3 B", "should be a number"},
		{parseSize, "8 kB/s", "is a rate"},
		{parseSize, "8 octets", "unknown unit"},
		{parseRate, "8", `"8 B/s" or "8 bit/s"`},
		{parseRate, "8 Kb/s", `"8 kB/s" or "8 kbit/s"`},
		{parseRate, "8 KBPS", `"8 kB/s" or "8 kbit/s"`},
		{parseRate, "8 kB", `write "8 kB/s"`},
		{parseCalls, "10", `write "10/s"`},
		{parseCalls, "10 kB/s", "calls a second"},
		{parseDepth, "25", `"25%" or "25 bunches"`},
		{parseDepth, "125%", "more than 100%"},
	} {
		if _, err := c.parse(c.text); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%s: got %v, want %s", c.text, err, c.want)
		}
	}
}

func TestFiguresThatDifferLookDifferent(t *testing.T) {
	if a, b := describeBoth(12001, 12000, unitRate); a != "12,001 bits/s" || b != "12,000 bits/s" {
		t.Errorf("got %s and %s", a, b)
	}
	if a, b := describeBoth(24000, 12000, unitRate); a != "3.0 kB/s" || b != "1.5 kB/s" {
		t.Errorf("got %s and %s", a, b)
	}
}
