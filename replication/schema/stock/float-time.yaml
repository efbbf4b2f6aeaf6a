# Before net version 31 the world time is a float alone.
version: 1
classes:
  GameStateBase:
    properties:
      - {name: ReplicatedWorldTimeSecondsDouble, remove: true}
