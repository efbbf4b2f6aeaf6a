package replay

import (
	"strconv"
	"strings"

	"repprof/decode/internal/catalog"
	"repprof/decode/span"
	"repprof/internal/bitio"
	"repprof/internal/wire"
)

// An object is an actor or a sub-object while its channel is open.
type object struct {
	span.Object
	subject *subject
}

const objectBytes = 2 * entryBytes

// A path is the last segment of an exported object's path.
type path struct {
	outer uint64
	name  string
	class *subject // once it has been used as an archetype or a class
}

func (w *walker) setPath(guid, outer uint64, name []byte) {
	name = name[:min(len(name), catalog.MaxName)]
	if known := w.paths[guid]; known == nil || known.outer != outer || known.name != string(name) {
		w.paths[guid] = &path{outer: outer, name: string(name)}
		w.held.take(entryBytes + len(name))
	}
}

func (w *walker) nameOf(guid uint64) string {
	if p := w.paths[guid]; p != nil {
		return catalog.WithoutPIE(p.name)
	}
	return ""
}

// declared returns the subject of the class that a path names, itself or by its default object.
func (w *walker) declared(p *path, actor bool) *subject {
	const maxOuters = 16
	if p.class == nil {
		full := strings.TrimPrefix(p.name, "Default__")
		for outer, n := w.paths[p.outer], 0; outer != nil && n < maxOuters; outer, n = w.paths[outer.outer], n+1 {
			full = outer.name + "." + full
		}
		p.class = w.subject(subjectKey{classPath: full, actor: actor})
	}
	return p.class
}

// instance returns the subject of an object of which the file gives only the name, or not even that.
func (w *walker) instance(ch *channel, guid uint64, owner *subject) *subject {
	key := subjectKey{name: w.nameOf(guid), actor: owner == nil}
	if owner != nil {
		key.owner = owner.displayName()
	} else {
		key.guid = guid // two levels may give one name to actors of different classes
	}
	if key.name == "" {
		key.name, key.guid = "channel "+strconv.FormatUint(uint64(ch.index), 10), guid
	}
	return w.subject(key)
}

func (w *walker) open(ch *channel, s *wire.Spawn) {
	o := &object{Object: span.Object{GUID: s.Actor, Channel: ch.index, Location: s.Location}}
	switch archetype := w.paths[s.Archetype]; {
	case archetype == nil:
		o.Name, o.subject = w.nameOf(s.Actor), w.instance(ch, s.Actor, nil)
	case strings.HasPrefix(archetype.name, "Default__"):
		o.subject = w.declared(archetype, true)
	default:
		o.subject = w.instance(ch, s.Archetype, nil)
	}
	o.Actor, o.Class = &o.Object, o.subject.class
	w.held.take(-len(ch.objects) * objectBytes)
	ch.actor, ch.objects = o, nil
}

func (w *walker) subObject(ch *channel, h *wire.BlockHeader) *object {
	o := ch.objects[h.Object]
	if o == nil {
		o = &object{Object: span.Object{GUID: h.Object, Actor: &ch.actor.Object, Channel: ch.index}}
		if class := w.paths[h.Class]; class != nil {
			o.subject = w.declared(class, false)
		} else {
			o.Name, o.subject = w.nameOf(h.Object), w.instance(ch, h.Object, ch.actor.subject)
		}
		if o.Class = o.subject.class; ch.objects == nil {
			ch.objects = map[uint64]*object{}
		}
		ch.objects[h.Object] = o
		w.held.take(objectBytes)
	}
	if h.Deleted {
		delete(ch.objects, h.Object)
		w.held.take(-objectBytes)
	}
	return o
}

func (w *walker) readActorBunch(ch *channel, h *wire.BunchHeader, told *span.Bunch, r bitio.Reader) {
	p, start := &w.p, r.Pos()
	// count puts what has been read since start down to a category.
	count := func(category span.Category) {
		if r.OK() {
			p.Overhead[category] += int32(r.Pos() - start)
			start = r.Pos()
		}
	}
	if h.HasMustBeMapped {
		w.guids = wire.ReadMustBeMapped(&r, w.guids[:0])
		count(span.Export)
	}
	var spawn wire.Spawn
	if h.Open {
		spawn.Read(&r, &w.spawn)
		if w.open(ch, &spawn); r.OK() {
			extra := w.controllerBits(r)
			r.Advance(extra)
			ch.actor.Controller = extra > 0
		}
		count(span.Spawn)
	} else if ch.actor == nil {
		w.open(ch, &spawn)
	}
	told.Actor = &ch.actor.Object
	told.Blocks = span.Range{From: int32(len(p.Blocks)), To: int32(len(p.Blocks))}
	if !w.blocksFit(r, false) {
		w.fault()
		w.giveUp(ch.actor.subject, span.ReasonBadBunch, start, r.End())
		return
	}
	for r.Left() > 0 {
		w.readBlock(ch, &r)
	}
	told.Blocks.To = int32(len(p.Blocks))
}

func (w *walker) readBlock(ch *channel, r *bitio.Reader) {
	p, start, o := &w.p, r.Pos(), ch.actor
	var h wire.BlockHeader
	if h.Read(r, &w.bunch, true); !h.IsActor {
		o = w.subObject(ch, &h)
	}
	block := span.Block{
		Object: &o.Object, Start: int32(r.Pos()), Bits: int32(h.Bits), HeaderBits: int32(r.Pos() - start),
		HasProperties: h.HasProperties, Deleted: h.Deleted, Spans: span.Range{From: int32(len(p.Spans))},
	}
	p.Overhead[span.BlockHeader] += block.HeaderBits
	if h.Bits > 0 && !w.pass.block(w, o.subject, h.HasProperties, r.Sub(h.Bits)) {
		w.fault()
	}
	block.Spans.To = int32(len(p.Spans))
	p.Blocks = append(p.Blocks, block)
}

// controllerBits returns the size of what a player controller adds to its spawn.
// Nothing says which actors are controllers, so it is the first size after which all parses.
func (w *walker) controllerBits(r bitio.Reader) int {
	for _, extra := range [...]int{
		0, wire.ControllerBits(w.file.netVersion),
		wire.ControllerBits(0), wire.ControllerBits(wire.VersionHandshakeID), wire.ControllerBits(wire.VersionConnectionID),
	} {
		rest := r
		if rest.Skip(extra); w.blocksFit(rest, true) {
			return extra
		}
	}
	return 0
}

// blocksFit reports whether r holds whole content blocks, and if asked, whole property lists in those.
func (w *walker) blocksFit(r bitio.Reader, lists bool) bool {
	for r.Left() > 0 {
		var h wire.BlockHeader
		h.Read(&r, &w.bunch, true)
		if !h.IsActor && h.Object == wire.NullGUID {
			return false
		}
		if payload := r.Sub(h.Bits); lists && h.HasProperties && h.Bits > 0 {
			if w.values = readProperties(&payload, w.values[:0]); !payload.OK() {
				return false
			}
		}
	}
	return r.Done()
}
