# The backpack as a fast array.
version: 1
engine: "5.7"
classes:
  BackpackComponent:
    properties:
      - {name: Items, type: fastarray<InventoryItem>}
