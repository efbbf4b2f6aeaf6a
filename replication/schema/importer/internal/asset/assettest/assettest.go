// Package assettest writes small assets for tests, in each format that package
// asset reads. Beside what is asked for, each has things that a reader must pass
// over: a graph, bytecode, other settings, and members that do not replicate.
package assettest

import (
	"cmp"
	"encoding/binary"
	"encoding/hex"
	"slices"
	"strconv"
	"strings"
	"unicode/utf16"

	"repprof/replication/schema/importer/internal/asset"
)

// A Format is the version numbers of a file.
type Format struct{ Legacy, UE4, UE5, Core, Framework, Release int32 }

// Formats has one for each layout, by the release that saves it.
var Formats = map[string]Format{
	"4.12": {-6, 504, 0, -1, 6, -1}, "4.14": {-7, 508, 0, 1, 17, 3}, "4.15": {-7, 510, 0, 2, 22, 7},
	"4.17": {-7, 513, 0, 2, 28, 10}, "4.20": {-7, 516, 0, 2, 34, 17}, "4.23": {-7, 517, 0, 3, 35, 23},
	"4.25": {-7, 518, 0, 4, 37, 30}, "4.27": {-7, 522, 0, 4, 37, 43},
	"5.0": {-8, 522, 1004, 4, 37, 44}, "5.1 early": {-8, 522, 1006, 4, 37, 44}, "5.1": {-8, 522, 1008, 4, 37, 44},
	"5.2": {-8, 522, 1009, 4, 37, 44}, "5.4 early": {-8, 522, 1011, 4, 37, 44}, "5.4": {-8, 522, 1012, 4, 37, 44},
	"5.5": {-8, 522, 1013, 4, 37, 44}, "5.6": {-9, 522, 1017, 4, 37, 44}, "5.7": {-9, 522, 1018, 4, 37, 44},
}

// Write returns the file of that package. With nothing to declare it is a texture.
func (f Format) Write(packageName string, declares asset.File) []byte {
	w := &writer{Format: f, packageName: packageName, refs: map[string]int32{}}
	w.add(w.native("Texture2D"), 0, "Thumbnail").raw(strings.Repeat("\xee", 64))
	for _, k := range declares.Classes {
		w.class(k)
	}
	for _, s := range declares.Structs {
		w.userStruct(s)
	}
	for _, e := range declares.Enums {
		w.userEnum(e)
	}
	for _, r := range declares.Redirectors {
		e := w.add(w.native("ObjectRedirector"), 0, r.From.Name())
		e.object(nil)
		e.i32(w.ref(r.To))
	}
	if len(declares.Actors) > 0 {
		level := w.add(w.native("Level"), w.add(w.native("World"), 0, "Map").self, "PersistentLevel")
		for _, a := range declares.Actors {
			w.add(w.native("SceneComponent"), w.add(w.ref(a.Class), level.self, a.Name).self, "Root")
		}
	}
	// The tables add names, and the summary has the same size whatever it says.
	w.layOut(0)
	return w.layOut(len(w.summary(0, 0, 0)))
}

type writer struct {
	Format
	packageName string
	names       []string
	imports     []entry
	exports     []*export
	refs        map[string]int32 // of imports
}

type entry struct {
	outer int32
	label string
}

type export struct {
	buffer
	entry
	self, class, flags int32
}

func (w *writer) add(class, outer int32, name string) *export {
	e := &export{buffer: buffer{w: w}, entry: entry{outer, name}, class: class, self: int32(len(w.exports) + 1)}
	w.exports = append(w.exports, e)
	return e
}

func (w *writer) native(name string) int32 { return w.ref(asset.Path("/Script/Engine." + name)) }

func (w *writer) ref(path asset.Path) int32 {
	if path == "" {
		return 0
	}
	return w.imported(string(path), entry{w.imported(path.Package(), entry{0, path.Package()}), path.Name()})
}

func (w *writer) imported(key string, e entry) int32 {
	if w.refs[key] == 0 {
		w.imports = append(w.imports, e)
		w.refs[key] = -int32(len(w.imports))
	}
	return w.refs[key]
}

func (w *writer) layOut(start int) []byte {
	b := buffer{w: w}
	for _, name := range w.names {
		b.text(name)
		b.raw("hash")
	}
	importsAt := start + len(b.bytes)
	for _, e := range w.imports {
		b.name("/Script/CoreUObject", "Class")
		b.i32(e.outer)
		b.name(e.label)
		if w.UE4 >= 520 {
			b.name("None")
		}
		b.zerosIf(w.UE5 >= 1003, 4)
	}
	exportsAt := start + len(b.bytes)
	offset := exportsAt + len(w.exports)*len(w.exportEntry(w.exports[0], 0))
	var data []byte
	for _, e := range w.exports {
		b.bytes = append(b.bytes, w.exportEntry(e, offset+len(data))...)
		data = append(data, e.bytes...)
	}
	return slices.Concat(w.summary(start, importsAt, exportsAt), b.bytes, data)
}

func (w *writer) summary(namesAt, importsAt, exportsAt int) []byte {
	b := buffer{w: w}
	b.raw("\xc1\x83\x2a\x9e")
	b.i32(w.Legacy, 864, w.UE4)
	if w.Legacy <= -8 {
		b.i32(w.UE5)
	}
	b.i32(0)
	b.zerosIf(w.UE5 >= 1016, 24)
	b.i32(4)
	versions := []int32{7, w.Core, w.Framework, w.Release}
	for i, guid := range []string{
		"00112233445566778899aabbccddeeff", "3cc15e37fb48e406f08400b57e712a26",
		"3f74fccf8044b043df14919373201d17", "22d5549cbe4f26a846072194d082b461",
	} {
		b.bytes, _ = hex.AppendDecode(b.bytes, []byte(guid))
		b.i32(versions[i])
	}
	b.zerosIf(w.UE5 < 1016, 4)
	b.text("None")
	b.i32(0x40000, int32(len(w.names)), int32(namesAt))
	b.zerosIf(w.UE5 >= 1008, 8)
	if w.UE4 >= 516 {
		b.text("0123456789ABCDEF")
	}
	b.i32(0, 0, int32(len(w.exports)), int32(exportsAt), int32(len(w.imports)), int32(importsAt))
	return b.bytes
}

func (w *writer) exportEntry(e *export, offset int) []byte {
	b := buffer{w: w}
	b.i32(e.class, 0)
	b.zerosIf(w.UE4 >= 508, 4)
	b.i32(e.outer)
	b.name(e.label)
	b.i32(e.flags)
	for _, n := range []int{len(e.bytes), offset} {
		b.i32(int32(n))
		b.zerosIf(w.UE4 >= 511, 4)
	}
	b.i32(0, 0, 0)
	b.zerosIf(w.UE5 < 1005, 16)
	b.zerosIf(w.UE5 >= 1006, 4)
	b.i32(0, 0, 0)
	b.zerosIf(w.UE5 >= 1003, 4)
	b.zerosIf(w.UE4 >= 507, 20)
	b.zerosIf(w.UE5 >= 1010, 16)
	return b.bytes
}

type buffer struct {
	w     *writer
	bytes []byte
}

func (b *buffer) raw(s string) { b.bytes = append(b.bytes, s...) }
func (b *buffer) u8(n uint8)   { b.bytes = append(b.bytes, n) }
func (b *buffer) u16(n uint16) { b.bytes = binary.LittleEndian.AppendUint16(b.bytes, n) }
func (b *buffer) u64(n uint64) { b.bytes = binary.LittleEndian.AppendUint64(b.bytes, n) }

func (b *buffer) i32(list ...int32) {
	for _, n := range list {
		b.bytes = binary.LittleEndian.AppendUint32(b.bytes, uint32(n))
	}
}

func (b *buffer) zerosIf(present bool, n int) {
	if present {
		b.bytes = append(b.bytes, make([]byte, n)...)
	}
}

func (b *buffer) text(s string) {
	units := utf16.Encode([]rune(s + "\x00"))
	if slices.Max(units) > 0xff {
		b.i32(-int32(len(units)))
		for _, unit := range units {
			b.u16(unit)
		}
		return
	}
	b.i32(int32(len(units)))
	for _, unit := range units {
		b.u8(uint8(unit))
	}
}

// name writes names as the engine does, with a final number apart.
func (b *buffer) name(names ...string) {
	for _, name := range names {
		stem := strings.TrimRight(name, "0123456789")
		number, err := strconv.Atoi(name[len(stem):])
		if err == nil && len(stem) > 1 && stem+strconv.Itoa(number) == name && strings.HasSuffix(stem, "_") {
			name, number = stem[:len(stem)-1], number+1
		} else {
			number = 0
		}
		if !slices.Contains(b.w.names, name) {
			b.w.names = append(b.w.names, name)
		}
		b.i32(int32(slices.Index(b.w.names, name)), int32(number))
	}
}

// tag writes one setting. Its type is a kind, and then any struct, enum or element.
func (b *buffer) tag(name string, typ []string, value func(*buffer)) {
	v := buffer{w: b.w}
	value(&v)
	var on uint8
	if typ[0] == "BoolProperty" {
		on, v.bytes = v.bytes[0], nil
	}
	b.name(name, typ[0])
	if b.w.UE5 >= 1012 {
		b.i32(int32(len(typ) - 1))
		for _, inner := range typ[1:] {
			b.name(inner)
			b.i32(1)
			b.name("/Script/Engine")
			b.i32(0)
		}
		b.i32(int32(len(v.bytes)))
		b.u8(on<<4 | 0x02)
	} else {
		b.i32(int32(len(v.bytes)), 0)
		b.name(typ[1:]...)
		b.zerosIf(typ[0] == "StructProperty", 16)
		if typ[0] == "BoolProperty" {
			b.u8(on)
		}
		b.u8(1)
	}
	b.raw("a property guid.")
	b.zerosIf(b.w.UE5 == 1011, 1)
	b.bytes = append(b.bytes, v.bytes...)
}

func (b *buffer) refTag(name string, ref int32) {
	b.tag(name, []string{"ObjectProperty"}, func(v *buffer) { v.i32(ref) })
}

func (b *buffer) nameTag(name, kind, value string, enum ...string) {
	b.tag(name, append([]string{kind}, enum...), func(v *buffer) { v.name(value) })
}

func (b *buffer) boolTag(name string, on *bool) {
	if on != nil {
		b.tag(name, []string{"BoolProperty"}, func(v *buffer) { v.u8(map[bool]uint8{true: 1}[*on]) })
	}
}

// object writes what every export starts with.
func (b *buffer) object(tags func()) {
	b.zerosIf(b.w.UE5 >= 1011, 1)
	b.tag("Tooltip", []string{"StrProperty"}, func(v *buffer) { v.text("None") })
	if tags != nil {
		tags()
	}
	b.name("None")
	b.i32(0)
}

func classOfKind(kind string) string { return cmp.Or(kind, "Int") + "Property" }
