# What every scenario has: the players' pawn.
version: 1
engine: "5.7"
classes:
  InventoryCharacter: {parent: Character}
