package handler

import (
	"bytes"
	"math/rand/v2"
	"slices"
	"testing"

	"repprof/decode/internal/handler/handlertest"
	"repprof/internal/bitio"
	"repprof/internal/wire"
)

type handlers = []handlertest.Handler

// datagram returns packet n of a connection without handlers. Ends take turns.
func datagram(n int) []byte {
	var w bitio.Writer
	d, frame, random := wire.Latest(), wire.Frame{ClientID: 1}, rand.New(rand.NewPCG(uint64(n), 0))
	frame.Write(&w, &d)
	(&wire.PacketHeader{Seq: n / 2, Ack: n / 2}).Write(&w, &d, true)
	bunch := wire.BunchHeader{Channel: 5, Bits: 200 + random.Int32N(4000)}
	bunch.Write(&w, &d)
	for range bunch.Bits {
		w.Uint(random.Uint64(), 1)
	}
	frame.Finish(&w, &d)
	return w.Bytes()
}

func handled(n int, through ...handlertest.Handler) []byte {
	return append(handlertest.Apply(datagram(n), n%2, through...), make([]byte, bitio.Slack)...)
}

func samples(count int, through ...handlertest.Handler) (list []Sample) {
	for n := range count {
		list = append(list, Sample{handled(n, through...), n % 2})
	}
	return list
}

func keyring(t testing.TB, numbers ...int) *Keyring {
	k, err := OpenKeyring(handlertest.KeyFile(t, numbers...))
	if err != nil {
		t.Fatal(err)
	}
	return k
}

func newConn(prefixBits int, k *Keyring, likely Shape) *Conn {
	d := wire.Latest()
	d.PrefixBits = prefixBits
	return NewConn(d, k, Handlers{Shape: likely})
}

var forms = []struct {
	kind     Kind
	flagBits int
	with     func(key int) handlertest.Handler
}{{GCMByte, 8, handlertest.GCMByte}, {GCMBit, 1, handlertest.GCMBit}, {AES, 1, handlertest.AES}}

func TestEachFormOpensToTheIdlePacket(t *testing.T) {
	for _, form := range forms {
		for _, innerBits := range []int{0, 1, 8} {
			idle, inner, active := handlertest.Idle(form.flagBits), handlertest.Idle(innerBits), form.with(2)
			c := newConn(form.flagBits+innerBits, keyring(t, 1, 2, 3), Shape{})
			for n := range 60 {
				outer, want := active, Result{Encryption: form.kind}
				if n < 2 || n%7 == 0 {
					outer, want = idle, Result{}
				}
				got, result := c.Open(handled(n, outer, inner), n%2)
				if result != want || !bytes.Equal(got, handled(n, idle, inner)) {
					t.Fatalf("%v over %d idle bits, packet %d: %+v", form.kind, innerBits, n, result)
				}
			}
		}
	}
}

func TestAMissingKeyAWrongKeyAndDamageAreToldApart(t *testing.T) {
	for _, form := range forms {
		for want, k := range map[Outcome]*Keyring{NoKey: nil, WrongKey: keyring(t, 1), Damaged: keyring(t, 2)} {
			c, active := newConn(form.flagBits, k, Shape{}), form.with(2)
			for n := range 40 {
				c.Open(handled(n, active), n%2)
			}
			data := handled(40, active)
			data[len(data)-bitio.Slack-3] ^= 1
			if _, got := c.Open(data, 0); got != (Result{Outcome: want, Encryption: form.kind}) {
				t.Errorf("%v: got %+v, want outcome %d", form.kind, got, want)
			}
		}
	}
}

func TestDamageBeforeTheKeyIsKnownIsNoWrongKey(t *testing.T) {
	c, active := newConn(1, keyring(t, 2), Shape{Kind: GCMBit}), handlertest.GCMBit(2)
	data := handled(0, active)
	data[20] ^= 1
	_, first := c.Open(data, 0)
	_, second := c.Open(handled(1, active), 1)
	if first.Outcome != WrongKey || second != (Result{Encryption: GCMBit, WereDamaged: 1}) {
		t.Errorf("got %+v, then %+v", first, second)
	}
}

func TestAKeyThatIsAddedToTheFileIsTried(t *testing.T) {
	k, active := keyring(t), handlertest.GCMByte(2)
	c := newConn(8, k, Shape{Kind: GCMByte})
	for n, step := range []struct {
		keys []int
		want Outcome
	}{{nil, NoKey}, {[]int{1}, WrongKey}, {[]int{1, 2}, Plain}, {nil, Plain}} {
		handlertest.WriteKeys(t, k.path, step.keys...)
		if _, got := c.Open(handled(n, active), n%2); got != (Result{Outcome: step.want, Encryption: GCMByte}) {
			t.Errorf("with keys %v: %+v", step.keys, got)
		}
	}
}

func TestAConnectionMayChangeItsKey(t *testing.T) {
	c := newConn(8, keyring(t, 1, 2), Shape{})
	through := handlertest.After(5, handlertest.GCMByte(2), handlertest.GCMByte(1))
	for n := range 20 {
		if _, got := c.Open(handled(n, through), n%2); got != (Result{Encryption: GCMByte}) {
			t.Fatalf("packet %d: %+v", n, got)
		}
	}
}

func TestOodleGivesBothSizes(t *testing.T) {
	for i, test := range []struct {
		prefixBits int
		through    handlers
	}{
		{1, handlers{handlertest.Oodle(1)}},
		{8, handlers{handlertest.Oodle(8)}},
		{2, handlers{handlertest.Idle(1), handlertest.Oodle(1)}},
		{16, handlers{handlertest.Idle(8), handlertest.Oodle(8)}},
		{2, handlers{handlertest.GCMBit(1), handlertest.Oodle(1)}},
		{16, handlers{handlertest.GCMByte(1), handlertest.Oodle(8)}},
	} {
		c := newConn(test.prefixBits, keyring(t, 1), Shape{})
		for n := range 50 {
			size := int32(bitio.Terminated(datagram(n))-6+7) / 8
			_, got := c.Open(handled(n, test.through...), n%2)
			if got.Outcome != Compressed || got.PlainBytes != size || got.CompressedBytes != size/2 {
				t.Fatalf("case %d, packet %d of %d bytes: %+v", i, n, size, got)
			}
		}
	}
}

func TestAPrefixOfTheGamesOwnIsNoHandler(t *testing.T) {
	own := func(w, packet *bitio.Writer, _ int) {
		w.Uint(0xBEEF, 16)
		w.Append(packet)
	}
	c := newConn(16, keyring(t, 1), Shape{})
	for n := range 100 {
		if _, got := c.Open(handled(n, own), n%2); got != (Result{}) {
			t.Fatalf("packet %d: %+v", n, got)
		}
	}
	if found := Detect(samples(100, own), wire.Latest(), nil); found.Found() {
		t.Errorf("detected %v", found.Shape)
	}
}

func TestDetectNamesTheHandlerWithoutAKey(t *testing.T) {
	for want, through := range map[Shape]handlers{
		{}:             {},
		{GCMByte, 0}:   {handlertest.GCMByte(1)},
		{GCMBit, 0}:    {handlertest.GCMBit(1)},
		{AES, 0}:       {handlertest.AES(1)},
		{DTLS, 0}:      {handlertest.DTLS()},
		{OodleBit, 0}:  {handlertest.Oodle(1)},
		{OodleByte, 0}: {handlertest.Oodle(8)},
		{OodleBit, 1}:  {handlertest.Idle(1), handlertest.Oodle(1)},
		{OodleByte, 8}: {handlertest.Idle(8), handlertest.Oodle(8)},
	} {
		found := Detect(samples(12, through...), wire.Latest(), keyring(t, 2))
		if found.Shape != want || found.Decrypted != None || found.Hidden+len(found.Plain) != 12 {
			t.Errorf("got %v hiding %d, want %v", found.Shape, found.Hidden, want)
		}
	}
}

func TestDetectDecrypts(t *testing.T) {
	many := make([]int, 500)
	for i := range many {
		many[i] = i
	}
	for _, form := range forms {
		idle := handlertest.Idle(form.flagBits)
		found := Detect(samples(12, handlertest.After(2, idle, form.with(400))), wire.Latest(), keyring(t, many...))
		same := slices.EqualFunc(found.Plain, samples(12, idle), func(a, b Sample) bool { return bytes.Equal(a.Data, b.Data) })
		if found.Decrypted != form.kind || found.PrefixBits() != form.flagBits || !same {
			t.Errorf("%v: decrypted by %v, same: %v", form.kind, found.Decrypted, same)
		}
	}
}

func FuzzOpen(f *testing.F) {
	for _, through := range (handlers{
		handlertest.GCMByte(1), handlertest.GCMBit(1), handlertest.AES(1), handlertest.DTLS(), handlertest.Oodle(1), handlertest.Oodle(8),
	}) {
		f.Add(handlertest.Apply(datagram(1), 0, through), uint8(7))
	}
	k := keyring(f, 1, 2)
	f.Fuzz(func(t *testing.T, payload []byte, prefixBits uint8) {
		padded := slices.Concat(payload, make([]byte, bitio.Slack))
		Detect(slices.Repeat([]Sample{{Data: padded}}, enoughShaped), wire.Latest(), k)
		c := newConn(1+int(prefixBits%32), k, Shape{})
		for range 2 {
			got, result := c.Open(slices.Clone(padded), 0)
			if len(got) > len(padded) || result.CompressedBytes > result.PlainBytes {
				t.Errorf("%d bytes became %d: %+v", len(padded), len(got), result)
			}
		}
	})
}

func BenchmarkDecrypt(b *testing.B) {
	for _, form := range forms {
		b.Run(form.kind.String(), func(b *testing.B) {
			c, sealed := newConn(form.flagBits, keyring(b, 1), Shape{}), handled(1, form.with(1))
			data := slices.Clone(sealed)
			b.SetBytes(int64(len(sealed) - bitio.Slack))
			b.ReportAllocs()
			for b.Loop() {
				data, _ = c.Open(append(data[:0], sealed...), 0)
			}
		})
	}
}
