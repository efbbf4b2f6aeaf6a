package content

import (
	"cmp"
	"fmt"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"repprof/decode/span"
	"repprof/internal/bitio"
	"repprof/internal/bittest"
	"repprof/internal/codec"
	"repprof/internal/engine"
	"repprof/replication/schema"
)

// A vector is one value of testdata/types.txt, with its short names written out.
type vector struct{ typ, text string }

var (
	shortName  = regexp.MustCompile(`\$\w+`)
	memberName = regexp.MustCompile(`^ *[A-Za-z]\w*( |$)`)
)

func vectorsOf(t *testing.T, release engine.Version) (vectors []vector) {
	file, err := os.ReadFile("testdata/types.txt")
	if err != nil {
		t.Fatal(err)
	}
	short := map[string]string{}
	for line := range strings.Lines(strings.ReplaceAll(string(file), "\n  ", " ")) {
		head, text, found := strings.Cut(strings.TrimSpace(line), "=")
		if !found || line[0] == '#' {
			continue
		}
		name, releases, _ := strings.Cut(strings.TrimSpace(head), " ")
		since, until, isRange := strings.Cut(releases, "-")
		if !isRange {
			until = since
		}
		if !release.AtLeast(engine.Parse(since)) || !cmp.Or(engine.Parse(until), release).AtLeast(release) {
			continue
		}
		text = shortName.ReplaceAllStringFunc(text, func(name string) string { return cmp.Or(short[name], name) })
		if name[0] == '$' {
			short[name] = text
		} else {
			vectors = append(vectors, vector{name, text})
		}
	}
	return vectors
}

// parts returns all the bits, and the outline of the members if the vector names them.
func (v vector) parts() (fields, members string) {
	for part := range strings.SplitSeq(v.text, ";") {
		name := memberName.FindString(part)
		fields += " " + part[len(name):]
		if name != "" {
			_, n := bittest.Layout(part[len(name):])
			members += fmt.Sprintf(" .%s:%d", strings.TrimSpace(name), n)
		}
	}
	return fields, members
}

func TestEngineTypesInEveryRelease(t *testing.T) {
	for _, release := range engine.Releases() {
		vectors := vectorsOf(t, release.Version)
		game := fmt.Sprintf("engine: %q\ntags: {fast: true, bits: 9}\ndefaults: {max_items: 4, max_length: 40}\n", release) +
			"enums: {EByte: 4, EClass: {max: 4, class: true}}\nclasses: {C: {}}\nstructs:\n"
		for i, v := range vectors {
			game += fmt.Sprintf("  V%d: {net_serialize: true, members: [{name: V, type: %q, max_bits: 9000}]}\n", i, v.typ)
		}
		in := compileGame(t, game)
		sizes := map[string]schema.Size{}
		for _, size := range in.Sizes() {
			sizes[size.Name] = size
		}
		for i, v := range vectors {
			holder := fmt.Sprint("V", i)
			for _, fault := range checkVector(in, in.Struct(holder).Members[0].Type, sizes[holder], v) {
				t.Errorf("%s in %s: %s", v.typ, release, fault)
			}
		}
		for _, s := range in.Structs {
			has := func(v vector) bool { return strings.EqualFold(v.typ, s.Name) }
			if s.Stock && s.NetSerialize && !slices.ContainsFunc(vectors, has) {
				t.Errorf("%s has no vector for %s", s.Name, release)
			}
		}
	}
}

// checkVector holds the decoder, the codec and the declared size to one value.
func checkVector(in *schema.Schema, typ *schema.Type, size schema.Size, v vector) (faults []string) {
	failf := func(format string, args ...any) { faults = append(faults, fmt.Sprintf(format, args...)) }
	fields, members := v.parts()
	data, bits := bittest.Layout(fields)
	data = append(data, make([]byte, bitio.Slack)...)

	d := newReader()
	d.l = newLayout(in, in.Class("C"), nil, trialRows{})
	n := newNode(&span.Row{Name: "V"}, typ)
	decode := func(r *bitio.Reader, _ *codec.Format) bool {
		d.r, d.spans = *r, d.spans[:0]
		o := d.whole(n, 0, span.Top, 0)
		*r = d.r
		return o != stopped
	}
	format := d.l.format
	format.StructOf = func(guid uint64) *codec.Codec { return codec.Of(in.Struct(typeNames[guid])) }
	r := bitio.NewReader(data, bits)
	for name, read := range map[string]func(*bitio.Reader, *codec.Format) bool{"Measure": n.codec.Measure, "Verify": n.codec.Verify, "the decoder": decode} {
		r.Seek(0, bits)
		if !read(r, &format) || !r.Done() {
			failf("%s ends at bit %d of %d", name, r.Pos(), bits)
			continue
		}
		for cut := range bits {
			r.Seek(0, cut)
			read(r, &format)
			if r.OK() {
				failf("%s reads it though cut to %d of %d bits", name, cut, bits)
				break
			}
		}
	}
	r.Seek(0, bits)
	decode(r, nil)
	got, want := outline(d.spans, 1), fmt.Sprintf("V:%d%s", bits, members)
	if members != "" && got != want {
		failf("\n got %s\nwant %s", got, want)
	}
	if int64(bits) < size.MinBits || size.Unbounded == "" && int64(bits) > size.MaxBits {
		failf("its %d bits are outside the declared %d to %d", bits, size.MinBits, size.MaxBits)
	}
	return faults
}
