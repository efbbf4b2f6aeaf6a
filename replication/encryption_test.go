package replication_test

import (
	"bytes"
	"net/netip"
	"strings"
	"testing"
	"time"

	"repprof/internal/simnet"
	"repprof/internal/wire"
	"repprof/replication"
)

func withKey(first byte) func(*replication.Settings) {
	return func(s *replication.Settings) { s.Key = &[32]byte{first} }
}

// shows reports whether a datagram holds text, at any offset in bits.
func shows(datagram []byte, text string) bool {
	shifted := make([]byte, len(datagram)-1)
	for by := range 8 {
		for i := range shifted {
			shifted[i] = datagram[i]>>by | datagram[i+1]<<(8-by)
		}
		if bytes.Contains(shifted, []byte(text)) {
			return true
		}
	}
	return false
}

func TestAKeyHidesTheGameAndKeepsPacketsWithinTheLimit(t *testing.T) {
	speech := strings.Repeat("a secret ", 1000)
	for _, hasKey := range []bool{false, true} {
		r, shown, heard := newRig(t), false, ""
		if hasKey {
			r = newRig(t, withKey(1))
		}
		r.Tap = func(_ time.Duration, _, _ netip.AddrPort, datagram []byte) {
			shown = shown || shows(datagram, "a secret")
			check(t, "within the limit", len(datagram) <= wire.MaxPacketBytes, true)
		}
		p := r.dial(simnet.Link{Latency: 20 * time.Millisecond, Loss: 0.2})
		p.Handle("Hero.ClientSay", func(call *replication.Call) { heard = call.Get("Text").String() })
		r.Run(10 * time.Second)
		p.hero.Call("ClientSay", speech)
		r.Run(10 * time.Second)
		check(t, "heard", heard == speech, true)
		check(t, "shown on the wire", shown, !hasKey)
	}
}

func TestAnotherKeyDoesNotJoin(t *testing.T) {
	r := newRig(t, withKey(1))
	withKey(2)(&r.settings)
	p := r.dial(simnet.Link{})
	r.Run(5 * time.Second)
	check(t, "joined", p.Pawn() != nil || len(r.server.Conns()) > 0, false)
}
