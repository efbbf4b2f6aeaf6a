package replay

import (
	"bytes"
	"hash/crc32"
	"io"
	"maps"
	"os"
	"slices"
	"strings"
	"testing"

	"repprof/decode/span"
	"repprof/internal/bitio"
	"repprof/internal/codec"
	"repprof/internal/engine"
	"repprof/internal/testenv"
	"repprof/internal/wire"
	"repprof/replication/schema"
)

// A replay gives each value a length, and each slot a checksum of its C++ type. So
// the type is known apart from the bits, which must then end where it says.
func TestStockValuesInRealReplaysEndOnTheirLastBit(t *testing.T) {
	for name, want := range map[string]map[string]int{
		"shootergame-4.23": {
			"FHitResult": 7, "FName": 7, "FRepMovement": 743, "FRotator": 5, "FString": 2, "FUniqueNetIdRepl": 1, "FVector": 36,
			"FVector_NetQuantize100": 5, "FVector_NetQuantizeNormal": 7, "bool": 36, "float": 871, "int32": 159, "object": 164,
		},
		"creative-4.24": {
			"FDateTime": 1, "FGameplayCueParameters": 6, "FGameplayEffectContextHandle": 112, "FGameplayTag": 6, "FGameplayTagContainer": 359,
			"FMinimalGameplayCueReplicationProxy": 1, "FName": 144, "FPredictionKey": 118, "FQuat": 3, "FRepMovement": 4238, "FRotator": 15,
			"FString": 6371, "FText": 5, "FUniqueNetIdRepl": 23, "FVector": 143, "FVector2D": 5, "FVector_NetQuantize100": 530,
			"FVector_NetQuantizeNormal": 70, "bool": 1430, "float": 12644, "int16": 80, "int32": 1516, "object": 594, "uint16": 334, "uint32": 3503,
		},
	} {
		fits, misfits := stockValuesOf(t, testenv.Shared(t, "unreal/replays/"+name+".replay"))
		// Two of a map's actors are taken for a class that they are not, which gives five values another's type.
		maps.DeleteFunc(misfits, func(row string, _ int) bool { return strings.Contains(row, " LF_") })
		if !maps.Equal(fits, want) || len(misfits) > 0 {
			t.Errorf("%s:\n got %v\nwant %v\nand these do not fit: %v", name, fits, want, misfits)
		}
	}
}

// stockTypes has the codec of each type by its C++ name. Both replays have the forms of 4.25.
func stockTypes(t *testing.T) map[string]*codec.Codec {
	names := map[string]string{"FString": "string", "FName": "name", "FText": "text", "FUniqueNetIdRepl": "UniqueNetId"}
	for name := range strings.FieldsSeq("bool float double int8 int16 int32 int64 uint16 uint32 uint64") {
		names[name] = name
	}
	for name := range strings.FieldsSeq(`Vector Vector_NetQuantize Vector_NetQuantize10 Vector_NetQuantize100 Vector_NetQuantizeNormal
		Rotator RepMovement GameplayTag GameplayTagContainer`) {
		names["F"+name] = name
	}
	for class := range strings.FieldsSeq("UObject UClass AActor APawn AController APlayerState USceneComponent UPrimitiveComponent") {
		names[class+"*"] = "object"
	}
	text := "classes: {C: {properties: ["
	for cpp, name := range names {
		text += "{name: '" + cpp + "', type: " + name + "},"
	}
	// Of the two games, only one sends effect contexts, and it adds to them.
	const ownContext = "structs: {GameplayEffectContext: {members: [{name: Own, type: bits(71)}]}}"
	set, err := schema.Parse("types.yaml", []byte(text+"]}}\n"+ownContext))
	if err != nil {
		t.Fatal(err)
	}
	in, err := set.Compile(engine.Oldest().NetVersion)
	if err != nil {
		t.Fatal(err)
	}
	types := map[string]*codec.Codec{}
	for _, m := range in.Class("C").Properties {
		types[m.Name] = codec.Of(m.Type)
	}
	for _, s := range in.Structs {
		if s.NetSerialize {
			types["F"+s.Name] = codec.Of(s)
		}
	}
	return types
}

// parentOf undoes checksumOf: it returns the checksum of what holds a slot, if the slot has that type.
func parentOf(e *fieldExport, cppType string) uint32 {
	text, sum := []byte(strings.ToLower(e.name+cppType)+"\x00"), ^e.checksum
	for i := 4*len(text) - 1; i >= 0; i-- {
		entry := slices.IndexFunc(crc32.IEEETable[:], func(x uint32) bool { return x>>24 == sum>>24 })
		sum = (sum^crc32.IEEETable[entry])<<8 | uint32(entry)
		if i%4 == 0 {
			sum ^= uint32(text[i/4])
		}
	}
	return ^sum
}

type slotKey struct {
	name   string
	handle uint32
}

// typesOf believes a type if the slot's parent then comes out as nothing, as another
// slot, or as that of a sibling. Two texts of one length can be wrong alike, so a
// sibling's must have another. Slots that share a key and differ have no type.
func typesOf(slots []fieldExport, cppTypes []string) map[slotKey]string {
	parents, lengths := map[uint32]bool{0: true}, map[uint32]int{}
	guesses := make([]map[uint32]string, len(slots))
	for i, e := range slots {
		parents[e.checksum], guesses[i] = true, map[uint32]string{}
		for _, cpp := range cppTypes {
			parent, length := parentOf(&e, cpp), len(e.name+cpp)
			if other := lengths[parent]; other != 0 && other != length {
				parents[parent] = true
			}
			guesses[i][parent], lengths[parent] = cpp, length
		}
	}
	types := map[slotKey]string{}
	for i, e := range slots {
		key, found := slotKey{e.name, uint32(e.handle)}, ""
		for parent, cpp := range guesses[i] {
			if parents[parent] {
				found = cpp
			}
		}
		if earlier, seen := types[key]; seen && earlier != found {
			found = ""
		}
		types[key] = found
	}
	return types
}

// A valueKeeper is a teller that also keeps the slots, and the bits of each value.
type valueKeeper struct {
	*teller
	slots  []fieldExport
	values map[*span.Row][]*bitio.Writer
}

func (k *valueKeeper) export(e *fieldExport, _ int64) {
	g := k.groups.byNumber[e.number]
	if e.hasSlot && g != nil && g.path != tagGroup && !strings.HasSuffix(g.path, tableSuffix) {
		k.slots = append(k.slots, *e)
	}
}

func (k *valueKeeper) Packet(p *span.Packet) {
	for _, s := range p.Spans {
		if s.Kind == span.Member || s.Kind == span.Top && s.Row.Kind == span.Property {
			w := new(bitio.Writer)
			w.Copy(p.Data, int(s.Start)+int(s.Head), int(s.Bits)-int(s.Head))
			k.values[s.Row] = append(k.values[s.Row], w)
		}
	}
}

func keepValues(t *testing.T, path string) (*valueKeeper, *File) {
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	f, err := Open(io.NewSectionReader(bytes.NewReader(data), 0, int64(len(data))))
	if err != nil {
		t.Fatal(err)
	}
	s, err := f.survey(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	s.infer()
	k := &valueKeeper{values: map[*span.Row][]*bitio.Writer{}}
	k.teller = newTeller(s, k)
	w := newWalker(f, s.layout, s.knowledge, k)
	w.p.Conn = &span.Conn{Server: &span.Server{}}
	if err := w.run(t.Context()); err != nil {
		t.Fatal(err)
	}
	return k, f
}

// stockValuesOf counts by type the values that end on their last bit, and by row those that do not.
func stockValuesOf(t *testing.T, path string) (fits, misfits map[string]int) {
	k, f := keepValues(t, path)
	codecs := stockTypes(t)
	types := typesOf(k.slots, slices.Collect(maps.Keys(codecs)))
	rowTypes := map[*span.Row]string{}
	for key, row := range k.rows.members {
		rowTypes[row] = types[slotKey{key.name, key.handle}]
	}
	for _, s := range k.order {
		for handle, row := range s.rows {
			rowTypes[row] = types[slotKey{leafName(s.group, handle), handle}]
		}
	}
	fits, misfits = map[string]int{}, map[string]int{}
	for row, values := range k.values {
		cpp := rowTypes[row]
		if cpp == "" {
			continue
		}
		n := mostThatFit(codecs[cpp], f.netVersion, values)
		if n < len(values) {
			misfits[cpp+" "+row.Class.Name+"."+row.Name] += len(values) - n
		}
		if strings.HasSuffix(cpp, "*") {
			cpp = "object"
		}
		fits[cpp] += n
	}
	return fits, misfits
}

// mostThatFit tries each setting that is never sent: a class's for movement, and a game's for the count of tags.
func mostThatFit(c *codec.Codec, netVersion int, values []*bitio.Writer) (most int) {
	format := codec.Format{Dialect: wire.Dialect{NetVersion: netVersion, Replay: true}, Tags: wire.TagFormat{Fast: true}}
	scales, r := []int{1, 10, 100}, new(bitio.Reader)
	for setting := 0; setting < 2*3*3*2 && most < len(values); setting++ {
		format.Movement = wire.MovementFormat{LocationScale: scales[setting%3], VelocityScale: scales[setting/3%3], ShortRotation: setting/9%2 == 1}
		format.Tags.ContainerCountBits = 6 + setting/18
		n := 0
		for _, w := range values {
			r.Reset(w.Padded(), 0, w.Len())
			if c.Verify(r, &format) && r.Done() {
				n++
			}
		}
		most = max(most, n)
	}
	return most
}
