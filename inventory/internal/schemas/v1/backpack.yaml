# Stacks in a plain array.
version: 1
engine: "5.7"
classes:
  BackpackComponent:
    parent: ActorComponent
    instances: [Backpack]
    properties:
      - {name: Items, type: array<InventoryItem>, condition: owner_only, max_items: 256}
    rpcs:
      - name: ServerAddItem
        to: server
        reliable: true
        params: [{name: ItemTag, type: GameplayTag}, {name: Count, type: int32}]
      - name: ServerRemoveItem
        to: server
        reliable: true
        params: [{name: ItemTag, type: GameplayTag}, {name: Count, type: int32}]
