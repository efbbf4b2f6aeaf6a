package replication

import (
	"encoding/binary"
	"net/netip"
	"slices"
	"time"

	"repprof/replication/internal/transport"
)

// maxLogins is how many connections a server keeps beyond MaxClients, so that it
// can tell them that it is full.
const maxLogins = 64

// A Server owns the game's objects, and replicates them to its clients.
type Server struct {
	world

	listener transport.Listener
	conns    []*Conn
	byAddr   map[netip.AddrPort]*Conn
	accepted int
	closed   bool

	onJoin, onLeave []func(*Conn)

	lastGUID  uint64
	paths     pathTable
	actors    []*Object // by slot; nil where one is free
	freeSlots []int
	frame     frame
}

// NewServer returns a server with no actors.
func NewServer(settings Settings) *Server {
	s := &Server{byAddr: map[netip.AddrPort]*Conn{}}
	s.server = s
	s.init(settings)
	if !s.class(settings.ControllerClass).Is("PlayerController") {
		misuse("ControllerClass %s is not a PlayerController", settings.ControllerClass)
	}
	s.listener = transport.Listener{Out: &s.outbox, Random: s.random}
	binary.LittleEndian.PutUint64(s.listener.Secret[:], settings.Seed)
	s.paths.init(settings.Map)
	return s
}

// OnJoin has f run when a client has logged in and has its controller.
func (s *Server) OnJoin(f func(*Conn)) { s.onJoin = append(s.onJoin, f) }

// OnLeave has f run when a client that joined is gone, just before its controller
// and pawn are destroyed.
func (s *Server) OnLeave(f func(*Conn)) { s.onLeave = append(s.onLeave, f) }

// Conns returns the clients that have joined and are still there, oldest first.
func (s *Server) Conns() []*Conn {
	return slices.DeleteFunc(slices.Clone(s.conns), func(c *Conn) bool { return !c.playing() })
}

// Spawn makes an actor.
func (s *Server) Spawn(class string) *Object {
	k := s.class(class)
	if !k.Is("Actor") {
		misuse("%s is not an Actor", class)
	}
	o := s.create(k, nil, "")
	o.Set("Role", roleAuthority)
	o.Set("RemoteRole", roleSimulated)
	o.SetPolicy(Policy{OwnerOnly: k.Is("Controller")})
	if n := len(s.freeSlots); n > 0 {
		o.slot, s.freeSlots = s.freeSlots[n-1], s.freeSlots[:n-1]
		s.actors[o.slot] = o
	} else {
		o.slot, s.actors = len(s.actors), append(s.actors, o)
	}
	return o
}

func (s *Server) create(k *class, actor *Object, name string) *Object {
	if actor != nil && actor.destroyed {
		misuse("that %s is destroyed", actor.Class())
	}
	s.lastGUID += 2
	o := s.add(s.lastGUID, k, actor, name)
	o.actor.version++
	return o
}

// release closes the channels of an actor that is destroyed.
func (s *Server) release(actor *Object) {
	for _, c := range s.conns {
		c.dropActor(actor)
	}
	s.actors[actor.slot], s.freeSlots = nil, append(s.freeSlots, actor.slot)
}

// Receive takes one datagram. At worst, it costs the sender its connection.
func (s *Server) Receive(now time.Duration, from netip.AddrPort, datagram []byte) {
	s.now = now
	if s.closed || !s.inbox.Open(datagram) {
		return
	}
	c := s.byAddr[from]
	if s.inbox.Frame.Handshake {
		if proof, ok := s.listener.Receive(now, from, &s.inbox); ok {
			s.accept(proof, c)
		}
	} else if c != nil {
		if c.receive(&s.inbox); c.closed {
			s.sweep()
		}
	}
}

// accept starts a connection. The address may have one already: then either the
// Ack was lost, or the client has started again.
func (s *Server) accept(proof transport.Proof, old *Conn) {
	switch {
	case old != nil && old.proof.Cookie == proof.Cookie:
		s.listener.Accept(proof)
		return
	case old != nil && old.proof.Issued >= proof.Issued:
		return
	case old != nil:
		old.end()
		s.sweep()
	}
	if len(s.conns) >= s.settings.MaxClients+maxLogins || s.closed {
		return
	}
	c := &Conn{peer: peer{world: &s.world, began: s.now}, proof: proof, index: s.accepted}
	c.conn = transport.NewConn(s.now, proof.Link, s.settings.Limits, &s.outbox, connHandler{c})
	s.conns, s.byAddr[proof.Peer] = append(s.conns, c), c
	s.accepted++
	s.listener.Accept(proof)
}

// Tick runs the game's frame, and then replicates.
func (s *Server) Tick(now time.Duration) {
	if s.now = now; s.closed {
		return
	}
	runAll(s.onTick, now)
	s.sweep()
	s.frame.gather(s)
	for _, c := range s.conns {
		if c.playing() {
			c.replicate(&s.frame)
		}
		c.endFrame()
	}
	s.sweep()
}

// sweep lets go of closed connections. They close in the middle of other work,
// where game code must not run.
func (s *Server) sweep() {
	for {
		i := slices.IndexFunc(s.conns, func(c *Conn) bool { return c.closed })
		if i < 0 {
			return
		}
		c := s.conns[i]
		s.conns = slices.Delete(s.conns, i, i+1)
		delete(s.byAddr, c.proof.Peer)
		c.leave()
	}
}

// Close ends every connection.
func (s *Server) Close() {
	s.closed = true
	for _, c := range s.conns {
		c.close("")
	}
	s.sweep()
}

// Closed reports whether Close was called.
func (s *Server) Closed() bool { return s.closed }
