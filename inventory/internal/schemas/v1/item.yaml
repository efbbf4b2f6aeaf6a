# One stack of one kind of item.
version: 1
engine: "5.7"
structs:
  InventoryItem:
    members:
      - {name: ItemTag, type: GameplayTag}
      - {name: Quantity, type: int32}
