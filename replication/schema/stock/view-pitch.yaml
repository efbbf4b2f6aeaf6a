# Before net version 42 a pawn has only the one-byte view pitch.
version: 1
classes:
  Pawn:
    properties:
      - {name: RemoteViewPitch16, remove: true}
