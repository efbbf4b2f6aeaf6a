# A character before its members were sorted for packing. The release that did so is not known; 5.6 is assumed.
version: 1
structs:
  BasedMovementInfo:
    replace: true
    members:
      - {name: MovementBase, type: object}
      - {name: BoneName, type: name}
      - {name: Location, type: Vector_NetQuantize100}
      - {name: Rotation, type: Rotator}
      - {name: bServerHasBaseComponent, type: bool}
      - {name: bRelativeRotation, type: bool}
      - {name: bServerHasVelocity, type: bool}
  # Twelve handles, as in 5.7. Their order has not been seen on the wire.
  RepRootMotionMontage:
    members:
      - {name: Animation, after: bIsActive}
      - {name: bRelativePosition, after: MovementBaseBoneName}
      - {name: bRelativeRotation, after: bRelativePosition}
classes:
  Character:
    properties:
      - {name: AnimRootMotionTranslationScale, after: ReplicatedBasedMovement}
      - {name: ReplicatedMovementMode, after: ReplayLastTransformUpdateTimeStamp}
