#include "InventoryCharacter.h"

#include "InventoryComponent.h"
#include "SlotInventoryComponent.h"

AInventoryCharacter::AInventoryCharacter()
{
	Inventory = CreateDefaultSubobject<UInventoryComponent>(TEXT("Inventory"));
	SlotInventory = CreateDefaultSubobject<USlotInventoryComponent>(TEXT("SlotInventory"));
}
