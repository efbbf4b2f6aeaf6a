# From net version 31 the world time is there twice. The release that dropped the float is not known; 5.7 is assumed.
version: 1
classes:
  GameStateBase:
    properties:
      - {name: ReplicatedWorldTimeSeconds, type: float, after: bReplicatedHasBegunPlay}
