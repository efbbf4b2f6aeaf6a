package replication

import (
	"fmt"

	"repprof/internal/bitio"
	"repprof/internal/wire"
	"repprof/replication/schema"
)

// A Call is one RPC, as its handler sees it.
type Call struct {
	// Name is the RPC's, without its class.
	Name   string
	Object *Object
	// Conn is the caller. It is nil on a client, and for the server's own call.
	Conn *Conn

	rpc    *rpc
	params []cell
	bytes  []byte
}

// Get returns a parameter.
func (c *Call) Get(param string) Value { return c.Params().Get(param) }

// Params returns the parameters, as the members of one struct.
func (c *Call) Params() Value { return c.Object.world.view(c.rpc.shape, c.params) }

// Bytes returns what an RPC carries if the schema gives it no params, or if its one
// parameter is a struct that has a length, as a packed move is.
func (c *Call) Bytes() []byte {
	if params := c.rpc.shape.fields; len(params) == 1 && params[0].shape.hasLength() {
		return []byte(unboxed[string](c.params[0]))
	}
	return c.bytes
}

type rpc struct {
	*schema.RPC
	index      int
	shape      *shape
	row        *Cost
	handlers   []func(*Call)
	validators []func(*Call) bool
}

// A queuedCall is an unreliable multicast that waits for its object's next update.
type queuedCall struct {
	rpc    *rpc
	params *encoded
}

func (f *rpc) reliable() bool     { return f.Reliable == nil || *f.Reliable }
func (f *rpc) runsOnServer() bool { return f.To == schema.ToServer || f.To == schema.ToUnknown }

// Handle has f run for each call of "Class.RPC" that reaches this side.
func (w *world) Handle(name string, f func(*Call)) {
	w.hookRPC(name, func(r *rpc) { r.handlers = append(r.handlers, f) })
}

// Validate has f judge each call of "Class.RPC" from a client, before it is
// handled. A call that fails closes that client's connection.
func (s *Server) Validate(name string, f func(*Call) bool) {
	s.hookRPC(name, func(r *rpc) { r.validators = append(r.validators, f) })
}

func (w *world) hookRPC(name string, attach func(*rpc)) {
	w.hookMember(name, func(k *class, member string) bool {
		r := k.rpcs[member]
		if r != nil {
			attach(r)
		}
		return r != nil
	})
}

// Call calls an RPC, and reports false if that was refused. As in the engine, an
// RPC that is meant for this side runs here, and a multicast runs on the server too.
// It is reliable unless the schema says otherwise.
//
// An RPC that has no params in the schema takes one []byte, and sends it as the
// engine sends its packed moves.
func (o *Object) Call(name string, args ...any) bool {
	w, f := o.world, o.class.rpcs[name]
	if f == nil {
		misuse("%s has no RPC %q", o.Class(), name)
	}
	call := f.bind(o, args)
	if o.destroyed {
		return false
	}
	sent := true
	switch {
	case w.client != nil && f.runsOnServer():
		return w.client.call(call, call.encode())
	case w.server != nil && f.To == schema.ToMulticast:
		sent = w.server.multicast(call)
	case w.server != nil && f.To != schema.ToServer:
		return w.server.callOwner(call)
	}
	runAll(f.handlers, call)
	return sent
}

func (f *rpc) bind(o *Object, args []any) *Call {
	call := &Call{Name: f.Name, Object: o, rpc: f, params: make([]cell, f.shape.width())}
	if f.Whole {
		ok := len(args) == 1
		if ok {
			call.bytes, ok = args[0].([]byte)
		}
		if !ok {
			misuse("%s has no params in the schema, so it takes one []byte", f.Name)
		}
		return call
	}
	if len(args) != len(f.Params) {
		misuse("%s takes %d arguments, not %d", f.Name, len(f.Params), len(args))
	}
	for i, param := range f.shape.fields {
		o.world.assign(param.shape, param.cells(call.params), args[i])
	}
	return call
}

// eachParam visits what has a send bit of its own: each element of a static array.
func (c *Call) eachParam(visit func(s *shape, cells []cell)) {
	for i := range c.rpc.shape.fields {
		param := &c.rpc.shape.fields[i]
		s, cells := param.shape, param.cells(c.params)
		if s.form == static {
			s = s.elem
		}
		for n := range param.Count {
			visit(s, cells[n*s.width():][:s.width()])
		}
	}
}

func (s *shape) isBool() bool { return s.form == scalar && s.t.Kind == schema.Bool }

func (c *Call) encode() *encoded {
	w := new(encoded)
	if c.rpc.Whole {
		w.Bool(true)
		w.Packed(uint64(8 * len(c.bytes)))
		w.WriteBytes(c.bytes)
	}
	c.eachParam(func(s *shape, cells []cell) {
		if s.isBool() || w.Bool(s.form == record || s.form == packed || s.hasLength() || !isZero(cells)) {
			c.Object.world.codec.writeWhole(w, s, cells)
		}
	})
	return w
}

func (f *rpc) read(r *bitio.Reader, o *Object) (*Call, error) {
	call := &Call{Name: f.Name, Object: o, rpc: f, params: make([]cell, f.shape.width())}
	if f.Whole {
		// Its layout is not declared, so any other is no fault of the sender's.
		if r.Bool() {
			call.bytes = make([]byte, r.Length()/8)
			r.Bytes(call.bytes)
		}
		return call, nil
	}
	call.eachParam(func(s *shape, cells []cell) {
		if s.isBool() || r.Bool() {
			o.world.codec.readWhole(r, s, cells)
		}
	})
	if !r.Done() {
		return nil, fmt.Errorf("the parameters of %s do not match the schema, or pass its limits", f.row.subject())
	}
	return call, nil
}

// refused counts a call that is dropped, and returns false.
func (c *Call) refused(reason string) bool {
	c.Object.world.refuse(reason, c.rpc.row.subject())
	return false
}

func (c *Client) call(call *Call, params *encoded) bool {
	o, f := call.Object, call.rpc
	switch {
	case c.closed:
		return false
	case !o.Owned():
		return call.refused(RefusedUnowned)
	case !f.reliable() && c.conn.Saturated():
		return call.refused(RefusedSaturated)
	}
	b := c.bunch.reset(f.reliable())
	b.addField(o.class, f.index, f.row, params)
	b.endBlock(wire.BlockHeader{IsActor: o == o.actor, Object: o.guid}, false)
	_, ok := c.send(o.actor.channel.Channel, false, nil)
	return ok
}

func (s *Server) callOwner(call *Call) bool {
	c := call.Object.Conn()
	switch {
	case c == nil:
		return call.refused(RefusedUnowned)
	case c.closed:
		return false
	case !call.rpc.reliable() && c.conn.Saturated():
		return call.refused(RefusedSaturated)
	}
	return c.call(call, call.encode())
}

// call sends an RPC at once. If the client has yet to hear of the object, an
// update goes first.
func (c *Conn) call(call *Call, params *encoded) bool {
	o, f := call.Object, call.rpc
	ch := c.channelFor(o.actor)
	if ch == nil {
		return false
	}
	r := ch.introduced(o)
	if r == nil {
		ch.update(o.Conn() == c)
		if r = ch.introduced(o); r == nil {
			return call.refused(RefusedNoChannel)
		}
	}
	b := c.world.bunch.reset(f.reliable())
	b.addField(o.class, f.index, f.row, params)
	r.endBlock(b, false)
	return ch.send()
}

func (s *Server) multicast(call *Call) bool {
	o, f, params := call.Object, call.rpc, call.encode()
	standing := standingOf(o.actor)
	sent, surplus := true, false
	for _, c := range s.conns {
		if !c.playing() {
			continue
		}
		viewpoint := c.viewpoint()
		ch, relevant := c.view(o.actor.slot).channel, standing.relevantTo(c, &viewpoint)
		if f.reliable() && (relevant || ch != nil) {
			sent = c.call(call, params) && sent
		} else if relevant && ch != nil {
			surplus = !ch.queue(o, queuedCall{f, params}) || surplus
		}
	}
	if surplus {
		return call.refused(RefusedMulticast)
	}
	return sent
}

// queue reports false if the object has had its share of this multicast.
func (ch *actorChannel) queue(o *Object, call queuedCall) bool {
	r := ch.introduced(o)
	if r == nil {
		return true
	}
	same := 0
	for _, earlier := range r.queued {
		if earlier.rpc == call.rpc {
			same++
		}
	}
	if same >= o.world.settings.MulticastsPerUpdate {
		return false
	}
	r.queued, ch.dirty = append(r.queued, call), true
	return true
}
