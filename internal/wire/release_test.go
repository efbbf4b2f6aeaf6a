package wire

import (
	"reflect"
	"testing"

	"repprof/internal/bitio"
	"repprof/internal/bittest"
)

func TestStockDialects(t *testing.T) {
	type facts struct {
		handshake               uint8
		sessionIDs              bool
		bunchBits, firstChannel int
	}
	for netVersion, want := range map[int]facts{
		17: {0, false, 7626, 2}, 23: {0, false, 7626, 2}, 30: {3, true, 7621, 3}, 43: {4, true, 7621, 3}, 44: {4, true, 7605, 3},
	} {
		d := Stock(netVersion)
		got := facts{HandshakeVersion(netVersion), d.SessionIDs, d.MaxBunchBits(), d.FirstActorChannel()}
		if got != want {
			t.Errorf("net version %d: got %+v, want %+v", netVersion, got, want)
		}
	}
}

func TestHistoryAnchor(t *testing.T) {
	write := func(w *bitio.Writer, h *PacketHeader) { h.Write(w, at(44), true) }
	read := func(r *bitio.Reader, h *PacketHeader) { h.Read(r, at(44), true) }
	const sevenWords = " 32:0 32:0 32:0 32:0 32:0 32:0 32:0 "
	usual := PacketHeader{Seq: 9, Ack: 5, Anchor: 5, HistoryWords: 1, History: [8]uint32{1}}
	both(t, "usual", usual, "4:0 14:5 14:9 32:1 16:5 0", write, read)
	// The anchor is 4 behind the ack, across the wrap.
	resync := PacketHeader{Seq: 9, Ack: 2, Anchor: 16382, Resyncing: true, HistoryWords: 8, History: [8]uint32{0b101}}
	both(t, "resynchronising", resync, "4:15 14:2 14:9 32:5"+sevenWords+"16:16382 0", write, read)
	for back, want := range map[int]bool{0: false, 2: false, 3: false, 4: true, 5: false, 6: true, 260: false} {
		if resync.Delivered(back) != want {
			t.Errorf("packet %d back should be delivered: %v", back, want)
		}
	}
	if !usual.Anchored() || !resync.Anchored() {
		t.Error("an engine's anchor is not taken for one")
	}

	var h PacketHeader
	r := bitio.NewReader(bittest.Layout("4:9 14:5 14:9 32:1" + sevenWords + "16:6 0"))
	if read(r, &h); !r.Done() || h.HistoryWords != 8 || h.Resyncing || h.Anchored() {
		t.Errorf("code 9 with a stray anchor reads as %+v", h)
	}
	r = bitio.NewReader(bittest.Layout("4:15 14:5 14:9 32:1" + sevenWords + "0"))
	if h.Read(r, at(43), true); r.OK() {
		t.Error("net version 43 has a code 15")
	}
}

func TestPlainSpawnRotation(t *testing.T) {
	d := at(42)
	d.PlainSpawnRotation = true
	both(t, "doubles", Spawn{Actor: 2, Archetype: 3, Level: 5, Rotation: Rotator{0, 90, 0.5}},
		"8:4 8:6 8:10 0 1 64:0 64:0x4056800000000000 64:0x3fe0000000000000 0 0",
		func(w *bitio.Writer, s *Spawn) { s.Write(w, d) },
		func(r *bitio.Reader, s *Spawn) {
			s.Read(r, d)
			if s.Archetype == NullGUID {
				r.Fail() // a bare reference is whole too
			}
		})
	for name, yaw := range map[string]string{"512": "0x4080000000000000", "NaN": "0x7ff8000000000000", "a small integer": "16384"} {
		r := bitio.NewReader(bittest.Layout("8:4 8:6 8:10 0 1 64:0 64:" + yaw + " 64:0 0 0"))
		if new(Spawn).Read(r, d); r.OK() {
			t.Errorf("%s reads as an angle", name)
		}
	}
}

func TestTokens(t *testing.T) {
	tokens := []Token{
		{Index: 1, FromServer: true, Type: TokenTag, Value: Name{Text: "A.B"}},
		{Index: 2, Type: TokenString, Value: Name{Text: "x"}},
	}
	const first = "1 8:2 1 3:2 0 32:4 'A.B| 32:0 "
	both(t, "tokens", tokens, first+"1 8:4 0 3:0 32:2 'x| 0",
		func(w *bitio.Writer, list *[]Token) { WriteTokens(w, *list) },
		func(r *bitio.Reader, list *[]Token) { *list, _ = ReadTokens(r, nil) })

	got, sized := ReadTokens(bitio.NewReader(bittest.Layout("1 8:0 "+first+"1 8:6 1 3:5 8:255")), nil)
	if sized || !reflect.DeepEqual(got, tokens[:1]) {
		t.Errorf("before a game's own token: got %+v, sized: %v", got, sized)
	}
}

func FuzzTokens(f *testing.F) {
	seed, _ := bittest.Layout("1 8:2 1 3:2 0 32:4 'A.B| 32:0 0")
	f.Add(seed)
	f.Fuzz(func(t *testing.T, data []byte) {
		tokens, _ := ReadTokens(bitio.NewReader(data, 8*len(data)), nil)
		if len(tokens) > len(data) {
			t.Errorf("%d tokens in %d bytes", len(tokens), len(data))
		}
	})
}
