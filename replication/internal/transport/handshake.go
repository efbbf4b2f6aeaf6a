package transport

import (
	"crypto/hmac"
	"crypto/sha1"
	"encoding/binary"
	"math"
	"math/rand/v2"
	"net/netip"
	"time"

	"repprof/internal/wire"
)

// Checksum returns the network version that both sides must have.
func Checksum(d *wire.Dialect) uint32 { return wire.Checksum("repprof", "1.0.0.0", 0, d.NetVersion, 0) }

const (
	cookieLife     = 40.0 // seconds
	secretLife     = 15.0 // seconds
	handshakeRetry = time.Second
)

func (o *Outbox) handshake(to netip.AddrPort, clientID uint8, h wire.Handshake, random *rand.Rand) {
	h.Lowest, h.Version, h.Checksum = wire.HandshakeLowest, wire.HandshakeVersion(o.Dialect.NetVersion), Checksum(o.Dialect)
	var filler [wire.MaxFiller]byte
	for i := range filler {
		filler[i] = byte(random.Uint32())
	}
	frame := wire.Frame{ClientID: clientID, Handshake: true}
	h.Write(o.begin(&frame), filler[:wire.MinFiller+random.IntN(wire.MaxFiller-wire.MinFiller+1)])
	o.Tally.Handshake += o.finish(&frame, to)
}

func (in *Inbox) handshake() (h wire.Handshake, ok bool) {
	h.Read(&in.Reader)
	return h, in.Reader.OK() && h.Version == wire.HandshakeVersion(in.Dialect.NetVersion) && !h.Restart
}

// A Listener is the server's side of the handshake. It keeps nothing for a
// client until that has proved its address.
type Listener struct {
	Secret [32]byte
	Out    *Outbox
	Random *rand.Rand
}

// A Proof is a Response whose cookie is good.
type Proof struct {
	Link
	// Issued is when the cookie was made, in seconds.
	Issued    float64
	sendCount uint8
}

// Receive answers an Initial, and returns the proof in a good Response.
func (l *Listener) Receive(now time.Duration, from netip.AddrPort, in *Inbox) (proof Proof, ok bool) {
	h, ok := in.handshake()
	if h.Version == 0 && h.Type == wire.HandshakeChallenge {
		h.Type = wire.HandshakeResponse // only its direction says so
	}
	// A timestamp must be positive, even at the first instant.
	seconds := 1 + now.Seconds()
	switch age := seconds - h.Timestamp; {
	case ok && h.Type == wire.HandshakeInitial:
		l.Out.handshake(from, in.Frame.ClientID, wire.Handshake{
			Type: wire.HandshakeChallenge, SendCount: h.SendCount,
			SecretID: int64(seconds/secretLife)%2 == 1, Timestamp: seconds, Cookie: l.cookie(seconds, from),
		}, l.Random)
	case ok && h.Type == wire.HandshakeResponse && age >= 0 && age < cookieLife:
		want := l.cookie(h.Timestamp, from)
		link := Link{Server: true, Peer: from, ClientID: in.Frame.ClientID, Cookie: want}
		return Proof{link, h.Timestamp, h.SendCount}, hmac.Equal(want[:], h.Cookie[:])
	}
	return Proof{}, false
}

// Accept sends the Ack that ends a handshake.
func (l *Listener) Accept(p Proof) {
	ack := wire.Handshake{Type: wire.HandshakeAck, SendCount: p.sendCount, SecretID: true, Timestamp: -1, Cookie: p.Cookie}
	l.Out.handshake(p.Peer, p.ClientID, ack, l.Random)
}

func (l *Listener) cookie(timestamp float64, client netip.AddrPort) wire.Cookie {
	mac := hmac.New(sha1.New, l.Secret[:])
	mac.Write(client.AppendTo(binary.LittleEndian.AppendUint64(nil, math.Float64bits(timestamp))))
	return wire.Cookie(mac.Sum(nil))
}

// A Dialer is the client's side of the handshake.
type Dialer struct {
	Server netip.AddrPort
	Out    *Outbox
	Random *rand.Rand

	message wire.Handshake // an Initial, and then the Response
	sent    uint8
	due     time.Duration
}

// Tick sends the client's latest packet, at first and then every second.
func (d *Dialer) Tick(now time.Duration) {
	if now >= d.due {
		d.message.SendCount = d.sent
		d.Out.handshake(d.Server, 0, d.message, d.Random)
		d.sent, d.due = d.sent+1, now+handshakeRetry
	}
}

// Receive answers the first Challenge, and returns the link once it is acked.
func (d *Dialer) Receive(now time.Duration, in *Inbox) (link Link, ok bool) {
	h, ok := in.handshake()
	switch challenged := d.message.Type == wire.HandshakeResponse; {
	case ok && !challenged && h.Type == wire.HandshakeChallenge:
		d.message = wire.Handshake{Type: wire.HandshakeResponse, SecretID: h.SecretID, Timestamp: h.Timestamp, Cookie: h.Cookie}
		d.due = now
		d.Tick(now)
	case ok && challenged && h.Type == wire.HandshakeAck && h.Cookie == d.message.Cookie:
		return Link{Peer: d.Server, Cookie: h.Cookie}, true
	}
	return Link{}, false
}
