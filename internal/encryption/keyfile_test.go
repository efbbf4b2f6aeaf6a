package encryption

import (
	"fmt"
	"slices"
	"strings"
	"testing"
)

const (
	hexKey    = "000102030405060708090a0b0c0d0e0f101112131415161718191a1b1c1d1e1f"
	base64Key = "AAECAwQFBgcICQoLDA0ODxAREhMUFRYXGBkaGxwdHh8="
)

func TestAKeyFileAsPeopleSaveIt(t *testing.T) {
	want := []Key{Key(fromHex(hexKey))}
	utf16 := []byte("\xff\xfe")
	for _, c := range []byte(hexKey + "\r\n") {
		utf16 = append(utf16, c, 0)
	}
	for _, text := range []string{
		hexKey, strings.ToUpper(hexKey) + "\n", base64Key, strings.TrimSuffix(base64Key, "="),
		"\ufeff# match 7\r\n\r\n  " + hexKey + "\t# the debug key\r\n",
		hexKey + "\n" + base64Key, string(utf16),
	} {
		if keys, err := parseKeys("keys.txt", []byte(text)); err != nil || !slices.Equal(keys, want) {
			t.Errorf("%q: %d keys, %v", text, len(keys), err)
		}
	}
}

func TestAnErrorGivesTheLineAndNoneOfTheKey(t *testing.T) {
	for line, want := range map[string]string{
		hexKey[:62]:       "has a length of 62",
		hexKey + "20":     "has a length of 66",
		hexKey[:63] + "g": "has a character that does not belong",
	} {
		keys, err := parseKeys("keys.txt", []byte("#\n"+line+"\n"+base64Key))
		if err == nil || !strings.HasPrefix(err.Error(), "keys.txt:2: ") || !strings.HasSuffix(err.Error(), want) || strings.Contains(err.Error(), "0a0b") {
			t.Errorf("got %v, want an error that ends in %q", err, want)
		}
		if len(keys) != 1 {
			t.Errorf("%d keys were kept of the other lines", len(keys))
		}
	}
}

func TestAKeyInPlaceOfThePathIsNotRepeated(t *testing.T) {
	for _, path := range []string{hexKey, base64Key, "0x" + hexKey, hexKey[:63]} {
		if _, err := ReadKeyFile(path); err == nil || strings.Contains(err.Error(), path[8:16]) {
			t.Errorf("got %v", err)
		}
	}
	if _, err := ReadKeyFile("absent.txt"); err == nil || !strings.Contains(err.Error(), "absent.txt") {
		t.Errorf("got %v", err)
	}
}

func TestTooManyKeys(t *testing.T) {
	var text []byte
	for i := range MaxKeys + 1 {
		text = fmt.Appendf(text, "%064x\n", i)
	}
	if _, err := parseKeys("keys.txt", text); err == nil || err.Error() != "keys.txt:16385: a key file may hold 16384 keys" {
		t.Errorf("got %v", err)
	}
}

func FuzzKeyFile(f *testing.F) {
	f.Add([]byte(hexKey + " # one\r\n" + base64Key + "\nshort"))
	f.Fuzz(func(t *testing.T, text []byte) {
		keys, _ := parseKeys("keys.txt", text)
		if len(keys)*len(strings.TrimSuffix(base64Key, "=")) > len(text) {
			t.Errorf("%d keys in %d bytes", len(keys), len(text))
		}
	})
}
