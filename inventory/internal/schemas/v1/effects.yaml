# Cosmetic effects, as reliable multicasts.
version: 1
engine: "5.7"
classes:
  EffectEmitter:
    parent: Actor
    rpcs:
      - name: MulticastPlayEffect
        to: multicast
        reliable: true
        params: [{name: Effect, type: GameplayTag}, {name: Location, type: Vector_NetQuantize}]
