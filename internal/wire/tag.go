package wire

import "repprof/internal/bitio"

// MaxTagBits is the widest that the engine's index of a tag can be.
const MaxTagBits = 16

// TagFormat is a project's settings for gameplay tags.
type TagFormat struct {
	Fast               bool
	Bits               int // of a fast tag's index; 0 if unknown
	FirstSegment       int // 0 for none
	ContainerCountBits int
}

func (f *TagFormat) segmented() bool { return f.FirstSegment > 0 && f.FirstSegment < f.Bits }

// A Tag is a gameplay tag. From net version 36 it says which form follows.
//
//	fast     1
//	dynamic  1  unless fast
//	fast:    the index; or its first segment, a more bit, and the rest; in a replay, packed
//	dynamic: a packed token, and 1 bit if that is not 0
//	else:    a name
type Tag struct {
	Fast, Dynamic bool
	Index         uint64 // or the dynamic token
	Name          Name
}

// Read overwrites t. It reports false for a fast tag of unknown width.
func (t *Tag) Read(r *bitio.Reader, d *Dialect, f *TagFormat) bool {
	if !t.readIndex(r, d, f) {
		t.Name = ReadName(r)
	}
	return !t.Fast || f.Bits > 0 || d.Replay
}

// SkipTag moves past a Tag. It reports false for a fast tag of unknown width.
func SkipTag(r *bitio.Reader, d *Dialect, f *TagFormat) bool {
	head, fast, lead := r.Peek(), f.Fast, 0
	if d.NetVersion >= VersionCustomExports {
		head, fast, lead = head>>1, head&1 != 0, 1
	}
	// The usual form is measured without being decoded.
	if fast && !d.Replay && uint(f.Bits-1) < 32 {
		bits := f.Bits
		if f.segmented() {
			bits = f.FirstSegment + 1 + (f.Bits-f.FirstSegment)&-int(head>>(f.FirstSegment&63)&1)
		}
		r.Advance(lead + bits)
		return true
	}
	var t Tag
	if !t.readIndex(r, d, f) {
		SkipName(r)
	}
	return !t.Fast || f.Bits > 0 || d.Replay
}

// readIndex reads all of a tag, or reports false if its name is still to come.
func (t *Tag) readIndex(r *bitio.Reader, d *Dialect, f *TagFormat) bool {
	*t = Tag{Fast: f.Fast}
	if d.NetVersion >= VersionCustomExports {
		t.Fast = r.Bool()
		t.Dynamic = !t.Fast && r.Bool()
	}
	switch {
	case t.Dynamic:
		if t.Index = r.Packed(); t.Index != 0 {
			r.Advance(1)
		}
	case !t.Fast:
		return false
	case d.Replay:
		t.Index = r.Packed()
	case f.segmented():
		if t.Index = r.Wide(f.FirstSegment); r.Bool() {
			t.Index |= r.Wide(f.Bits-f.FirstSegment) << f.FirstSegment
		}
	default:
		t.Index = r.Wide(f.Bits)
	}
	return true
}

// Write writes t's Index if the format is fast, and otherwise its Name.
func (t *Tag) Write(w *bitio.Writer, d *Dialect, f *TagFormat) {
	if d.NetVersion >= VersionCustomExports && !w.Bool(f.Fast) {
		w.Bool(false)
	}
	switch {
	case !f.Fast:
		WriteName(w, t.Name)
	case d.Replay:
		w.Packed(t.Index)
	case f.segmented():
		w.Uint(t.Index, f.FirstSegment)
		if rest := t.Index >> f.FirstSegment; w.Bool(rest != 0) {
			w.Uint(rest, f.Bits-f.FirstSegment)
		}
	default:
		w.Uint(t.Index, f.Bits)
	}
}

// ReadTagCount reads how many tags a container holds: a bit for none, or else the count.
func ReadTagCount(r *bitio.Reader, f *TagFormat) int {
	if r.Bool() {
		return 0
	}
	return int(r.Uint(f.ContainerCountBits))
}

// WriteTagCount starts a container. The tags are the caller's to add.
func WriteTagCount(w *bitio.Writer, f *TagFormat, count int) {
	if !w.Bool(count == 0) {
		w.Uint(uint64(count), f.ContainerCountBits)
	}
}
