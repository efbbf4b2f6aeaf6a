# Up to 5.0 an actor's movement comes before its attachment.
version: 1
classes:
  Actor:
    properties:
      - {name: ReplicatedMovement, after: RemoteRole}
