# An overlay for ../v1/schema.yaml, with the keys that the second release added.
version: 1
engine: "5.7"
limits: {multicasts_per_update: 2}
defaults: {max_items: 40, max_length: 32}
tags: {incomplete: true}
objects:
  - {guid: 9000, class: Rifle}
  - {connection: c2, channel: 900, class: Rifle}

structs:
  Shot:
    net_serialize: true
    members:
      - {name: Kind, type: bits(2)}
      - {name: Target, type: object, when: {Kind: 0}}
      - {name: Impact, type: Vector_NetQuantize, unless: {Kind: [0, 3]}}
      - {name: bCharged, type: bool32}
      - {name: Charge, type: real, when: bCharged}
      - {name: Pellets, type: "list<uint8, bits(4)>", max_items: 7}
      - {name: Spin, type: uint8, since: "5.3"}
      - {name: Drag, type: uint8, until: "5.2"}
  Payload:
    net_serialize: true
    length: packed
    assumed: true
    members:
      - {name: Body, type: instanced, max_bits: 200}

classes:
  InventoryCharacter:
    net_update_frequency: 30
  SlotInventoryComponent:
    properties:
      - {name: SelectedSlot, type: opaque, max_bits: 8}
  Rifle:
    parent: Actor
    properties:
      - {name: LastShot, type: Shot}
      - {name: Extra, type: Payload}
      - {name: Notes, type: array<string>}
  Scope:
    parent: ActorComponent
    instances: [Rifle.Sight]
    incomplete: "a UPROPERTY was not understood"
  Turret:
    unknown_parent: PluginPawn
