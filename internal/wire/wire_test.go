package wire

import (
	"bytes"
	"reflect"
	"strconv"
	"strings"
	"testing"

	"repprof/internal/bitio"
	"repprof/internal/bittest"
)

// both checks that value is written as fields, that fields read as value, and
// that no shorter run of them reads at all.
func both[T any](t *testing.T, name string, value T, fields string, write func(*bitio.Writer, *T), read func(*bitio.Reader, *T)) {
	t.Helper()
	want, n := bittest.Layout(fields)
	var w bitio.Writer
	if write(&w, &value); w.Len() != n || !bytes.Equal(w.Bytes(), want) {
		t.Errorf("%s: wrote %d bits %x, want %d bits %x", name, w.Len(), w.Bytes(), n, want)
	}
	var got T
	r := bitio.NewReader(want, n)
	if read(r, &got); !r.Done() || !reflect.DeepEqual(got, value) {
		t.Errorf("%s: read %+v with %d bits left, want %+v", name, got, r.Left(), value)
	}
	for cut := range n {
		r := bitio.NewReader(want, cut)
		if read(r, &got); r.OK() {
			t.Errorf("%s: reads though cut to %d of %d bits", name, cut, n)
		}
	}
}

func at(netVersion int) *Dialect {
	d := Latest()
	d.NetVersion = netVersion
	return &d
}

func TestKeepAliveToTheByte(t *testing.T) {
	// Session 1 and client 2 are 001001 with the handshake bit, and 0000 is one
	// history word. Then come ack 0x3fff, sequence 1, history 1, no info, and two terminators.
	want := []byte{0x09, 0xfc, 0xff, 0x01, 0x40, 0x00, 0x00, 0x00, 0x80, 0x01}
	d, f := at(43), Frame{SessionID: 1, ClientID: 2}
	h := PacketHeader{Seq: 1, Ack: 0x3fff, HistoryWords: 1, History: [8]uint32{1}}
	var w bitio.Writer
	f.Write(&w, d)
	h.Write(&w, d, true)
	if f.Finish(&w, d); !bytes.Equal(w.Bytes(), want) {
		t.Errorf("got %x, want %x", w.Bytes(), want)
	}
	var r bitio.Reader
	var gotFrame Frame
	var got PacketHeader
	gotFrame.Read(&r, want, len(want), d)
	if got.Read(&r, d, true); gotFrame != f || got != h || !r.Done() {
		t.Errorf("read %+v and %+v", gotFrame, got)
	}
}

func TestFirstHandshakeOfUE4ToTheByte(t *testing.T) {
	want := append(append([]byte{0x01}, make([]byte, 27)...), 0x08)
	d, f := &Dialect{Handlers: true}, Frame{Handshake: true}
	var w bitio.Writer
	f.Write(&w, d)
	new(Handshake).Write(&w, nil)
	if f.Finish(&w, d); !bytes.Equal(w.Bytes(), want) {
		t.Errorf("got %x", w.Bytes())
	}
}

func TestHandshake(t *testing.T) {
	h := Handshake{Lowest: 3, Version: 4, Type: HandshakeAck, SendCount: 2, Checksum: 77, SecretID: true, Timestamp: -1, Cookie: Cookie{0x34, 0xd2, 0xff, 0xff}}
	both(t, "ack", h, "0 8:3 8:4 8:3 8:2 32:77 16:0 1 32:0 32:0xbff00000 32:0xffffd234 64:0 64:0",
		func(w *bitio.Writer, h *Handshake) { h.Write(w, nil) },
		func(r *bitio.Reader, h *Handshake) {
			if h.Read(r); h.Version == 0 {
				r.Fail() // one length is that of a version 0 handshake
			}
		})
	if server, client := h.Cookie.Sequences(); server != 0x1234 || client != 0x3fff {
		t.Errorf("sequences %#x and %#x", server, client)
	}
}

func TestPacketHeader(t *testing.T) {
	h := PacketHeader{Seq: 9, Ack: 5, HistoryWords: 2, History: [8]uint32{0b101, 1}, HasInfo: true, JitterClock: 700, HasFrameTime: true}
	const fields = "4:1 14:5 14:9 32:5 32:1 1 10:700 1"
	for fromServer, more := range map[bool]string{true: " 8:0", false: ""} {
		both(t, "header", h, fields+more,
			func(w *bitio.Writer, h *PacketHeader) { h.Write(w, at(43), fromServer) },
			func(r *bitio.Reader, h *PacketHeader) { h.Read(r, at(43), fromServer) })
	}
	for back, want := range map[int]bool{-1: false, 0: true, 1: false, 2: true, 32: true, 64: false} {
		if h.Delivered(back) != want {
			t.Errorf("packet %d back should be delivered: %v", back, want)
		}
	}
	if SeqDiff(0, SeqMask) != 1 || SeqDiff(8191, 0) != 8191 || SeqDiff(8192, 0) >= 0 || ChannelSeqDiff(1023, 1) != -2 {
		t.Error("sequences do not wrap")
	}
}

func TestBunchHeader(t *testing.T) {
	for name, test := range map[string]struct {
		version int
		h       BunchHeader
		fields  string
	}{
		"unreliable, 27 bits":       {43, BunchHeader{Channel: 5}, "0 00 8:10 000 13:0"},
		"reliable actor, 46 bits":   {43, BunchHeader{Channel: 5, Reliable: true, Seq: 1000, Name: NameActor}, "0 01 8:10 000 10:1000 1 8:204 13:0"},
		"reliable control, 54 bits": {43, BunchHeader{Reliable: true, Seq: 1, Name: NameControl}, "0 01 8:0 000 10:1 1 8:255 8:2 13:0"},
		"close for relevancy":       {43, BunchHeader{Channel: 200, Close: true, CloseReason: ClosedRelevancy}, "1 01 4:3 00 8:145 8:2 000 13:0"},
		"opening export piece": {
			43, BunchHeader{Channel: 3, Open: true, HasExports: true, Partial: true, Initial: true, Name: NameActor}, "1 10 00 8:6 101 100 1 8:204 13:0",
		},
		"last piece before 5.5": {34, BunchHeader{Channel: 3, HasMustBeMapped: true, Partial: true, Final: true}, "0 00 8:6 011 01 13:0"},
	} {
		both(t, name, test.h, test.fields,
			func(w *bitio.Writer, h *BunchHeader) { h.Write(w, at(test.version)) },
			func(r *bitio.Reader, h *BunchHeader) { h.Read(r, at(test.version)) })
	}
}

func TestBlockHeader(t *testing.T) {
	for name, test := range map[string]struct {
		version    int
		fromServer bool
		h          BlockHeader
		fields     string
	}{
		"actor":            {43, true, BlockHeader{HasProperties: true, IsActor: true}, "11 8:0"},
		"stably named":     {43, true, BlockHeader{Object: 6, Stable: true}, "00 8:12 1 8:0"},
		"from a client":    {43, false, BlockHeader{Object: 6}, "00 8:12 8:0"},
		"dynamic":          {43, true, BlockHeader{Object: 6, Class: 9}, "00 8:12 0 0 8:18 1 8:0"},
		"with an outer":    {23, true, BlockHeader{Object: 6, Class: 9, Outer: 4}, "00 8:12 0 8:18 0 8:8 8:0"},
		"dynamic in UE4":   {17, true, BlockHeader{Object: 6, Class: 9}, "00 8:12 0 8:18 8:0"},
		"destroyed":        {43, true, BlockHeader{Object: 6, Deleted: true, DeleteReason: 1}, "00 8:12 0 1 8:1"},
		"deleted, the old": {23, true, BlockHeader{Object: 6, Deleted: true}, "00 8:12 0 8:0"},
	} {
		both(t, name, test.h, test.fields,
			func(w *bitio.Writer, h *BlockHeader) { h.Write(w, at(test.version), test.fromServer) },
			func(r *bitio.Reader, h *BlockHeader) { h.Read(r, at(test.version), test.fromServer) })
	}
	both(t, "fast array", FastArrayHeader{ArrayKey: 7, BaseKey: -1}, "32:7 32:-1 32:0 32:0",
		func(w *bitio.Writer, h *FastArrayHeader) { h.Write(w) }, func(r *bitio.Reader, h *FastArrayHeader) { h.Read(r) })
	both(t, "field", 3, "3:3 8:0", func(w *bitio.Writer, i *int) { WriteField(w, *i, 10, 0) }, func(r *bitio.Reader, i *int) { *i, _ = ReadField(r, 10) })
}

func TestSpawn(t *testing.T) {
	write, read := func(w *bitio.Writer, s *Spawn) { s.Write(w, at(43)) }, func(r *bitio.Reader, s *Spawn) {
		if s.Read(r, at(43)); IsDynamic(s.Actor) && s.Archetype == 0 {
			r.Fail() // a bare reference is whole too
		}
	}
	both(t, "static", Spawn{Actor: 7}, "8:14", write, read)
	both(t, "dynamic", Spawn{Actor: 2, Archetype: 3, Level: 5, Location: Vector{1, -1, 0}, Rotation: Rotator{0, 90, 0}},
		"8:4 8:6 8:10 11 6:5 1 5:10 5:-10 5:0 1 0 1 16:16384 0 0 0", write, read)
}

func TestExports(t *testing.T) {
	const fields = "0 32:1 8:6 8:5 8:10 8:3 8:0 32:3 '/P| 32:2 'C| 32:99"
	want, n := bittest.Layout(fields)
	var w bitio.Writer
	WriteExports(&w, []*Export{{GUID: 3, HasPath: true, HasChecksum: true, Name: "C", Checksum: 99, Outer: &Export{GUID: 5, HasPath: true, NoLoad: true, Name: "/P"}}})
	if w.Len() != n || !bytes.Equal(w.Bytes(), want) {
		t.Errorf("got %x, want %x", w.Bytes(), want)
	}
	var paths string
	x := ExportReader{Path: func(guid, outer uint64, name []byte) { paths += strconv.Itoa(int(10*guid+outer)) + string(name) + " " }}
	r := bitio.NewReader(want, n)
	if x.ReadBunch(r); !r.Done() || paths != "50/P 35C " {
		t.Errorf("read %q", paths)
	}
	endless, n := bittest.Layout("0 32:1" + strings.Repeat(" 8:6 8:1", 100))
	r = bitio.NewReader(endless, n)
	if x.ReadBunch(r); r.OK() {
		t.Error("outers nest without end")
	}
	both(t, "must be mapped", []uint64{3, 128}, "16:2 8:6 8:1 8:2",
		func(w *bitio.Writer, g *[]uint64) { WriteMustBeMapped(w, *g) }, func(r *bitio.Reader, g *[]uint64) { *g = ReadMustBeMapped(r, nil) })
}

func TestText(t *testing.T) {
	for s, fields := range map[string]string{"": "32:0", "Hi": "32:3 'Hi|", "é😀": "32:-4 16:0xe9 16:0xd83d 16:0xde00 16:0"} {
		both(t, "string", s, fields, func(w *bitio.Writer, s *string) { WriteString(w, *s) }, func(r *bitio.Reader, s *string) { *s = ReadString(r) })
	}
	for n, fields := range map[Name]string{{Builtin: true, Index: 102}: "1 8:204", {Text: "A", Number: 3}: "0 32:2 'A| 32:3"} {
		both(t, "name", n, fields, func(w *bitio.Writer, n *Name) { WriteName(w, *n) }, func(r *bitio.Reader, n *Name) { *n = ReadName(r) })
	}
	both(t, "text", "A", "32:0 8:-1 32:1 32:2 'A|", func(w *bitio.Writer, s *string) { WriteText(w, *s) }, func(r *bitio.Reader, s *string) { *s, _ = ReadText(r, &Dialect{}) })
	for id, fields := range map[UniqueNetID]string{{Encoded: true}: "110 5:0", {Type: 1, ID: "x"}: "000 5:1 32:2 'x|", {Type: 2, Encoded: true, ID: "ab"}: "100 5:2 8:2 'ab"} {
		both(t, "net id", id, fields, func(w *bitio.Writer, u *UniqueNetID) { u.Write(w) }, func(r *bitio.Reader, u *UniqueNetID) { u.Read(r) })
	}
}

func TestMessages(t *testing.T) {
	for version, more := range map[int]string{23: "", 43: " 16:0"} {
		both(t, "Hello", Message{ID: Hello, Numbers: [3]uint64{1, 77}}, "8:0 8:1 32:77 32:0"+more,
			func(w *bitio.Writer, m *Message) { m.Write(w, at(version)) }, func(r *bitio.Reader, m *Message) { m.Read(r, at(version)) })
	}
	if got := Checksum("Example", "1.0.0.0", 0, 23, 0); got != 2358803763 {
		t.Errorf("checksum %d", got)
	}
}

func TestMovement(t *testing.T) {
	m := RepMovement{Location: Vector{0.01, -0.02, 0}, Rotation: Rotator{0, 180, 0}, Velocity: Vector{3, 0, 0}}
	physics := m
	physics.Physics, physics.HasServerFrame, physics.ServerFrame, physics.HasAcceleration = true, true, 9, true
	const vectors, zero = " 6:2 1 2:1 2:-2 2:0 0 1 8:128 0 6:3 1 3:3 3:0 3:0", " 6:1 1 000"
	format := &MovementFormat{LocationScale: 100, VelocityScale: 1}
	for name, test := range map[string]struct {
		version int
		m       RepMovement
		fields  string
	}{
		"5.7":          {43, m, "0000" + vectors + " 0"},
		"5.4":          {34, m, "0000" + vectors},
		"5.0":          {23, m, "00" + vectors},
		"4.27":         {17, m, "00 5:1 3:5 3:2 3:4 0 1 8:128 0 5:1 3:7 3:4 3:4"},
		"with options": {43, physics, "0110" + vectors + zero + " 8:18 1" + zero},
	} {
		d := at(test.version)
		both(t, name, test.m, test.fields,
			func(w *bitio.Writer, m *RepMovement) { m.Write(w, d, format) }, func(r *bitio.Reader, m *RepMovement) { m.Read(r, d, format) })
		r := bitio.NewReader(bittest.Layout(test.fields))
		if SkipMovement(r, d, format); !r.Done() {
			t.Errorf("%s: skipping leaves %d bits", name, r.Left())
		}
	}
}

func TestTags(t *testing.T) {
	for name, test := range map[string]struct {
		version int
		format  TagFormat
		tag     Tag
		fields  string
	}{
		"by name":       {43, TagFormat{}, Tag{Name: Name{Text: "A"}}, "00 0 32:2 'A| 32:0"},
		"fast":          {43, TagFormat{Fast: true, Bits: 9, FirstSegment: 16}, Tag{Fast: true, Index: 300}, "1 9:300"},
		"first segment": {34, TagFormat{Fast: true, Bits: 9, FirstSegment: 4}, Tag{Fast: true, Index: 5}, "4:5 0"},
		"both segments": {34, TagFormat{Fast: true, Bits: 9, FirstSegment: 4}, Tag{Fast: true, Index: 0x25}, "4:5 1 5:2"},
	} {
		both(t, name, test.tag, test.fields,
			func(w *bitio.Writer, tag *Tag) { tag.Write(w, at(test.version), &test.format) },
			func(r *bitio.Reader, tag *Tag) { tag.Read(r, at(test.version), &test.format) })
	}
}
