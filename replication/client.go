package replication

import (
	"errors"
	"fmt"
	"net/netip"
	"time"

	"repprof/internal/wire"
	"repprof/replication/internal/transport"
	"repprof/replication/schema"
)

// A Client logs in to a server, and keeps a copy of what is relevant to it.
type Client struct {
	world
	peer

	dialer     transport.Dialer
	started    bool
	expected   wire.MessageID // the next step of the login
	mapName    string
	onWelcome  func(mapName string) (*schema.Schema, error)
	controller *Object

	paths     map[uint64]string // the last segment of each static path
	pathCount int               // those of components too
	events    events
	scratch   []cell
}

// NewClient returns a client that starts to connect at its first Tick.
func NewClient(settings Settings, server netip.AddrPort) *Client {
	c := &Client{expected: wire.Challenge, paths: map[uint64]string{}}
	c.client, c.peer.world = c, &c.world
	c.init(settings)
	c.dialer = transport.Dialer{Server: unmapped(server), Out: &c.outbox, Random: c.random}
	return c
}

// OnWelcome has f told the server's map, before the client joins. It may return
// the schema to go on with, at the same net version, or nil to keep the one in
// Settings. An error ends the connection.
func (c *Client) OnWelcome(f func(mapName string) (*schema.Schema, error)) { c.onWelcome = f }

// Map returns the server's map, once that is known. It may hold anything.
func (c *Client) Map() string { return c.mapName }

// Joined reports whether the player's controller has arrived.
func (c *Client) Joined() bool { return c.joined }

// Controller returns the player's controller, or nil.
func (c *Client) Controller() *Object { return c.controller }

// Pawn returns the player's pawn, or nil.
func (c *Client) Pawn() *Object { return pawnOf(c.controller) }

// Close leaves the game. The objects stay as they were.
func (c *Client) Close() { c.close("") }

// Tick runs the game's frame, and sends what is waiting.
func (c *Client) Tick(now time.Duration) {
	if c.now = now; c.closed {
		return
	}
	if !c.started {
		c.started, c.began = true, now
	}
	if c.conn == nil {
		c.dialer.Tick(now)
	}
	runAll(c.onTick, now)
	c.endFrame()
}

// Receive takes one datagram, and ignores any that is not from the server.
func (c *Client) Receive(now time.Duration, from netip.AddrPort, datagram []byte) {
	c.now = now
	if c.closed || from != c.dialer.Server || !c.inbox.Open(datagram) {
		return
	}
	switch handshake := c.inbox.Frame.Handshake; {
	case !handshake && c.conn != nil:
		c.receive(&c.inbox)
	case handshake && c.conn == nil:
		if link, ok := c.dialer.Receive(now, &c.inbox); ok {
			c.conn = transport.NewConn(now, link, c.settings.Limits, &c.outbox, clientHandler{c})
			c.hello()
		}
	}
}

func (c *Client) hello() {
	const littleEndian = 1
	m := wire.Message{ID: wire.Hello, Numbers: [3]uint64{littleEndian, uint64(transport.Checksum(&c.dialect))}}
	if c.settings.Key != nil {
		m.Strings[0] = "1" // a game's server finds the key by this token, and ours has but one
	}
	c.say(m)
}

func (c *Client) login(m *wire.Message) error {
	switch {
	case m.ID == wire.Upgrade:
		return errors.New("the server has another network version")
	case m.ID == wire.EncryptionAck && c.settings.Key != nil:
		c.conn.Encrypt()
	case m.ID != c.expected:
	case m.ID == wire.Challenge:
		c.say(textMessage(wire.Login, "0", "?Name="+c.settings.Name, "NULL"))
		c.expected = wire.Welcome
	case m.ID == wire.Welcome:
		c.mapName, c.expected = m.Strings[0], wire.Join
		return c.enter()
	}
	return nil
}

func (c *Client) enter() error {
	if c.onWelcome != nil {
		chosen, err := c.onWelcome(c.mapName)
		if err != nil || c.closed {
			return err
		}
		if chosen != nil && chosen.NetVersion != c.dialect.NetVersion {
			return fmt.Errorf("the map's schema is for net version %d, and the connection speaks %d", chosen.NetVersion, c.dialect.NetVersion)
		}
		if settings := c.settings; chosen != nil {
			settings.Schema = chosen
			c.configure(settings)
		}
	}
	c.say(wire.Message{ID: wire.Netspeed, Numbers: [3]uint64{uint64(c.settings.Limits.ClientRate)}})
	c.say(wire.Message{ID: wire.Join})
	return nil
}
