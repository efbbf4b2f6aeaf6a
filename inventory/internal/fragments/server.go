package fragments

import (
	"maps"
	"slices"
	"time"

	"repprof/inventory/internal/fragments/prediction"
	"repprof/inventory/internal/fragments/registry"
	"repprof/replication"
)

// PackSlots is the size of a player's bag.
const PackSlots = 16

// A Server holds the true state of every inventory.
type Server struct {
	// World is for reading. Execute and SetRuntime change it, and see that clients learn of it.
	World   *prediction.World
	Catalog *registry.Catalog
	// OnJoin, if set, is called when a player has got an empty pack.
	OnJoin func(c *replication.Conn, pack registry.InventoryID)

	net      *replication.Server
	stores   map[registry.InventoryID]*store
	lastID   registry.InventoryID
	players  map[*replication.Conn]*player
	revision prediction.Revision
	// What the next frame must send, in the order in which it came about.
	dirty   []*store
	owed    []*player
	replies []reply
}

// A reply is all of one player's answers of one revision.
type reply struct {
	to      *player
	answers []wireAnswer
}

type player struct {
	caller  prediction.Caller
	conn    *replication.Conn
	pack    *store
	answers []wireAnswer
}

// NewServer adds the inventory to a server. Each player who joins gets a pack.
func NewServer(net *replication.Server, c *registry.Catalog) *Server {
	s := &Server{
		World: prediction.NewWorld(), Catalog: c, net: net,
		stores: map[registry.InventoryID]*store{}, players: map[*replication.Conn]*player{},
	}
	net.OnJoin(s.join)
	net.OnLeave(s.leave)
	net.OnTick(func(time.Duration) { s.flush() })
	// No journal has more than a window of requests open.
	net.Validate(string(Pack)+"."+transact, func(c *replication.Call) bool { return len(s.players[c.Conn].answers) < prediction.Window })
	net.Handle(string(Pack)+"."+transact, s.serve)
	return s
}

// NewHost spawns an actor that every client sees, to carry shared inventories.
func (s *Server) NewHost() *replication.Object {
	host := s.net.Spawn("FragmentStore")
	host.SetPolicy(replication.Policy{AlwaysRelevant: true})
	return host
}

// Open adds an empty inventory to an actor. If a player owns the actor, only
// that player may use the inventory, and it goes when they leave.
func (s *Server) Open(host *replication.Object, class Class, slots int) registry.InventoryID {
	s.lastID++
	if err := s.World.Items.AddInventory(s.lastID, s.Catalog, slots); err != nil {
		panic(err) // a mistake in the game's code, as in package replication
	}
	s.addStore(host, class, s.lastID, slots)
	return s.lastID
}

// OpenGround lets players drop items and pick them up.
func (s *Server) OpenGround(host *replication.Object) { s.addStore(host, ground, prediction.Ground, 0) }

func (s *Server) addStore(host *replication.Object, class Class, id registry.InventoryID, slots int) {
	object := host.AddComponent(string(class), string(class))
	object.Set("InventoryID", id)
	object.Set("BagSlots", slots)
	s.stores[id] = &store{object: object, id: id, slots: slots, owner: host.Conn()}
	s.touch(id)
}

// Pack returns a player's own inventory.
func (s *Server) Pack(c *replication.Conn) registry.InventoryID { return s.players[c].pack.id }

// Execute runs a transaction of the server's own, and returns the items that it made.
func (s *Server) Execute(ops ...prediction.Op) ([]registry.Handle, error) {
	t, err := s.World.Execute(ops...)
	if err != nil {
		return nil, err
	}
	s.touchSides(ops)
	return t.Made, nil
}

// SetRuntime changes one of an item's runtime fragments.
func (s *Server) SetRuntime(h registry.Handle, f registry.Fragment) error {
	if err := s.World.Items.SetRuntime(h, f); err != nil {
		return err
	}
	s.touch(s.World.Items.InventoryOf(h))
	return nil
}

func (s *Server) join(c *replication.Conn) {
	pack := s.Open(c.Controller(), Pack, PackSlots)
	may := func(id registry.InventoryID) bool {
		st := s.stores[id]
		return st != nil && (st.owner == nil || st.owner == c)
	}
	s.players[c] = &player{caller: prediction.Caller{May: may}, conn: c, pack: s.stores[pack]}
	if s.OnJoin != nil {
		s.OnJoin(c, pack)
	}
}

func (s *Server) leave(c *replication.Conn) {
	// In order, since the order in which ids are freed decides later handles.
	for _, id := range slices.Sorted(maps.Keys(s.stores)) {
		if s.stores[id].owner == c {
			s.World.Items.RemoveInventory(id)
			delete(s.stores, id)
		}
	}
	delete(s.players, c)
}

func (s *Server) serve(call *replication.Call) {
	p, key := s.players[call.Conn], uint32(call.Get("Key").Uint64())
	var list []wireOp
	call.Get("Ops").Scan(&list)
	ops := opsFromWire(list)

	t, err := s.World.Serve(&p.caller, key, ops)
	a := wireAnswer{Key: key, Refusal: refusalCode(err)}
	if err == nil {
		a.Made = t.Made
		s.touchSides(ops)
	}
	if len(p.answers) == 0 {
		s.owed = append(s.owed, p)
	}
	p.answers = append(p.answers, a)
}

// touchSides marks both sides even if they end as they began, for the client
// waits until each has reached the revision of the answer.
func (s *Server) touchSides(ops []prediction.Op) {
	for _, op := range ops {
		s.touch(op.From)
		s.touch(op.To)
	}
}

func (s *Server) touch(id registry.InventoryID) {
	if st := s.stores[id]; st != nil && !st.dirty {
		st.dirty = true
		s.dirty = append(s.dirty, st)
	}
}

// flush closes a revision: it publishes what changed, and sets each player's answers aside.
func (s *Server) flush() {
	s.sendReplies()
	if len(s.dirty)+len(s.owed) == 0 {
		return
	}
	s.revision++
	for _, st := range s.dirty {
		if s.stores[st.id] == st {
			st.publish(s.revision, s.World.Contents(st.id))
		}
	}
	for _, p := range s.owed {
		s.replies = append(s.replies, reply{p, p.answers})
		p.answers = nil
	}
	s.dirty, s.owed = nil, nil
}

// sendReplies answers for the last revision. An RPC leaves at once and properties
// at the end of the frame, so answers wait a frame, to follow the state they speak of.
func (s *Server) sendReplies() {
	for _, r := range s.replies {
		if s.players[r.to.conn] == r.to && !r.to.pack.object.Call(answer, s.revision, r.answers) {
			r.to.conn.Close("an answer could not be sent") // its journal would wait for ever
		}
	}
	s.replies = nil
}
