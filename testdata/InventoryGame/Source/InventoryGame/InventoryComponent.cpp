#include "InventoryComponent.h"

#include "Net/UnrealNetwork.h"

void FInventoryItem::PreReplicatedRemove(const FInventoryList& List) { List.Owner->OnChanged.Broadcast(); }
void FInventoryItem::PostReplicatedAdd(const FInventoryList& List) { List.Owner->OnChanged.Broadcast(); }
void FInventoryItem::PostReplicatedChange(const FInventoryList& List) { List.Owner->OnChanged.Broadcast(); }

UInventoryComponent::UInventoryComponent()
{
	SetIsReplicatedByDefault(true);
	Inventory.Owner = this;
}

void UInventoryComponent::GetLifetimeReplicatedProps(TArray<FLifetimeProperty>& OutLifetimeProps) const
{
	Super::GetLifetimeReplicatedProps(OutLifetimeProps);

	DOREPLIFETIME(ThisClass, Inventory);
}

void UInventoryComponent::ServerAddItem_Implementation(FGameplayTag ItemTag, int32 Count)
{
	if (Count < 1)
	{
		return;
	}
	FInventoryItem* Stack = Inventory.Items.FindByPredicate([&](const FInventoryItem& Item) { return Item.ItemTag == ItemTag; });
	if (!Stack)
	{
		Stack = &Inventory.Items.AddDefaulted_GetRef();
		Stack->ItemTag = ItemTag;
	}
	Stack->Quantity += Count;
	Inventory.MarkItemDirty(*Stack);
	OnChanged.Broadcast();
}

void UInventoryComponent::ServerRemoveItem_Implementation(FGameplayTag ItemTag, int32 Count)
{
	const int32 Index = Inventory.Items.IndexOfByPredicate([&](const FInventoryItem& Item) { return Item.ItemTag == ItemTag; });
	if (Count < 1 || Index == INDEX_NONE)
	{
		return;
	}
	if ((Inventory.Items[Index].Quantity -= Count) > 0)
	{
		Inventory.MarkItemDirty(Inventory.Items[Index]);
	}
	else
	{
		Inventory.Items.RemoveAtSwap(Index);
		Inventory.MarkArrayDirty();
	}
	OnChanged.Broadcast();
}
