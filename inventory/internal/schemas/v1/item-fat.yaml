# An item whose members are far wider than their values.
version: 1
engine: "5.7"
structs:
  InventoryItem:
    members:
      - {name: Durability, type: double}
      - {name: Charges, type: int64}
      - {name: Level, type: int64}
      - {name: Quality, type: int64}
