package units

import (
	"math"
	"testing"
	"time"
)

func TestFigures(t *testing.T) {
	for _, c := range [][2]string{
		{Count(0), "0"}, {Count(999), "999"}, {Count(-1234567), "-1,234,567"},
		{Fixed(1234.56, 1), "1,234.6"}, {Fixed(-0.001, 1), "0.0"}, {Fixed(math.NaN(), 1), "-"},
		{Plural(1, "bunch"), "1 bunch"}, {Plural(2, "bunch"), "2 bunches"}, {Plural(0, "class"), "0 classes"},
		{Plural(3, "property"), "3 properties"}, {Plural(1000, "array"), "1,000 arrays"},
		{Decimal(400), "400"}, {Decimal(99.96), "100"}, {Decimal(12.54), "12.5"}, {Decimal(0.25), "0.25"},
		{Decimal(0.001), "<0.01"}, {Decimal(0), "0"},
		{Bits(1), "1 bit"}, {Bits(18200), "18,200 bits"},
		{Size(160), "20 B"}, {Size(164), "20.5 B"}, {Size(7999), "1.0 kB"}, {Bytes(65536), "65.5 kB"},
		{Bytes(999_960), "1.0 MB"}, {Bytes(2.5e9), "2.5 GB"},
		{Rate(35200), "4.4 kB/s"}, {Rate(0), "0 B/s"}, {Rate(math.Inf(1)), "-"},
		{KB(160000), "20.00"}, {KB(1), "<0.01"}, {KB(0), "0.00"},
		{Percent(0.225), "22.5%"}, {Percent(1), "100.0%"}, {Percent(0.9999), ">99.9%"}, {Percent(1e-6), "<0.1%"},
		{Signed(8000, Rate), "+1.0 kB/s"}, {Signed(-0.5, Percent), "-50.0%"}, {Signed(0, Rate), "0 B/s"},
		{Duration(480 * time.Millisecond), "480 ms"}, {Duration(Seconds(5.5)), "5.5 s"}, {Duration(2 * time.Second), "2 s"},
		{Duration(Seconds(59.97)), "1m00s"}, {Duration(25 * time.Minute), "25m00s"}, {Duration(65 * time.Minute), "1h05m00s"},
		{Clock(190 * time.Second), "03:10"}, {Clock(4472 * time.Second), "1:14:32"},
	} {
		if c[0] != c[1] {
			t.Errorf("got %q, want %q", c[0], c[1])
		}
	}
}
