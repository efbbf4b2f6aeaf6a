# A stash of large items, sent and saved in one piece.
version: 1
engine: "5.7"
structs:
  StashItem:
    members:
      - {name: ItemTag, type: GameplayTag}
      - {name: Position, type: uint16}
      - {name: Lore, type: string, max_length: 220}
  SavedItem:
    members:
      - {name: Item, type: StashItem}
      - {name: Note, type: string, max_length: 60}
classes:
  StashComponent:
    parent: ActorComponent
    instances: [Stash]
    properties:
      - {name: Items, type: fastarray<StashItem>, condition: owner_only}
    rpcs:
      - {name: ServerOpenStash, to: server, reliable: true, params: []}
      - name: ServerSaveStash
        to: server
        reliable: true
        params: [{name: Items, type: array<SavedItem>, max_items: 280}]
