# An effect that is lost is not worth sending again.
version: 1
engine: "5.7"
classes:
  EffectEmitter:
    rpcs:
      - {name: MulticastPlayEffect, reliable: false}
