# Up to about 5.2 a character has no gravity direction.
version: 1
classes:
  Character:
    properties:
      - {name: ReplicatedGravityDirection, remove: true}
