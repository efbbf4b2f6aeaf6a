#pragma once

#include "GameFramework/Character.h"
#include "InventoryCharacter.generated.h"

/** The players' pawn. */
UCLASS()
class INVENTORYGAME_API AInventoryCharacter : public ACharacter
{
	GENERATED_BODY()

public:
	AInventoryCharacter();

	UPROPERTY(VisibleAnywhere)
	TObjectPtr<class UInventoryComponent> Inventory;

	UPROPERTY(VisibleAnywhere)
	TObjectPtr<class USlotInventoryComponent> SlotInventory;
};
