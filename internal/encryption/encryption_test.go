package encryption

import (
	"bytes"
	"encoding/hex"
	"testing"

	"repprof/internal/bitio"
)

func fromHex(text string) []byte {
	data, err := hex.DecodeString(text)
	if err != nil {
		panic(err)
	}
	return data
}

func newCipher(t testing.TB, key []byte) *Cipher {
	c, err := NewCipher(Key(key))
	if err != nil {
		t.Fatal(err)
	}
	return c
}

// open decrypts what w holds after a frame of six bits.
func open(w *bitio.Writer, form Form, c *Cipher) (packet []byte, bits int, ok bool) {
	var s Sealed
	r := bitio.NewReader(w.Padded(), w.Len())
	r.Advance(6)
	if !s.Read(w.Padded(), *r, form) {
		return nil, 0, false
	}
	return s.Open(c)
}

// The vector is test case 15 of the GCM specification. Its plaintext ends in 0x55,
// whose highest set bit is bit 510.
func TestGCMHasItsTagBeforeTheCiphertext(t *testing.T) {
	c := newCipher(t, fromHex("feffe9928665731c6d6a8f9467308308feffe9928665731c6d6a8f9467308308"))
	plain := fromHex("d9313225f88406e5a55909c5aff5269a86a7a9531534f7da2e4c303d8a318a721c3c0c95956809532fcf0e2449a6b525b16aedf5aa0de657ba637b391aafd255")
	sealed := fromHex("cafebabefacedbaddecaf888" + "b094dac5d93471bdec1a502270e3cc6c" +
		"522dc1f099567d07f47f37a32a84427d643a8cdcbfe5c0c97598a2bd2555d1aa8cb08e48590dbb3da7b08b1056828838c5f61e6393ba7a0abcc9f662898015ad")
	for form, wantBits := range map[Form]int{GCMByte: 511, GCMBit: 510} {
		var w bitio.Writer
		w.Uint(0b10101, 6)
		if form == GCMBit {
			w.Bool(true)
		}
		w.WriteBytes(sealed)
		if packet, bits, ok := open(&w, form, c); !ok || bits != wantBits || !bytes.Equal(packet, plain) {
			t.Errorf("form %d: %x in %d bits, %v", form, packet, bits, ok)
		}
		w.Bytes()[40] ^= 4
		if _, _, ok := open(&w, form, c); ok {
			t.Errorf("form %d: a changed bit went unnoticed", form)
		}
	}
}

// The first block is the AES-256 example of FIPS 197, and the second a block of padding.
func TestAESDropsItsPaddingAndTheAddedBit(t *testing.T) {
	key := fromHex("000102030405060708090a0b0c0d0e0f101112131415161718191a1b1c1d1e1f")
	var w bitio.Writer
	w.Uint(0b1_000000, 7)
	w.WriteBytes(fromHex("8ea2b7ca516745bfeafc49904b496089" + "9f3b7504926f8bd36e3118e903a4cd4a"))
	packet, bits, ok := open(&w, AES, newCipher(t, key))
	if !ok || bits != 127 || !bytes.Equal(packet, fromHex("00112233445566778899aabbccddeeff")) {
		t.Errorf("%x in %d bits, %v", packet, bits, ok)
	}
	key[0]++
	if _, _, ok := open(&w, AES, newCipher(t, key)); ok {
		t.Error("another key opens it")
	}
}

func TestASealedPacketOpensAtEverySize(t *testing.T) {
	c := newCipher(t, make([]byte, 32))
	for _, form := range []Form{GCMByte, GCMBit} {
		sealer, nonces := NewSealer(c, form, [32]byte{1}), map[[NonceBytes]byte]bool{}
		for size := 1; size < 80; size++ {
			var w, packet bitio.Writer
			for i := size - 1; i >= 0; i-- {
				packet.Bool(i%3 == 0)
			}
			want := bytes.Clone(packet.Bytes())
			w.Uint(0, 6)
			sealer.Seal(&w, &packet)
			nonces[sealer.nonce] = true
			data, bits, ok := open(&w, form, c)
			var got bitio.Writer
			if got.Copy(data, 0, bits); !ok || bits != size || !bytes.Equal(got.Bytes(), want) {
				t.Fatalf("form %d, %d bits: got %x in %d, want %x", form, size, data, bits, want)
			}
		}
		if len(nonces) != 79 {
			t.Errorf("form %d: %d nonces for 79 packets", form, len(nonces))
		}
	}
}
