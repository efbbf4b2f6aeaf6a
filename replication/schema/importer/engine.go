package importer

import (
	"iter"
	"maps"
	"strings"
	"sync"

	"repprof/replication/schema"
	"repprof/replication/schema/importer/internal/cpp"
)

// What is known of the engine's own types, beyond the stock schema.

var simpleTypes = map[string]string{
	"bool": "bool", "float": "float", "double": "double", "int": "int32",
	"int8": "int8", "int16": "int16", "int32": "int32", "int64": "int64",
	"uint8": "uint8", "uint16": "uint16", "uint32": "uint32", "uint64": "uint64",
	"FString": "string", "FName": "name", "FText": "text",
	"FVector": "Vector", "FRotator": "Rotator", "FRepMovement": "RepMovement",
	"FVector_NetQuantize": "Vector_NetQuantize", "FVector_NetQuantize10": "Vector_NetQuantize10",
	"FVector_NetQuantize100": "Vector_NetQuantize100", "FVector_NetQuantizeNormal": "Vector_NetQuantizeNormal",
	"FGameplayTag": "GameplayTag", "FGameplayTagContainer": "GameplayTagContainer", "FUniqueNetIdRepl": "UniqueNetId",
	"FReal":      "real",
	"TObjectPtr": "object", "TWeakObjectPtr": "object", "TSubclassOf": "object", "TNonNullSubclassOf": "object",
}

// stockNames has the stock struct for each type that the stock schema calls otherwise.
var stockNames = invert(map[string]string{
	"FSoftObjectPtr": "TSoftObjectPtr TSoftClassPtr", "FScriptInterface": "TScriptInterface", "FFieldPath": "TFieldPath",
	"FInstancedStruct": "TInstancedStruct", "FVector2D": "FVector2d", "FVector4": "FVector4d", "FTransform": "FTransform3d",
	"FRotator": "FRotator3d", "FDelegate": cpp.Delegate + " FMulticastScriptDelegate FTimerDynamicDelegate",
})

var containers = map[string]string{"TArray": "array", "TOptional": "optional"}

// engineSerializers are the types that take one handle, and that the stock schema may lack.
var engineSerializers = words("TLazyObjectPtr FInstancedStruct")

// engineStructs are flattened like a game's own. Members are in the order of memory.
var engineStructs = map[string]string{
	"FIntPoint":             "int32 X; int32 Y",
	"FIntVector":            "int32 X; int32 Y; int32 Z",
	"FVector4f":             "float X; float Y; float Z; float W",
	"FIntVector4":           "int32 X; int32 Y; int32 Z; int32 W",
	"FMargin":               "float Left; float Top; float Right; float Bottom",
	"FSlateColor":           "FLinearColor SpecifiedColor; ESlateColorStylingMode ColorUseRule",
	"FRandomStream":         "int32 InitialSeed; int32 Seed",
	"FTimerHandle":          "uint64 Handle",
	"FKey":                  "FName KeyName",
	"FCollisionProfileName": "FName Name",
	"FGenericTeamId":        "uint8 TeamID",
	"FDataTableRowHandle":   "TObjectPtr DataTable; FName RowName",
	"FCurveTableRowHandle":  "TObjectPtr CurveTable; FName RowName",
	"FPrimaryAssetType":     "FName Name",
	"FPrimaryAssetId":       "FPrimaryAssetType PrimaryAssetType; FName PrimaryAssetName",
}

// serializerMembers are those of structs with a serializer. The engine sends them
// for a derived struct that has no WithNetSerializer trait of its own.
var serializerMembers = map[string]string{
	"FGameplayTag":          "FName TagName",
	"FGameplayTagContainer": "TArray<FGameplayTag> GameplayTags; TArray<FGameplayTag> ParentTags",
	"FVector":               vectorMembers, "FVector_NetQuantize": vectorMembers, "FVector_NetQuantize10": vectorMembers,
	"FVector_NetQuantize100": vectorMembers, "FVector_NetQuantizeNormal": vectorMembers,
	"FVector2D": "FReal X; FReal Y", "FQuat": vectorMembers + "; FReal W", "FRotator": "FReal Pitch; FReal Yaw; FReal Roll",
}

const vectorMembers = "FReal X; FReal Y; FReal Z"

// engineRecord declares a struct of the tables above.
func engineRecord(name, members string) *record {
	text := "USTRUCT() struct " + name + " { UPROPERTY() " + strings.ReplaceAll(members, "; ", "; UPROPERTY() ") + "; };"
	return &record{Record: cpp.Parse(text, cpp.Version{}).Records[0]}
}

const fastArrayItem = "FFastArraySerializerItem"

var (
	fastArrayBases = words("FFastArraySerializer FIrisFastArraySerializer")
	// emptyStructs have no replicated members.
	emptyStructs = words("FFastArraySerializer FIrisFastArraySerializer FFastArraySerializerItem FTableRowBase FGameplayAbilityTargetData")
	// rootClasses replicate nothing, and nor do their ancestors.
	rootClasses = words(`UObject UInterface UDataAsset UPrimaryDataAsset UGameplayTask UAbilityTask UBlueprintAsyncActionBase USaveGame
		UUserWidget UAnimInstance UGameInstance UCheatManager UBlueprintFunctionLibrary`)
)

// enumsOf returns the lower-cased names of the enums that a schema uses.
func enumsOf(s *schema.Schema) map[string]bool {
	enums := map[string]bool{}
	add := func(members []*schema.Member) {
		for _, m := range members {
			for t := m.Type; t != nil; t = t.Elem {
				if t.Kind == schema.Enum {
					enums[strings.ToLower(t.Name)] = true
				}
			}
		}
	}
	for _, st := range s.Structs {
		add(st.Members)
	}
	for _, k := range s.Classes {
		add(k.Properties)
		for _, rpc := range k.RPCs {
			add(rpc.Params)
		}
	}
	return enums
}

// engineEnums gives the largest values of enums that games often send, and no stock class does.
var (
	engineEnums = map[string]int64{
		"EMovementMode": 7, "ECollisionChannel": 33, "ECollisionResponse": 3, "EPhysicalSurface": 64, "EAttachmentRule": 3,
		"ETeamAttitude": 3, "ENetDormancy": 5, "EEndPlayReason": 5, "ESlateVisibility": 5, "ESlateColorStylingMode": 5,
	}
	engineEnumClasses = words("EAttachmentRule ESlateVisibility")
)

// engineTypeNames are the lower-cased names that the import may give to the engine's
// types, and the words of the schema language.
var engineTypeNames = sync.OnceValue(func() map[string]bool {
	names := words("opaque delta packed instanced bool32")
	for _, name := range simpleTypes {
		names[strings.ToLower(name)] = true
	}
	for _, list := range []iter.Seq[string]{maps.Keys(engineStructs), maps.Keys(engineSerializers), maps.Keys(engineEnums)} {
		for name := range list {
			names[strings.ToLower(wireName(name))] = true
		}
	}
	return names
})

// engineParents maps each engine class that adds no property and no RPC to its nearest stock ancestor.
var engineParents = invert(map[string]string{
	"Actor":                 "ACameraActor ACineCameraActor APlayerCameraManager ASceneCapture2D ATextRenderActor AAmbientSound APostProcessVolume ABlockingVolume APhysicsVolume ANavLinkProxy APaperSpriteActor AGameplayCueNotify_Actor ABrush AVolume ATriggerVolume ATriggerBase ATriggerBox ATriggerSphere ATriggerCapsule APlayerStart ATargetPoint ADecalActor",
	"Info":                  "AGameModeBase AGameMode AGameSession AModularGameModeBase AModularGameMode",
	"Pawn":                  "AModularPawn AWheeledVehiclePawn AWheeledVehicle",
	"Character":             "AModularCharacter APaperCharacter",
	"AIController":          "AModularAIController ADetourCrowdAIController",
	"PlayerController":      "AModularPlayerController",
	"PlayerState":           "AModularPlayerState",
	"GameStateBase":         "AModularGameStateBase",
	"GameState":             "AModularGameState",
	"ActorComponent":        "UGameFrameworkComponent UPlayerStateComponent UPhysicsHandleComponent UAIPerceptionComponent UPawnSensingComponent UPawnNoiseEmitterComponent UInputComponent UEnhancedInputComponent",
	"SceneComponent":        "UCineCameraComponent USceneCaptureComponent2D UPhysicsConstraintComponent URadialForceComponent UPostProcessComponent UCameraComponent USpringArmComponent UAudioComponent UDecalComponent UWidgetInteractionComponent",
	"PrimitiveComponent":    "UShapeComponent UBoxComponent USphereComponent UCapsuleComponent UMeshComponent UWidgetComponent UArrowComponent USkinnedMeshComponent UPoseableMeshComponent UMotionControllerComponent UBillboardComponent UParticleSystemComponent UNiagaraComponent UPaperSpriteComponent UCableComponent UTextRenderComponent UProceduralMeshComponent",
	"StaticMeshComponent":   "USplineMeshComponent UInstancedStaticMeshComponent UHierarchicalInstancedStaticMeshComponent",
	"MovementComponent":     "UNavMovementComponent URotatingMovementComponent UInterpToMovementComponent",
	"PawnMovementComponent": "UFloatingPawnMovement",
})

// engineObjectNames are the constants by which ACharacter names its sub-objects.
var engineObjectNames = map[string]string{
	"CharacterMovementComponentName": "CharMoveComp", "MeshComponentName": "CharacterMesh0", "CapsuleComponentName": "CollisionCylinder",
}

// conditions maps ELifetimeCondition to the schema's words.
var conditions = map[string]string{
	"COND_None": "", "COND_InitialOnly": "initial_only", "COND_OwnerOnly": "owner_only", "COND_SkipOwner": "skip_owner",
	"COND_SimulatedOnly": "simulated_only", "COND_AutonomousOnly": "autonomous_only", "COND_SimulatedOrPhysics": "simulated_or_physics",
	"COND_InitialOrOwner": "initial_or_owner", "COND_Custom": "custom", "COND_ReplayOrOwner": "replay_or_owner",
	"COND_ReplayOnly": "replay_only", "COND_SimulatedOnlyNoReplay": "simulated_only_no_replay",
	"COND_SimulatedOrPhysicsNoReplay": "simulated_or_physics_no_replay", "COND_SkipReplay": "skip_replay",
	"COND_Dynamic": "dynamic", "COND_Never": "never", "COND_NetGroup": "net_group",
}

// movementSettings maps the settings of FRepMovement, and their levels, to the schema's words.
var movementSettings = map[string]map[string]string{
	"LocationQuantizationLevel": {"RoundWholeNumber": "location: 1", "RoundOneDecimal": "location: 10", "RoundTwoDecimals": "location: 100"},
	"VelocityQuantizationLevel": {"RoundWholeNumber": "velocity: 1", "RoundOneDecimal": "velocity: 10", "RoundTwoDecimals": "velocity: 100"},
	"RotationQuantizationLevel": {"ByteComponents": "rotation: byte", "ShortComponents": "rotation: short"},
}

func words(list string) map[string]bool {
	set := map[string]bool{}
	for word := range strings.FieldsSeq(list) {
		set[word] = true
	}
	return set
}

func invert(lists map[string]string) map[string]string {
	keys := map[string]string{}
	for key, list := range lists {
		for word := range words(list) {
			keys[word] = key
		}
	}
	return keys
}
