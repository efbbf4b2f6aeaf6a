package importer

import (
	"bytes"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"repprof/internal/engine"
	"repprof/replication/schema"
	"repprof/replication/schema/importer/internal/asset"
	"repprof/replication/schema/importer/internal/asset/assettest"
)

// A project is files by their paths.
type project map[string]string

// save adds an asset as that release saves it. The folder is where its package's root lies.
func (p project) save(release, folder string, path asset.Path, declares asset.File) {
	_, below, _ := strings.Cut(path.Package()[1:], "/")
	p[folder+"/"+below+".uasset"] = string(assettest.Formats[release].Write(path.Package(), declares))
}

func (p project) class(k asset.Class) {
	p.save("5.4", "Content", k.Path, asset.File{Classes: []asset.Class{k}})
}

func (p project) userStruct(path asset.Path, members ...asset.Property) {
	p.save("5.4", "Content", path, asset.File{Structs: []asset.Struct{{Path: path, Members: members}}})
}

// vars reads declarations such as "Health float" and "Item struct /Game/S_Item.S_Item".
func vars(declarations ...string) (list []asset.Property) {
	for _, d := range declarations {
		words := append(strings.Fields(d), "")
		list = append(list, asset.Property{Name: words[0], Type: asset.Type{Kind: words[1], Of: asset.Path(words[2])}})
	}
	return list
}

const actor = "/Script/Engine.Actor"

func wantDescribed(t *testing.T, r *Result, want string) {
	t.Helper()
	if got := strings.ReplaceAll(describe(t, r), "`", "'"); got != strings.TrimLeft(want, "\n") {
		t.Errorf("got:\n%s\nwant:%s", got, want)
	}
}

func TestBlueprintsJoinTheSources(t *testing.T) {
	p := project{"Plugins/Folder/Keys.uplugin": "{}", "Source/Hero.h": `
UENUM() enum class ETeam : uint8 { Red, Blue };
USTRUCT() struct FEntry : FFastArraySerializerItem { UPROPERTY() int32 N; };
USTRUCT() struct FBag : FFastArraySerializer { UPROPERTY() TArray<FEntry> Items; };
template<> struct TStructOpsTypeTraits<FBag> : TStructOpsTypeTraitsBase2<FBag> { enum { WithNetDeltaSerializer = true }; };
UCLASS() class AHero : public ACharacter { UFUNCTION(Server, Reliable) void Jump2(); };`}
	const item, rarity, ring = "/Game/Saved/S_Item.S_Item", "/Keys/E_Rarity.E_Rarity", "/Keys/Parts/BP_Ring.BP_Ring_C"
	p.userStruct(item, vars("Rarity byte "+rarity, "Stats map", "Count int")...)
	p.save("4.15", "Plugins/Folder/Content", rarity, asset.File{Enums: []asset.Enum{{Path: rarity, Max: 5}}})
	p.save("5.7", "Plugins/Folder/Content", ring, asset.File{Classes: []asset.Class{{Path: ring, Parent: "/Script/Engine.ActorComponent", Properties: vars("Keys int")}}})
	hero := asset.Class{
		Path: "/Game/BP_Hero.BP_Hero_C", Parent: "/Script/Game.Hero", Actor: true,
		Properties: vars("Team enum /Script/Game.ETeam", "Bag struct /Script/Game.Bag", "Held struct "+strings.ToUpper(item), "At struct /Script/CoreUObject.Vector", "Odd int"),
		RPCs:       []asset.RPC{{Name: "Fire_10", To: "server"}, {Name: "Fire_2", To: "client", Reliable: true}, {Name: "Fire “Big”", Params: vars("At object")}},
		Components: []asset.Component{{Name: "Key Ring", Class: ring}, {Name: "CharMoveComp", Class: "/Script/Engine.CharacterMovementComponent", Inherited: true}},
		Defaults:   asset.Defaults{NetUpdateFrequency: new(float32(33.3)), Quantization: map[string]string{"VelocityQuantizationLevel": "RoundOneDecimal"}},
	}
	hero.Properties[2].Condition, hero.Properties[4].Condition = "COND_OwnerOnly", "14"
	p.class(hero)
	p.class(asset.Class{Path: "/Game/W_Menu.W_Menu_C", Parent: "/Script/UMG.UserWidget"})
	p.class(asset.Class{Path: "/Game/BP_Lamp.BP_Lamp_C", Parent: "/Script/Engine.PointLight", Actor: true})
	p["Content/Snippets/Old.h"] = door

	r := importFiles(t, "", p)
	wantDescribed(t, r, `
struct Entry
  N int32
struct S_Item
  Rarity E_Rarity(max 5)
  Stats Delegate
  Count int32
class BP_Hero_C : Hero at 33.3 Hz
  Team ETeam(max 2)
  Bag fastarray<Entry>
  Held S_Item owner_only
  At Vector
  Odd int32
  Fire_2() client reliable=true
  Fire_10() server reliable=false
  Fire “Big”(At object)  reliable=false
class BP_Ring_C : ActorComponent
  Keys int32
class Hero : Character
  Jump2() server reliable=true
Content/BP_Hero.uasset: warning: the condition of BP_Hero_C::Odd is left out: 14 is none that is known; give it in an overlay
`)
	s := compile(t, string(r.YAML))
	k := s.Class("BP_Hero_C")
	if k.Source != "Content/BP_Hero.uasset" || k.Movement != (schema.Movement{LocationScale: 100, VelocityScale: 10}) {
		t.Errorf("got the source %s and the movement %+v", k.Source, k.Movement)
	}
	if s.Instance("Key Ring") != s.Class("BP_Ring_C") || s.Instance("CharMoveComp") != s.Class("CharacterMovementComponent") {
		t.Errorf("components are missing from\n%s", r.YAML)
	}
}

func TestRedirects(t *testing.T) {
	p := project{
		"Source/Hero.h": "USTRUCT() struct FAim { UPROPERTY() float Yaw; }; UCLASS() class AHero : public APawn {};",
		"Config/DefaultEngine.ini": `[CoreRedirects]
+ClassRedirects=(OldName="/Script/Game.Player",NewName="/Script/Game.Hero")
+ClassRedirects=(OldName="/Game/BP_Native.BP_Native_C", NewName="Game.Hero")
+StructRedirects=(OldName="Sight",NewName="Aim")
+PackageRedirects=(OldName="/OldPlugin/",NewName="/Game/",MatchSubstring=true)
[/Script/Engine.Engine]
+ActiveGameNameRedirects=(OldGameName="TP_ThirdPerson",NewGameName="/Script/Game")
+ActiveClassRedirects=(OldClassName="TP_ThirdPersonCharacter",NewClassName="Hero")`,
	}
	p.class(asset.Class{Path: "/Game/BP_Base.BP_Base_C", Parent: actor, Properties: vars("Aim struct /Script/Game.Sight")})
	for from, to := range map[asset.Path]asset.Path{
		"/Game/A.A_C": "/Game/B.B_C", "/Game/B.B_C": "/Game/BP_Base.BP_Base_C", "/Game/Hen.Hen_C": "/Game/Egg.Egg_C", "/Game/Egg.Egg_C": "/Game/Hen.Hen_C",
	} {
		p.save("4.27", "Content", from, asset.File{Redirectors: []asset.Redirector{{From: from, To: to}}})
	}
	parents := map[asset.Path]string{
		"/Script/Game.Player": "Hero", "/Game/BP_Native.BP_Native_C": "Hero", "/Script/TP_ThirdPerson.TP_ThirdPersonCharacter": "Hero",
		"/OldPlugin/BP_Base.BP_Base_C": "BP_Base_C", "/Game/A.A_C": "BP_Base_C", "/OldPlugin/A.A_C": "BP_Base_C", "/Game/Hen.Hen_C": "",
	}
	paths := slices.Sorted(maps.Keys(parents))
	for i, parent := range paths {
		p.class(asset.Class{Path: asset.Path(fmt.Sprintf("/Game/Child%d.Child%[1]d_C", i)), Parent: parent, Actor: true})
	}
	r := importFiles(t, "", p)
	s := compile(t, string(r.YAML))
	for i, parent := range paths {
		k := s.Class(fmt.Sprintf("Child%d_C", i))
		if want := s.Class(parents[parent]); k.Parent != want || (want == nil) != (k.Incomplete != "") {
			t.Errorf("%s does not lead to %q", parent, parents[parent])
		}
	}
	if got := s.Class("BP_Base_C").Properties[0].Type.Name; got != "Aim" || len(r.Warnings) != 1 {
		t.Errorf("got the type %s and the warnings %v", got, r.Warnings)
	}
}

func TestAssetsThatShareAName(t *testing.T) {
	p := project{"Item.h": "USTRUCT() struct FItem { UPROPERTY() bool bNative; };"}
	p.userStruct("/Game/A/Item.Item", vars("A int")...)
	p.userStruct("/Game/A/Slot.Slot", vars("A int")...)
	p.userStruct("/Game/B/Slot.Slot", vars("B bool")...)
	p.userStruct("/Game/A/Vector.Vector", vars("A int")...)
	p.class(asset.Class{Path: "/Game/A/Door.Door_C", Parent: actor, Properties: vars(
		"A struct /Game/A/Slot.Slot", "Own struct /Game/A/Item.Item", "Native struct /Script/Game.Item", "Gone struct /Game/C/Slot.Slot")})
	p.class(asset.Class{Path: "/Game/B/Door.Door_C", Parent: actor, Properties: vars("B struct /Game/B/Slot.Slot", "At struct /Script/CoreUObject.Vector")})
	p.class(asset.Class{Path: "/Game/Gate.Gate_C", Parent: "/Game/B/Door.Door_C"})
	p.class(asset.Class{Path: "/Game/Orphan.Orphan_C", Parent: "/Game/Gone/Gate.Gate_C", Actor: true})
	wantDescribed(t, importFiles(t, "", p), `
struct /Game/A/Item.Item
  A int32
struct /Game/A/Slot.Slot
  A int32
struct /Game/A/Vector.Vector
  A int32
struct /Game/B/Slot.Slot
  B bool
struct Item
  bNative bool
class /Game/A/Door.Door_C : Actor (incomplete: the struct of Gone is not in the project)
  A /Game/A/Slot.Slot
  Own /Game/A/Item.Item
  Native Item
  Gone opaque
class /Game/B/Door.Door_C : Actor
  B /Game/B/Slot.Slot
  At Vector
class Gate_C : /Game/B/Door.Door_C
class Orphan_C (incomplete: /Game/Gone/Gate.Gate_C, the parent of Orphan_C, is not in the schema)
Content/A/Door.uasset: warning: cannot resolve the type /Game/C/Slot.Slot, so Door_C::Gone is opaque
Content/Orphan.uasset: warning: cannot resolve /Game/Gone/Gate.Gate_C, the parent of Orphan_C, so it is numbered as if it had none; import that too, or give its parent in an overlay
`)
}

func TestComponentsThatShareAName(t *testing.T) {
	p := project{}
	for _, name := range []string{"Bag", "Belt"} {
		part := asset.Path("/Game/" + name + "." + name + "_C")
		p.class(asset.Class{Path: part, Parent: "/Script/Engine.ActorComponent", Properties: vars("N int")})
		p.class(asset.Class{Path: asset.Path("/Game/Has" + name + ".Has" + name + "_C"), Parent: actor, Actor: true, Components: []asset.Component{{Name: "Gear", Class: part}}})
	}
	s := compile(t, string(importFiles(t, "", p).YAML))
	if s.Instance("Gear") != nil || s.Instance("HasBag_C.Gear") != s.Class("Bag_C") || s.Instance("HasBelt_C.Gear") != s.Class("Belt_C") {
		t.Error("each Gear should be known by its owner alone")
	}
}

func TestPlacedActorsGetTheirClasses(t *testing.T) {
	const door, gate, rock = "/Game/BP_Door.BP_Door_C", "/Game/BP_Gate.BP_Gate_C", "/Game/BP_Rock.BP_Rock_C"
	p := project{}
	p.class(asset.Class{Path: door, Parent: actor, Properties: vars("Open bool")})
	p.class(asset.Class{Path: gate, Parent: door})
	p.class(asset.Class{Path: rock, Parent: actor})
	p.save("4.27", "Content", "/Game/Town.Town", asset.File{Actors: []asset.Actor{
		{Name: "BP_Door2_5", Class: door}, {Name: "BP_Door_C_1", Class: door}, {Name: "BP_Door_C_2", Class: gate},
		{Name: "Exit", Class: door}, {Name: "Boulder", Class: rock},
	}})
	p.save("5.4", "Content", "/Game/Cave.Cave", asset.File{
		Classes: []asset.Class{{Path: "/Game/Cave.Cave_C", Parent: "/Script/Engine.LevelScriptActor", Properties: vars("Flooded bool")}},
		Actors:  []asset.Actor{{Name: "Exit", Class: "/Script/Engine.StaticMeshActor"}, {Name: "BP_Door2_5", Class: door}},
	})
	r := importFiles(t, "", p)
	s := compile(t, string(r.YAML))
	for name, want := range map[string]string{"BP_Door2_5": "BP_Door_C", "BP_Door_C_2": "BP_Gate_C", "BP_Door_C_1": "", "Exit": "", "Boulder": ""} {
		if s.Instance(name) != s.Class(want) {
			t.Errorf("%s is not listed under %q:\n%s", name, want, r.YAML)
		}
	}
	if !s.Class("Cave_C").Is("Actor") || len(r.Warnings) > 0 {
		t.Errorf("got the warnings %v, and\n%s", r.Warnings, r.YAML)
	}
}

func TestAProjectBelowAFolderCalledSource(t *testing.T) {
	p := project{"source/repos/Game/Game.uproject": "{}", "source/repos/Game/Plugins/Features/Deep/Keys.uplugin": "{}"}
	save := func(folder string, k asset.Class) {
		p.save("5.4", "source/repos/Game/"+folder, k.Path, asset.File{Classes: []asset.Class{k}})
	}
	save("Plugins/Features/Deep/Content", asset.Class{Path: "/Keys/A.A_C", Parent: actor})
	save("Content", asset.Class{Path: "/Game/B.B_C", Parent: "/Keys/A.A_C"})
	save("Saved/Backup/Content", asset.Class{Path: "/Game/B.B_C", Parent: actor})
	wantDescribed(t, importFiles(t, "", p), "class A_C : Actor\nclass B_C : A_C\n")
}

func TestAProjectWithinTheProjectIsPassedOver(t *testing.T) {
	r := importFiles(t, "", project{
		"Game.uproject": `{"EngineAssociation": "5.3"}`, "Source/Lamp.h": "UCLASS() class ALamp : public AActor {};",
		"Tools/Sample/Sample.uproject": `{"EngineAssociation": "4.27"}`, "Tools/Sample/Source/Door.h": door,
	})
	if r.Engine != "5.3" || r.Classes != 1 {
		t.Errorf("got\n%s", r.YAML)
	}
}

func TestAFloatOfUE4IsADoubleInUE5(t *testing.T) {
	for _, c := range []struct{ saved, engine, neighbour, want string }{
		{"4.27", "4.27", "4.27", "float"}, {"4.20", "5.0", "4.27", "double"}, {"5.0", "5.4", "5.0", "float"},
		{"4.27", "", "5.2", "double"}, {"4.27", "", "4.25", "float, with a warning"},
	} {
		p := project{}
		p.save(c.saved, "Content", "/Game/A.A_C", asset.File{Classes: []asset.Class{{Path: "/Game/A.A_C", Parent: actor, Properties: vars("Heat float")}}})
		p.save(c.neighbour, "Content", "/Game/T.T", asset.File{})
		r := importFiles(t, c.engine, p)
		got := compile(t, string(r.YAML)).Class("A_C").Properties[0].Type.Name + strings.Repeat(", with a warning", len(r.Warnings))
		if got != c.want {
			t.Errorf("%+v: got %s", c, got)
		}
	}
}

func TestTheStoredIndexChecksTheParent(t *testing.T) {
	// A character has 23 properties in 5.2, and 25 in 5.7. Hero adds 3.
	for first, warns := range map[int]bool{0: false, 26: false, 28: false, 25: true, 29: true} {
		p := project{"Hero.h": `UCLASS() class AHero : public ACharacter { UPROPERTY(Replicated) FVector2D Aim[3]; };
void AHero::GetLifetimeReplicatedProps(TArray<FLifetimeProperty>& Out) const { DOREPLIFETIME(AHero, Aim); }`}
		k := asset.Class{Path: "/Game/A.A_C", Parent: "/Script/Game.Hero", Properties: vars("N int"), FirstIndex: first}
		p.save("5.2", "Content", k.Path, asset.File{Classes: []asset.Class{k}})
		r := importFiles(t, "5.7", p)
		if got := fmt.Sprint(r.Warnings); strings.Contains(got, fmt.Sprintf("had %d replicated properties, and the import counts 28", first)) != warns || len(r.Warnings) > 0 != warns {
			t.Errorf("with the index %d, got %s", first, got)
		}
	}
}

func TestUnreadableAssetsCostOnlyThemselves(t *testing.T) {
	p := project{}
	p.class(asset.Class{Path: "/Game/Good.Good_C", Parent: actor, Properties: vars("N int")})
	p.class(asset.Class{Path: "/Game/Odd.Odd_C", Parent: actor, Properties: vars("N verse")})
	for i := range 6 {
		p[fmt.Sprintf("Content/Big%d.umap", i)] = "version https://git-lfs.github.com/spec/v1\n"
	}
	p["Content/__ExternalActors__/Map/0/AB.uasset"] = "version https://git-lfs.github.com/spec/v1\n"
	p["Content/Cut.uasset"], p["Content/Empty.uasset"] = p["Content/Good.uasset"][:40], ""
	p["Content/Cooked.uasset"] = string(assettest.Format{Legacy: -8}.Write("/Game/Cooked", asset.File{}))
	p["Content/Next.UASSET"] = string(assettest.Format{Legacy: -9, UE4: 522, UE5: 1030}.Write("/Game/Next", asset.File{}))
	r := importFiles(t, "", p)
	if got := compile(t, string(r.YAML)).Incomplete; got != "the import could not read 10 files, such as Content/Big0.umap" {
		t.Errorf("the schema is marked with %q", got)
	}
	wantDescribed(t, r, `
class Good_C : Actor
  N int32
class Odd_C : Actor (incomplete: N is of an unknown kind, verseProperty)
Content/Big0.umap: warning: 6 assets left out for being a Git LFS pointer; run 'git lfs pull', or check out with 'lfs: true' in CI. Also: Content/Big1.umap, Content/Big2.umap, Content/Big3.umap, ...
Content/Cooked.uasset: warning: 1 asset left out for being cooked; import the project's own Content folder, not a packaged build
Content/Cut.uasset: warning: 2 assets left out for being damaged or unreadable (at byte 28, in the summary, 4 entries do not fit in the 12 bytes that remain); restore it from version control. Also: Content/Empty.uasset
Content/Next.UASSET: warning: 1 asset left out for being too new, saved in a format after that of 5.7; update repprof, or describe the classes in an overlay
Content/Odd.uasset: warning: Odd_C is incomplete, and may be misnumbered: N is of an unknown kind, verseProperty
`)
}

func TestTwoProjectsInOneFolder(t *testing.T) {
	p := project{}
	for folder, kind := range map[string]string{"One/Content": "int", "Same/Content": "int", "Two/Content": "bool"} {
		p.save("5.4", folder, "/Game/A.A_C", asset.File{Classes: []asset.Class{{Path: "/Game/A.A_C", Parent: actor, Properties: vars("N " + kind)}}})
	}
	r := importFiles(t, "", p)
	if len(r.Warnings) != 1 || !strings.Contains(r.Warnings[0], "one project at a time") || compile(t, string(r.YAML)).Class("A_C").Incomplete == "" {
		t.Errorf("got %v\n%s", r.Warnings, r.YAML)
	}
}

func TestAFolderWithinContent(t *testing.T) {
	p := project{"Keys.uplugin": "{}"}
	p.save("5.4", "Content", "/Keys/Content/A.A_C", asset.File{Classes: []asset.Class{{Path: "/Keys/Content/A.A_C", Parent: actor}}})
	p.save("5.4", "Content", "/Keys/Content/B.B_C", asset.File{Classes: []asset.Class{{Path: "/Keys/Content/B.B_C", Parent: "/Keys/Content/A.A_C"}}})
	dir := writeFiles(t, p)
	for _, given := range []string{".", "Content", "Content/Content"} {
		r, err := Import(t.Context(), []string{filepath.Join(dir, given)}, Options{})
		if err != nil || r.Classes != 2 || len(r.Warnings) > 0 {
			t.Errorf("%s: the parent was not found, or %v", given, err)
		}
	}
}

// FuzzAssets holds that whatever an asset says, the output loads.
func FuzzAssets(f *testing.F) {
	const self = "/Game/A"
	for _, release := range []string{"4.17", "5.5"} {
		f.Add(assettest.Formats[release].Write(self, asset.File{
			Classes: []asset.Class{{
				Path: self + ".A_C", Parent: actor, Actor: true, FirstIndex: 9,
				Properties: vars("S struct /Game/A.S", "E byte /Game/A.E", "F float"),
				RPCs:       []asset.RPC{{Name: "Go", To: "server", Params: vars("S struct /Game/A.T")}},
				Components: []asset.Component{{Name: "Part", Class: self + ".B_C"}},
				Defaults:   asset.Defaults{NetUpdateFrequency: new(float32(5))},
			}, {Path: self + ".B_C", Parent: self + ".A_C"}},
			Structs:     []asset.Struct{{Path: self + ".S", Members: vars("N int", "M map")}},
			Enums:       []asset.Enum{{Path: self + ".E", Max: 2}},
			Redirectors: []asset.Redirector{{From: self + ".T", To: self + ".S"}},
			Actors:      []asset.Actor{{Name: "A2_1", Class: self + ".A_C"}},
		}))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		file, err := asset.Read(bytes.NewReader(data), int64(len(data)), self)
		if err != nil {
			return
		}
		r, err := convert(&tree{assets: []*assetFile{{source{name: "A.uasset"}, self, file}}}, engine.UE5_7)
		if err != nil && !strings.Contains(err.Error(), "the limit of") {
			t.Fatalf("%v\n%s", err, r.YAML)
		}
	})
}

// BenchmarkImport50000Assets reads 50 GB of sparse files, of which one in ten is a Blueprint.
func BenchmarkImport50000Assets(b *testing.B) {
	const assets, assetBytes = 50_000, 1 << 20
	dir, format := b.TempDir(), assettest.Formats["5.5"]
	for i := range assets {
		name := fmt.Sprintf("Folder%d/Asset%d", i/100, i)
		var declares asset.File
		if i%10 == 0 {
			declares.Classes = []asset.Class{{
				Path: asset.Path(fmt.Sprintf("/Game/%s.Asset%d_C", name, i)), Parent: actor, Actor: true,
				Properties: vars("Health double", "Name str", "Target object"),
				RPCs:       []asset.RPC{{Name: "Use", To: "server", Params: vars("Count int")}},
				Components: []asset.Component{{Name: "Mesh", Class: "/Script/Engine.StaticMeshComponent"}},
			}}
		}
		path := filepath.Join(dir, "Content", name+".uasset")
		err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o777), os.WriteFile(path, format.Write("/Game/"+name, declares), 0o666), os.Truncate(path, assetBytes))
		if err != nil {
			b.Fatal(err)
		}
	}
	for b.Loop() {
		r, err := Import(b.Context(), []string{dir}, Options{})
		if err != nil || r.Files != assets || r.Classes != assets/10 || len(r.Warnings) > 0 {
			b.Fatalf("got %v; the import is incomplete", err)
		}
	}
	var memory runtime.MemStats
	runtime.ReadMemStats(&memory)
	b.ReportMetric(float64(memory.Sys)/1e6, "peak-MB")
}
