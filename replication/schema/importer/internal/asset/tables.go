package asset

import (
	"errors"
	"fmt"
	"strconv"
	"strings"
)

// A pkg is an open file, with its tables.
type pkg struct {
	name    string
	input   input
	version Version
	names   []string
	imports []object
	exports []object
	paths   map[ref]Path
	inner   map[ref][]ref // exports by their outer; filled on first use
}

// A ref is null, an export counted from 1, or an import counted from -1.
type ref int32

const null ref = 0

func exportRef(index int) ref { return ref(index + 1) }

// A nameRef is an entry of the name table. A number above 0 stands for a suffix.
type nameRef struct{ index, number uint32 }

// An object is an import or an export. An import has only its name and its outer.
type object struct {
	name         nameRef
	outer, class ref
	isDefault    bool // it is the default object of its class
	offset, size int64
}

func (p *pkg) text(n nameRef) string {
	if n.number == 0 {
		return p.names[n.index]
	}
	return p.names[n.index] + "_" + strconv.FormatUint(uint64(n.number-1), 10)
}

func (p *pkg) object(r ref) *object {
	if r < 0 {
		return &p.imports[-r-1]
	}
	return &p.exports[r-1]
}

func (p *pkg) nameOf(r ref) string {
	if r == null {
		return ""
	}
	return p.text(p.object(r).name)
}

// classOf returns the class of an export, or null.
func (p *pkg) classOf(r ref) ref {
	if r <= null {
		return null
	}
	return p.object(r).class
}

// className returns the name of an export's class, in lower case.
func (p *pkg) className(r ref) string { return strings.ToLower(p.nameOf(p.classOf(r))) }

// path returns an object's package and name, or "" for null.
func (p *pkg) path(r ref) Path {
	if r == null || p.paths[r] != "" {
		return p.paths[r]
	}
	outermost := r
	for n := 0; n < maxNesting && p.object(outermost).outer != null; n++ {
		outermost = p.object(outermost).outer
	}
	packageName := p.name
	if outermost < 0 {
		packageName = p.nameOf(outermost)
	}
	if p.paths == nil {
		p.paths = map[ref]Path{}
	}
	p.paths[r] = Path(packageName + "." + p.nameOf(r))
	return p.paths[r]
}

// within returns the exports that have that outer.
func (p *pkg) within(outer ref) []ref {
	if p.inner == nil {
		p.inner = map[ref][]ref{}
		for i, e := range p.exports {
			p.inner[e.outer] = append(p.inner[e.outer], exportRef(i))
		}
	}
	return p.inner[outer]
}

// open returns a reader of an export's data.
func (p *pkg) open(export ref) *reader {
	if export <= null {
		return &reader{pkg: p, err: fmt.Errorf("object %d is needed, and is not in the file", export)}
	}
	e := p.object(export)
	return &reader{pkg: p, part: fmt.Sprintf("%.60q", p.nameOf(export)), pos: e.offset, end: e.offset + e.size}
}

// A table is where the summary says that one lies.
type table struct{ count, offset int32 }

func (r *reader) table() table { return table{r.i32(), r.i32()} }

func (p *pkg) openTable(part string, t table, entryBytes int64) (r *reader, count int) {
	r = &reader{pkg: p, part: part, end: p.input.size}
	r.skip(int64(t.offset))
	return r, r.fit(t.count, entryBytes)
}

const (
	magic      = "\xc1\x83\x2a\x9e"
	lfsPointer = "version https://git-lfs"

	packageCooked       = 0x200
	packageNoEditorData = 0x8000_0000
	objectIsDefault     = 0x10

	guidBytes, nameBytes = 16, 8
)

func (p *pkg) readTables() error {
	r := &reader{pkg: p, part: "the summary", end: p.input.size}
	start := string(r.take(int(min(r.end, int64(len(lfsPointer))))))
	switch {
	case r.err != nil:
		return r.err
	case start == lfsPointer:
		return ErrLFSPointer
	case start == "":
		return errors.New("it is empty")
	case !strings.HasPrefix(start, magic):
		return errors.New("it does not start as an asset does")
	}
	r.pos = int64(len(magic))
	if err := p.readVersion(r); err != nil {
		return err
	}
	r.skipString() // the package's name at its last save
	if r.u32()&(packageCooked|packageNoEditorData) != 0 {
		return ErrCooked
	}
	names := r.table()
	if p.version.UE5 >= ue5SoftPaths {
		r.table()
	}
	if p.version.UE4 >= ue4LocalizationID {
		r.skipString()
	}
	r.table() // gathered text
	exports, imports := r.table(), r.table()
	if r.err != nil {
		return r.err
	}
	if err := p.readNames(names); err != nil {
		return err
	}
	return p.readObjects(imports, exports)
}

func (p *pkg) readVersion(r *reader) error {
	v := Version{core: -1, framework: -1, release: -1}
	legacy := r.i32()
	r.skip(4)
	v.UE4 = r.i32()
	if legacy <= legacyUE5 {
		v.UE5 = r.i32()
	}
	r.skip(4) // the licensee's version
	switch {
	case r.err != nil:
		return r.err
	case v.UE4 == 0:
		return ErrCooked
	case legacy < legacyNewest || v.UE4 > ue4Newest || v.UE5 > ue5Newest:
		return ErrTooNew
	case legacy > legacyOldest || v.UE4 < ue4Oldest:
		return ErrTooOld
	}
	const hashBytes, headerSizeBytes = 20, 4
	if v.UE5 >= ue5SavedHash {
		r.skip(hashBytes + headerSizeBytes)
	}
	for range r.count(guidBytes + 4) {
		switch string(r.take(guidBytes)) {
		case coreGUID:
			v.core = r.i32()
		case frameworkGUID:
			v.framework = r.i32()
		case releaseGUID:
			v.release = r.i32()
		default:
			r.skip(4)
		}
	}
	if v.UE5 < ue5SavedHash {
		r.skip(headerSizeBytes)
	}
	p.version = v
	return r.err
}

func (p *pkg) readNames(t table) error {
	const hashBytes = 4
	r, count := p.openTable("the names", t, 4+hashBytes)
	p.names = make([]string, count)
	for i := 0; i < count && r.err == nil; i++ {
		p.names[i] = r.nameText()
		r.skip(hashBytes)
	}
	return r.err
}

// readObjects sizes both tables before it reads either, since each refers to the other.
func (p *pkg) readObjects(imports, exports table) error {
	const leastImport, leastExport = 28, 72
	in, importCount := p.openTable("the imports", imports, leastImport)
	out, exportCount := p.openTable("the exports", exports, leastExport)
	if in.adopt(out); in.err != nil {
		return in.err
	}
	p.imports, p.exports = make([]object, importCount), make([]object, exportCount)
	for i := 0; i < importCount && in.err == nil; i++ {
		p.imports[i] = in.importEntry()
	}
	for i := 0; i < exportCount && out.err == nil; i++ {
		p.exports[i] = out.exportEntry()
	}
	in.adopt(out)
	return in.err
}

// skipIf passes a field that only some versions have.
func (r *reader) skipIf(present bool, n int64) {
	if present {
		r.skip(n)
	}
}

func (r *reader) importEntry() object {
	v := r.pkg.version
	r.skip(2 * nameBytes) // its class, and the package of that
	o := object{outer: r.ref(), name: r.nameRef()}
	r.skipIf(v.UE4 >= ue4ImportPackage, nameBytes)
	r.skipIf(v.UE5 >= ue5Optional, 4)
	return o
}

func (r *reader) exportEntry() object {
	v := r.pkg.version
	o := object{class: r.ref()}
	r.skip(4) // super
	r.skipIf(v.UE4 >= ue4Template, 4)
	o.outer, o.name, o.isDefault = r.ref(), r.nameRef(), r.u32()&objectIsDefault != 0
	if v.UE4 >= ue4WideOffsets {
		o.size, o.offset = int64(r.u64()), int64(r.u64())
	} else {
		o.size, o.offset = int64(r.i32()), int64(r.i32())
	}
	if o.offset < 0 || o.size < 0 || o.size > r.end-o.offset {
		r.failf("an object of %d bytes at byte %d passes the file's end at %d", o.size, o.offset, r.end)
	}
	r.skip(6 * 4) // five switches and the package flags
	r.skipIf(v.UE5 < ue5NoExportGUID, guidBytes)
	r.skipIf(v.UE5 >= ue5Inherited, 4)
	r.skipIf(v.UE5 >= ue5Optional, 4)
	r.skipIf(v.UE4 >= ue4Dependencies, 5*4)
	r.skipIf(v.UE5 >= ue5ScriptOffsets, 2*8)
	return o
}
