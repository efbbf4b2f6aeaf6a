package wire

import "repprof/internal/bitio"

// GUIDs with a meaning of their own. Other odd ones are static, found by path,
// and even ones are dynamic, spawned at run time.
const (
	NullGUID    = 0
	DefaultGUID = 1 // no id: the path follows
)

// IsDynamic reports whether guid names an object spawned at run time.
func IsDynamic(guid uint64) bool { return guid != NullGUID && guid&1 == 0 }

const (
	exportHasPath     = 1
	exportHasChecksum = 4
	maxOuters         = 16
)

// An Export is an object reference in its long form.
//
//	GUID      packed     0 ends the reference
//	flags     8
//	outer     reference  with a path
//	name      string     with a path
//	checksum  32         with a path and a checksum
type Export struct {
	GUID                         uint64
	HasPath, NoLoad, HasChecksum bool
	Outer                        *Export // nil for none
	Name                         string
	Checksum                     uint32
}

// A PathFunc is told each segment of an exported path, outermost first. The
// name is in UTF-8, and lasts only for the call.
type PathFunc func(guid, outer uint64, name []byte)

// An ExportReader reads exports without allocating.
type ExportReader struct {
	Path PathFunc // may be nil
	// Bits is the size of the reference that Path is being told of, less any outer that has a GUID.
	Bits int
	name []byte
}

// Read reads one reference in its long form, and returns its GUID.
func (x *ExportReader) Read(r *bitio.Reader) uint64 { return x.read(r, true, 0) }

func (x *ExportReader) read(r *bitio.Reader, exporting bool, depth int) uint64 {
	start := r.Pos()
	guid := r.Packed()
	if guid == NullGUID || guid != DefaultGUID && !exporting {
		return guid
	}
	flags := r.Uint(8)
	if flags&exportHasPath == 0 {
		return guid
	}
	if depth > maxOuters || !r.OK() {
		r.Fail()
		return guid
	}
	outerStart := r.Pos()
	outer := x.read(r, exporting, depth+1)
	if outer != NullGUID {
		start += r.Pos() - outerStart
	}
	if x.Path == nil {
		SkipString(r)
	} else {
		x.name = AppendString(x.name[:0], r)
	}
	if flags&exportHasChecksum != 0 {
		r.Advance(32)
	}
	if x.Path != nil && r.OK() {
		x.Bits = r.Pos() - start
		x.Path(guid, outer, x.name)
	}
	return guid
}

// Write writes e and its outers. A nil e is the null reference.
func (e *Export) Write(w *bitio.Writer) {
	if e == nil || e.GUID == NullGUID {
		w.Packed(NullGUID)
		return
	}
	w.Packed(e.GUID)
	w.Bool(e.HasPath)
	w.Bool(e.NoLoad)
	w.Bool(e.HasChecksum)
	w.Uint(0, 5)
	if e.HasPath {
		e.Outer.Write(w)
		WriteString(w, e.Name)
		if e.HasChecksum {
			w.Uint(uint64(e.Checksum), 32)
		}
	}
}

// ExportsHeaderBits is what an export bunch holds before its references.
const ExportsHeaderBits = 1 + 32

// ReadBunch reads the exports that lead a bunch: a 0 bit, an int32 count and
// that many references.
func (x *ExportReader) ReadBunch(r *bitio.Reader) {
	fieldExports, count := r.Bool(), r.Int32()
	if fieldExports || count < 0 || int(count) > r.Left()/8 {
		r.Fail()
	}
	for ; count > 0 && r.OK(); count-- {
		x.Read(r)
	}
}

// WriteExports writes the payload of an export bunch.
func WriteExports(w *bitio.Writer, exports []*Export) {
	w.Bool(false)
	w.Int32(int32(len(exports)))
	for _, e := range exports {
		e.Write(w)
	}
}

// ReadObject reads a reference outside an export bunch. That is a packed GUID,
// which is also how one is written; only DefaultGUID has a path after it.
func ReadObject(r *bitio.Reader) uint64 {
	start := r.Pos()
	guid := r.Packed()
	if guid == DefaultGUID && r.OK() {
		var x ExportReader
		r.Seek(start, r.End())
		x.read(r, false, 0)
	}
	return guid
}

// ReadMustBeMapped appends the GUIDs that a receiver must resolve before it
// reads on: a 16-bit count, then each one packed.
func ReadMustBeMapped(r *bitio.Reader, guids []uint64) []uint64 {
	for count := r.Uint(16); count > 0 && r.OK(); count-- {
		guids = append(guids, r.Packed())
	}
	return guids
}

// WriteMustBeMapped writes at most 65,535 GUIDs.
func WriteMustBeMapped(w *bitio.Writer, guids []uint64) {
	w.Uint(uint64(len(guids)), 16)
	for _, guid := range guids {
		w.Packed(guid)
	}
}
