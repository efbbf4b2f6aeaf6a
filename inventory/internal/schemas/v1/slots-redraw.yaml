# The server tells the client when to draw a slot.
version: 1
engine: "5.7"
classes:
  SlotInventoryComponent:
    rpcs:
      - {name: ClientRedrawSlot, to: client, reliable: true, params: [{name: Slot, type: uint8}]}
