# The same values, written by the item's own serializer.
version: 1
engine: "5.7"
structs:
  InventoryItem:
    replace: true
    net_serialize: true
    members:
      - {name: ItemTag, type: GameplayTag}
      - {name: Quantity, type: int(1024)}
      - {name: Durability, type: int(128)}
      - {name: Charges, type: int(16)}
      - {name: Level, type: int(64)}
      - {name: Quality, type: int(8)}
