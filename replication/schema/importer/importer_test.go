package importer

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"unicode/utf16"

	"github.com/rogpeppe/go-internal/txtar"

	"repprof/replication/schema"
)

func writeFiles(t testing.TB, files map[string]string) string {
	t.Helper()
	dir := t.TempDir()
	for name, text := range files {
		path := filepath.Join(dir, filepath.FromSlash(name))
		if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(text), 0o666); err != nil {
			t.Fatal(err)
		}
	}
	return dir
}

func importFiles(t testing.TB, engine string, files map[string]string) *Result {
	t.Helper()
	r, err := Import(t.Context(), []string{writeFiles(t, files)}, Options{Engine: engine})
	if err != nil {
		t.Fatal(err)
	}
	return r
}

func compile(t testing.TB, layers ...string) *schema.Schema {
	t.Helper()
	var set *schema.Set
	for _, text := range layers {
		layer, err := schema.Parse("schema.yaml", []byte(text))
		if err != nil {
			t.Fatal(err)
		}
		set = set.Then(layer)
	}
	s, err := set.Compile(0)
	if err != nil {
		t.Fatal(err)
	}
	return s
}

func describeMember(m *schema.Member) string {
	text := m.Name + " " + m.Type.Name
	if m.Type.Kind == schema.Enum {
		text += fmt.Sprintf("(max %d)", m.Type.Max)
	}
	if m.Count > 1 {
		text += fmt.Sprintf(" x%d", m.Count)
	}
	if m.Reserved > 1 {
		text += fmt.Sprintf(" handles=%d", m.Reserved)
	}
	if m.Plain {
		text += " plain"
	}
	return strings.TrimSpace(text + " " + m.Condition)
}

func mark(incomplete string) string {
	if incomplete == "" {
		return ""
	}
	return " (incomplete: " + incomplete + ")"
}

// describe lists what loading the result adds to the stock classes, then the warnings.
func describe(t testing.TB, r *Result) string {
	s := compile(t, string(r.YAML))
	var b strings.Builder
	for _, st := range s.Structs {
		if !st.Stock {
			fmt.Fprintf(&b, "struct %s%s\n", st.Name, mark(st.Incomplete))
			for _, m := range st.Members {
				fmt.Fprintf(&b, "  %s\n", describeMember(m))
			}
		}
	}
	for _, k := range slices.SortedFunc(slices.Values(s.Classes), func(a, b *schema.Class) int { return strings.Compare(a.Name, b.Name) }) {
		if k.Source == "" {
			continue
		}
		if b.WriteString("class " + k.Name); k.Parent != nil {
			b.WriteString(" : " + k.Parent.Name)
		}
		if k.NetUpdateFrequency > 0 && (k.Parent == nil || k.NetUpdateFrequency != k.Parent.NetUpdateFrequency) {
			fmt.Fprintf(&b, " at %g Hz", k.NetUpdateFrequency)
		}
		b.WriteString(mark(k.Incomplete) + "\n")
		for _, m := range k.Properties {
			fmt.Fprintf(&b, "  %s\n", describeMember(m))
		}
		for _, rpc := range k.RPCs {
			var params []string
			for _, m := range rpc.Params {
				params = append(params, describeMember(m))
			}
			if rpc.Whole {
				params = []string{"?"}
			}
			fmt.Fprintf(&b, "  %s(%s) %s reliable=%t\n", rpc.Name, strings.Join(params, ", "), rpc.To, *rpc.Reliable)
		}
	}
	for _, w := range r.Warnings {
		fmt.Fprintln(&b, w)
	}
	return b.String()
}

// TestForms imports each archive of testdata. Its file "want" says what must come of the others.
func TestForms(t *testing.T) {
	for name, files := range archives(t) {
		t.Run(name, func(t *testing.T) {
			if got := describe(t, importFiles(t, "", files)); got != files["want"] {
				t.Errorf("got:\n%s\nwant:\n%s", got, files["want"])
			}
		})
	}
}

func archives(t testing.TB) map[string]map[string]string {
	paths, _ := filepath.Glob("testdata/*.txtar")
	if len(paths) == 0 {
		t.Fatal("no archives in testdata")
	}
	all := map[string]map[string]string{}
	for _, path := range paths {
		archive, err := txtar.ParseFile(path)
		if err != nil {
			t.Fatal(err)
		}
		files := map[string]string{}
		for _, f := range archive.Files {
			files[f.Name] = string(f.Data)
		}
		all[strings.TrimSuffix(filepath.Base(path), ".txtar")] = files
	}
	return all
}

const door = `// Tür
UCLASS()
class ADoor : public AActor {
	GENERATED_BODY()
	UPROPERTY(Replicated)
	bool bOpen;
	UFUNCTION(Server, Reliable)
	void Knock(
		int32 Times);
};
void ADoor::GetLifetimeReplicatedProps(TArray<FLifetimeProperty>& OutLifetimeProps) const { DOREPLIFETIME(ADoor, bOpen); }
`

func TestEntriesPointAtTheirLines(t *testing.T) {
	k := compile(t, string(importFiles(t, "", map[string]string{"Source/My Game/Door.h": door}).YAML)).Class("Door")
	got := []string{k.Source, k.Properties[0].Source, k.RPCs[0].Source, k.RPCs[0].Params[0].Source}
	for i, line := range []int{3, 6, 8, 9} {
		if want := fmt.Sprintf("Source/My Game/Door.h:%d", line); got[i] != want {
			t.Errorf("got %s, want %s", got[i], want)
		}
	}
}

func TestFilesAsPeopleSaveThem(t *testing.T) {
	wide := func(high, low int) string {
		var b []byte
		for _, unit := range utf16.Encode([]rune("\ufeff" + door)) {
			b = append(b, byte(unit>>high), byte(unit>>low))
		}
		return string(b)
	}
	want := string(importFiles(t, "", map[string]string{"Door.h": door}).YAML)
	for form, text := range map[string]string{
		"byte order mark":       "\ufeff" + door,
		"mark before the macro": "\n\ufeff" + door[strings.Index(door, "UCLASS"):],
		"CRLF":                  strings.ReplaceAll(door, "\n", "\r\n"),
		"CR":                    strings.ReplaceAll(door, "\n", "\r"),
		"ANSI":                  strings.ReplaceAll(door, "ü", "\xfc"),
		"no-break spaces":       strings.ReplaceAll(door, " ", "\u00a0"),
		"UTF-16LE":              wide(0, 8),
		"UTF-16BE":              wide(8, 0),
	} {
		if got := importFiles(t, "", map[string]string{"Door.h": text}); string(got.YAML) != want || len(got.Warnings) > 0 {
			t.Errorf("%s: got %v\n%s", form, got.Warnings, got.YAML)
		}
	}
}

// The second byte of a character can be 0x5C, a backslash, in Shift-JIS, GBK and Big5.
func TestTextBeyondASCIIHidesNoMember(t *testing.T) {
	const ability = "\x8b\x40\x94\x5c"
	for form, member := range map[string]string{
		"comment after the macro":  "UPROPERTY() // " + ability + "\r\n int64 Wear;",
		"comment before the macro": "// " + ability + "\r\n UPROPERTY() int64 Wear;",
		"strings":                  `UPROPERTY(Category = "` + ability + `", meta = (ToolTip = "` + ability + `")) int64 Wear;`,
		"a true escape":            `UPROPERTY(meta = (ToolTip = "é\")")) int64 Wear;`,
		"ideographic spaces":       "\u3000UPROPERTY\u3000()\u3000int64\u3000Wear;",
		"zero-width spaces":        "\u200bUPROPERTY()\u200b int64 Wear\u200b;",
		"a wide space in GBK":      "\xa1\xa1UPROPERTY() int64 Wear;",
	} {
		r := importFiles(t, "", map[string]string{"A.h": "USTRUCT() struct FGear {\n" + member + "\nUPROPERTY() int32 Count; };\n" +
			"UCLASS() class UA : public UObject { UFUNCTION(Server) void Put(FGear Gear); };"})
		if got := describe(t, r); !strings.HasPrefix(got, "struct Gear\n  Wear int64\n  Count int32\n") || len(r.Warnings) > 0 {
			t.Errorf("%s: got\n%s", form, got)
		}
	}
}

func TestEngineStructsTakeTheirTrueHandles(t *testing.T) {
	for typ, want := range map[string][2]int{ // in 4.27, and in 5.4
		"FSoftObjectPath": {2, 3}, "FSoftClassPath": {2, 3}, "FVector4": {4, 4}, "FGameplayEventData": {10, 10}, "FTransform": {3, 3}, "FBox": {3, 3},
		"FColor": {4, 4}, "FGameplayAttribute": {3, 3}, "FHitResult": {1, 1}, "FQuat": {1, 1}, "FVector2d": {1, 1}, "TSoftObjectPtr<UObject>": {1, 1},
		"FSlateColor": {5, 5}, "FPrimaryAssetId": {2, 2}, "TOptional<FTransform>": {1, 1},
	} {
		for i, engine := range []string{"4.27", "5.4"} {
			r := importFiles(t, engine, map[string]string{"A.h": "UCLASS() class UA : public UObject { UPROPERTY(Replicated) " + typ + " P; };" +
				"void UA::GetLifetimeReplicatedProps(TArray<FLifetimeProperty>& Out) const { DOREPLIFETIME(UA, P); }"})
			if got := len(compile(t, string(r.YAML)).Class("A").Handles); got != want[i] || len(r.Warnings)+len(r.Opaque) > 0 {
				t.Errorf("%s in %s: got %d handles and %v %v, want %d", typ, engine, got, r.Warnings, r.Opaque, want[i])
			}
		}
	}
}

func TestHUDAndSplineAddToTheirChildren(t *testing.T) {
	s := compile(t, string(importFiles(t, "5.4", map[string]string{
		"A.h": "UCLASS() class AMyHUD : public AHUD {}; UCLASS() class URail : public USplineComponent {};",
	}).YAML))
	hud, rail := len(s.Class("MyHUD").Fields)-len(s.Class("Actor").Fields), len(s.Class("Rail").Fields)-len(s.Class("SceneComponent").Fields)
	if hud != 3 || rail != 9 {
		t.Errorf("a HUD adds %d fields and a spline %d; want 3 and 9", hud, rail)
	}
}

func TestAnEnumClassIsWiderBefore427(t *testing.T) {
	files := map[string]string{"A.h": `UENUM() enum class EWide : uint8 { A, B, C, D }; UENUM() enum ENarrow { N_A, N_B, N_C, N_D };
UCLASS() class UA : public UObject { UFUNCTION(Server) void Set(EWide Wide, TEnumAsByte<ENarrow> Narrow); };`}
	for engine, want := range map[string]string{"4.26": "3 2", "4.27": "3 3"} {
		params := compile(t, string(importFiles(t, engine, files).YAML)).Class("A").RPCs[0].Params
		if got := fmt.Sprint(params[0].Type.Bits, params[1].Type.Bits); got != want {
			t.Errorf("%s: got the widths %s, want %s", engine, got, want)
		}
	}
}

func TestFoldersThatAreRead(t *testing.T) {
	class := func(name string) string { return strings.ReplaceAll(door, "ADoor", name) }
	dir := writeFiles(t, map[string]string{
		"Source/Game/Content/A.h":          class("AInSource"),
		"Plugins/P/Source/P/B.hpp":         class("AInPlugin"),
		"Plugins/P/Intermediate/Inc/C.h":   class("AIntermediate"),
		"Saved/Backup/D.h":                 class("ABackup"),
		".git/E.h":                         class("AHidden"),
		"Source/Game/F.generated.h":        class("AGenerated"),
		"Config/Android/AndroidEngine.ini": "[SystemSettings]\nnet.PartialBunchReliableThreshold=3",
	})
	os.Symlink(dir, filepath.Join(dir, "Source", "Loop")) // Windows may refuse
	r, err := Import(t.Context(), []string{dir, filepath.Join(dir, "Plugins")}, Options{})
	if err != nil {
		t.Fatal(err)
	}
	s := compile(t, string(r.YAML))
	if r.Files != 2 || s.Class("InSource") == nil || s.Class("InPlugin") == nil || len(r.Warnings) > 0 || strings.Contains(string(r.YAML), dir) {
		t.Errorf("read %d files, with warnings %v:\n%s", r.Files, r.Warnings, r.YAML)
	}
}

func TestRefusals(t *testing.T) {
	dir := writeFiles(t, map[string]string{"Content/Door.png": ""})
	for _, c := range []struct{ dir, engine, want string }{
		{dir, "", "found no .h"},
		{filepath.Join(dir, "absent"), "", "cannot read"},
		{dir, "6.1", "one of: 4.25"},
	} {
		if _, err := Import(t.Context(), []string{c.dir}, Options{Engine: c.engine}); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("got %v, want %q", err, c.want)
		}
	}
}

func TestEngineChoosesBranchesAndTypes(t *testing.T) {
	files := map[string]string{"Game.uproject": `{"EngineAssociation": "4.27",}`, "A.h": `
UCLASS() class UA : public UObject {
	UFUNCTION(Client, Reliable) void Load(TSoftObjectPtr<UTexture> Icon, TSoftClassPtr<AActor> Class, TScriptInterface<IUse> Target);
#if ENGINE_MAJOR_VERSION >= 5 && !UE_VERSION_OLDER_THAN(5, 3, 0)
	UFUNCTION(Client, Reliable) void New();
#else
	UFUNCTION(Client, Reliable) void Old();
#endif
};`}
	for engine, want := range map[string][]string{
		"":      {"4.27", "Icon SoftObjectPtr, Class SoftObjectPtr, Target ScriptInterface", "Old()"},
		"5.4.2": {"5.4", "Icon SoftObjectPtr, Class SoftObjectPtr, Target ScriptInterface", "New()"},
	} {
		r := importFiles(t, engine, files)
		got := describe(t, r)
		if compile(t, string(r.YAML)).Engine != want[0] || !strings.Contains(got, want[1]) || !strings.Contains(got, want[2]) || r.RPCs != 2 {
			t.Errorf("engine %q: got %s\n%s", engine, r.Engine, got)
		}
	}
}

func TestAnOlderProjectIsReadAsItCompiles(t *testing.T) {
	r := importFiles(t, "", map[string]string{
		"Game.uproject": `{"EngineAssociation": "4.22"}`,
		"Door.h":        "#if ENGINE_MINOR_VERSION >= 20\n" + door + "#endif",
	})
	if r.Engine != "" || r.Properties != 1 {
		t.Errorf("got engine %q and\n%s", r.Engine, r.YAML)
	}
}

func TestOverlayDescribesAnOpaqueType(t *testing.T) {
	r := importFiles(t, "", archives(t)["net-serialize"])
	k := compile(t, string(r.YAML), `{version: 1, structs: {PackedHit: {net_serialize: true, members: [{name: Damage, type: int(1000)}]}}}`).Class("Gun")
	if got := k.Properties[0].Type.Name + " " + k.Properties[1].Type.Name; got != "PackedHit array<PackedHit>" {
		t.Errorf("got %s", got)
	}
}

func TestInstances(t *testing.T) {
	r := importFiles(t, "", map[string]string{"Hero.h": `
UCLASS() class UBag : public UActorComponent { UFUNCTION(Server, Reliable) void Drop(); };
UCLASS() class UBigBag : public UBag {};
UCLASS() class UBelt : public UActorComponent { UFUNCTION(Server, Reliable) void Tighten(); };
UCLASS() class UGlide : public UCharacterMovementComponent {};
UCLASS() class AHero : public ACharacter { static const FName BagName; };`, "Hero.cpp": `
const FName AHero::BagName(TEXT("Bag"));
static FName NAME_Belt = "Belt";
AHero::AHero(const FObjectInitializer& Init)
	: Super(Init.SetDefaultSubobjectClass<UGlide>(ACharacter::CharacterMovementComponentName))
{
	Bag = CreateDefaultSubobject<UBag>(BagName);
	Belt = Init.CreateDefaultSubobject<UBelt>(this, NAME_Belt);
	Spare = CreateOptionalDefaultSubobject<UBelt>(FName("Spare belt"));
	Sash = CreateDefaultSubobject<UBelt>(FName{TEXTVIEW("Sash")});
	Strap = CreateDefaultSubobject<UBelt>(GET_MEMBER_NAME_CHECKED(AHero, Strap));
	Abilities = CreateDefaultSubobject<UAbilitySystemComponent>("Abilities");
	Box = CreateDefaultSubobject<UBoxComponent>(TEXT("Box"));
	One = CreateDefaultSubobject<UBag>(TEXT("Gear"));
	Other = CreateDefaultSubobject<UBelt>(TEXT("Gear"));
	Made = CreateDefaultSubobject<UBelt>(*FString::Printf(TEXT("Belt%d"), I));
	GetReplicatedMovement_Mutable().RotationQuantizationLevel = ERotatorQuantization::ShortComponents;
}
AGiant::AGiant(const FObjectInitializer& Init) : Super(Init.SetDefaultSubobjectClass<UBigBag>(AHero::BagName)) {}`})
	s := compile(t, string(r.YAML))
	for name, want := range map[string]string{
		"Bag": "BigBag", "Belt": "Belt", "Spare belt": "Belt", "Sash": "Belt", "Strap": "Belt", "CharMoveComp": "Glide",
		"Abilities": "AbilitySystemComponent", "Box": "BoxComponent", "Gear": "", "Belt%d": "",
	} {
		got := ""
		if k := s.Instance(name); k != nil {
			got = k.Name
		}
		if got != want {
			t.Errorf("%s is a %q, want %q", name, got, want)
		}
	}
	if len(r.Warnings) != 1 || !strings.Contains(r.Warnings[0], "Hero.cpp:15: warning: the sub-object name Gear") {
		t.Errorf("got warnings %v", r.Warnings)
	}
	if got, want := s.Class("Hero").Movement, (schema.Movement{LocationScale: 100, VelocityScale: 1, ShortRotation: true}); got != want {
		t.Errorf("got movement %+v, want %+v", got, want)
	}
}

func TestConfig(t *testing.T) {
	r := importFiles(t, "", map[string]string{
		"Config/DefaultGameplayTags.ini": "\ufeff" + `[/Script/GameplayTags.GameplayTagsSettings]
FastReplication=True
NumBitsForContainerSize = 7
NetIndexFirstBitSegment=8
+CommonlyReplicatedTags=Status.Dead
+GameplayTagList=(Tag="Item.Sword",DevComment="a, Tag=trap")
+GameplayTagList=(Tag="item.axe",DevComment="")
+GameplayTagList=(Tag="Gone",DevComment="")
-GameplayTagList=(Tag="Gone",DevComment="")
;+GameplayTagList=(Tag="Commented",DevComment="")
+GameplayTagRedirects=(OldTagName="Old",NewTagName="Item")
+GameplayTagTableList=/Game/Tags.Tags`,
		"Plugins/P/Config/Tags/P.ini": "[/Script/GameplayTags.GameplayTagsList]\r\nGameplayTagList=(Tag=\"Ability\")\r\n",
		"Source/Tags.cpp":             `UE_DEFINE_GAMEPLAY_TAG_COMMENT(TAG_Dead, "Status.Dead", "No longer alive");`,
		"Config/DefaultEngine.ini": `[/Script/OnlineSubsystemUtils.IpNetDriver]
MaxClientRate=200000
MaxInternetClientRate=150000 ; the lower one holds
[/Script/Engine.DemoNetDriver]
MaxClientRate=5000
[SystemSettings]
net.MaxConstructedPartialBunchSizeBytes=131072
net.PartialBunchReliableThreshold=many
net.MaxRPCPerNetUpdate=10
net.MaxNumberOfAllowedTArrayChangesPerUpdate=4096`,
	})
	s := compile(t, string(r.YAML))
	if got, want := fmt.Sprint(s.Tags), "{true 3 8 7 [Status.Dead Item item.axe Item.Sword Status Ability] true true}"; got != want {
		t.Errorf("got tags %s, want %s", got, want)
	}
	if strings.Contains(string(r.YAML), " bits:") {
		t.Errorf("the width of a tag cannot be known, and is in\n%s", r.YAML)
	}
	if l := s.Limits; l.MulticastsPerUpdate != 10 || l.ClientRate != 150000 || l.MaxBunchBytes != 131072 || l.FastArrayChanges != 4096 || l.PartialReliableThreshold != 8 {
		t.Errorf("got limits %+v", l)
	}
	if got := fmt.Sprint(r.Warnings); len(r.Warnings) != 2 || !strings.Contains(got, "DefaultEngine.ini:8") || !strings.Contains(got, "data table /Game/Tags") {
		t.Errorf("got warnings %s", got)
	}
}

func TestLimitsCostOneDeclaration(t *testing.T) {
	var b strings.Builder
	b.WriteString("USTRUCT() struct FLevel0 { UPROPERTY() int32 N; };\n")
	for i := range 40 {
		fmt.Fprintf(&b, "USTRUCT() struct FLevel%d { UPROPERTY() FLevel%d A; UPROPERTY() FLevel%[2]d B; };\n", i+1, i)
	}
	for i := range 200 {
		fmt.Fprintf(&b, "UCLASS() class UHeir%d : public UHeir%d { UFUNCTION(Server) void F%[1]d(FLevel40 X); };\n", i+1, i)
	}
	r := importFiles(t, "", map[string]string{"Deep.h": b.String(), "Door.h": door, "Huge.h": strings.Repeat(" ", maxFileBytes+1)})
	got := describe(t, r)
	for _, want := range []string{"bOpen bool", "F200(", "Huge.h:1: warning: this file is left out", "deeper than the limit", "more than the limit of 64"} {
		if !strings.Contains(got, want) {
			t.Errorf("the result lacks %q", want)
		}
	}
}
