// Package handlertest puts datagrams through imitations of the engine's packet
// handlers. It shares no code with the decoder's side of them.
package handlertest

import (
	"bytes"
	"crypto/aes"
	"crypto/cipher"
	"encoding/binary"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"testing"

	"repprof/internal/bitio"
)

// A Handler writes to w what it makes of a packet that one end, 0 or 1, sends.
type Handler func(w, packet *bitio.Writer, end int)

// Apply puts a datagram that has session ids through handlers, the outermost first.
func Apply(datagram []byte, end int, handlers ...Handler) []byte {
	const frameBits, handshakeBit = 6, 1 << 5
	if datagram[0]&handshakeBit != 0 {
		return datagram
	}
	packet := new(bitio.Writer)
	packet.Copy(datagram, frameBits, bitio.Terminated(datagram)-frameBits)
	for i := len(handlers) - 1; i >= 0; i-- {
		inner := packet
		packet = new(bitio.Writer)
		handlers[i](packet, inner, end)
	}
	var w bitio.Writer
	w.Copy(datagram, 0, frameBits)
	w.Append(packet)
	w.Bool(true)
	return w.Bytes()
}

// Key returns the key of that number.
func Key(n int) []byte {
	return bytes.Repeat(binary.LittleEndian.AppendUint32(nil, uint32(n)+0xA5C3E100), 8)
}

// KeyFile returns the path of a new file that holds the keys of those numbers.
func KeyFile(t testing.TB, numbers ...int) string {
	path := filepath.Join(t.TempDir(), "keys.txt")
	WriteKeys(t, path, numbers...)
	return path
}

// WriteKeys replaces the keys in a file.
func WriteKeys(t testing.TB, path string, numbers ...int) {
	var text []byte
	for _, n := range numbers {
		text = fmt.Appendf(text, "%x\n", Key(n))
	}
	if err := os.WriteFile(path, text, 0o600); err != nil {
		t.Fatal(err)
	}
}

// Idle is a handler that only writes its flag, of that many bits.
func Idle(bits int) Handler {
	return func(w, packet *bitio.Writer, _ int) {
		w.Uint(0, bits)
		w.Append(packet)
	}
}

// After is first for each end's first n packets, and then is then.
func After(n int, first, then Handler) Handler {
	var sent [2]int
	return func(w, packet *bitio.Writer, end int) {
		sent[end]++
		if sent[end] <= n {
			first(w, packet, end)
		} else {
			then(w, packet, end)
		}
	}
}

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

// noise returns a seeded source of bytes.
func noise() func(n int) []byte {
	source := rand.NewChaCha8([32]byte{})
	return func(n int) []byte {
		data := make([]byte, n)
		must(source.Read(data))
		return data
	}
}

func seal(w *bitio.Writer, key int, nonce, plain []byte) {
	sealed := must(cipher.NewGCM(must(aes.NewCipher(Key(key))))).Seal(nil, nonce, plain, nil)
	w.WriteBytes(nonce)
	w.WriteBytes(sealed[len(plain):])
	w.WriteBytes(sealed[:len(plain)])
}

// GCMByte is AES-GCM as from 5.6.
func GCMByte(key int) Handler {
	random := noise()
	nonces := [2][]byte{append([]byte{0xF2}, random(11)...), append([]byte{0x31}, random(11)...)}
	return func(w, packet *bitio.Writer, end int) {
		counter := nonces[end][1:9]
		binary.LittleEndian.PutUint64(counter, binary.LittleEndian.Uint64(counter)+1)
		seal(w, key, nonces[end], packet.Bytes())
	}
}

// GCMBit is AES-GCM as before 5.6.
func GCMBit(key int) Handler {
	random := noise()
	return func(w, packet *bitio.Writer, _ int) {
		packet.Bool(true)
		w.Bool(true)
		seal(w, key, random(12), packet.Bytes())
	}
}

// AES is the handler without a tag.
func AES(key int) Handler {
	block := must(aes.NewCipher(Key(key)))
	return func(w, packet *bitio.Writer, _ int) {
		packet.Bool(true)
		padding := 16 - len(packet.Bytes())%16
		packet.Uint(0, -packet.Len()&7)
		packet.WriteBytes(bytes.Repeat([]byte{byte(padding)}, padding))
		data := packet.Bytes()
		for i := 0; i < len(data); i += 16 {
			block.Encrypt(data[i:], data[i:])
		}
		w.Bool(true)
		w.WriteBytes(data)
	}
}

// DTLS writes a record of noise.
func DTLS() Handler {
	random := noise()
	return func(w, packet *bitio.Writer, _ int) {
		size := len(packet.Bytes()) + 24
		w.Uint(0b01, 2)
		w.WriteBytes([]byte{23, 0xFE, 0xFD, 0, 1, 0, 0, 0, 0, 0, 9, byte(size >> 8), byte(size)})
		w.WriteBytes(random(size))
	}
}

// Oodle writes noise of half the size for a packet of 20 bytes or more. Its flag
// takes 1 bit or 8.
func Oodle(flagBits int) Handler {
	random := noise()
	return func(w, packet *bitio.Writer, end int) {
		size := len(packet.Bytes())
		switch {
		case size < 20:
			Idle(flagBits)(w, packet, end)
			return
		case flagBits == 1:
			w.Bool(true)
			w.Uint(uint64(size-1), 10)
		case size < 252:
			w.Uint(uint64(size), 8)
		default:
			w.WriteBytes([]byte{byte(252 + size%4), byte((size - 252) / 4)})
		}
		w.WriteBytes(random(size / 2))
	}
}
