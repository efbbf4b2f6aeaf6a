package profile

import (
	"math"
	"testing"
)

func TestStudentsT(t *testing.T) {
	for freedom, want := range map[int]float64{1: 63.657, 9: 3.250, 10: 3.169, 14: 2.977, 30: 2.750, 120: 2.617} {
		if got := studentT99(freedom); math.Abs(got-want) > 0.003 {
			t.Errorf("%d degrees of freedom: %v, want %v", freedom, got, want)
		}
	}
}

func TestNoise(t *testing.T) {
	side := func(runs int, rate, stdDev float64) *Profile {
		p := &Profile{ClientSeconds: 1, SteadySeconds: 1, Source: Source{Runs: runs}}
		p.Totals.Down.Usage = Usage{Count: 1, Bits: int64(rate)}
		if runs > 0 {
			p.Totals.Down.Spreads = &UsageSpreads{Rate: Spread{Runs: runs, Mean: rate, StdDev: stdDev}}
		}
		return p
	}
	for _, c := range []struct {
		before, after *Profile
		want          Noise
	}{
		{side(8, 1000, 10), side(0, 1037, 0), Noise{3.499 * 10 * math.Sqrt(9.0/8), false}},
		{side(8, 1000, 10), side(0, 1038, 0), Noise{3.499 * 10 * math.Sqrt(9.0/8), true}},
		{side(4, 1000, 30), side(4, 900, 40), Noise{3.707 * 25, true}},
		{side(3, 1000, 0), side(3, 1000, 0), Noise{0, false}},
	} {
		got := Compare(c.before, c.after).Down.Noise
		if got == nil || got.Beyond != c.want.Beyond || math.Abs(got.Bits-c.want.Bits) > 0.01 {
			t.Errorf("got %+v, want %+v", got, c.want)
		}
	}
	if got := Compare(side(0, 1000, 0), side(0, 2000, 0)).Down.Noise; got != nil {
		t.Errorf("two single runs have a noise of %+v", got)
	}
}
