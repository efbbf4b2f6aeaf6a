package handler

import (
	"io/fs"
	"os"
	"sync"
	"time"

	"repprof/internal/encryption"
)

// checkEvery spares connections that have no key a system call for each packet.
const checkEvery = 20 * time.Millisecond

// A Keyring holds the keys of a user's key file, and notices when the file
// changes. It is safe for concurrent use.
type Keyring struct {
	path string

	mu      sync.Mutex
	read    fs.FileInfo // the file as it was last read
	checked time.Time
	keys    []key // never changed in place
	byValue map[encryption.Key]key
	serials int
}

// A key's serial number tells it from those that a connection has already tried.
type key struct {
	*encryption.Cipher
	serial int
}

// OpenKeyring reads a key file.
func OpenKeyring(path string) (*Keyring, error) {
	k := &Keyring{path: path}
	k.read, _ = os.Stat(path) // reading it gives the better error
	if err := k.load(); err != nil {
		return nil, err
	}
	return k, nil
}

func (k *Keyring) load() error {
	values, readErr := encryption.ReadKeyFile(k.path)
	if readErr != nil && len(values) == 0 {
		return readErr
	}
	keys, byValue := make([]key, len(values)), make(map[encryption.Key]key, len(values))
	for i, value := range values {
		known, ok := k.byValue[value]
		if !ok {
			cipher, err := encryption.NewCipher(value)
			if err != nil {
				return err
			}
			k.serials++
			known = key{cipher, k.serials}
		}
		keys[i], byValue[value] = known, known
	}
	k.keys, k.byValue = keys, byValue
	return readErr
}

// current returns the keys that the file holds, and the newest serial number.
// Unless it is urgent, they may be as old as checkEvery.
func (k *Keyring) current(urgent bool) (keys []key, newest int) {
	k.mu.Lock()
	defer k.mu.Unlock()
	if !urgent && time.Since(k.checked) < checkEvery {
		return k.keys, k.serials
	}
	k.checked = time.Now()
	// A pipe can be read only once.
	now, err := os.Stat(k.path)
	if err == nil && now.Mode().IsRegular() && !unchanged(k.read, now) {
		k.read = now
		_ = k.load() // a line may be half written, and the others are kept
	}
	return k.keys, k.serials
}

func unchanged(before, now fs.FileInfo) bool {
	return before != nil && os.SameFile(before, now) && before.Size() == now.Size() && before.ModTime().Equal(now.ModTime())
}
