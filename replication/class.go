package replication

import (
	"fmt"
	"slices"
	"strings"

	"repprof/internal/wire"
	"repprof/replication/schema"
)

// A class is a schema's class, laid out for one endpoint and bound to its hooks.
type class struct {
	*schema.Class
	shape      *shape
	properties []*property
	byCell     []*property
	byField    []member
	rpcs       map[string]*rpc
	rows       []*Cost // by cell
	arrays     []arrayPlace
	places     map[string]place // paths that have been looked up

	// The cells that the engine itself uses, or -1.
	movement, owner, remoteRole int

	onSpawn, onDestroy []func(*Object)
	// watchesRefs says that a hook must hear when a reference resolves.
	watchesRefs bool
}

type property struct {
	*field
	index      int // among the class's fields
	condition  condition
	row        *Cost // of a fast array
	firstArray int
	onRep      []func(*Object)
	onItems    []ItemCallbacks
}

// A member is one entry of the field table.
type member struct {
	property *property
	rpc      *rpc
}

// An arrayPlace is a fast array, which may be one element of a static array.
type arrayPlace struct {
	*property
	name    string
	element int
	item    *shape
}

type place struct {
	shape  *shape
	offset int
}

func (w *world) class(name string) *class {
	declared := w.settings.Schema.Class(name)
	if declared == nil {
		misuse("the schema has no class %q", name)
	}
	return w.layOut(declared)
}

func (w *world) layOut(declared *schema.Class) *class {
	if k := w.classes[declared]; k != nil {
		return k
	}
	shaper := &shaper{w.codec.format}
	shaper.format.Movement = wire.MovementFormat(declared.Movement)
	var members []*schema.Member
	for _, f := range declared.Fields {
		if f.Property != nil {
			members = append(members, f.Property)
		}
	}
	k := &class{Class: declared, shape: shaper.record(declared.Name, members), rpcs: map[string]*rpc{}, places: map[string]place{}}
	for index, f := range declared.Fields {
		if f.RPC != nil {
			k.rpcs[f.RPC.Name] = &rpc{RPC: f.RPC, index: index, shape: shaper.record(f.RPC.Name, f.RPC.Params), row: w.row(kindRPC, k.Name, f.RPC.Name)}
			k.byField = append(k.byField, member{rpc: k.rpcs[f.RPC.Name]})
		} else {
			k.byField = append(k.byField, member{property: w.addProperty(k, index)})
		}
	}
	k.movement, k.owner, k.remoteRole = k.actorCell("ReplicatedMovement"), k.actorCell("Owner"), k.actorCell("RemoteRole")
	w.classes[declared] = k
	for _, h := range w.hooks {
		k.bind(h)
	}
	return k
}

func (w *world) addProperty(k *class, index int) *property {
	f := &k.shape.fields[len(k.properties)]
	p := &property{field: f, index: index, condition: conditionOf(f.Condition), firstArray: len(k.arrays)}
	k.properties = append(k.properties, p)
	for _, handle := range k.Handles[f.offset:][:f.shape.width()] {
		k.byCell = append(k.byCell, p)
		k.rows = append(k.rows, w.row(kindProperty, k.Name, handle.Name))
	}
	if f.Type.Kind != schema.FastArray {
		return p
	}
	p.row = w.row(kindFastArray, k.Name, f.Name)
	if f.Count == 1 {
		k.arrays = append(k.arrays, arrayPlace{p, f.Name, 0, f.shape.elem})
		return p
	}
	for i := range f.Count {
		k.arrays = append(k.arrays, arrayPlace{p, fmt.Sprintf("%s[%d]", f.Name, i), i, f.shape.elem.elem})
	}
	return p
}

func (k *class) actorCell(name string) int {
	if f := k.shape.field(name); f != nil && k.Is("Actor") {
		return f.offset
	}
	return -1
}

func (k *class) place(path string) place {
	p, ok := k.places[path]
	if !ok {
		if p.shape, p.offset = k.shape.mustFind(path); p.shape.form == custom {
			misuse("%s.%s is a %s: use FastArray", k.Name, path, p.shape.name)
		}
		k.places[path] = p
	}
	return p
}

func (k *class) property(name string) *property {
	if i := slices.IndexFunc(k.properties, func(p *property) bool { return p.Name == name }); i >= 0 {
		return k.properties[i]
	}
	return nil
}

// A hook is game code that applies to a class and its subclasses.
type hook struct {
	class string
	// attach reports false if the class lacks the member.
	attach func(*class) bool
}

func (k *class) bind(h hook) {
	if k.Is(h.class) {
		h.attach(k)
	}
}

func (w *world) addHook(name string, h hook) {
	named := w.class(h.class)
	if !h.attach(named) {
		misuse("%s is not declared, or cannot take this hook", name)
	}
	w.hooks = append(w.hooks, h)
	for _, k := range w.classes {
		if k != named {
			k.bind(h)
		}
	}
}

// hookMember adds a hook on "Class.Member".
func (w *world) hookMember(name string, attach func(k *class, member string) bool) {
	className, member, _ := strings.Cut(name, ".")
	w.addHook(name, hook{className, func(k *class) bool { return attach(k, member) }})
}

// A condition is the set of audiences that a property goes to.
type condition uint8

// An audience is what a client is to an actor in one update.
type audience uint8

const (
	toOwner audience = 1 << iota
	toAutonomous
	inFirstUpdate
	audiences = 1 << iota
)

func (c condition) allows(a audience) bool { return c>>a&1 != 0 }

func conditionOf(name string) (c condition) {
	for a := range audience(audiences) {
		owner, autonomous, initial := a&toOwner != 0, a&toAutonomous != 0, a&inFirstUpdate != 0
		sent := true
		switch name {
		case "initial_only":
			sent = initial
		case "initial_or_owner":
			sent = initial || owner
		case "owner_only", "replay_or_owner":
			sent = owner
		case "skip_owner":
			sent = !owner
		case "autonomous_only":
			sent = autonomous
		case "simulated_only", "simulated_or_physics", "simulated_only_no_replay", "simulated_or_physics_no_replay":
			sent = !autonomous
		case "never", "replay_only":
			sent = false
		}
		if sent {
			c |= 1 << a
		}
	}
	return c
}
