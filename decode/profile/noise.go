package profile

import "math"

// Noise tells a change of a rate from what runs of one build differ by.
type Noise struct {
	// Bits is the change, in bits a second, that chance passes once in a hundred times.
	Bits   float64 `json:"bits_per_second"`
	Beyond bool    `json:"beyond"`
}

// addNoise judges every change for which the sides have enough runs.
func (d *Diff) addNoise() {
	d.Down.Noise, d.Up.Noise = d.noiseOf(&d.Down), d.noiseOf(&d.Up)
	for _, list := range [][]Change{d.Rows, d.Structs, d.Categories, d.Actors} {
		for i := range list {
			list[i].Noise = d.noiseOf(&list[i])
		}
	}
}

// noiseOf is Student's t-test with a pooled variance, which also serves where one
// side is a single run.
func (d *Diff) noiseOf(c *Change) *Noise {
	a, b := spreadOf(&d.Old, &c.Old), spreadOf(&d.New, &c.New)
	freedom := a.Runs + b.Runs - 2
	if !d.Steady || a.Runs == 0 || b.Runs == 0 || freedom < 1 {
		return nil
	}
	m, n := float64(a.Runs), float64(b.Runs)
	variance := ((m-1)*a.StdDev*a.StdDev + (n-1)*b.StdDev*b.StdDev) / float64(freedom)
	bits := studentT99(freedom) * math.Sqrt(variance*(1/m+1/n))
	return &Noise{Bits: bits, Beyond: math.Abs(c.Delta) > bits+noChange}
}

// spreadOf has no Runs if the side is a sum that did not keep this rate's spread.
func spreadOf(side *Side, r *Rate) Spread {
	switch {
	case r.Spread != nil:
		return *r.Spread
	case side.Source.Runs <= 1 || r.Bits == 0:
		return Spread{Runs: max(side.Source.Runs, 1)}
	}
	return Spread{}
}

// studentT99 is the two-sided 99% point of Student's t distribution.
func studentT99(freedom int) float64 {
	few := [...]float64{1: 63.657, 9.925, 5.841, 4.604, 4.032, 3.707, 3.499, 3.355, 3.250}
	if freedom < len(few) {
		return few[freedom]
	}
	// Fisher's expansion about the normal distribution's point.
	v := float64(freedom)
	return 2.5758 + 4.9165/v + 8.8348/(v*v) + 12.144/(v*v*v)
}
