package replication

import (
	"errors"
	"fmt"
	"net/netip"
	"strings"

	"repprof/internal/bitio"
	"repprof/internal/queue"
	"repprof/internal/wire"
	"repprof/replication/internal/transport"
)

const (
	minRate  = 1800 // the least that a client's Netspeed can ask for
	maxName  = 64   // bytes of a player's name
	gameMode = "/Script/Engine.GameModeBase"
)

// A Conn is the server's side of one client.
type Conn struct {
	// Data is the game's own.
	Data any

	peer
	proof      transport.Proof
	index      int
	name       string
	expected   wire.MessageID // the next step of the login
	controller *Object

	views    []view // by actor slot
	indices  channelIndices
	exported map[*path]bool
	receipts queue.Queue[receipt]
}

// Index counts a server's connections from 0, in the order of their handshakes.
func (c *Conn) Index() int { return c.index }

// Name returns the name that the player gave. It may hold anything.
func (c *Conn) Name() string { return c.name }

// Addr returns the client's address.
func (c *Conn) Addr() netip.AddrPort { return c.proof.Peer }

// Controller returns the player's controller.
func (c *Conn) Controller() *Object { return c.controller }

// Pawn returns the pawn that the player possesses, or nil.
func (c *Conn) Pawn() *Object { return pawnOf(c.controller) }

func pawnOf(controller *Object) *Object {
	if controller == nil {
		return nil
	}
	return controller.Get("Pawn").Object()
}

// Possess gives the player a Pawn, or none, in place of the one before. The player
// owns it, and sees the world from it.
func (c *Conn) Possess(pawn *Object) {
	control := func(pawn, controller *Object, role int) {
		if pawn != nil {
			pawn.SetOwner(controller)
			pawn.Set("Controller", controller)
			pawn.Set("RemoteRole", role)
		}
	}
	control(c.Pawn(), nil, roleSimulated)
	control(pawn, c.controller, roleAutonomous)
	c.controller.Set("Pawn", pawn)
}

// Close ends the connection, and tells the client the reason if there is one.
func (c *Conn) Close(reason string) { c.close(reason) }

func (c *Conn) playing() bool { return c.joined && !c.closed }

func (c *Conn) leave() {
	c.views, c.indices, c.receipts = nil, channelIndices{}, queue.Queue[receipt]{}
	if !c.joined {
		return
	}
	runAll(c.world.server.onLeave, c)
	if pawn := c.Pawn(); pawn != nil {
		pawn.Destroy()
	}
	c.controller.Destroy()
}

func (c *Conn) login(m *wire.Message) error {
	s := c.world.server
	if m.ID == wire.Netspeed {
		c.conn.Rate = min(max(int(int32(m.Numbers[0])), minRate), s.settings.Limits.ClientRate)
		return nil
	}
	switch {
	case c.joined:
	case m.ID != c.expected:
		return fmt.Errorf("expected %v, not %v", c.expected, m.ID)
	case m.ID == wire.Hello && m.Numbers[1] != uint64(transport.Checksum(&s.dialect)):
		c.say(wire.Message{ID: wire.Upgrade, Numbers: [3]uint64{uint64(transport.Checksum(&s.dialect))}})
		return errors.New("the client has another network version")
	case m.ID == wire.Hello:
		if s.settings.Key != nil && m.Strings[0] != "" {
			c.say(wire.Message{ID: wire.EncryptionAck})
			c.conn.Encrypt()
		}
		c.say(textMessage(wire.Challenge, fmt.Sprintf("%08X", s.random.Uint32())))
		c.expected = wire.Login
	case len(s.Conns()) >= s.settings.MaxClients:
		return errors.New("the server is full")
	case m.ID == wire.Login:
		_, name, _ := strings.Cut(m.Strings[1], "?Name=")
		name, _, _ = strings.Cut(name, "?")
		c.name = strings.Clone(name[:min(len(name), maxName)])
		c.say(textMessage(wire.Welcome, s.settings.Map, gameMode))
		c.expected = wire.Join
	default:
		c.join(s)
	}
	return nil
}

func (c *Conn) join(s *Server) {
	c.joined, c.exported = true, map[*path]bool{}
	c.controller = s.Spawn(s.settings.ControllerClass)
	c.controller.player = c
	c.controller.Set("RemoteRole", roleAutonomous)
	runAll(s.onJoin, c)
}

// connHandler keeps the transport's callbacks out of the API.
type connHandler struct{ *Conn }

func (connHandler) Exports(*transport.Channel, *bitio.Reader) error {
	return errors.New("a client cannot export objects")
}

func (c connHandler) Bunch(ch *transport.Channel, h *wire.BunchHeader, r *bitio.Reader) error {
	if ch.Index == wire.ControlChannel {
		return c.readControl(h, r, c.login)
	}
	// A bunch may cross the one that closes its channel.
	channel, open := ch.User.(*actorChannel)
	if !open {
		return nil
	}
	if h.HasMustBeMapped {
		wire.ReadMustBeMapped(r, nil)
	}
	c.world.codec.room = maxBunchCells
	for r.Left() != 0 && !c.closed {
		var block wire.BlockHeader
		if block.Read(r, &c.world.dialect, false); !r.OK() || block.HasProperties {
			return fmt.Errorf("a block for %s does not parse", channel.actor.Class())
		}
		o, payload := channel.actor, r.Sub(block.Bits)
		if !block.IsActor {
			o = c.world.objects[block.Object]
		}
		if o == nil || o.actor != channel.actor {
			continue
		}
		if err := c.readCalls(&payload, o); err != nil {
			return err
		}
	}
	return nil
}

func (c *Conn) readCalls(r *bitio.Reader, o *Object) error {
	for r.Left() > 0 && !c.closed && !o.destroyed {
		m, payload := readField(r, o.class)
		if m.rpc == nil || !m.rpc.runsOnServer() {
			return fmt.Errorf("a field of %s is not a server RPC", o.Class())
		}
		if o.Conn() != c {
			c.world.refuse(RefusedUnowned, m.rpc.row.subject())
			continue
		}
		call, err := m.rpc.read(&payload, o)
		if err != nil {
			return err
		}
		call.Conn = c
		for _, valid := range m.rpc.validators {
			if !valid(call) {
				return fmt.Errorf("%s failed validation", m.rpc.row.subject())
			}
		}
		runAll(m.rpc.handlers, call)
	}
	return nil
}

// readField returns the next field of a block, which is empty if it does not parse.
func readField(r *bitio.Reader, k *class) (member, bitio.Reader) {
	index, bits := wire.ReadField(r, len(k.byField))
	if !r.OK() || index >= len(k.byField) {
		return member{}, bitio.Reader{}
	}
	return k.byField[index], r.Sub(bits)
}
