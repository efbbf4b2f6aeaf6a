#include "SlotInventoryComponent.h"

#include "Net/Core/PushModel/PushModel.h"
#include "Net/UnrealNetwork.h"

USlotInventoryComponent::USlotInventoryComponent()
{
	SetIsReplicatedByDefault(true);
	Slots.Owner = this;
}

void USlotInventoryComponent::GetLifetimeReplicatedProps(TArray<FLifetimeProperty>& OutLifetimeProps) const
{
	Super::GetLifetimeReplicatedProps(OutLifetimeProps);

	FDoRepLifetimeParams Params;
	Params.Condition = COND_OwnerOnly;
	DOREPLIFETIME_WITH_PARAMS_FAST(ThisClass, Slots, Params);

	Params.bIsPushBased = true;
	DOREPLIFETIME_WITH_PARAMS_FAST(ThisClass, SelectedSlot, Params);
}

void USlotInventoryComponent::ServerPickUp_Implementation(uint8 Slot)
{
	if (Slots.Items.IsValidIndex(Slot))
	{
		++Slots.Items[Slot].Quantity;
		Slots.MarkItemDirty(Slots.Items[Slot]);
	}
}

void USlotInventoryComponent::ServerUseSlot_Implementation(uint8 Slot)
{
	if (Slots.Items.IsValidIndex(Slot) && Slots.Items[Slot].Quantity > 0)
	{
		--Slots.Items[Slot].Quantity;
		Slots.MarkItemDirty(Slots.Items[Slot]);
		SelectedSlot = Slot;
		MARK_PROPERTY_DIRTY_FROM_NAME(ThisClass, SelectedSlot, this);
	}
}
