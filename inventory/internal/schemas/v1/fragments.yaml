# The fragments inventory. Static fragments are not here, since none is ever sent.
version: 1
engine: "5.7"
enums:
  EFragmentKind: 6
  EFragmentOp: 9
structs:
  ItemHandle:
    net_serialize: true
    members:
      - {name: ID, type: packed}
      - {name: Generation, type: packed, presence_bit: true}
  FragmentItem:
    net_serialize: true
    members:
      - {name: Handle, type: ItemHandle}
      - {name: Definition, type: packed}
      - {name: Quantity, type: packed}
      - {name: Holder, type: ItemHandle, presence_bit: true}
      - {name: Equipped, type: bool}
      - {name: Slot, type: uint8}
      - {name: Capacity, type: uint8, presence_bit: true}
  FragmentRecord:
    members:
      - {name: Item, type: ItemHandle}
      - {name: Kind, type: EFragmentKind}
      - {name: Value, type: packed}
      - {name: Tag, type: name}
  FragmentOp:
    net_serialize: true
    members:
      - {name: Kind, type: EFragmentOp}
      - {name: From, type: packed}
      - {name: To, type: packed}
      - {name: Item, type: ItemHandle}
      - {name: Target, type: ItemHandle, presence_bit: true}
      - {name: SlotPlusOne, type: uint8, presence_bit: true}
      - {name: Quantity, type: packed, presence_bit: true}
  FragmentAnswer:
    members:
      - {name: Key, type: packed}
      - {name: Refusal, type: bits(5)}
      - {name: Made, type: array<ItemHandle>}
classes:
  FragmentStore: {parent: Actor}
  FragmentInventory:
    parent: ActorComponent
    properties:
      - {name: InventoryID, type: packed}
      - {name: BagSlots, type: uint8}
      - {name: Revision, type: packed}
      - {name: Digest, type: uint32}
      - {name: Items, type: fastarray<FragmentItem>}
      - {name: Fragments, type: fastarray<FragmentRecord>}
  FragmentPack:
    parent: FragmentInventory
    instances: [FragmentPack]
    rpcs:
      - name: ServerTransact
        to: server
        reliable: true
        params: [{name: Key, type: packed}, {name: Ops, type: array<FragmentOp>, max_items: 8}]
      - name: ClientAnswer
        to: client
        reliable: true
        params: [{name: Revision, type: packed}, {name: Answers, type: array<FragmentAnswer>, max_items: 32}]
  FragmentLocker: {parent: FragmentInventory, instances: [FragmentLocker]}
  FragmentChest: {parent: FragmentInventory, instances: [FragmentChest]}
  FragmentShop: {parent: FragmentInventory, instances: [FragmentShop]}
  FragmentGround: {parent: FragmentInventory, instances: [FragmentGround]}
