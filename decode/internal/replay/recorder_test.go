package replay

import (
	"math"
	"strconv"

	"repprof/internal/bitio"
	"repprof/internal/wire"
)

// A recorder writes replays. It spells out every version gate in plain numbers,
// and uses none of the headers of package wire, so that the two check each other.
type recorder struct {
	fileVersion, demoVersion, netVersion int
	flags                                uint64
	compressed, encrypted                bool
	// These take the less likely reading of a version that leaves two open.
	otherFloats, otherTransform, noCustomBit, noPackageVersions bool

	chunks  []*bitio.Writer
	seconds float32
	// These belong to the frame in hand.
	fields  []func(w *bitio.Writer, inBunch bool)
	objects []*wire.Export
	packets [][]byte
	groups  map[string]uint64
}

// recorderOf returns the versions that go with a net version.
func recorderOf(netVersion int) *recorder {
	c := &recorder{fileVersion: 7, demoVersion: 19, netVersion: netVersion, flags: 0xAB}
	switch {
	case netVersion < 4:
		c.fileVersion, c.demoVersion, c.flags = 1, 8, 0
	case netVersion < 13:
		c.fileVersion, c.demoVersion, c.flags = 5, 14, 0
	case netVersion < 23:
		c.fileVersion, c.demoVersion, c.flags = 6, 16, 0x0B
	}
	return c
}

type bits = *bitio.Writer

func build(write func(w bits)) bits {
	w := new(bitio.Writer)
	write(w)
	return w
}

func join(parts ...bits) bits {
	return build(func(w bits) {
		for _, part := range parts {
			w.Append(part)
		}
	})
}

func fixed(v uint64, n int) bits { return build(func(w bits) { w.Uint(v, n) }) }
func packed(v uint64) bits       { return build(func(w bits) { w.Packed(v) }) }
func sized(payload bits) bits    { return join(packed(uint64(payload.Len())), payload) }
func zeros(bytes int) bits       { return build(func(w bits) { w.WriteBytes(make([]byte, bytes)) }) }

func prop(handle uint64, value bits) bits { return join(packed(handle+1), sized(value)) }
func list(props ...bits) bits             { return join(join(props...), packed(0)) }
func checked(props ...bits) bits          { return join(fixed(0, 1), list(props...)) }

func field(handle, slots uint64, payload bits) bits {
	return join(build(func(w bits) { w.Ranged(handle, max(slots, 2)) }), sized(payload))
}

func (c *recorder) fastArray(deleted []uint64, items ...bits) bits {
	return build(func(w bits) {
		if c.netVersion >= 11 {
			w.Bool(true)
		}
		for _, n := range []int{9, 7, len(deleted), len(items)} {
			w.Int32(int32(n))
		}
		for _, id := range deleted {
			w.Uint(id, 32)
		}
		for i, item := range items {
			w.Append(join(fixed(uint64(i+1), 32), item))
		}
	})
}

// slot exports a name, and RemoteRole by its built-in index.
func (c *recorder) slot(path string, slots, handle uint64, name, cppType string) {
	if c.groups == nil {
		c.groups = map[string]uint64{}
	}
	key := path + strconv.FormatUint(slots, 10)
	number, known := c.groups[key]
	if !known {
		number = uint64(len(c.groups) + 1)
		c.groups[key] = number
	}
	c.fields = append(c.fields, func(w bits, inBunch bool) {
		flag := func(set bool) bool {
			if w.Bool(set); !inBunch {
				w.Uint(0, 7)
			}
			return set
		}
		if w.Packed(number); inBunch {
			w.Bool(!known)
		} else if known {
			w.Packed(0)
		} else {
			w.Packed(1)
		}
		if !known {
			if wire.WriteString(w, path); inBunch {
				w.Uint(slots, 32)
			} else {
				w.Packed(slots)
			}
		}
		w.Uint(1, 8)
		w.Packed(handle)
		w.Uint(uint64(checksumOf(name, cppType)), 32)
		if c.netVersion >= 10 && flag(name == "RemoteRole") {
			w.Packed(216)
			return
		}
		if wire.WriteString(w, name); c.netVersion >= 10 {
			w.Int32(0)
		} else if c.netVersion < 9 {
			wire.WriteString(w, cppType+" ")
		}
	})
}

// table returns the path of a class's table of fields.
func (c *recorder) table(classPath string) string {
	if c.netVersion < 15 {
		classPath = lastElement(classPath)
	}
	return classPath + "_ClassNetCache"
}

func (c *recorder) object(guid uint64, outer, name string) {
	c.objects = append(c.objects, &wire.Export{
		GUID: guid, HasPath: true, HasChecksum: true, Name: name, Outer: &wire.Export{GUID: guid + 1000 | 1, HasPath: true, Name: outer},
	})
}

func (c *recorder) bunch(h wire.BunchHeader, parts ...bits) bits {
	w, payload := new(bitio.Writer), join(parts...)
	if c.netVersion < 8 {
		w.Bool(false)
	}
	if w.Bool(h.Open || h.Close) {
		if w.Bool(h.Open); w.Bool(h.Close) && c.netVersion < 7 {
			w.Bool(h.CloseReason == 1)
		} else if h.Close {
			w.Ranged(uint64(h.CloseReason), 15)
		}
	}
	w.Bool(false)
	if w.Bool(h.Reliable); c.netVersion < 3 {
		w.Ranged(uint64(h.Channel), 10240)
	} else {
		w.Packed(uint64(h.Channel))
	}
	w.Bool(h.HasExports)
	w.Bool(h.HasMustBeMapped)
	if w.Bool(h.Partial) {
		if w.Bool(h.Initial); c.netVersion >= 36 && !c.noCustomBit {
			w.Bool(h.CustomDone)
		}
		w.Bool(h.Final)
	}
	switch voice := h.Name == wire.NameVoice; {
	case !h.Open && !h.Reliable:
	case c.netVersion < 6 && voice:
		w.Uint(4, 3)
	case c.netVersion < 6:
		w.Uint(2, 3)
	case voice:
		w.Append(join(fixed(1, 1), packed(256)))
	default:
		w.Append(join(fixed(1, 1), packed(102)))
	}
	w.Uint(uint64(payload.Len()), 14)
	return join(w, payload)
}

// spawn writes a dynamic actor at (1, 2, -3), with a rotation and a velocity.
func (c *recorder) spawn(actor, archetype uint64) bits {
	w := join(packed(actor), packed(archetype))
	if c.netVersion >= 5 {
		w.Packed(99)
	}
	quantized := func() {
		if w.Bool(true); c.netVersion >= 13 {
			w.Bool(true)
		}
		if c.netVersion < 23 || c.netVersion == 26 {
			w.Ranged(4, 24)
			w.Append(join(fixed(32+10, 6), fixed(32+20, 6), fixed(32-30, 6)))
		} else {
			w.Append(join(fixed(6|64, 7), fixed(10, 6), fixed(20, 6), fixed(64-30, 6)))
		}
	}
	quantized()
	w.Append(join(fixed(0b101, 3), fixed(0x4000, 16), fixed(0, 1))) // only a yaw
	w.Bool(false)
	if c.netVersion < 13 {
		quantized()
		return w
	}
	w.Uint(0b01, 2)
	for _, v := range []float64{0.1, 0.2, 0.3} {
		if c.netVersion >= 22 && !c.otherFloats {
			w.Uint(math.Float64bits(v), 64)
		} else {
			w.Uint(uint64(math.Float32bits(float32(v))), 32)
		}
	}
	return w
}

func (c *recorder) controllerExtra() bits {
	switch {
	case c.netVersion >= 43:
		return join(zeros(1), fixed(5, 32), fixed(1, 32))
	case c.netVersion >= 41:
		return join(zeros(1), fixed(5, 32))
	}
	return zeros(1)
}

func flagBit(set bool) bits { return build(func(w bits) { w.Bool(set) }) }

func actorBlock(properties bool, payload ...bits) bits {
	return join(flagBit(properties), flagBit(true), sized(join(payload...)))
}

func stableBlock(guid uint64, properties bool, payload ...bits) bits {
	return join(flagBit(properties), flagBit(false), packed(guid), flagBit(true), sized(join(payload...)))
}

func (c *recorder) dynamicBlock(guid, class uint64, payload bits) bits {
	w := join(fixed(0b01, 2), packed(guid), flagBit(false))
	if c.netVersion >= 30 {
		w.Bool(false)
	}
	if w.Packed(class); c.netVersion >= 18 {
		w.Append(join(flagBit(false), packed(2)))
	}
	return join(w, sized(payload))
}

func (c *recorder) deleteBlock(guid uint64) bits {
	if c.netVersion >= 30 {
		return join(fixed(0, 2), packed(guid), fixed(0b10, 2), fixed(1, 8))
	}
	return join(fixed(0, 2), packed(guid), fixed(0, 1), packed(0))
}

// packet adds one to the frame. The oldest replays first send their exports in bunches.
func (c *recorder) packet(bunches ...bits) {
	if c.demoVersion < 10 {
		for _, write := range c.fields {
			payload := join(flagBit(true), fixed(1, 32), build(func(w bits) { write(w, true) }))
			bunches = append([]bits{c.bunch(wire.BunchHeader{Channel: 900, HasExports: true}, payload)}, bunches...)
		}
		// Each was put in front, and a group must be defined before it is used.
		for i, j := 0, len(c.fields)-1; i < j; i, j = i+1, j-1 {
			bunches[i], bunches[j] = bunches[j], bunches[i]
		}
		objects := build(func(w bits) { wire.WriteExports(w, c.objects) })
		bunches = append([]bits{c.bunch(wire.BunchHeader{Channel: 900, HasExports: true}, objects)}, bunches...)
		c.fields, c.objects = nil, nil
	}
	c.packets = append(c.packets, join(join(bunches...), flagBit(true)).Bytes())
}

func (c *recorder) newChunk() { c.chunks = append(c.chunks, new(bitio.Writer)) }

// endFrame writes the frame in hand, with a streaming level, side data and game data.
func (c *recorder) endFrame() {
	if len(c.chunks) == 0 {
		c.newChunk()
	}
	w, streaming := c.chunks[len(c.chunks)-1], c.flags&2 != 0
	c.seconds += 0.5
	w.Int32(0)
	w.Uint(uint64(math.Float32bits(c.seconds)), 32)
	if c.demoVersion >= 10 {
		w.Packed(uint64(len(c.fields)))
		for _, write := range c.fields {
			write(w, false)
		}
		w.Packed(uint64(len(c.objects)))
		for _, o := range c.objects {
			export := build(o.Write)
			w.Append(join(fixed(uint64(export.Len()/8), 32), export))
		}
	}
	w.Packed(1)
	if wire.WriteString(w, "/Game/Cellar"); streaming {
		w.Uint(5, 64)
	} else if wire.WriteString(w, "/Game/Cellar"); c.netVersion >= 22 != c.otherTransform {
		w.Append(zeros(80))
	} else {
		w.Append(zeros(40))
	}
	w.Append(join(packed(9), packed(2), fixed(0x1ff, 16), packed(0)))
	if c.flags&8 != 0 {
		w.Append(join(fixed(3, 64), fixed(0xffffff, 24)))
	}
	for _, p := range append(c.packets, nil) {
		if streaming {
			w.Packed(1)
		}
		w.Int32(int32(len(p)))
		w.WriteBytes(p)
	}
	c.fields, c.objects, c.packets = nil, nil, nil
}

func text(s string) bits { return build(func(w bits) { wire.WriteString(w, s) }) }

func (c *recorder) demoHeader() bits {
	w := join(fixed(0x2CF5A13D, 32), fixed(uint64(c.demoVersion), 32))
	if c.demoVersion >= 19 {
		w.Append(join(fixed(2, 32), zeros(40)))
	}
	w.Append(join(fixed(0xC0FFEE, 32), fixed(uint64(c.netVersion), 32), zeros(4)))
	if c.demoVersion >= 12 {
		w.Append(zeros(16))
	}
	if c.demoVersion >= 11 {
		w.Append(join(fixed(5, 16), fixed(4, 16), fixed(1, 16), fixed(1<<31, 32), text("main")))
	} else {
		w.Append(zeros(4))
	}
	if c.demoVersion >= 17 && !c.noPackageVersions {
		w.Append(join(fixed(522, 32), fixed(1009, 32), zeros(4)))
	}
	w.Append(join(fixed(1, 32), text("/Game/Arena"), zeros(4)))
	if c.demoVersion >= 9 {
		w.Uint(c.flags, 32)
	}
	w.Append(join(fixed(1, 32), text("ranked")))
	if c.demoVersion >= 18 {
		w.Append(join(zeros(16), text("Linux"), zeros(2)))
	}
	return w
}

// file returns a .replay, with an event before the demo header and a checkpoint after each chunk.
func (c *recorder) file() []byte {
	word := func(set bool) bits { return join(flagBit(set), fixed(0, 31)) }
	chunk := func(kind uint64, body bits) bits { return join(fixed(kind, 32), fixed(uint64(body.Len()/8), 32), body) }
	w := join(fixed(0x1CA2E27F, 32), fixed(uint64(c.fileVersion), 32))
	if c.fileVersion >= 7 {
		w.Append(join(fixed(1, 32), zeros(20)))
	}
	w.Append(join(zeros(12), text("Arène"), zeros(4)))
	if c.fileVersion >= 3 {
		w.Append(zeros(8))
	}
	if c.fileVersion >= 2 {
		w.Append(word(c.compressed))
	}
	if c.fileVersion >= 6 {
		w.Append(join(word(c.encrypted), fixed(2, 32), zeros(2)))
	}
	w.Append(join(chunk(3, text("event")), chunk(0, c.demoHeader())))
	for _, frames := range c.chunks {
		head, size := join(), fixed(uint64(frames.Len()/8), 32)
		if c.fileVersion >= 4 {
			head = join(zeros(8), size)
		}
		if c.fileVersion >= 6 {
			head.Append(size)
		}
		w.Append(join(chunk(1, join(head, frames)), chunk(2, text("checkpoint")), chunk(77, join())))
	}
	return w.Bytes()
}
