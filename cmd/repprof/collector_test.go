package main

import "testing"

func TestALargeHeapGrowsByLittle(t *testing.T) {
	p := pacer{growth: decodingGrowth}
	for _, c := range []struct {
		what            string
		live, allocated int64 // in MiB
		least, most     int
	}{
		{"at the start", 0, 0, 500, 1000},
		{"while it is small", 30, 60, 50, 100},
		{"while clients join", 200, 250, 15, 20},
		{"in play", 202, 280, 10, 14},
	} {
		if got := p.next(c.live<<20, c.allocated<<20); got < c.least || got > c.most {
			t.Errorf("%s, the heap may grow by %d%%", c.what, got)
		}
	}
}
