package replication_test

import (
	"net/netip"
	"strings"
	"testing"
	"time"

	"repprof/internal/simnet"
)

// These tests spell out bits in wire order, without package wire, since a round
// trip hides a mistake that both sides share.

// spell gives the bits of a datagram, low bit of each byte first.
func spell(datagram []byte) string {
	var text strings.Builder
	for _, b := range datagram {
		text.WriteString(number(int(b), 8))
	}
	return text.String()
}

func number(value, width int) string {
	var text strings.Builder
	for i := range width {
		text.WriteByte('0' + byte(value>>i&1))
	}
	return text.String()
}

func packed(value int) string { return "0" + number(value, 7) }

func fstring(s string) string { return number(len(s)+1, 32) + spell([]byte(s)) + number(0, 8) }

// match compares a datagram with parts, in which ? is any bit. Only padding may follow.
func match(t *testing.T, what string, datagram []byte, parts ...string) {
	t.Helper()
	rest := spell(datagram)
	for i, part := range parts {
		part = strings.ReplaceAll(part, " ", "")
		for j := range len(part) {
			if j >= len(rest) || part[j] != '?' && part[j] != rest[j] {
				t.Fatalf("%s, part %d:\n got %s\nwant %s", what, i, rest[:min(len(rest), len(part))], part)
			}
		}
		rest = rest[len(part):]
	}
	if len(rest) > 7 || strings.Contains(rest, "1") {
		t.Errorf("%s: %s is left over", what, rest)
	}
}

func anyBits(n int) string { return strings.Repeat("?", n) }

const (
	terminators = "11"
	// unreliable is a bunch header up to its channel: no control, not paused, not reliable.
	unreliable, reliable = "0 0 0", "0 0 1"
	actorName            = "1 00110011" // built in, 102
)

// anyHeader is a frame and a packet header with one word of history, and the clock.
var anyHeader = "00 000 0" + "0000" + anyBits(14+14+32) + "1" + anyBits(10) + "0"

// record returns the datagrams that pass the server in each direction, as they come.
func record(r *rig) (down, up *[][]byte) {
	down, up = new([][]byte), new([][]byte)
	r.Tap = func(_ time.Duration, src, _ netip.AddrPort, payload []byte) {
		list := up
		if src == simnet.ServerAddr {
			list = down
		}
		*list = append(*list, append([]byte(nil), payload...))
	}
	return down, up
}

func longest(datagrams [][]byte) (found []byte) {
	for _, d := range datagrams {
		if len(d) > len(found) {
			found = d
		}
	}
	return found
}

func TestBitsOfTheHandshakeAndHello(t *testing.T) {
	r := newRig(t)
	down, up := record(r)
	r.join()
	// CRC-32 of "repprof 1.0.0.0, netcl: 0, enginenetworkversion: 43, gamenetworkversion: 0" in UTF-32LE.
	checksum := number(0x31822d7c, 32)
	step := func(what string, datagram []byte, kind, count int, body ...string) {
		filler := len(datagram) - 40
		check(t, what+" has 8 to 16 bytes of filler", filler >= 8 && filler <= 16, true)
		match(t, what, datagram, "00 000 1", "0", number(3, 8), number(4, 8), number(kind, 8), number(count, 8), checksum, number(0, 16),
			strings.Join(body, ""), anyBits(8*filler), "1")
	}
	const bodyAt = 6 + 1 + 32 + 32 + 16
	challenge := spell((*down)[0])[bodyAt:][:1+64+160]
	cookie := challenge[65:]
	step("Initial", (*up)[0], 0, 0, number(0, 225))
	step("Challenge", (*down)[0], 1, 0, anyBits(64), "0", cookie)
	step("Response", (*up)[1], 2, 1, challenge)
	step("Ack", (*down)[1], 3, 1, "1", number(0, 48), number(0xbff0, 16), cookie)

	sequence := func(bits string) (n int) {
		for i := range 14 {
			n |= int(bits[i]-'0') << i
		}
		return n
	}
	s, c := sequence(cookie), sequence(cookie[16:])
	control := "1 11111111 01000000" // built in, 255
	match(t, "Hello", (*up)[2], "00 000 0", "0000", number(s-1, 14), number(c, 14), number(0, 32), "1", anyBits(10), "0",
		"1 1 0", "0 1", packed(0), "0 0 0", number(c+1, 10), control, number(96, 13),
		number(0, 8), number(1, 8), checksum, number(0, 32), number(0, 16), terminators)
	match(t, "Challenge", (*down)[2], "00 000 0", "0000", number(c, 14), number(s, 14), number(1, 32), "1", anyBits(10), "0",
		reliable, packed(0), "0 0 0", number(s+1, 10), control, number(112, 13),
		number(3, 8), number(9, 32), anyBits(64), number(0, 8), terminators)
}

func TestBitsOfAnActorsLife(t *testing.T) {
	r := newRig(t)
	p := r.join()
	sent := func(change func()) []byte {
		down, _ := record(r)
		change()
		r.frames(1)
		defer r.settle()
		return longest(*down)
	}
	// The level is 7 and the game's package 13. The controller and the hero have channels 3 and 4.
	hero := r.server.Spawn("Champion")
	const channel, archetype, level, pack = 5, 17, 7, 13
	match(t, "spawn", sent(func() { hero.Set("Gold", 5) }), anyHeader,
		"1 1 0", "0 1", packed(channel), "1 0 1", anyBits(10), "1 0 0", actorName, number(33+32+8*22+32, 13),
		"0", number(1, 32), packed(archetype), number(5, 8), packed(pack), number(4, 8), fstring("Default__Champion"), anyBits(32),
		reliable, packed(channel), "0 1 1", anyBits(10), "0 0 1", actorName, number(24+28+10+71, 13),
		number(1, 16), packed(archetype),
		packed(6), packed(archetype), packed(level), "0 0 0 0",
		"1 1", packed(71), "0", packed(5), "100", packed(14), "110", packed(20), number(5, 32), packed(0), terminators)

	match(t, "update", sent(func() { hero.Set("Numbers", []int{-1}) }), anyHeader,
		unreliable, packed(channel), "0 0 0", number(10+81, 13),
		"1 1", packed(81), "0", packed(25), number(1, 16), packed(1), number(-1, 32), packed(0), packed(0), terminators)

	// A Hero has 39 fields, so an index from 8 to 31 takes 5 bits. Its Hits are field 24.
	match(t, "fast array", sent(func() { hero.FastArray("Hits").Add(nil).MarkDirty() }), anyHeader,
		unreliable, packed(channel), "0 0 0", number(2+16+211, 13),
		"0 1", "1"+number(211, 7), packed(1), number(24, 5), "1"+number(190, 7), packed(1),
		"1", number(1, 32), number(0, 32), number(0, 32), number(1, 32),
		number(1, 32), "1", packed(1), "0", number(0, 10), "0", packed(0), terminators)

	match(t, "RPC", sent(func() { p.hero.Call("ClientCount", 2) }), anyHeader,
		reliable, packed(4), "0 0 0", anyBits(10), actorName, number(10+46, 13),
		"0 1", packed(46), number(28, 5), packed(33), "1", number(2, 32), terminators)

	match(t, "close", sent(hero.Destroy), anyHeader,
		"1 0 1", "0000", "0 1", packed(channel), "0 0 0", anyBits(10), actorName, number(0, 13), terminators)
}
