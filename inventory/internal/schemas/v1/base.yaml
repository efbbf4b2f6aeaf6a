# What every scenario has: the players' pawn, and its moves.
version: 1
engine: "5.7"
structs:
  # The engine frames a move as a bit count and that many bits. What they hold is the game's choice.
  PackedMove:
    net_serialize: true
    members:
      - {name: BitCount, type: packed}
      - {name: Timestamp, type: float}
      - {name: bRunning, type: bool}
      - {name: Heading, type: uint16}
      - {name: ViewPitch, type: uint16}
      - {name: ViewYaw, type: uint16}
classes:
  Character:
    rpcs:
      - {name: ServerMovePacked, params: [{name: PackedBits, type: PackedMove}]}
  InventoryCharacter: {parent: Character}
