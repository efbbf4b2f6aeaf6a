# The stacks inventory.
version: 1
engine: "5.7"
classes:
  InventoryComponent:
    parent: ActorComponent
    instances: [Inventory]
    properties:
      - {name: Inventory, type: fastarray<InventoryItem>, max_items: 256}
    rpcs:
      - name: ServerAddItem
        to: server
        reliable: true
        params: [{name: ItemTag, type: GameplayTag}, {name: Count, type: int32}]
      - name: ServerRemoveItem
        to: server
        reliable: true
        params: [{name: ItemTag, type: GameplayTag}, {name: Count, type: int32}]
