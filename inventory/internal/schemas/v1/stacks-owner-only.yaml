# Stacks go to their owner alone.
version: 1
engine: "5.7"
classes:
  InventoryComponent:
    properties:
      - {name: Inventory, condition: owner_only}
