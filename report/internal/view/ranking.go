package view

import (
	"cmp"
	"strings"

	"repprof/decode/profile"
)

var categoryNames = map[string]string{
	"handshake": "handshakes", "packet_header": "packet headers", "bunch_header": "bunch headers",
	"resent": "resent bunches", "control": "control messages", "export": "GUID exports",
	"spawn": "spawn headers", "block_header": "block headers",
	"property": "properties", "fast_array": "fast arrays", "rpc": "RPCs",
}

// Category names a category in words.
func Category(key string) string { return cmp.Or(categoryNames[key], key) }

// Name is a row's name for people.
func Name(k profile.Key) string {
	switch k.Kind {
	case profile.KindOverhead, profile.KindCategory:
		return Category(k.Name)
	case profile.KindUnattributed:
		return strings.Trim(k.Class, "()") + " (" + k.Name + ")"
	}
	return k.Subject()
}

// Directions lists the directions that have traffic, and always one.
func Directions(p *profile.Profile) []profile.Direction {
	switch {
	case p.Totals.Up.Bits == 0:
		return []profile.Direction{profile.Down}
	case p.Totals.Down.Bits == 0:
		return []profile.Direction{profile.Up}
	}
	return []profile.Direction{profile.Down, profile.Up}
}

// Toward names a direction: "to client".
func Toward(p *profile.Profile, d profile.Direction) string {
	switch {
	case d == profile.Up:
		return "to server"
	case IsReplay(p):
		return "recorded"
	}
	return "to client"
}

// A Ranking is one direction's bits, in three parts that add up to Bits.
type Ranking struct {
	Bits         int64
	Rows         []*profile.Cost // largest first
	Unattributed []*profile.Cost
	Overhead     []profile.Share // largest first, and none that is empty
}

// Rank sorts one direction's bits.
func Rank(p *profile.Profile, d profile.Direction) Ranking {
	var r Ranking
	for i := range p.Costs {
		switch c := &p.Costs[i]; {
		case c.Direction != d:
		case c.Kind == profile.KindUnattributed:
			r.Unattributed = append(r.Unattributed, c)
		default:
			r.Rows = append(r.Rows, c)
		}
	}
	r.Overhead = Overhead(p.Traffic(d).Categories)
	r.Bits = Sum(r.Rows) + Sum(r.Unattributed) + r.OverheadBits()
	return r
}

// OverheadBits sums the overhead.
func (r Ranking) OverheadBits() int64 { return SumShares(r.Overhead) }

// Sum adds up the bits of rows.
func Sum(rows []*profile.Cost) (bits int64) {
	for _, c := range rows {
		bits += c.Bits
	}
	return bits
}
