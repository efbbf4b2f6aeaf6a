# For the demo's game: the backpack as a fast array.
version: 1
classes:
  BackpackComponent:
    properties:
      - {name: Items, type: fastarray<InventoryItem>}
