package profile

// Evidence is what findings are judged on, beyond the sums.
type Evidence struct{}
