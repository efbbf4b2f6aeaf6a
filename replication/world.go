package replication

import (
	"math/rand/v2"
	"net/netip"
	"slices"
	"time"

	"repprof/internal/wire"
	"repprof/replication/internal/transport"
	"repprof/replication/schema"
)

// A world is what a server and a client have in common. One of the two is set.
type world struct {
	server *Server
	client *Client

	settings Settings
	dialect  wire.Dialect
	codec    coder
	classes  map[*schema.Class]*class
	hooks    []hook
	onTick   []func(now time.Duration)
	now      time.Duration
	random   *rand.Rand

	objects map[uint64]*Object
	assets  map[string]*Object // by path
	arrived []*Object          // in order; may hold some that are destroyed

	inbox    transport.Inbox
	outbox   transport.Outbox
	bunch    outgoing
	ledger   ledger
	refusals map[Refusal]int // by Reason and Name
}

func (w *world) init(s Settings) {
	w.objects, w.refusals, w.ledger.rows = map[uint64]*Object{}, map[Refusal]int{}, map[rowKey]*Cost{}
	w.ledger.actors = map[string]*int64{}
	w.assets = map[string]*Object{}
	w.random = rand.New(rand.NewPCG(s.Seed, 0))
	w.configure(s)
	w.inbox.Dialect, w.outbox.Dialect, w.bunch.dialect = &w.dialect, &w.dialect, &w.dialect
	if s.Key != nil {
		handler, err := transport.NewEncryption(*s.Key, s.Schema.NetVersion)
		if err != nil {
			misuse("cannot encrypt: %v", err)
		}
		w.inbox.Encryption, w.outbox.Encryption = handler, handler
	}
}

func (w *world) configure(s Settings) {
	s.check()
	w.dialect = wire.Stock(s.Schema.NetVersion)
	w.settings, w.codec, w.classes = s, newCoder(w.dialect, s.Schema.Tags, w.server != nil), map[*schema.Class]*class{}
}

// Now returns the time of the latest Tick or Receive.
func (w *world) Now() time.Duration { return w.now }

// Interval returns the length of a frame.
func (w *world) Interval() time.Duration { return time.Second / time.Duration(w.settings.TickRate) }

// Drain hands over the datagrams that are ready. Each lasts until send returns.
func (w *world) Drain(send func(to netip.AddrPort, datagram []byte)) { w.outbox.Drain(send) }

// OnTick has f run in each frame, before anything is sent.
func (w *world) OnTick(f func(now time.Duration)) { w.onTick = append(w.onTick, f) }

// Object returns the object with that ID, or nil.
func (w *world) Object(id uint64) *Object { return w.objects[id] }

// Objects returns the actors and sub-objects, oldest first.
func (w *world) Objects() []*Object {
	return slices.DeleteFunc(slices.Clone(w.arrived), (*Object).Destroyed)
}

// add makes an actor or, given its actor, a sub-object.
func (w *world) add(guid uint64, k *class, actor *Object, name string) *Object {
	o := &Object{world: w, class: k, guid: guid, name: name, actor: actor, cells: make([]cell, k.shape.width())}
	if actor == nil {
		o.actor = o
	} else {
		actor.subObjects = append(actor.subObjects, o)
	}
	for i := range k.arrays {
		o.arrays = append(o.arrays, &FastArray{object: o, place: &k.arrays[i]})
	}
	w.objects[guid], w.arrived = o, append(w.arrived, o)
	return o
}

// remove takes away an object and its sub-objects. They stay readable.
func (w *world) remove(o *Object) {
	for _, sub := range o.subObjects {
		sub.destroyed = true
		delete(w.objects, sub.guid)
	}
	o.destroyed = true
	delete(w.objects, o.guid)
	o.actor.subObjects = slices.DeleteFunc(o.actor.subObjects, func(sub *Object) bool { return sub == o })
	if len(w.arrived) > 2*len(w.objects) {
		w.arrived = slices.DeleteFunc(w.arrived, (*Object).Destroyed)
	}
}

func runAll[T any](hooks []func(T), arg T) {
	for _, f := range hooks {
		f(arg)
	}
}
