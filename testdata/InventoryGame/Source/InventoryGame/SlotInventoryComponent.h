#pragma once

#include "Components/ActorComponent.h"
#include "Net/Serialization/FastArraySerializer.h"
#include "SlotInventoryComponent.generated.h"

USTRUCT()
struct FInventorySlot : public FFastArraySerializerItem
{
	GENERATED_BODY()

	UPROPERTY()
	TObjectPtr<UObject> Item;

	UPROPERTY()
	int32 Quantity{0};

	UPROPERTY()
	int32 ServerIndex{INDEX_NONE};
};

USTRUCT()
struct FInventorySlotArray : public FFastArraySerializer
{
	GENERATED_BODY()

	UPROPERTY()
	TArray<FInventorySlot> Items;

	/** Never sent, but it is not marked NotReplicated, so it takes a handle. */
	UPROPERTY()
	TWeakObjectPtr<class USlotInventoryComponent> Owner;

	bool NetDeltaSerialize(FNetDeltaSerializeInfo& Params)
	{
		return FastArrayDeltaSerialize<FInventorySlot, FInventorySlotArray>(Items, Params, *this);
	}
};

template <>
struct TStructOpsTypeTraits<FInventorySlotArray> : public TStructOpsTypeTraitsBase2<FInventorySlotArray>
{
	enum { WithNetDeltaSerializer = true };
};

/** A row of slots that only their owner sees. */
UCLASS(Blueprintable)
class INVENTORYGAME_API USlotInventoryComponent : public UActorComponent
{
	GENERATED_BODY()

public:
	USlotInventoryComponent();

	UFUNCTION(Server, Reliable)
	void ServerPickUp(uint8 Slot);

	UFUNCTION(Server, Reliable)
	void ServerUseSlot(uint8 Slot);

private:
	UPROPERTY(Replicated)
	FInventorySlotArray Slots;

	UPROPERTY(Replicated)
	uint8 SelectedSlot = 0;
};
