#pragma once

#include "Components/ActorComponent.h"
#include "GameplayTagContainer.h"
#include "Net/Serialization/FastArraySerializer.h"
#include "InventoryComponent.generated.h"

class UInventoryComponent;
struct FInventoryList;

DECLARE_DYNAMIC_MULTICAST_DELEGATE(FOnInventoryChanged);

/** One stack of one kind of item. */
USTRUCT(BlueprintType)
struct INVENTORYGAME_API FInventoryItem : public FFastArraySerializerItem
{
	GENERATED_BODY()

	UPROPERTY(BlueprintReadOnly, meta = (Categories = "Item"))
	FGameplayTag ItemTag;

	UPROPERTY(BlueprintReadOnly)
	int32 Quantity = 0;

	void PreReplicatedRemove(const FInventoryList& List);
	void PostReplicatedAdd(const FInventoryList& List);
	void PostReplicatedChange(const FInventoryList& List);
};

USTRUCT()
struct FInventoryList : public FFastArraySerializer
{
	GENERATED_BODY()

	UPROPERTY()
	TArray<FInventoryItem> Items;

	UPROPERTY(NotReplicated)
	TObjectPtr<UInventoryComponent> Owner;

	bool NetDeltaSerialize(FNetDeltaSerializeInfo& Params)
	{
		return FastArrayDeltaSerialize<FInventoryItem, FInventoryList>(Items, Params, *this);
	}
};

template <>
struct TStructOpsTypeTraits<FInventoryList> : public TStructOpsTypeTraitsBase2<FInventoryList>
{
	enum { WithNetDeltaSerializer = true };
};

/** Stacks of items, which every client that sees the pawn also sees. */
UCLASS(ClassGroup = (Inventory), meta = (BlueprintSpawnableComponent))
class INVENTORYGAME_API UInventoryComponent : public UActorComponent
{
	GENERATED_BODY()

public:
	UInventoryComponent();

	UFUNCTION(Server, Reliable)
	void ServerAddItem(FGameplayTag ItemTag, int32 Count = 1);

	UFUNCTION(Server, Reliable)
	void ServerRemoveItem(FGameplayTag ItemTag, int32 Count = 1);

	UPROPERTY(BlueprintAssignable)
	FOnInventoryChanged OnChanged;

private:
	UPROPERTY(Replicated)
	FInventoryList Inventory;
};
