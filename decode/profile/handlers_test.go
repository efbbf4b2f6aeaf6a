package profile_test

import (
	"errors"
	"io"
	"maps"
	"slices"
	"strings"
	"testing"

	"repprof/budget"
	"repprof/capture"
	"repprof/decode"
	"repprof/decode/internal/handler/handlertest"
	"repprof/decode/profile"
	"repprof/internal/testenv"
)

func readDatagrams(t *testing.T, path string) (all []capture.Datagram) {
	src, err := capture.Open(testenv.Shared(t, path))
	if err != nil {
		t.Fatal(err)
	}
	defer src.Close()
	for {
		var d capture.Datagram
		err := src.Read(&d)
		if errors.Is(err, io.EOF) {
			return all
		}
		if err != nil {
			t.Fatal(err)
		}
		d.Payload = slices.Clone(d.Payload)
		all = append(all, d)
	}
}

// through returns a connection's datagrams as handlers would have sent them.
func through(plain []capture.Datagram, handlers ...handlertest.Handler) []capture.Datagram {
	all := slices.Clone(plain)
	for i := range all {
		end := 0
		if all[i].Src != plain[0].Src {
			end = 1
		}
		all[i].Payload = handlertest.Apply(all[i].Payload, end, handlers...)
	}
	return all
}

// profileDatagrams also checks that the categories add up to the payload on the wire.
func profileDatagrams(t *testing.T, all []capture.Datagram, opts profile.Options) *profile.Profile {
	t.Helper()
	feed, err := profile.NewFeed(opts)
	if err != nil {
		t.Fatal(err)
	}
	var bits int64
	for i := range all {
		bits += 8 * int64(len(all[i].Payload))
		if err := feed.Datagram(&all[i]); err != nil {
			t.Fatal(err)
		}
	}
	p, err := feed.Close(capture.Stats{})
	if err != nil {
		t.Fatal(err)
	}
	if sum := p.Totals.Categories.Sum(); sum != bits {
		t.Errorf("the categories add up to %d bits of %d", sum, bits)
	}
	return p
}

func bitsByRow(p *profile.Profile) map[profile.Key][2]int64 {
	rows := map[profile.Key][2]int64{}
	for _, c := range p.Costs {
		rows[c.Key] = [2]int64{c.Count, c.Bits}
	}
	return rows
}

// said joins what the findings about the capture say.
func said(p *profile.Profile) (text string) {
	for _, f := range budget.Findings(p) {
		if f.Capture {
			text += f.ID + ": " + f.Message + " " + f.Advice + "\n"
		}
	}
	return text
}

var encryptions = []struct {
	name     string
	flagBits int
	with     func(key int) handlertest.Handler
}{{"AES-GCM", 8, handlertest.GCMByte}, {"AES-GCM", 1, handlertest.GCMBit}, {"AES", 1, handlertest.AES}}

func TestLyraEncryptedGivesItsRows(t *testing.T) {
	lyra, opts := readDatagrams(t, "unreal/lyra/session.pcap"), withSchema(t, "unreal/lyra")
	opts.Decode.KeyFile = handlertest.KeyFile(t, 1, 2, 3)
	for _, start := range []int{0, len(lyra) / 2} {
		want := profileDatagrams(t, lyra[start:], opts)
		for _, e := range encryptions {
			idle := handlertest.Idle(e.flagBits)
			for name, handlers := range map[string][]handlertest.Handler{
				"idle":            {idle},
				"throughout":      {e.with(2)},
				"after the login": {handlertest.After(2, idle, e.with(2))},
				"late":            {handlertest.After(100, idle, e.with(2))},
				"over idle Oodle": {e.with(2), idle},
			} {
				got := profileDatagrams(t, through(lyra[start:], handlers...), opts)
				a, b := got.Totals.Categories, want.Totals.Categories
				a.PacketHeader = b.PacketHeader
				if a != b || !maps.Equal(bitsByRow(got), bitsByRow(want)) || said(got) != said(want) {
					t.Errorf("%s with a flag of %d, %s, from packet %d: got %+v, want %+v\n%s", e.name, e.flagBits, name, start, a, b, said(got))
				}
				if name == "throughout" && (got.Handlers.Encryption != e.name || got.Handlers.DecryptedPackets < got.Totals.Packets-4) {
					t.Errorf("%s: %+v", e.name, got.Handlers)
				}
			}
		}
	}
}

func TestEachCauseHasItsOwnMessage(t *testing.T) {
	lyra := readDatagrams(t, "unreal/lyra/session.pcap")
	login := func(flagBits int, h handlertest.Handler) []capture.Datagram {
		return through(lyra, handlertest.After(1, handlertest.Idle(flagBits), h))
	}
	damaged := func(i int) []capture.Datagram {
		all := through(lyra, handlertest.GCMByte(1))
		all[i].Payload[20] ^= 1
		return all
	}
	right, wrong := decode.Options{KeyFile: handlertest.KeyFile(t, 1)}, decode.Options{KeyFile: handlertest.KeyFile(t, 2)}
	const noKey, wrongKey, damage = "no key was given", "none of the keys fits", "1 packet does not decrypt"
	for i, test := range []struct {
		all   []capture.Datagram
		opts  decode.Options
		cause string
		want  []string
	}{
		{login(8, handlertest.GCMByte(1)), decode.Options{}, "encryption", []string{"AES-GCM", noKey, "--key-file", "sizes, rates and the handshake"}},
		{login(1, handlertest.GCMBit(1)), decode.Options{}, "encryption", []string{"AES-GCM", noKey}},
		{through(lyra, handlertest.AES(1)), decode.Options{}, "encryption", []string{"AES,", noKey}},
		{through(lyra[50:], handlertest.GCMByte(1)), decode.Options{}, "encryption", []string{"AES-GCM", noKey}},
		{through(lyra[50:], handlertest.GCMBit(1)), decode.Options{Port: int(lyra[0].Dst.Port())}, "encryption", []string{"AES-GCM", noKey}},
		{login(8, handlertest.GCMByte(1)), wrong, "encryption", []string{"AES-GCM", wrongKey}},
		{login(1, handlertest.AES(1)), wrong, "encryption", []string{"AES,", wrongKey}},
		{damaged(4), right, "", []string{damage}},
		{damaged(100), right, "", []string{damage}},
		{login(1, handlertest.DTLS()), right, "encryption", []string{"DTLS", "net.AllowEncryption=0"}},
		{through(lyra, handlertest.Oodle(1)), decode.Options{}, "compression", []string{"Oodle", "before compression", "bEnableOodle=false"}},
		{through(lyra, handlertest.Idle(8), handlertest.Oodle(8)), decode.Options{}, "compression", []string{"Oodle", "before compression"}},
		{through(lyra, handlertest.GCMByte(1), handlertest.Oodle(8)), right, "compression", []string{"Oodle", "before compression"}},
	} {
		p := profileDatagrams(t, test.all, profile.Options{Decode: test.opts})
		text := said(p)
		for _, want := range test.want {
			if !strings.Contains(text, want) {
				t.Errorf("case %d does not say %q:\n%s%+v", i, want, text, p.Handlers)
			}
		}
		for _, other := range []string{noKey, wrongKey, damage, "did not parse", "missed"} {
			if strings.Contains(text, other) && !slices.Contains(test.want, other) {
				t.Errorf("case %d says %q:\n%s", i, other, text)
			}
		}
		if p.Gaps.UnreadableCause != test.cause || test.cause == "compression" && p.Handlers.UncompressedBits/2 < p.Handlers.CompressedBits {
			t.Errorf("case %d: %+v, %+v", i, p.Gaps, p.Handlers)
		}
	}
}
