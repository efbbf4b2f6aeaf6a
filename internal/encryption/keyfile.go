package encryption

import (
	"encoding/base64"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"os"
	"regexp"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// Limits on a key file.
const (
	MaxKeys      = 1 << 14
	maxFileBytes = 8 << 20
)

// ReadKeyFile returns the distinct keys of a file, in order. A line holds one key,
// as hex or base64, and # starts a comment. With a bad line it returns the other
// keys as well as the error. No error quotes the file.
func ReadKeyFile(path string) ([]Key, error) {
	f, err := os.Open(path)
	if err != nil {
		return nil, withoutKey(path, err)
	}
	defer f.Close()
	text, err := io.ReadAll(io.LimitReader(f, maxFileBytes+1))
	if err != nil {
		return nil, err
	}
	if len(text) > maxFileBytes {
		return nil, fmt.Errorf("%s: a key file may hold %d MiB", path, maxFileBytes>>20)
	}
	return parseKeys(path, text)
}

// hexDigits matches a key with a slip in it, too.
var hexDigits = regexp.MustCompile(`^(0[xX])?[[:xdigit:]]{32,}$`)

// withoutKey keeps a key that was given in place of a path out of the error.
func withoutKey(path string, err error) error {
	if _, isKey := parseKey(path); isKey || hexDigits.MatchString(path) {
		return errors.New("give the path of a file that holds the key, and not the key itself")
	}
	return err
}

var lineEnds = strings.NewReplacer("\r\n", "\n", "\r", "\n")

func parseKeys(name string, data []byte) (keys []Key, err error) {
	// Windows PowerShell writes UTF-16, and Notepad may lead with a byte order mark.
	text, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), data)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	seen, number := map[Key]bool{}, 0
	for line := range strings.Lines(lineEnds.Replace(string(text))) {
		number++
		line, _, _ = strings.Cut(line, "#")
		line = strings.TrimSpace(line)
		key, ok := parseKey(line)
		switch {
		case line == "" || ok && seen[key]:
		case ok && len(keys) == MaxKeys:
			return keys, fmt.Errorf("%s:%d: a key file may hold %d keys", name, number, MaxKeys)
		case ok:
			keys, seen[key] = append(keys, key), true
		case err == nil:
			err = fmt.Errorf("%s:%d: a key is 32 bytes, written as 64 hex digits or 44 characters of base64, and this line has %s", name, number, describe(line))
		}
	}
	return keys, err
}

func parseKey(text string) (key Key, ok bool) {
	var raw []byte
	var err error
	if len(text) == hex.EncodedLen(len(key)) {
		raw, err = hex.DecodeString(text)
	} else {
		raw, err = base64.RawStdEncoding.DecodeString(strings.TrimSuffix(text, "="))
	}
	if err != nil || len(raw) != len(key) {
		return key, false
	}
	return Key(raw), true
}

// describe says what is wrong with a line, without any of its text.
func describe(line string) string {
	if len(line) == 64 || len(line) == 44 {
		return "a character that does not belong"
	}
	return fmt.Sprintf("a length of %d", len(line))
}
