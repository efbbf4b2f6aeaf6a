package codec_test

import (
	"math"
	"math/rand/v2"
	"reflect"
	"testing"

	"repprof/internal/bitio"
	"repprof/internal/bittest"
	"repprof/internal/codec"
	"repprof/internal/wire"
	"repprof/replication/schema"
)

func format(netVersion int) *codec.Format {
	return &codec.Format{
		Dialect:  wire.Stock(netVersion),
		Tags:     wire.TagFormat{Fast: true, Bits: 2, ContainerCountBits: 6},
		Movement: wire.MovementFormat{LocationScale: 100, VelocityScale: 1},
		TagNames: []string{"A", "A.B"}, TagIndex: map[string]int{"A": 0, "A.B": 1},
	}
}

func compile(t testing.TB, netVersion int, text string) *schema.Schema {
	t.Helper()
	set, err := schema.Parse("test.yaml", []byte(text))
	if err != nil {
		t.Fatal(err)
	}
	s, err := set.Compile(netVersion)
	if err != nil {
		t.Fatal(err)
	}
	return s
}

func codecOf(t testing.TB, netVersion int, name string) *codec.Codec {
	t.Helper()
	return codec.Of(compile(t, netVersion, `classes: {C: {properties: [{name: P, type: "`+name+`"}]}}`).Class("C").Properties[0].Type)
}

func reader(fields string) *bitio.Reader { return bitio.NewReader(bittest.Layout(fields)) }

func TestTheColumnsOfEachRowAgree(t *testing.T) {
	for name, value := range map[string]codec.Value{
		"bool": {N: 1}, "bool32": {N: 1}, "int16": {N: math.MaxUint64 - 4}, "uint64": {N: math.MaxUint64}, "bits(70)": {N: 9},
		"float": {N: math.Float64bits(-1.5)}, "real": {N: math.Float64bits(0.25)}, "int(5)": {N: 4}, "packed": {N: 300}, "object": {N: 1 << 20},
		"ENetRole": {N: 3}, "instanced": {},
		"string": {X: "hé"}, "name": {X: "Bone_12"}, "text": {X: "Hello"}, "UniqueNetId": {X: "id"},
		"GameplayTag": {X: "A.B"}, "GameplayTagContainer": {X: []string{"A.B", "A"}},
		"Vector": {X: wire.Vector{1.5, -2, 3}}, "Vector_NetQuantize": {X: wire.Vector{5, -4096, 0}}, "Vector_NetQuantize100": {X: wire.Vector{0.25, 0, 64}},
		"Vector_NetQuantizeNormal": {X: wire.Vector{0, -1, 0}}, "Rotator": {X: wire.Rotator{0, 90, 180}},
		"RepMovement": {X: wire.RepMovement{Location: wire.Vector{1.25, 2, 3}, Rotation: wire.Rotator{0, 90, 0}}},
	} {
		for _, netVersion := range []int{14, 26, 43} {
			c, f := codecOf(t, netVersion, name), format(netVersion)
			var w bitio.Writer
			if !c.Write(&w, f, value) {
				t.Fatalf("%s cannot be written", name)
			}
			r := bitio.NewReader(w.Bytes(), w.Len())
			got, known := c.Read(r, f)
			if !known || !r.Done() || !reflect.DeepEqual(got, value) {
				t.Errorf("%s at %d: read %v with %d bits left, want %v", name, netVersion, got, r.Left(), value)
			}
			for _, measure := range []func(*bitio.Reader, *codec.Format) bool{c.Measure, c.Verify} {
				r.Seek(0, w.Len())
				if !measure(r, f) || !r.Done() {
					t.Errorf("%s at %d: measured with %d bits left", name, netVersion, r.Left())
				}
			}
			e := c.Bound(f, &codec.Limits{MaxLength: 8})
			if n := int64(w.Len()); n < e.Least || n > e.Most {
				t.Errorf("%s at %d: %d bits are outside %+v", name, netVersion, n, e)
			}
		}
	}
}

func TestNetVersion26HasTheMathOf21(t *testing.T) {
	for name, fields := range map[string]string{
		"real": "f:1", "Vector": "f:1 f:2 f:3", "Vector_NetQuantize": "4:2 0 4:13 4:5 4:8",
		"RepMovement": "00 4:0 0 2:2 2:2 2:2 000 4:0 0 2:2 2:2 2:2",
	} {
		r := reader(fields)
		if !codecOf(t, 26, name).Measure(r, format(26)) || !r.Done() {
			t.Errorf("%s leaves %d bits", name, r.Left())
		}
	}
}

func TestDescriptions(t *testing.T) {
	const text = "32:0 8:0 32:0 32:0 32:4 '{0}|"
	for _, c := range []struct{ name, fields, want string }{
		{"name", "1 p:0", "None"},
		{"name", "1 p:102", "(built-in name 102)"},
		{"GameplayTag", "1 2:3", "(tag 3)"},
		{"GameplayTag", "0 1 p:5 1", "(tag 5)"},
		{"GameplayTag", "0 0 0 32:2 'A| 32:0", "A"},
		{"UniqueNetId", "8:0xF1 8:3 32:2 8:0xAB 8:1", "ab01"},
		{"text", "32:0 8:2 " + text + " 32:1 8:4 32:0 8:-1 32:1 32:2 'x|", "{0}"},
		{"text", "32:0 8:4 8:0 64:-7 32:0 32:0", "-7"},
		{"text", "32:0 8:11 1 p:0 32:4 'Key|", "Key"},
	} {
		f, r := format(43), reader(c.fields)
		f.Describe = true
		got, _ := codecOf(t, 43, c.name).Read(r, f)
		if got.X != c.want || !r.Done() {
			t.Errorf("%s %s is %q with %d bits left, want %q", c.name, c.fields, got.X, r.Left(), c.want)
		}
	}
}

func TestVerifyRefusesWhatTheEngineWouldNotWrite(t *testing.T) {
	for _, c := range []struct {
		netVersion   int
		name, fields string
	}{
		{43, "bool32", "32:2"},
		{43, "float", "f:NaN"},
		{43, "Vector", "d:0 d:Inf d:0"},
		{43, "string", "32:2 'ab"},
		{43, "name", "0 32:2 'a| 32:-1"},
		{43, "Rotator", "1 16:0 0 0"},
		{43, "Vector_NetQuantize10", "6:4 1 4:3 4:-4 4:0"},
		{43, "Vector_NetQuantize10", "6:4 0 4:5 4:0 4:0"},
		{17, "Vector_NetQuantize", "4:2 0 4:11 4:5 4:8"},
		{43, "list<Quat, bits(2)>", "2:1 d:0 d:NaN d:0"},
	} {
		value, f := codecOf(t, c.netVersion, c.name), format(c.netVersion)
		measured, verified := reader(c.fields), reader(c.fields)
		value.Measure(measured, f)
		value.Verify(verified, f)
		if !measured.Done() || verified.OK() {
			t.Errorf("%s %s: measured %v, verified %v", c.name, c.fields, measured.Done(), verified.OK())
		}
	}
}

func TestCountsAndDepthsAreBounded(t *testing.T) {
	f := format(43)
	f.StructOf = func(uint64) *codec.Codec { return codecOf(t, 43, "InstancedStruct") }
	nested := func(level string, depth int, last string) (fields string) {
		for range depth {
			fields += level + " "
		}
		return fields + last
	}
	for _, c := range []struct {
		name, fields string
		known, ok    bool
	}{
		{"list<Delegate, int32>", "32:0x7fffffff", true, true},
		{"list<bool, int32>", "32:0x7fffffff 1", true, false},
		{"list<bool, int32>", "32:-1", true, false},
		{"list<bool, uint64>", "64:-1", true, false},
		{"CharacterServerMovePackedBits", "p:9 8:0", true, false},
		{"UniqueNetId", "8:0xF1 8:3 32:0x7fffffff", true, false},
		{"text", "32:0 8:13", false, true},
		{"text", nested("32:0 8:10", wire.MaxTextDepth+2, ""), false, true},
		{"InstancedStruct", nested("1 p:3", codec.MaxInstancedDepth, "0"), true, true},
		{"InstancedStruct", nested("1 p:3", codec.MaxInstancedDepth+1, "0"), false, true},
	} {
		r := reader(c.fields)
		if known := codecOf(t, 43, c.name).Measure(r, f); known != c.known || r.OK() != c.ok {
			t.Errorf("%s %s: known %v, ok %v", c.name, c.fields, known, r.OK())
		}
	}
}

// everyType returns the codec of each stock struct, and of each member of one.
func everyType(t testing.TB, netVersion int) (all []*codec.Codec) {
	for _, s := range compile(t, netVersion, "structs: {S: {members: [{name: a, type: text}, {name: b, type: UniqueNetId}, {name: c, type: RepMovement}]}}").Structs {
		all = append(all, codec.Of(s))
		for _, m := range s.Members {
			all = append(all, codec.Of(m.Type))
		}
	}
	return all
}

func noise(seed uint64, n int) []byte {
	random, data := rand.New(rand.NewPCG(seed, 1)), make([]byte, n+bitio.Slack)
	for i := range n {
		// Mostly zeros, as real values are, so that counts are often small.
		data[i] = byte(random.Uint32() & random.Uint32() & random.Uint32())
	}
	return data
}

func TestMeasuringAnyTypeAtAnyBitAllocatesNothing(t *testing.T) {
	all, f, data, r := everyType(t, 43), format(43), noise(1, 200), new(bitio.Reader)
	allocations := testing.AllocsPerRun(1, func() {
		for start := range 300 {
			for _, c := range all {
				r.Reset(data, start, 1600)
				c.Measure(r, f)
				r.Reset(data, start, 1600)
				c.Verify(r, f)
			}
		}
	})
	if allocations > 0 {
		t.Errorf("%v allocations", allocations)
	}
}

// BenchmarkMeasureAnywhere tries the engine's types at each bit of noise.
func BenchmarkMeasureAnywhere(b *testing.B) {
	var structs []*codec.Codec
	for _, s := range compile(b, 43, "version: 1").Structs {
		structs = append(structs, codec.Of(s))
	}
	f, data, r, i := format(43), noise(1, 200), new(bitio.Reader), 0
	for b.Loop() {
		r.Reset(data, i/len(structs)%800, 1600)
		structs[i%len(structs)].Verify(r, f)
		i++
	}
}

// FuzzValues holds Measure, Verify and Read to one end for any bits.
func FuzzValues(f *testing.F) {
	versions := []int{14, 43}
	types := [][]*codec.Codec{everyType(f, versions[0]), everyType(f, versions[1])}
	for seed := range uint64(8) {
		f.Add(noise(seed, 120), uint8(seed))
	}
	f.Fuzz(func(t *testing.T, data []byte, settings uint8) {
		all, format := types[settings&1], format(versions[settings&1])
		format.Describe, format.Tags.Fast = true, settings&2 != 0
		format.StructOf = func(guid uint64) *codec.Codec { return all[guid%uint64(len(all))] }
		measured := bitio.NewReader(data, 8*len(data))
		for _, c := range all {
			measured.Seek(0, 8*len(data))
			verified, read := *measured, *measured
			fits := c.Measure(measured, format) && measured.OK()
			if c.Verify(&verified, format) && verified.OK() && (!fits || verified.Pos() != measured.Pos()) {
				t.Fatalf("%+v is verified to bit %d, and measured to %d", c, verified.Pos(), measured.Pos())
			}
			_, known := c.Read(&read, format)
			if known && read.OK() && (!fits || read.Pos() != measured.Pos()) {
				t.Fatalf("%+v is read to bit %d, and measured to %d", c, read.Pos(), measured.Pos())
			}
		}
	})
}
