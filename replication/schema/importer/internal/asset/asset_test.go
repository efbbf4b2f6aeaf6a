package asset_test

import (
	"bytes"
	"encoding/binary"
	"encoding/json"
	"errors"
	"io"
	"strings"
	"testing"

	"repprof/replication/schema/importer/internal/asset"
	"repprof/replication/schema/importer/internal/asset/assettest"
)

const chestPackage = "/Game/Props/BP_Chest"

func variable(name, kind string, of asset.Path) asset.Property {
	return asset.Property{Name: name, Type: asset.Type{Kind: kind, Of: of}, Count: 1, Condition: "COND_None"}
}

// chest has one of everything that a file can declare.
func chest() asset.File {
	loot := variable("Loot", "array", "")
	loot.Type.Elem, loot.Condition = &asset.Type{Kind: "struct", Of: "/Game/Items/S_Item.S_Item"}, "COND_OwnerOnly"
	return asset.File{
		Classes: []asset.Class{{
			Path: chestPackage + ".BP_Chest_C", Parent: "/Script/Engine.Actor", Actor: true,
			Properties: []asset.Property{
				variable("Is Open?", "bool", ""), loot, variable("Größe_2", "byte", "/Game/E_Size.E_Size"),
				variable("鍵", "enum", "/Script/Game.ELock"), variable("Skin", "softclass", ""),
			},
			RPCs: []asset.RPC{
				{Name: "Open", To: "server", Reliable: true, Params: []asset.Property{variable("By", "object", ""), variable("Say", "text", "")}},
				{Name: "Creak_10", To: "multicast"}, {Name: "Show", To: "client"},
			},
			Components: []asset.Component{
				{Name: "Lid", Class: "/Script/Engine.StaticMeshComponent", Replicates: new(true)},
				{Name: "Lock", Class: "/Keys/BP_Lock.BP_Lock_C"},
				{Name: "Root", Class: "/Script/Engine.SceneComponent", Replicates: new(false), Inherited: true},
			},
			Defaults: asset.Defaults{
				Replicates: new(true), NetUpdateFrequency: new(float32(2.5)),
				Quantization: map[string]string{"LocationQuantizationLevel": "RoundOneDecimal", "RotationQuantizationLevel": "ShortComponents"},
			},
		}},
		Structs:     []asset.Struct{{Path: chestPackage + ".S_Slot", Members: []asset.Property{variable("Count", "int", ""), variable("Tags", "map", "")}}},
		Enums:       []asset.Enum{{Path: chestPackage + ".E_Lid", Max: 4}},
		Redirectors: []asset.Redirector{{From: chestPackage + ".BP_Box_C", To: "/Game/New/BP_Crate.BP_Crate_C"}},
		Actors:      []asset.Actor{{Name: "Crate2_5", Class: "/Game/New/BP_Crate.BP_Crate_C"}},
	}
}

func read(data []byte) (*asset.File, error) {
	return asset.Read(bytes.NewReader(data), int64(len(data)), chestPackage)
}

// describe leaves out the condition that is none, which old files do not store.
func describe(f *asset.File) string {
	text, _ := json.MarshalIndent([]any{f.Classes, f.Structs, f.Enums, f.Redirectors, f.Actors}, "", " ")
	return strings.ReplaceAll(string(text), "COND_None", "")
}

func TestEveryFormat(t *testing.T) {
	for release, format := range assettest.Formats {
		want := chest()
		if format.Core >= 4 {
			want.Classes[0].FirstIndex = 10
		}
		got, err := read(format.Write(chestPackage, want))
		if err != nil {
			t.Errorf("%s: %v", release, err)
		} else if describe(got) != describe(&want) {
			t.Errorf("%s: got\n%s\nwant\n%s", release, describe(got), describe(&want))
		}
	}
}

func TestANewFileNeedsNoCustomVersions(t *testing.T) {
	data := assettest.Formats["5.5"].Write(chestPackage, chest())
	want, _ := read(data)
	for _, start := range []string{"\x3c\xc1\x5e\x37", "\x3f\x74\xfc\xcf", "\x22\xd5\x54\x9c"} {
		data = bytes.Replace(data, []byte(start), []byte("else"), 1)
	}
	if got, err := read(data); err != nil || describe(got) != describe(want) {
		t.Errorf("got %+v, and %v", got, err)
	}
}

func TestFilesThatCannotBeRead(t *testing.T) {
	saved := func(change func(*assettest.Format)) []byte {
		format := assettest.Formats["5.7"]
		change(&format)
		return format.Write(chestPackage, chest())
	}
	flagged := func(flags uint32) []byte {
		data := saved(func(*assettest.Format) {})
		binary.LittleEndian.PutUint32(data[bytes.Index(data, []byte("None\x00"))+5:], flags)
		return data
	}
	for name, c := range map[string]struct {
		data []byte
		want error
	}{
		"pointer":        {[]byte("version https://git-lfs.github.com/spec/v1\noid sha256:0\nsize 1\n"), asset.ErrLFSPointer},
		"unversioned":    {saved(func(f *assettest.Format) { f.UE4, f.UE5 = 0, 0 }), asset.ErrCooked},
		"cooked":         {flagged(0x200), asset.ErrCooked},
		"no editor data": {flagged(0x8000_0000), asset.ErrCooked},
		"new objects":    {saved(func(f *assettest.Format) { f.UE5++ }), asset.ErrTooNew},
		"new summary":    {saved(func(f *assettest.Format) { f.Legacy-- }), asset.ErrTooNew},
		"old":            {assettest.Format{Legacy: -6, UE4: 503}.Write(chestPackage, chest()), asset.ErrTooOld},
	} {
		if _, err := read(c.data); !errors.Is(err, c.want) {
			t.Errorf("%s: got %v, want %v", name, err, c.want)
		}
	}
}

func TestEveryCutIsNoticed(t *testing.T) {
	for _, release := range []string{"4.14", "5.7"} {
		data := assettest.Formats[release].Write(chestPackage, chest())
		for size := 0; size < len(data); size += 7 {
			if _, err := read(data[:size]); err == nil {
				t.Fatalf("%s: %d of %d bytes were read as a whole file", release, size, len(data))
			}
		}
	}
}

func TestAnUnknownKindCostsOnlyItsDeclaration(t *testing.T) {
	verse := variable("Spell", "verse", "")
	file := chest()
	file.Structs[0].Members = []asset.Property{verse}
	file.Classes = append(file.Classes, asset.Class{Path: chestPackage + ".Other_C", Parent: "/Script/Engine.Pawn", Properties: []asset.Property{verse}})
	file.Classes[0].RPCs[1].Params = []asset.Property{verse}
	got, err := read(assettest.Formats["5.5"].Write(chestPackage, file))
	if err != nil {
		t.Fatal(err)
	}
	const want = "Spell is of an unknown kind, verseProperty"
	if k := got.Classes[0]; k.Incomplete != want || len(k.Properties) != 5 || len(k.RPCs) != 2 {
		t.Errorf("with an unknown parameter, got %+v", k)
	}
	if k := got.Classes[1]; k.Incomplete != want || k.Parent != "/Script/Engine.Pawn" {
		t.Errorf("with an unknown variable, got %+v", k)
	}
	if !strings.Contains(got.Structs[0].Incomplete, "unknown kind") || len(got.Enums) != 1 {
		t.Errorf("got %+v and %+v", got.Structs, got.Enums)
	}
}

// A hugeFile is its data and then zeros. It counts what is read of it.
type hugeFile struct {
	data []byte
	read int
}

func (f *hugeFile) ReadAt(b []byte, at int64) (int, error) {
	clear(b)
	copy(b, f.data[min(at, int64(len(f.data))):])
	f.read += len(b)
	return len(b), nil
}

func TestOnlyTheTablesOfATextureAreRead(t *testing.T) {
	texture := &hugeFile{data: assettest.Formats["5.4"].Write(chestPackage, asset.File{})}
	if _, err := asset.Read(texture, 1<<40, chestPackage); err != nil || texture.read > 4096 {
		t.Errorf("read %d bytes, with the error %v", texture.read, err)
	}
}

func TestAFileThatShrinksIsAnError(t *testing.T) {
	data := assettest.Formats["5.4"].Write(chestPackage, chest())
	if _, err := asset.Read(bytes.NewReader(data[:100]), int64(len(data)), chestPackage); !errors.Is(err, io.EOF) {
		t.Errorf("got %v", err)
	}
}

func FuzzRead(f *testing.F) {
	for _, release := range []string{"4.12", "4.20", "4.27", "5.4 early", "5.7"} {
		f.Add(assettest.Formats[release].Write(chestPackage, chest()))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		file, err := read(data)
		if err != nil {
			return
		}
		for _, k := range file.Classes {
			for _, p := range k.Properties {
				if p.Count < 1 || p.Type.Kind == "array" && p.Type.Elem == nil {
					t.Errorf("got the property %+v", p)
				}
			}
		}
	})
}
