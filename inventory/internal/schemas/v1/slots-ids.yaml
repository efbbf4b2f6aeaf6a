# A slot names its item by an id, which needs no actor.
version: 1
engine: "5.7"
structs:
  InventorySlot:
    members:
      - {name: Item, type: uint16}
