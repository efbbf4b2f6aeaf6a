package hostport

import "testing"

func TestAddresses(t *testing.T) {
	for address, want := range map[string]struct{ listen, peer string }{
		"7777":           {"127.0.0.1:7777", "127.0.0.1:7777"},
		":7777":          {"127.0.0.1:7777", "127.0.0.1:7777"},
		"0.0.0.0:7777":   {"0.0.0.0:7777", "127.0.0.1:7777"},
		"[::]:7777":      {"[::]:7777", "[::1]:7777"},
		"192.0.2.1:7777": {"192.0.2.1:7777", "192.0.2.1:7777"},
		":0":             {"127.0.0.1:0", ""},
		"":               {},
		"192.0.2.1":      {},
		"::1":            {},
		":65536":         {},
	} {
		if got, err := Resolve(address); (err != nil) != (want.listen == "") || err == nil && got.String() != want.listen {
			t.Errorf("Resolve(%q) = %v, %v; want %q", address, got, err, want.listen)
		}
		if got, err := Peer(address); (err != nil) != (want.peer == "") || err == nil && got.String() != want.peer {
			t.Errorf("Peer(%q) = %v, %v; want %q", address, got, err, want.peer)
		}
	}
}
