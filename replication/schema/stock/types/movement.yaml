# A character's packed moves, and root motion.
#
# Read from real 4.27 traffic: CharacterServerMovePackedBits, with new, pending and old moves.
version: 1

structs:
  CharacterNetworkSerializationPackedBits:
    since: 4.26
    net_serialize: true
    length: packed
  CharacterServerMovePackedBits:
    since: 4.26
    net_serialize: true
    length: packed
    members:
      - {name: NewMove, type: CharacterNetworkMoveData}
      - {name: bHasPendingMove, type: bool}
      - {name: bIsDualHybridRootMotionMove, type: bool, when: bHasPendingMove}
      # Which of the two forms 5.0 to 5.3 have is not known.
      - {name: PendingMove, type: CharacterNetworkEarlierMoveData, when: bHasPendingMove, until: 5.3}
      - {name: PendingMove, type: CharacterNetworkMoveData, when: bHasPendingMove, since: 5.4}
      - {name: bHasOldMove, type: bool}
      - {name: OldMove, type: CharacterNetworkEarlierMoveData, when: bHasOldMove, until: 5.3}
      - {name: OldMove, type: CharacterNetworkMoveData, when: bHasOldMove, since: 5.4}
      - {name: bDisableCombinedScopedMove, type: bool}
  CharacterNetworkMoveData:
    since: 4.26
    net_serialize: true
    members:
      - {name: TimeStamp, type: float}
      - {name: Acceleration, type: Vector_NetQuantize10}
      - {name: Location, type: Vector_NetQuantize100}
      - {name: ControlRotation, type: Rotator}
      - {name: CompressedMoveFlags, type: uint8, presence_bit: true}
      - {name: MovementBase, type: object, presence_bit: true}
      - {name: MovementBaseBoneName, type: name, presence_bit: true}
      - {name: MovementMode, type: uint8, presence_bit: true}  # walking, if absent
  CharacterNetworkEarlierMoveData:
    since: 4.26
    net_serialize: true
    members:
      - {name: TimeStamp, type: float}
      - {name: Acceleration, type: Vector_NetQuantize10}
      - {name: Location, type: Vector_NetQuantize100}
      - {name: ControlRotation, type: Rotator}
      - {name: CompressedMoveFlags, type: uint8, presence_bit: true}

  CharacterMoveResponsePackedBits:
    since: 4.26
    net_serialize: true
    length: packed
    members:
      - {name: bAckGoodMove, type: bool}
      - {name: TimeStamp, type: float}
      - {name: Correction, type: ClientAdjustment, unless: bAckGoodMove}
  ClientAdjustment:
    since: 4.26
    net_serialize: true
    members:
      - {name: bHasBase, type: bool}
      - {name: bHasRotation, type: bool}
      - {name: bRootMotionMontageCorrection, type: bool}
      - {name: bRootMotionSourceCorrection, type: bool}
      - {name: NewLoc, type: Vector}
      - {name: NewVel, type: Vector}
      - {name: GravityDirection, type: Vector, presence_bit: true, since: 5.3}  # in 5.4 for certain
      - {name: NewRot, type: Rotator, when: bHasRotation}
      - {name: NewBase, type: object, presence_bit: true}
      - {name: NewBaseBoneName, type: name, presence_bit: true}
      - {name: MovementMode, type: uint8, presence_bit: true}
      - {name: bBaseRelativePosition, type: bool}
      - {name: bBaseRelativeVelocity, type: bool, since: 5.4}  # perhaps earlier
      - {name: RootMotionTrackPosition, type: float, when: bRootMotionMontageCorrection}
      - {name: RootMotionSourceGroup, type: RootMotionSourceGroup, when: bRootMotionSourceCorrection}
      # One rotation follows either kind of correction.
      - {name: RootMotionRotation, type: Vector_NetQuantizeNormal, when: bRootMotionMontageCorrection}
      - {name: RootMotionSourceRotation, type: Vector_NetQuantizeNormal, when: bRootMotionSourceCorrection, unless: bRootMotionMontageCorrection}

  RootMotionSourceGroup:
    net_serialize: true
    members:
      - {name: bHasAdditiveSources, type: bool32}
      - {name: bHasOverrideSources, type: bool32}
      - {name: bHasOverrideSourcesWithIgnoreZAccumulate, type: bool32}
      - {name: LastPreAdditiveVelocity, type: Vector_NetQuantize10}
      - {name: bIsAdditiveVelocityApplied, type: bool32}
      - {name: LastAccumulatedSettings, type: uint8}
      - {name: RootMotionSources, type: "list<instanced, uint8>"}
      - {name: PendingAddRootMotionSources, type: "list<instanced, uint8>", since: 4.26}
  RootMotionSource:
    net_serialize: true
    members:
      - {name: Priority, type: uint16}
      - {name: LocalID, type: uint16}
      - {name: AccumulateMode, type: uint8}
      - {name: InstanceName, type: name}
      - {name: CurrentTime, type: float}
      - {name: Duration, type: float}
      - {name: Status, type: uint8}
      - {name: bInLocalSpace, type: bool32}
  RootMotionSource_ConstantForce:
    net_serialize: true
    members:
      - {name: Super, type: RootMotionSource}
      - {name: Force, type: Vector}
      - {name: StrengthOverTime, type: object}
  RootMotionSource_RadialForce:
    net_serialize: true
    members:
      - {name: Super, type: RootMotionSource}
      - {name: Location, type: Vector}
      - {name: LocationActor, type: object}
      - {name: Radius, type: float}
      - {name: Strength, type: float}
      - {name: bIsPush, type: bool32}
      - {name: bNoZForce, type: bool32}
      - {name: StrengthDistanceFalloff, type: object}
      - {name: StrengthOverTime, type: object}
      - {name: bUseFixedWorldDirection, type: bool32}
      - {name: FixedWorldDirection, type: RawRotator}
  RootMotionSource_MoveToForce:
    net_serialize: true
    members:
      - {name: Super, type: RootMotionSource}
      - {name: StartLocation, type: Vector}
      - {name: TargetLocation, type: Vector}
      - {name: bRestrictSpeedToExpected, type: bool32}
      - {name: PathOffsetCurve, type: object}
  RootMotionSource_MoveToDynamicForce:
    net_serialize: true
    members:
      - {name: Super, type: RootMotionSource}
      - {name: StartLocation, type: Vector}
      - {name: InitialTargetLocation, type: Vector}
      - {name: TargetLocation, type: Vector}
      - {name: bRestrictSpeedToExpected, type: bool32}
      - {name: PathOffsetCurve, type: object}
      - {name: TimeMappingCurve, type: object}
  RootMotionSource_JumpForce:
    net_serialize: true
    members:
      - {name: Super, type: RootMotionSource}
      - {name: Rotation, type: RawRotator}
      - {name: Distance, type: float}
      - {name: Height, type: float}
      - {name: bDisableTimeout, type: bool32}
      - {name: PathOffsetCurve, type: object}
      - {name: TimeMappingCurve, type: object}
