# Items that are actors of their own.
version: 1
engine: "5.7"
classes:
  ItemActor:
    parent: Actor
    properties:
      - {name: ItemId, type: uint16}
