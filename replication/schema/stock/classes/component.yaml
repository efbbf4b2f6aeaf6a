# Components.
version: 1

enums:
  EComponentMobility: 3
  EPhysicsStateAction: 11

structs:
  SplineCurve:
    members:
      - {name: Points, type: array<opaque>}
      - {name: bIsLooped, type: bool}
      - {name: LoopKeyOffset, type: float}
  # Thirteen handles. What each one holds is assumed.
  SplineCurves:
    members:
      - {name: Position, type: SplineCurve}
      - {name: Rotation, type: SplineCurve}
      - {name: Scale, type: SplineCurve}
      - {name: ReparamTable, type: SplineCurve}
      - {name: Version, type: uint32}

classes:
  ActorComponent:
    properties:
      - {name: bReplicates, type: bool}
      - {name: bIsActive, type: bool}
  SceneComponent:
    parent: ActorComponent
    properties:
      - {name: AttachParent, type: object}
      - {name: AttachSocketName, type: name}
      - {name: AttachChildren, type: array<object>}
      - {name: RelativeLocation, type: Vector}
      - {name: RelativeRotation, type: Rotator}
      - {name: RelativeScale3D, type: Vector}
      - {name: bAbsoluteLocation, type: bool}
      - {name: bAbsoluteRotation, type: bool}
      - {name: bAbsoluteScale, type: bool}
      - {name: bVisible, type: bool}
      - {name: bShouldBeAttached, type: bool}
      - {name: bShouldSnapLocationWhenAttached, type: bool}
      - {name: bShouldSnapRotationWhenAttached, type: bool}
      - {name: bShouldSnapScaleWhenAttached, type: bool, since: 5.1}
      - {name: Mobility, type: EComponentMobility, since: 5.0}
  ChildActorComponent:
    parent: SceneComponent
    properties:
      - {name: ChildActor, type: object}
  PrimitiveComponent: {parent: SceneComponent}
  SkeletalMeshComponent: {parent: PrimitiveComponent}
  StaticMeshComponent:
    parent: PrimitiveComponent
    properties:
      - {name: StaticMesh, type: object}
  SplineComponent:
    parent: PrimitiveComponent
    properties:
      - {name: SplineCurves, type: SplineCurves, since: 5.2}
      - {name: ReparamStepsPerSegment, type: int32, since: 5.2}
      - {name: bStationaryEndpoints, type: bool, since: 5.2}
      - {name: bSplineHasBeenEdited, type: bool, since: 5.2}
      - {name: bInputSplinePointsToConstructionScript, type: bool, since: 5.2}
      - {name: bClosedLoop, type: bool, since: 5.2}
      - {name: bLoopPositionOverride, type: bool, since: 5.2}
      - {name: LoopPosition, type: float, since: 5.2}
      - {name: DefaultUpVector, type: Vector, since: 5.2}
  MovementComponent: {parent: ActorComponent}
  ProjectileMovementComponent: {parent: MovementComponent}
  PawnMovementComponent:
    parent: MovementComponent
    rpcs:
      - name: MulticastAsyncPhysicsStateAction
        to: multicast
        reliable: true
        since: 5.3
        params:
          - {name: ActionComponent, type: object}
          - {name: BoneName, type: name}
          - {name: Timestamp, type: AsyncPhysicsTimestamp}
          - {name: ActionType, type: EPhysicsStateAction}
          - {name: ActionDatas, type: Vector}
          - {name: ActionPosition, type: Vector}
      - name: ServerAsyncPhysicsStateAction
        to: server
        reliable: true
        since: 5.3
        params:
          - {name: ActionComponent, type: object}
          - {name: BoneName, type: name}
          - {name: Timestamp, type: AsyncPhysicsTimestamp}
          - {name: ActionType, type: EPhysicsStateAction}
          - {name: ActionDatas, type: Vector}
          - {name: ActionPosition, type: Vector}
  CharacterMovementComponent: {parent: PawnMovementComponent}
  GameStateComponent: {parent: ActorComponent}
  PawnComponent: {parent: ActorComponent}
  ControllerComponent: {parent: ActorComponent}
