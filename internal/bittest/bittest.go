// Package bittest turns fields that a test writes out by hand into bits, with none
// of the code under test.
package bittest

import (
	"math"
	"strconv"
	"strings"
)

// Layout returns the bits of fields, and their number. A field is one of:
//
//	0110    bits in wire order
//	12:-5   an integer of that width
//	p:300   a packed integer
//	f:1.5   a float, and d:1.5 a double
//	'text|  a byte for each character, with | for NUL
//
// It panics at any other.
func Layout(fields string) (data []byte, n int) {
	put := func(v uint64, width int) {
		for i := range width {
			if n%8 == 0 {
				data = append(data, 0)
			}
			data[n/8] |= byte(v>>i&1) << (n % 8)
			n++
		}
	}
	for field := range strings.FieldsSeq(fields) {
		width, value, sized := strings.Cut(field, ":")
		switch {
		case field[0] == '\'':
			for _, c := range strings.ReplaceAll(field[1:], "|", "\x00") {
				put(uint64(c), 8)
			}
		case width == "f":
			put(uint64(math.Float32bits(float32(must(strconv.ParseFloat(value, 32))))), 32)
		case width == "d":
			put(math.Float64bits(must(strconv.ParseFloat(value, 64))), 64)
		case width == "p":
			v := must(strconv.ParseUint(value, 0, 64))
			for ; v >= 128; v /= 128 {
				put(v%128*2+1, 8)
			}
			put(v*2, 8)
		case sized:
			put(uint64(must(strconv.ParseInt(value, 0, 64))), must(strconv.Atoi(width)))
		default:
			for _, c := range field {
				put(must(strconv.ParseUint(string(c), 2, 1)), 1)
			}
		}
	}
	return data, n
}

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}
