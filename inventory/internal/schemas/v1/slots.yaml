# The slots inventory.
version: 1
engine: "5.7"
structs:
  InventorySlot:
    members:
      - {name: Item, type: object}
      - {name: Quantity, type: int32}
      - {name: ServerIndex, type: int32}
classes:
  SlotInventoryComponent:
    parent: ActorComponent
    instances: [SlotInventory]
    properties:
      # The array's weak reference to its inventory takes the second handle.
      - {name: Slots, type: fastarray<InventorySlot>, handles: 2, condition: owner_only, max_items: 64}
      - {name: SelectedSlot, type: uint8, condition: owner_only}
    rpcs:
      - {name: ServerPickUp, to: server, reliable: true, params: [{name: Slot, type: uint8}]}
      - {name: ServerUseSlot, to: server, reliable: true, params: [{name: Slot, type: uint8}]}
