package replay

import (
	"strconv"
	"strings"

	"repprof/decode/span"
	"repprof/internal/bitio"
	"repprof/internal/wire"
)

// Actor implements channel.Classifier.
func (w *walker) Actor(o *span.Object, s *wire.Spawn) {
	switch archetype := w.guids.Path(s.Archetype).Name; {
	case archetype == "":
		o.Name = w.guids.Name(s.Actor)
		w.enrol(o, w.instance(o, s.Actor, nil))
	case strings.HasPrefix(archetype, "Default__"):
		w.enrol(o, w.declared(s.Archetype, true))
	default:
		w.enrol(o, w.instance(o, s.Archetype, nil))
	}
}

// SubObject implements channel.Classifier.
func (w *walker) SubObject(o *span.Object, h *wire.BlockHeader) {
	if w.guids.Path(h.Class).Name != "" {
		w.enrol(o, w.declared(h.Class, false))
		return
	}
	o.Name = w.guids.Name(h.Object)
	w.enrol(o, w.instance(o, h.Object, w.objects[o.Actor]))
}

// Plausible implements channel.Classifier. It asks for a whole property list.
func (w *walker) Plausible(h *wire.BlockHeader, payload bitio.Reader) bool {
	if h.HasProperties && h.Bits > 0 {
		w.values = readProperties(&payload, w.values[:0])
	}
	return payload.OK()
}

func (w *walker) enrol(o *span.Object, s *subject) {
	w.objects[o], o.Class = s, s.class
	if s.class == nil { // the survey is still to find it
		o.Class = w.catalog.Instance(nil, "", s.actor)
	}
}

// declared returns the subject of the class that a GUID names, itself or by its default object.
func (w *walker) declared(guid uint64, actor bool) *subject {
	name, path := w.guids.Path(guid).Name, string(w.guids.AppendPath(nil, guid))
	return w.subject(subjectKey{classPath: strings.TrimSuffix(path, name) + strings.TrimPrefix(name, "Default__"), actor: actor})
}

// instance returns the subject of an object of which the file gives only the name, or not even that.
func (w *walker) instance(o *span.Object, guid uint64, owner *subject) *subject {
	key := subjectKey{name: w.guids.Name(guid), actor: owner == nil}
	if owner != nil {
		key.owner = owner.displayName()
	} else {
		key.guid = guid // two levels may give one name to actors of different classes
	}
	if key.name == "" {
		key.name, key.guid = "channel "+strconv.FormatUint(uint64(o.Channel), 10), guid
	}
	return w.subject(key)
}
