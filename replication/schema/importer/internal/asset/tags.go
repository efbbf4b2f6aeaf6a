package asset

import (
	"math"
	"strings"
)

// A tag is one setting of an object. It is stored only where it differs from the default.
type tag struct {
	name, kind string // in lower case
	on         bool   // the value of a bool
	binary     bool   // the value of a struct is not tags
	pos, end   int64  // of the value
}

type tags []tag

func (ts tags) find(name, kind string) (tag, bool) {
	for _, t := range ts {
		if t.name == name && t.kind == kind {
			return t, true
		}
	}
	return tag{}, false
}

// flag returns a bool, or nil if it is not stored.
func (ts tags) flag(name string) *bool {
	if t, ok := ts.find(name, "boolproperty"); ok {
		return &t.on
	}
	return nil
}

// value calls read with a reader of a tag's value, if the tag is there.
func (r *reader) value(ts tags, name, kind string, read func(*reader)) {
	t, ok := ts.find(name, kind)
	if !ok || r.err != nil || t.binary && kind == "structproperty" {
		return
	}
	value := &reader{pkg: r.pkg, part: r.part, pos: t.pos, end: t.end}
	read(value)
	r.adopt(value)
}

func (r *reader) refValue(ts tags, name string) (object ref) {
	r.value(ts, name, "objectproperty", func(v *reader) { object = v.ref() })
	return object
}

func (r *reader) nameValue(ts tags, name string) (text string) {
	r.value(ts, name, "nameproperty", func(v *reader) { text = v.name() })
	return text
}

func (r *reader) floatValue(ts tags, name string) (f *float32) {
	r.value(ts, name, "floatproperty", func(v *reader) { f = new(math.Float32frombits(v.u32())) })
	return f
}

// enumValue returns an entry's name without that of its enum, or "". An entry that
// is stored as a number is looked up in entries.
func (r *reader) enumValue(ts tags, name string, entries []string) (entry string) {
	read := func(v *reader) {
		if v.end-v.pos == 1 {
			entry = entryName(entries, v.u8())
			return
		}
		entry = v.name()
		entry = entry[strings.LastIndexByte(entry, ':')+1:]
	}
	r.value(ts, name, "enumproperty", read)
	r.value(ts, name, "byteproperty", read)
	return entry
}

// structsValue calls each with the tags of every element of an array of structs.
func (r *reader) structsValue(ts tags, name string, each func(*reader, tags)) {
	r.value(ts, name, "arrayproperty", func(v *reader) {
		count := v.count(nameBytes)
		if v.pkg.version.UE5 < ue5TypeNames && count > 0 {
			v.skip(nameBytes)
			v.oldTagHeader(&tag{})
		}
		for i := 0; i < count && v.err == nil; i++ {
			each(v, v.tags())
		}
	})
}

// The bit of an extension byte that says that more follows.
const hasOverride = 0x02

// openTags opens an export, and reads the tags that its data starts with.
func (p *pkg) openTags(export ref) (*reader, tags) {
	r := p.open(export)
	if p.version.UE5 >= ue5TagExtensions {
		r.skipIf(r.u8()&hasOverride != 0, 1)
	}
	return r, r.tags()
}

// openObject is openTags for an export whose own data is read next.
func (p *pkg) openObject(export ref) (*reader, tags) {
	r, ts := p.openTags(export)
	r.skipIf(r.bool32(), guidBytes)
	return r, ts
}

// tags reads up to the closing None. It passes each value by its size.
func (r *reader) tags() (ts tags) {
	for {
		t := tag{name: r.word()}
		if r.err != nil || t.name == "none" {
			return ts
		}
		var size int32
		if r.pkg.version.UE5 >= ue5TypeNames {
			size = r.tagHeader(&t)
		} else {
			size = r.oldTagHeader(&t)
		}
		t.pos = r.pos
		r.skip(int64(size))
		t.end = r.pos
		if ts = append(ts, t); len(ts) > maxEntries {
			r.failf("the settings pass the limit of %d", maxEntries)
		}
	}
}

// tagHeader reads what follows a tag's name from 5.4 on, and returns the size of the value.
func (r *reader) tagHeader(t *tag) int32 {
	const hasIndex, hasGUID, hasExtensions, isBinary, isTrue = 0x01, 0x02, 0x04, 0x08, 0x10
	const nodeBytes = nameBytes + 4
	t.kind = r.word()
	for nodes := r.count(nodeBytes); nodes > 0 && r.err == nil; nodes-- {
		r.skip(nameBytes)
		nodes += r.count(nodeBytes)
	}
	size, flags := r.i32(), r.u8()
	t.on, t.binary = flags&isTrue != 0, flags&isBinary != 0
	r.skipIf(flags&hasIndex != 0, 4)
	r.skipIf(flags&hasGUID != 0, guidBytes)
	if flags&hasExtensions != 0 {
		r.skipTagExtensions()
	}
	return size
}

// oldTagHeader is tagHeader up to 5.3.
func (r *reader) oldTagHeader(t *tag) int32 {
	v := r.pkg.version
	t.kind = r.word()
	size := r.i32()
	r.skip(4) // the index in a static array
	switch t.kind {
	case "structproperty":
		r.skip(nameBytes + guidBytes)
	case "boolproperty":
		t.on = r.u8() != 0
	case "byteproperty", "enumproperty", "arrayproperty", "optionalproperty":
		r.skip(nameBytes)
	case "setproperty":
		r.skipIf(v.UE4 >= ue4SetAndMapTags, nameBytes)
	case "mapproperty":
		r.skipIf(v.UE4 >= ue4SetAndMapTags, 2*nameBytes)
	}
	r.skipIf(r.u8() != 0, guidBytes)
	if v.UE5 >= ue5TagExtensions {
		r.skipTagExtensions()
	}
	return size
}

func (r *reader) skipTagExtensions() { r.skipIf(r.u8()&hasOverride != 0, 5) }
