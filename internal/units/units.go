// Package units writes figures for people, the same way in every view. Sizes
// come in as bits and rates as bits a second; kB is 1,000 bytes.
package units

import (
	"fmt"
	"math"
	"strconv"
	"strings"
	"time"
)

// A Number is any count or measure.
type Number interface {
	~int | ~int32 | ~int64 | ~uint16 | ~uint32 | ~uint64 | ~float64
}

// None stands for a figure that could not be measured.
const None = "-"

// Fixed writes v with that many decimals and with thousands apart: "1,234.5".
func Fixed(v float64, decimals int) string {
	if math.IsNaN(v) || math.IsInf(v, 0) {
		return None
	}
	digits := strconv.FormatFloat(math.Abs(v), 'f', decimals, 64)
	whole, _, _ := strings.Cut(digits, ".")
	var b strings.Builder
	if v < 0 && strings.Trim(digits, "0.") != "" {
		b.WriteByte('-')
	}
	for i := range len(whole) {
		if i > 0 && (len(whole)-i)%3 == 0 {
			b.WriteByte(',')
		}
		b.WriteByte(whole[i])
	}
	return b.String() + digits[len(whole):]
}

// Count writes a whole number: "18,200".
func Count[T Number](n T) string { return Fixed(float64(n), 0) }

// Plural writes a count with its noun: "1 packet", "2 bunches", "3 properties".
func Plural[T Number](n T, noun string) string {
	count := Count(n)
	switch {
	case count == "1":
	case strings.HasSuffix(noun, "ch"), strings.HasSuffix(noun, "s"), strings.HasSuffix(noun, "x"):
		noun += "es"
	case strings.HasSuffix(noun, "ty"), strings.HasSuffix(noun, "ry"):
		noun = noun[:len(noun)-1] + "ies"
	default:
		noun += "s"
	}
	return count + " " + noun
}

// Decimal writes a measure with the decimals that its size deserves: "400",
// "12.5", "0.25". What is small but not nothing is "<0.01".
func Decimal(v float64) string {
	switch size := math.Abs(v); {
	case size == 0 || size >= 99.95:
		return Fixed(v, 0)
	case size >= 0.995:
		return Fixed(v, 1)
	case v > 0 && v < 0.005:
		return "<0.01"
	}
	return Fixed(v, 2)
}

// Bits writes an exact size: "1 bit", "18,200 bits".
func Bits[T Number](bits T) string { return Plural(bits, "bit") }

// Size writes bits in bytes, scaled: "20 B", "20.5 B", "52.3 kB", "1.2 MB".
func Size[T Number](bits T) string { return Bytes(float64(bits) / 8) }

// Bytes is Size for a figure that is already in bytes.
func Bytes[T Number](bytes T) string {
	v := float64(bytes)
	switch size := math.Abs(v); {
	case math.IsNaN(v) || math.IsInf(v, 0):
		return None
	case size < 999.5:
		return strings.TrimSuffix(Decimal(v), ".0") + " B"
	case size < 999.95e3:
		return Fixed(v/1e3, 1) + " kB"
	case size < 999.95e6:
		return Fixed(v/1e6, 1) + " MB"
	}
	return Fixed(v/1e9, 1) + " GB"
}

// Rate writes bits a second in bytes, scaled: "120 B/s", "4.4 kB/s".
func Rate[T Number](bitsPerSecond T) string {
	size := Size(bitsPerSecond)
	if size == None {
		return None
	}
	return size + "/s"
}

// KB writes bits as kB, or bits a second as kB/s, for a column whose heading
// has the unit: "20.00", "0.04", "<0.01".
func KB[T Number](bits T) string {
	v := float64(bits) / 8000
	if v > 0 && v < 0.005 {
		return "<0.01"
	}
	return Fixed(v, 2)
}

// Percent writes a share of 1: "22.5%". It never rounds to nothing or to all.
func Percent(share float64) string {
	switch {
	case math.IsNaN(share) || math.IsInf(share, 0):
		return None
	case share > 0 && share < 0.0005:
		return "<0.1%"
	case share < 1 && share >= 0.9995:
		return ">99.9%"
	}
	return Fixed(share*100, 1) + "%"
}

// Signed puts a plus before a figure that v says has grown: "+4.4 kB/s".
func Signed(v float64, format func(float64) string) string {
	size := format(math.Abs(v))
	switch {
	case v == 0 || size == None:
		return size
	case v < 0:
		return "-" + size
	}
	return "+" + size
}

// Duration writes a length of time: "480 ms", "5.5 s", "25m00s", "1h05m00s".
func Duration(d time.Duration) string {
	switch {
	case d < 0:
		return "-" + Duration(-max(d, -math.MaxInt64))
	case d == 0:
		return "0 s"
	case d < 999500*time.Microsecond:
		return strings.TrimSuffix(Decimal(d.Seconds()*1000), ".0") + " ms"
	case d < 59950*time.Millisecond:
		return strings.TrimSuffix(Fixed(d.Seconds(), 1), ".0") + " s"
	}
	s := int64(math.Round(d.Seconds()))
	if s < 3600 {
		return fmt.Sprintf("%dm%02ds", s/60, s%60)
	}
	return fmt.Sprintf("%dh%02dm%02ds", s/3600, s/60%60, s%60)
}

// Clock writes a time from the start of a capture: "03:10", "1:14:32".
func Clock(d time.Duration) string {
	s := int64(max(d, 0) / time.Second)
	if s < 3600 {
		return fmt.Sprintf("%02d:%02d", s/60, s%60)
	}
	return fmt.Sprintf("%d:%02d:%02d", s/3600, s/60%60, s%60)
}

// Seconds turns the seconds that files hold into a duration.
func Seconds(s float64) time.Duration { return time.Duration(math.Round(s * float64(time.Second))) }

// Ratio is a over b, or 0 where there is no b.
func Ratio[A, B Number](a A, b B) float64 {
	if b <= 0 {
		return 0
	}
	return float64(a) / float64(b)
}
