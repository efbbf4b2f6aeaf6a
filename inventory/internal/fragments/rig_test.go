package fragments

import (
	"errors"
	"testing"
	"time"

	"repprof/internal/simnet"
	"repprof/inventory/internal/fragments/prediction"
	"repprof/inventory/internal/fragments/registry"
	"repprof/inventory/internal/fragments/worldtest"
	"repprof/inventory/internal/schemas"
	"repprof/replication"
)

var (
	classes = schemas.Compile(schemas.Folder + "V1/Transfers")
	badLink = simnet.Link{Latency: 200 * time.Millisecond, Loss: 0.10}
)

const settleTime = 20 * time.Second

// A rig is a server with a ground and two chests, and its clients, on virtual time.
type rig struct {
	*simnet.Network
	t       testing.TB
	server  *Server
	chests  [2]registry.InventoryID
	players []*rigPlayer
}

type rigPlayer struct {
	*Client
	net     *replication.Client
	host    *simnet.Host
	id      registry.InventoryID // of its pack
	answers map[uint32]prediction.Answer
}

func newRig(t testing.TB, seed uint64, players int, link simnet.Link) *rig {
	settings := replication.Defaults(classes)
	settings.Seed = seed
	net := replication.NewServer(settings)
	r := &rig{Network: simnet.New(seed, net), t: t, server: NewServer(net, worldtest.Goods)}
	r.server.OpenGround(r.server.NewHost())
	for i := range r.chests {
		r.chests[i] = r.server.Open(r.server.NewHost(), Chest, 12)
	}
	for range players {
		r.join(link)
	}
	return r
}

func (r *rig) join(link simnet.Link) *rigPlayer {
	r.t.Helper()
	p := &rigPlayer{net: replication.NewClient(replication.Defaults(classes), simnet.ServerAddr), answers: map[uint32]prediction.Answer{}}
	p.Client = NewClient(p.net, worldtest.Goods)
	p.OnAnswer = func(a prediction.Answer) { p.answers[a.Key] = a }
	p.OnFault = func(err error) { r.t.Error(err) }
	p.host = r.Join(p.net, link)
	if !r.RunUntil(time.Minute, func() (ok bool) { p.id, ok = p.Pack(); return ok }) {
		r.t.Fatalf("a client got no pack; joined: %t; closed for %q", p.net.Joined(), p.net.Reason())
	}
	r.players = append(r.players, p)
	return p
}

// put has the server make a stack, in an inventory's bag or in one of its items.
func (r *rig) put(to registry.InventoryID, in registry.Handle, def registry.DefinitionID, quantity int) registry.Handle {
	r.t.Helper()
	made, err := r.server.Execute(addOp(to, in, registry.NewSnapshot(worldtest.Goods.Definition(def), quantity)))
	worldtest.Must(r.t, err)
	return made[0]
}

func addOp(to registry.InventoryID, in registry.Handle, s registry.Snapshot) prediction.Op {
	return prediction.Op{Kind: prediction.Add, From: to, To: to, Target: in, Slot: registry.AnySlot, Snapshot: s}
}

func (r *rig) request(p *rigPlayer, ops ...prediction.Op) uint32 {
	r.t.Helper()
	key, err := p.Request(ops...)
	worldtest.Must(r.t, err)
	return key
}

// seenBy lists what the players see between them: the ground, the chests and their packs.
func (r *rig) seenBy(players ...*rigPlayer) []registry.InventoryID {
	ids := []registry.InventoryID{prediction.Ground, r.chests[0], r.chests[1]}
	for _, p := range players {
		ids = append(ids, p.id)
	}
	return ids
}

// settle runs until every client has no prediction open and equals the server.
func (r *rig) settle() {
	r.t.Helper()
	if !r.RunUntil(settleTime, func() bool { return r.difference() == nil }) {
		r.t.Fatal(r.difference())
	}
}

func (r *rig) difference() error {
	for _, p := range r.players {
		if p.Pending() > 0 || len(p.Inventories()) != len(r.chests)+1 || !p.SeesGround() {
			return errors.New("a client has predictions open, or sees other inventories than it should")
		}
		if got, want := worldtest.Describe(p.World, r.seenBy(p)...), worldtest.Describe(r.server.World, r.seenBy(p)...); got != want {
			return errors.New("a client has\n" + got + "and the server\n" + want)
		}
	}
	return nil
}

// sent returns the bits that the server has spent on the inventories' two arrays.
func (r *rig) sent() (bits int64) {
	for _, cost := range r.server.net.Count().Costs {
		if cost.Kind == "fast_array" {
			bits += cost.Bits
		}
	}
	return bits
}
