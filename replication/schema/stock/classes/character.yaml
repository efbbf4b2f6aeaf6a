# Pawns and characters. A character's members were put in a new order in 5.5, so those that moved are listed twice.
#
# Read from real 5.7 traffic: RemoteViewPitch16, PlayerState, Controller, ReplicatedMovementMode, the server's time stamp,
# and BaseID, bServerHasBaseComponent and MovementBase. From real 4.27 traffic: ServerMovePacked.
version: 1

structs:
  MovementBaseInterfaceData:
    since: 5.8
    members:
      - {name: PhysicsObjectOwner, type: object}
  BasedMovementInfo:
    members:
      - {name: BaseID, type: uint16, since: 5.2}
      # The three bools share a byte from 5.5, so they go by name and not as declared.
      - {name: bRelativeRotation, type: bool, since: 5.5}
      - {name: bServerHasBaseComponent, type: bool, since: 5.5}
      - {name: bServerHasVelocity, type: bool, since: 5.5}
      - {name: BoneName, type: name, since: 5.5}
      - {name: MovementBase, type: object}
      - {name: BoneName, type: name, until: 5.4}
      - {name: Location, type: Vector_NetQuantize100}
      - {name: Rotation, type: Rotator}
      - {name: bServerHasBaseComponent, type: bool, until: 5.4}
      - {name: bRelativeRotation, type: bool, until: 5.4}
      - {name: bServerHasVelocity, type: bool, until: 5.4}
      - {name: MovementBaseInterfaceData, type: MovementBaseInterfaceData, since: 5.8}
  RepRootMotionMontage:
    members:
      - {name: bIsActive, type: bool, until: 5.4}
      - {name: Animation, type: object}
      - {name: bIsActive, type: bool, since: 5.5}
      - {name: bRelativePosition, type: bool, since: 5.5}
      - {name: bRelativeRotation, type: bool, since: 5.5}
      - {name: Position, type: float}
      - {name: Location, type: Vector_NetQuantize100}
      - {name: Rotation, type: Rotator}
      - {name: MovementBase, type: object}
      - {name: PhysicsObjectOwner, type: object, since: 5.8}
      - {name: MovementBaseBoneName, type: name}
      - {name: bRelativePosition, type: bool, until: 5.4}
      - {name: bRelativeRotation, type: bool, until: 5.4}
      - {name: AuthoritativeRootMotion, type: RootMotionSourceGroup}
      - {name: Acceleration, type: Vector_NetQuantize10}
      - {name: LinearVelocity, type: Vector_NetQuantize10}

classes:
  Pawn:
    parent: Actor
    movement: {location: 100, velocity: 1, rotation: byte}
    properties:
      - {name: RemoteViewPitch16, type: uint16, since: 42}
      - {name: RemoteViewPitch, type: uint8}
      - {name: PlayerState, type: object}
      - {name: Controller, type: object}
  DefaultPawn: {parent: Pawn}
  SpectatorPawn: {parent: DefaultPawn}
  Character:
    parent: Pawn
    properties:
      - {name: ReplicatedBasedMovement, type: BasedMovementInfo}
      - {name: AnimRootMotionTranslationScale, type: float, until: 5.4}
      - {name: ReplicatedServerLastTransformUpdateTimeStamp, type: float}
      - {name: ReplayLastTransformUpdateTimeStamp, type: float}
      - {name: ReplicatedMovementMode, type: uint8, until: 5.4}
      - {name: ReplicatedGravityDirection, type: Vector_NetQuantizeNormal, since: 5.3}
      - {name: AnimRootMotionTranslationScale, type: float, since: 5.5}
      - {name: bIsCrouched, type: bool}
      - {name: bProxyIsJumpForceApplied, type: bool}
      - {name: ReplicatedMovementMode, type: uint8, since: 5.5}
      - {name: JumpMaxHoldTime, type: float}
      - {name: JumpMaxCount, type: int32}
      - {name: RepRootMotion, type: RepRootMotionMontage}
    rpcs:
      - {name: ClientAckGoodMove, to: client, reliable: false, params: [{name: Timestamp, type: float}]}
      - name: ClientAdjustPosition
        to: client
        reliable: false
        params:
          - {name: Timestamp, type: float}
          - {name: NewLoc, type: Vector}
          - {name: NewVel, type: Vector}
          - {name: NewBase, type: object}
          - {name: NewBaseBoneName, type: name}
          - {name: bHasBase, type: bool}
          - {name: bBaseRelativePosition, type: bool}
          - {name: ServerMovementMode, type: uint8}
      - name: ClientAdjustRootMotionPosition
        to: client
        reliable: false
        params:
          - {name: Timestamp, type: float}
          - {name: ServerMontageTrackPosition, type: float}
          - {name: ServerLoc, type: Vector}
          - {name: ServerRotation, type: Vector_NetQuantizeNormal}
          - {name: ServerVelZ, type: float}
          - {name: ServerBase, type: object}
          - {name: ServerBoneName, type: name}
          - {name: bHasBase, type: bool}
          - {name: bBaseRelativePosition, type: bool}
          - {name: ServerMovementMode, type: uint8}
      - name: ClientAdjustRootMotionSourcePosition
        to: client
        reliable: false
        params:
          - {name: Timestamp, type: float}
          - {name: ServerRootMotion, type: RootMotionSourceGroup}
          - {name: bHasAnimRootMotion, type: bool}
          - {name: ServerMontageTrackPosition, type: float}
          - {name: ServerLoc, type: Vector}
          - {name: ServerRotation, type: Vector_NetQuantizeNormal}
          - {name: ServerVelZ, type: float}
          - {name: ServerBase, type: object}
          - {name: ServerBoneName, type: name}
          - {name: bHasBase, type: bool}
          - {name: bBaseRelativePosition, type: bool}
          - {name: ServerMovementMode, type: uint8}
      - {name: ClientCheatFly, to: client, reliable: true, params: []}
      - {name: ClientCheatGhost, to: client, reliable: true, params: []}
      - {name: ClientCheatWalk, to: client, reliable: true, params: []}
      - name: ClientMoveResponsePacked
        to: client
        reliable: false
        since: 4.26
        params: [{name: PackedBits, type: CharacterMoveResponsePackedBits}]
      - name: ClientVeryShortAdjustPosition
        to: client
        reliable: false
        params:
          - {name: Timestamp, type: float}
          - {name: NewLoc, type: Vector}
          - {name: NewBase, type: object}
          - {name: NewBaseBoneName, type: name}
          - {name: bHasBase, type: bool}
          - {name: bBaseRelativePosition, type: bool}
          - {name: ServerMovementMode, type: uint8}
      - {name: RootMotionDebugClientPrintOnScreen, to: client, reliable: true, params: [{name: InString, type: string}]}
      - name: ServerMove
        to: server
        reliable: false
        params:
          - {name: Timestamp, type: float}
          - {name: InAccel, type: Vector_NetQuantize10}
          - {name: ClientLoc, type: Vector_NetQuantize100}
          - {name: CompressedMoveFlags, type: uint8}
          - {name: ClientRoll, type: uint8}
          - {name: View, type: uint32}
          - {name: ClientMovementBase, type: object}
          - {name: ClientBaseBoneName, type: name}
          - {name: ClientMovementMode, type: uint8}
      - name: ServerMoveDual
        to: server
        reliable: false
        params:
          - {name: TimeStamp0, type: float}
          - {name: InAccel0, type: Vector_NetQuantize10}
          - {name: PendingFlags, type: uint8}
          - {name: View0, type: uint32}
          - {name: Timestamp, type: float}
          - {name: InAccel, type: Vector_NetQuantize10}
          - {name: ClientLoc, type: Vector_NetQuantize100}
          - {name: NewFlags, type: uint8}
          - {name: ClientRoll, type: uint8}
          - {name: View, type: uint32}
          - {name: ClientMovementBase, type: object}
          - {name: ClientBaseBoneName, type: name}
          - {name: ClientMovementMode, type: uint8}
      - name: ServerMoveDualHybridRootMotion
        to: server
        reliable: false
        params:
          - {name: TimeStamp0, type: float}
          - {name: InAccel0, type: Vector_NetQuantize10}
          - {name: PendingFlags, type: uint8}
          - {name: View0, type: uint32}
          - {name: Timestamp, type: float}
          - {name: InAccel, type: Vector_NetQuantize10}
          - {name: ClientLoc, type: Vector_NetQuantize100}
          - {name: NewFlags, type: uint8}
          - {name: ClientRoll, type: uint8}
          - {name: View, type: uint32}
          - {name: ClientMovementBase, type: object}
          - {name: ClientBaseBoneName, type: name}
          - {name: ClientMovementMode, type: uint8}
      - name: ServerMoveDualNoBase
        to: server
        reliable: false
        params:
          - {name: TimeStamp0, type: float}
          - {name: InAccel0, type: Vector_NetQuantize10}
          - {name: PendingFlags, type: uint8}
          - {name: View0, type: uint32}
          - {name: Timestamp, type: float}
          - {name: InAccel, type: Vector_NetQuantize10}
          - {name: ClientLoc, type: Vector_NetQuantize100}
          - {name: NewFlags, type: uint8}
          - {name: ClientRoll, type: uint8}
          - {name: View, type: uint32}
          - {name: ClientMovementMode, type: uint8}
      - name: ServerMoveNoBase
        to: server
        reliable: false
        params:
          - {name: Timestamp, type: float}
          - {name: InAccel, type: Vector_NetQuantize10}
          - {name: ClientLoc, type: Vector_NetQuantize100}
          - {name: CompressedMoveFlags, type: uint8}
          - {name: ClientRoll, type: uint8}
          - {name: View, type: uint32}
          - {name: ClientMovementMode, type: uint8}
      - name: ServerMoveOld
        to: server
        reliable: false
        params: [{name: OldTimeStamp, type: float}, {name: OldAccel, type: Vector_NetQuantize10}, {name: OldMoveFlags, type: uint8}]
      - name: ServerMovePacked
        to: server
        reliable: false
        since: 4.26
        params: [{name: PackedBits, type: CharacterServerMovePackedBits}]
