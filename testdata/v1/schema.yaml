# Written by `repprof schema import`. Keep corrections in a second file, given after this one.
version: 1
engine: "5.7"

limits:
  client_rate: 100000

tags:
  fast: true
  container_count_bits: 6
  first_segment: 16
  # Tags from the engine, from plugins that were not imported and from data tables are missing here.
  bits: 9
  names:
    - Effect
    - Effect.Dust
    - Effect.Ember
    - Effect.Smoke
    - Effect.Spark
    - Item
    - Item.Arrow
    - Item.Arrow.Amber
    - Item.Arrow.Bone
    - Item.Arrow.Brass
    - Item.Arrow.Bronze
    - Item.Arrow.Cobalt
    - Item.Arrow.Copper
    - Item.Arrow.Crystal
    - Item.Arrow.Flint
    - Item.Arrow.Gold
    - Item.Arrow.Iron
    - Item.Arrow.Jade
    - Item.Arrow.Oak
    - Item.Arrow.Onyx
    - Item.Arrow.Silver
    - Item.Arrow.Steel
    - Item.Arrow.Tin
    - Item.Axe
    - Item.Axe.Amber
    - Item.Axe.Bone
    - Item.Axe.Brass
    - Item.Axe.Bronze
    - Item.Axe.Cobalt
    - Item.Axe.Copper
    - Item.Axe.Crystal
    - Item.Axe.Flint
    - Item.Axe.Gold
    - Item.Axe.Iron
    - Item.Axe.Jade
    - Item.Axe.Oak
    - Item.Axe.Onyx
    - Item.Axe.Silver
    - Item.Axe.Steel
    - Item.Axe.Tin
    - Item.Boots
    - Item.Boots.Amber
    - Item.Boots.Bone
    - Item.Boots.Brass
    - Item.Boots.Bronze
    - Item.Boots.Cobalt
    - Item.Boots.Copper
    - Item.Boots.Crystal
    - Item.Boots.Flint
    - Item.Boots.Gold
    - Item.Boots.Iron
    - Item.Boots.Jade
    - Item.Boots.Oak
    - Item.Boots.Onyx
    - Item.Boots.Silver
    - Item.Boots.Steel
    - Item.Boots.Tin
    - Item.Bow
    - Item.Bow.Amber
    - Item.Bow.Bone
    - Item.Bow.Brass
    - Item.Bow.Bronze
    - Item.Bow.Cobalt
    - Item.Bow.Copper
    - Item.Bow.Crystal
    - Item.Bow.Flint
    - Item.Bow.Gold
    - Item.Bow.Iron
    - Item.Bow.Jade
    - Item.Bow.Oak
    - Item.Bow.Onyx
    - Item.Bow.Silver
    - Item.Bow.Steel
    - Item.Bow.Tin
    - Item.Dagger
    - Item.Dagger.Amber
    - Item.Dagger.Bone
    - Item.Dagger.Brass
    - Item.Dagger.Bronze
    - Item.Dagger.Cobalt
    - Item.Dagger.Copper
    - Item.Dagger.Crystal
    - Item.Dagger.Flint
    - Item.Dagger.Gold
    - Item.Dagger.Iron
    - Item.Dagger.Jade
    - Item.Dagger.Oak
    - Item.Dagger.Onyx
    - Item.Dagger.Silver
    - Item.Dagger.Steel
    - Item.Dagger.Tin
    - Item.Gloves
    - Item.Gloves.Amber
    - Item.Gloves.Bone
    - Item.Gloves.Brass
    - Item.Gloves.Bronze
    - Item.Gloves.Cobalt
    - Item.Gloves.Copper
    - Item.Gloves.Crystal
    - Item.Gloves.Flint
    - Item.Gloves.Gold
    - Item.Gloves.Iron
    - Item.Gloves.Jade
    - Item.Gloves.Oak
    - Item.Gloves.Onyx
    - Item.Gloves.Silver
    - Item.Gloves.Steel
    - Item.Gloves.Tin
    - Item.Hammer
    - Item.Hammer.Amber
    - Item.Hammer.Bone
    - Item.Hammer.Brass
    - Item.Hammer.Bronze
    - Item.Hammer.Cobalt
    - Item.Hammer.Copper
    - Item.Hammer.Crystal
    - Item.Hammer.Flint
    - Item.Hammer.Gold
    - Item.Hammer.Iron
    - Item.Hammer.Jade
    - Item.Hammer.Oak
    - Item.Hammer.Onyx
    - Item.Hammer.Silver
    - Item.Hammer.Steel
    - Item.Hammer.Tin
    - Item.Helmet
    - Item.Helmet.Amber
    - Item.Helmet.Bone
    - Item.Helmet.Brass
    - Item.Helmet.Bronze
    - Item.Helmet.Cobalt
    - Item.Helmet.Copper
    - Item.Helmet.Crystal
    - Item.Helmet.Flint
    - Item.Helmet.Gold
    - Item.Helmet.Iron
    - Item.Helmet.Jade
    - Item.Helmet.Oak
    - Item.Helmet.Onyx
    - Item.Helmet.Silver
    - Item.Helmet.Steel
    - Item.Helmet.Tin
    - Item.Ingot
    - Item.Ingot.Amber
    - Item.Ingot.Bone
    - Item.Ingot.Brass
    - Item.Ingot.Bronze
    - Item.Ingot.Cobalt
    - Item.Ingot.Copper
    - Item.Ingot.Crystal
    - Item.Ingot.Flint
    - Item.Ingot.Gold
    - Item.Ingot.Iron
    - Item.Ingot.Jade
    - Item.Ingot.Oak
    - Item.Ingot.Onyx
    - Item.Ingot.Silver
    - Item.Ingot.Steel
    - Item.Ingot.Tin
    - Item.Mail
    - Item.Mail.Amber
    - Item.Mail.Bone
    - Item.Mail.Brass
    - Item.Mail.Bronze
    - Item.Mail.Cobalt
    - Item.Mail.Copper
    - Item.Mail.Crystal
    - Item.Mail.Flint
    - Item.Mail.Gold
    - Item.Mail.Iron
    - Item.Mail.Jade
    - Item.Mail.Oak
    - Item.Mail.Onyx
    - Item.Mail.Silver
    - Item.Mail.Steel
    - Item.Mail.Tin
    - Item.Ore
    - Item.Ore.Amber
    - Item.Ore.Bone
    - Item.Ore.Brass
    - Item.Ore.Bronze
    - Item.Ore.Cobalt
    - Item.Ore.Copper
    - Item.Ore.Crystal
    - Item.Ore.Flint
    - Item.Ore.Gold
    - Item.Ore.Iron
    - Item.Ore.Jade
    - Item.Ore.Oak
    - Item.Ore.Onyx
    - Item.Ore.Silver
    - Item.Ore.Steel
    - Item.Ore.Tin
    - Item.Pick
    - Item.Pick.Amber
    - Item.Pick.Bone
    - Item.Pick.Brass
    - Item.Pick.Bronze
    - Item.Pick.Cobalt
    - Item.Pick.Copper
    - Item.Pick.Crystal
    - Item.Pick.Flint
    - Item.Pick.Gold
    - Item.Pick.Iron
    - Item.Pick.Jade
    - Item.Pick.Oak
    - Item.Pick.Onyx
    - Item.Pick.Silver
    - Item.Pick.Steel
    - Item.Pick.Tin
    - Item.Ring
    - Item.Ring.Amber
    - Item.Ring.Bone
    - Item.Ring.Brass
    - Item.Ring.Bronze
    - Item.Ring.Cobalt
    - Item.Ring.Copper
    - Item.Ring.Crystal
    - Item.Ring.Flint
    - Item.Ring.Gold
    - Item.Ring.Iron
    - Item.Ring.Jade
    - Item.Ring.Oak
    - Item.Ring.Onyx
    - Item.Ring.Silver
    - Item.Ring.Steel
    - Item.Ring.Tin
    - Item.Shield
    - Item.Shield.Amber
    - Item.Shield.Bone
    - Item.Shield.Brass
    - Item.Shield.Bronze
    - Item.Shield.Cobalt
    - Item.Shield.Copper
    - Item.Shield.Crystal
    - Item.Shield.Flint
    - Item.Shield.Gold
    - Item.Shield.Iron
    - Item.Shield.Jade
    - Item.Shield.Oak
    - Item.Shield.Onyx
    - Item.Shield.Silver
    - Item.Shield.Steel
    - Item.Shield.Tin
    - Item.Spear
    - Item.Spear.Amber
    - Item.Spear.Bone
    - Item.Spear.Brass
    - Item.Spear.Bronze
    - Item.Spear.Cobalt
    - Item.Spear.Copper
    - Item.Spear.Crystal
    - Item.Spear.Flint
    - Item.Spear.Gold
    - Item.Spear.Iron
    - Item.Spear.Jade
    - Item.Spear.Oak
    - Item.Spear.Onyx
    - Item.Spear.Silver
    - Item.Spear.Steel
    - Item.Spear.Tin
    - Item.Sword
    - Item.Sword.Amber
    - Item.Sword.Bone
    - Item.Sword.Brass
    - Item.Sword.Bronze
    - Item.Sword.Cobalt
    - Item.Sword.Copper
    - Item.Sword.Crystal
    - Item.Sword.Flint
    - Item.Sword.Gold
    - Item.Sword.Iron
    - Item.Sword.Jade
    - Item.Sword.Oak
    - Item.Sword.Onyx
    - Item.Sword.Silver
    - Item.Sword.Steel
    - Item.Sword.Tin

structs:
  InventoryItem:
    source: "testdata/InventoryGame/Source/InventoryGame/InventoryComponent.h:15"
    members:
      - {name: ItemTag, type: GameplayTag, source: "testdata/InventoryGame/Source/InventoryGame/InventoryComponent.h:20"}
      - {name: Quantity, type: int32, source: "testdata/InventoryGame/Source/InventoryGame/InventoryComponent.h:23"}
  InventorySlot:
    source: "testdata/InventoryGame/Source/InventoryGame/SlotInventoryComponent.h:8"
    members:
      - {name: Item, type: object, source: "testdata/InventoryGame/Source/InventoryGame/SlotInventoryComponent.h:13"}
      - {name: Quantity, type: int32, source: "testdata/InventoryGame/Source/InventoryGame/SlotInventoryComponent.h:16"}
      - {name: ServerIndex, type: int32, source: "testdata/InventoryGame/Source/InventoryGame/SlotInventoryComponent.h:19"}

classes:
  InventoryCharacter:
    source: "testdata/InventoryGame/Source/InventoryGame/InventoryCharacter.h:8"
    parent: Character
  InventoryComponent:
    source: "testdata/InventoryGame/Source/InventoryGame/InventoryComponent.h:55"
    parent: ActorComponent
    instances: [Inventory]
    properties:
      - {name: Inventory, type: fastarray<InventoryItem>, source: "testdata/InventoryGame/Source/InventoryGame/InventoryComponent.h:73"}
    rpcs:
      - name: ServerAddItem
        to: server
        reliable: true
        source: "testdata/InventoryGame/Source/InventoryGame/InventoryComponent.h:63"
        params:
          - {name: ItemTag, type: GameplayTag, source: "testdata/InventoryGame/Source/InventoryGame/InventoryComponent.h:63"}
          - {name: Count, type: int32, source: "testdata/InventoryGame/Source/InventoryGame/InventoryComponent.h:63"}
      - name: ServerRemoveItem
        to: server
        reliable: true
        source: "testdata/InventoryGame/Source/InventoryGame/InventoryComponent.h:66"
        params:
          - {name: ItemTag, type: GameplayTag, source: "testdata/InventoryGame/Source/InventoryGame/InventoryComponent.h:66"}
          - {name: Count, type: int32, source: "testdata/InventoryGame/Source/InventoryGame/InventoryComponent.h:66"}
  SlotInventoryComponent:
    source: "testdata/InventoryGame/Source/InventoryGame/SlotInventoryComponent.h:48"
    parent: ActorComponent
    instances: [SlotInventory]
    properties:
      - {name: Slots, type: fastarray<InventorySlot>, handles: 2, condition: owner_only, source: "testdata/InventoryGame/Source/InventoryGame/SlotInventoryComponent.h:63"}
      - {name: SelectedSlot, type: uint8, condition: owner_only, source: "testdata/InventoryGame/Source/InventoryGame/SlotInventoryComponent.h:66"}
    rpcs:
      - name: ServerPickUp
        to: server
        reliable: true
        source: "testdata/InventoryGame/Source/InventoryGame/SlotInventoryComponent.h:56"
        params:
          - {name: Slot, type: uint8, source: "testdata/InventoryGame/Source/InventoryGame/SlotInventoryComponent.h:56"}
      - name: ServerUseSlot
        to: server
        reliable: true
        source: "testdata/InventoryGame/Source/InventoryGame/SlotInventoryComponent.h:59"
        params:
          - {name: Slot, type: uint8, source: "testdata/InventoryGame/Source/InventoryGame/SlotInventoryComponent.h:59"}
