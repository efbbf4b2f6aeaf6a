package importer

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"repprof/internal/engine"
	"repprof/replication/schema/importer/internal/cpp"
	"repprof/replication/schema/importer/internal/ini"
)

// FuzzImport holds that whatever the sources say, the output loads.
func FuzzImport(f *testing.F) {
	for _, files := range archives(f) {
		delete(files, "want")
		code := strings.Join(slices.Sorted(maps.Values(files)), "\n")
		f.Add([]byte(code), []byte("[/Script/GameplayTags.GameplayTagsSettings]\nFastReplication=True\n+GameplayTagList=(Tag=\"A.B\")"))
	}
	f.Fuzz(func(t *testing.T, code, config []byte) {
		sources := &tree{
			code:   []*codeFile{{source{name: "A.h"}, cpp.Parse(cleanText(code), cpp.Version{Major: 5, Minor: 7})}},
			config: []*configFile{{source{name: "Config/A.ini"}, ini.Parse(cleanText(config))}},
		}
		if r, err := convert(sources, engine.UE5_7); err != nil && !strings.Contains(err.Error(), "the limit of") {
			t.Fatalf("%v\n%s", err, r.YAML)
		}
	})
}

// BenchmarkImport5000Files reads 2,500 classes, each a header and a .cpp file, of 24 MB in all.
func BenchmarkImport5000Files(b *testing.B) {
	header := `#pragma once
#include "CoreMinimal.h"
UENUM(BlueprintType) enum class EStateNN : uint8 { Idle UMETA(DisplayName = "Idle"), Busy = 4, Done };
USTRUCT() struct FItemNN : public FFastArraySerializerItem {
	GENERATED_BODY()
	UPROPERTY() TObjectPtr<UObject> Instance = nullptr;
	UPROPERTY() EStateNN State;
};
USTRUCT() struct FListNN : public FFastArraySerializer { GENERATED_BODY() UPROPERTY() TArray<FItemNN> Items; };
template<> struct TStructOpsTypeTraits<FListNN> : public TStructOpsTypeTraitsBase2<FListNN> { enum { WithNetDeltaSerializer = true }; };
UCLASS(Blueprintable, meta = (BlueprintSpawnableComponent)) class GAME_API UThingNN : public UActorComponent {
	GENERATED_BODY()
	UPROPERTY(ReplicatedUsing = OnRep_List) FListNN List;
	UPROPERTY(Replicated) FVector_NetQuantize Where;
	UFUNCTION(Server, Reliable, WithValidation) void Use(const FItemNN& Item, int32 Count = 1);
` + strings.Repeat(`	/** Says how much of it there is, for the user interface. */
	UFUNCTION(BlueprintCallable, Category = "Thing") float Amount(const TArray<FName>& Keys) const;
`, 20) + "};\n"
	body := `void UThingNN::GetLifetimeReplicatedProps(TArray<FLifetimeProperty>& OutLifetimeProps) const {
	FDoRepLifetimeParams Params;
	Params.Condition = COND_OwnerOnly;
	DOREPLIFETIME_WITH_PARAMS_FAST(ThisClass, List, Params);
	DOREPLIFETIME(ThisClass, Where);
}
` + strings.Repeat(`float UThingNN::Amount(const TArray<FName>& Keys) const {
	for (const FName& Key : Keys) { if (Key.IsNone()) { UE_LOG(LogTemp, warning, TEXT("No key in %s"), *GetName()); } }
	return 0.f;
}
`, 28)
	files, size := map[string]string{}, 0
	for i := range 2500 {
		for extension, text := range map[string]string{"h": header, "cpp": body} {
			files[fmt.Sprintf("Source/Module%d/Thing%d.%s", i/100, i, extension)] = strings.ReplaceAll(text, "NN", fmt.Sprint(i))
			size += len(text)
		}
	}
	dir := writeFiles(b, files)
	b.SetBytes(int64(size))
	for b.Loop() {
		r, err := Import(b.Context(), []string{dir}, Options{})
		if err != nil || r.Properties != 5000 || r.RPCs != 2500 || len(r.Warnings) > 0 {
			b.Fatalf("got %v; the import is incomplete", err)
		}
	}
}

// FuzzParse is the parser alone, which runs far more inputs in the same time.
func FuzzParse(f *testing.F) {
	for _, files := range archives(f) {
		for _, text := range files {
			f.Add(text)
		}
	}
	f.Fuzz(func(t *testing.T, code string) {
		file := cpp.Parse(code, cpp.Version{Major: 5, Minor: 7})
		file.Expand(file.Macros)
		lines := strings.Count(code, "\n") + 1
		for _, r := range file.Records {
			if r.Name == "" || r.Line < 1 || r.Line > lines {
				t.Errorf("got the record %q on line %d of %d", r.Name, r.Line, lines)
			}
		}
	})
}
