# The stock classes of Unreal Engine 5.7, net version 43. The files beside this one step back to older releases.
#
# Names, types and order follow a public reflection dump of a Lyra build. Real traffic corrected it twice: bools that
# share a byte go by name, and RPCs sort ignoring case. A parent that adds no property and no RPC may be left out,
# and so are all replication conditions.
#
# Checked against two recordings of Lyra:
#   Actor            bHidden, RemoteRole, AttachmentReplication (but LocationOffset), ReplicatedMovement, Owner, Role,
#                    Instigator
#   Pawn, Character  RemoteViewPitch16, PlayerState, Controller, ReplicatedMovementMode, the server's time stamp,
#                    ReplicatedBasedMovement (BaseID, bServerHasBaseComponent, MovementBase); movement on a Character
#   others           Controller.PlayerState and Pawn; PlayerId, bIsABot, StartTime, PlayerNamePrivate; GameStateBase;
#                    WorldGravityZ; OwnerPC
#   abilities        OwnerActor, AvatarActor, SpawnedAttributes, RepAnimMontageInfo (with a position),
#                    ActivatableAbilities, ActiveGameplayEffects (the arrays in its items empty),
#                    MinimalReplicationGameplayCues, PredictionKey, GameplayAttributeData; of a cue's parameters the
#                    context, location, normal, instigator and material; of a context the instigator and causer
#   RPCs             those marked "seen": the index, and the sizes of the parameters that were sent
# The rest has not been seen on the wire. `opaque` marks a serializer that is not described, `reliable` is given only
# where it is known, and an RPC without `params` is measured whole.

version: 1
engine: "5.7"

enums:
  EAbilityGenericReplicatedEvent: 12
  ECameraShakePlaySpace: 3
  EComponentMobility: 3
  EDataLayerRuntimeState: 3
  EGameplayAbilityActivationMode: 5
  ENetRole: 4
  EPhysicsStateAction: 11
  ETravelType: 3
  EViewTargetBlendFunction: 6

structs:
  RepAttachment:
    members:
      - {name: AttachParent, type: object}
      - {name: LocationOffset, type: Vector_NetQuantize100}
      - {name: RelativeScale3D, type: Vector_NetQuantize100}
      - {name: RotationOffset, type: Rotator}
      - {name: AttachSocket, type: name}
      - {name: AttachComponent, type: object}
  # The three bools share a byte, so they go by name and not as declared.
  BasedMovementInfo:
    members:
      - {name: BaseID, type: uint16}
      - {name: bRelativeRotation, type: bool}
      - {name: bServerHasBaseComponent, type: bool}
      - {name: bServerHasVelocity, type: bool}
      - {name: BoneName, type: name}
      - {name: MovementBase, type: object}
      - {name: Location, type: Vector_NetQuantize100}
      - {name: Rotation, type: Rotator}
  RepRootMotionMontage:
    members:
      - {name: Animation, type: object}
      - {name: bIsActive, type: bool}
      - {name: bRelativePosition, type: bool}
      - {name: bRelativeRotation, type: bool}
      - {name: Position, type: float}
      - {name: Location, type: Vector_NetQuantize100}
      - {name: Rotation, type: Rotator}
      - {name: MovementBase, type: object}
      - {name: MovementBaseBoneName, type: name}
      - {name: AuthoritativeRootMotion, type: opaque}
      - {name: Acceleration, type: Vector_NetQuantize10}
      - {name: LinearVelocity, type: Vector_NetQuantize10}
  NaniteSettings:
    members:
      - {name: bAllowMaskedMaterials, type: bool}
  Guid:
    members:
      - {name: A, type: int32}
      - {name: B, type: int32}
      - {name: C, type: int32}
      - {name: D, type: int32}
  ViewTargetTransitionParams:
    members:
      - {name: BlendTime, type: float}
      - {name: BlendFunction, type: EViewTargetBlendFunction}
      - {name: BlendExp, type: float}
      - {name: bLockOutgoing, type: bool}
  ForceFeedbackParameters:
    members:
      - {name: Tag, type: name}
      - {name: bLooping, type: bool}
      - {name: bIgnoreTimeDilation, type: bool}
      - {name: bPlayWhilePaused, type: bool}
  AsyncPhysicsTimestamp:
    members:
      - {name: ServerFrame, type: int32}
      - {name: LocalFrame, type: int32}
  GameplayDebuggerDebugActor:
    members:
      - {name: Actor, type: object}
      - {name: ActorName, type: name}
      - {name: SyncCounter, type: int16}
  GameplayDebuggerVisLogSync:
    members:
      - {name: DeviceIDs, type: string}

  # GameplayAbilities
  GameplayAttributeData:
    members:
      - {name: BaseValue, type: float}
      - {name: CurrentValue, type: float}
  GameplayAttribute:
    members:
      - {name: AttributeName, type: string}
      - {name: Attribute, type: opaque}  # a field path
      - {name: AttributeOwner, type: object}
  PredictionKey:
    net_serialize: true
    members:
      - {name: bValid, type: bool}
      - {name: bIsServerInitiated, type: bool}
      - {name: Current, type: int16, when: bValid}
  ReplicatedPredictionKeyItem:
    members:
      - {name: PredictionKey, type: PredictionKey}
  GameplayAbilitySpecHandle:
    members:
      - {name: Handle, type: int32}
  GameplayAbilityActivationInfo:
    members:
      - {name: ActivationMode, type: EGameplayAbilityActivationMode}
      - {name: bCanBeEndedByOtherInstance, type: bool}
      - {name: PredictionKeyWhenActivated, type: PredictionKey}
  GameplayAbilitySpec:
    members:
      - {name: Handle, type: GameplayAbilitySpecHandle}
      - {name: Ability, type: object}
      - {name: Level, type: int32}
      - {name: InputID, type: int32}
      - {name: SourceObject, type: object}
      - {name: DynamicAbilityTags, type: GameplayTagContainer}
      - {name: ReplicatedInstances, type: array<object>}
  GameplayAbilitySpecDef:
    members:
      - {name: AssignedHandle, type: GameplayAbilitySpecHandle}
  GameplayAbilityRepAnimMontage:
    net_serialize: true
    members:
      - {name: bIsMontage, type: bool}
      - {name: bRepPosition, type: bool}
      - {name: Position, type: float, when: bRepPosition}
      - {name: SectionIdToPlay, type: bits(7), unless: bRepPosition}
      - {name: IsStopped, type: bool}
      - {name: SkipPositionCorrection, type: bool}
      - {name: bSkipPlayRate, type: bool}
      - {name: Animation, type: object}
      - {name: PlayRate, type: float}
      - {name: BlendTime, type: float}
      - {name: NextSectionID, type: uint8}
      - {name: PlayInstanceId, type: uint8}
      - {name: PredictionKey, type: PredictionKey}
      - {name: BlendOutTime, type: float, unless: bIsMontage}
      - {name: SlotName, type: name, unless: bIsMontage}
      - {name: PlayCount, type: float}
  # Many games extend this one; they then declare it again.
  GameplayEffectContext:
    net_serialize: true
    members:
      - {name: bHasInstigator, type: bool}
      - {name: bHasEffectCauser, type: bool}
      - {name: bHasAbilityCDO, type: bool}
      - {name: bHasSourceObject, type: bool}
      - {name: bHasActors, type: bool}
      - {name: bHasHitResult, type: bool}
      - {name: bHasWorldOrigin, type: bool}
      - {name: Instigator, type: object, when: bHasInstigator}
      - {name: EffectCauser, type: object, when: bHasEffectCauser}
      - {name: AbilityCDO, type: object, when: bHasAbilityCDO}
      - {name: SourceObject, type: object, when: bHasSourceObject}
      - {name: Actors, type: opaque, when: bHasActors}
      - {name: HitResult, type: opaque, when: bHasHitResult}
      - {name: WorldOrigin, type: Vector, when: bHasWorldOrigin}
  GameplayEffectContextHandle:
    net_serialize: true
    members:
      - {name: bValid, type: bool}
      - {name: StructIndex, type: uint8, when: bValid}  # which kind of context
      - {name: Data, type: GameplayEffectContext, when: bValid}
  GameplayCueParameters:
    net_serialize: true
    members:
      - {name: bHasNormalizedMagnitude, type: bool}
      - {name: bHasRawMagnitude, type: bool}
      - {name: bHasEffectContext, type: bool}
      - {name: bHasLocation, type: bool}
      - {name: bHasNormal, type: bool}
      - {name: bHasInstigator, type: bool}
      - {name: bHasEffectCauser, type: bool}
      - {name: bHasSourceObject, type: bool}
      - {name: bHasTargetAttachComponent, type: bool}
      - {name: bHasPhysicalMaterial, type: bool}
      - {name: bHasGameplayEffectLevel, type: bool}
      - {name: bHasAbilityLevel, type: bool}
      - {name: AggregatedSourceTags, type: GameplayTagContainer}
      - {name: AggregatedTargetTags, type: GameplayTagContainer}
      - {name: NormalizedMagnitude, type: float, when: bHasNormalizedMagnitude}
      - {name: RawMagnitude, type: float, when: bHasRawMagnitude}
      - {name: EffectContext, type: GameplayEffectContextHandle, when: bHasEffectContext}
      - {name: Location, type: Vector_NetQuantize10, when: bHasLocation}
      - {name: Normal, type: Vector_NetQuantizeNormal, when: bHasNormal}
      - {name: Instigator, type: object, when: bHasInstigator}
      - {name: EffectCauser, type: object, when: bHasEffectCauser}
      - {name: SourceObject, type: object, when: bHasSourceObject}
      - {name: TargetAttachComponent, type: object, when: bHasTargetAttachComponent}
      - {name: PhysicalMaterial, type: object, when: bHasPhysicalMaterial}
      - {name: GameplayEffectLevel, type: bits(5), when: bHasGameplayEffectLevel}
      - {name: AbilityLevel, type: bits(5), when: bHasAbilityLevel}
  ActiveGameplayCue:
    members:
      - {name: GameplayCueTag, type: GameplayTag}
      - {name: PredictionKey, type: PredictionKey}
      - {name: Parameters, type: GameplayCueParameters}
  GameplayEffectModifiedAttribute:
    members:
      - {name: Attribute, type: GameplayAttribute}
      - {name: TotalMagnitude, type: float}
  ModifierSpec:
    members:
      - {name: EvaluatedMagnitude, type: float}
  GameplayEffectSpec:
    members:
      - {name: Def, type: object}
      - {name: ModifiedAttributes, type: array<GameplayEffectModifiedAttribute>}
      - {name: Duration, type: float}
      - {name: Period, type: float}
      - {name: ChanceToApplyToTarget, type: float}
      - {name: DynamicGrantedTags, type: GameplayTagContainer}
      - {name: DynamicAssetTags, type: GameplayTagContainer}
      - {name: Modifiers, type: array<ModifierSpec>}
      - {name: StackCount, type: int32}
      - {name: GrantedAbilitySpecs, type: array<GameplayAbilitySpecDef>}
      - {name: EffectContext, type: GameplayEffectContextHandle}
      - {name: Level, type: float}
  ActiveGameplayEffect:
    members:
      - {name: Spec, type: GameplayEffectSpec}
      - {name: PredictionKey, type: PredictionKey}
      - {name: GrantedAbilityHandles, type: array<GameplayAbilitySpecHandle>}
      - {name: StartServerWorldTime, type: float}

classes:
  Actor:
    movement: {location: 1, velocity: 1, rotation: byte}
    properties:
      - {name: bReplicateMovement, type: bool}
      - {name: bHidden, type: bool}
      - {name: bTearOff, type: bool}
      - {name: bCanBeDamaged, type: bool}
      - {name: RemoteRole, type: ENetRole}
      - {name: AttachmentReplication, type: RepAttachment}
      - {name: ReplicatedMovement, type: RepMovement}
      - {name: Owner, type: object}
      - {name: Role, type: ENetRole}
      - {name: Instigator, type: object}
  Info: {parent: Actor}
  LevelScriptActor: {parent: Actor}
  StaticMeshActor: {parent: Actor}
  SkeletalMeshActor:
    parent: Actor
    properties:
      - {name: ReplicatedMesh, type: object}
      - {name: ReplicatedPhysAsset, type: object}
      - {name: ReplicatedMaterial0, type: object}
      - {name: ReplicatedMaterial1, type: object}
  Pawn:
    parent: Actor
    movement: {location: 100, velocity: 1, rotation: byte}
    properties:
      - {name: RemoteViewPitch16, type: uint16}
      - {name: RemoteViewPitch, type: uint8}
      - {name: PlayerState, type: object}
      - {name: Controller, type: object}
  DefaultPawn: {parent: Pawn}
  SpectatorPawn: {parent: DefaultPawn}
  Character:
    parent: Pawn
    properties:
      - {name: ReplicatedBasedMovement, type: BasedMovementInfo}
      - {name: ReplicatedServerLastTransformUpdateTimeStamp, type: float}
      - {name: ReplayLastTransformUpdateTimeStamp, type: float}
      - {name: ReplicatedGravityDirection, type: Vector_NetQuantizeNormal}
      - {name: AnimRootMotionTranslationScale, type: float}
      - {name: bIsCrouched, type: bool}
      - {name: bProxyIsJumpForceApplied, type: bool}
      - {name: ReplicatedMovementMode, type: uint8}
      - {name: JumpMaxHoldTime, type: float}
      - {name: JumpMaxCount, type: int32}
      - {name: RepRootMotion, type: RepRootMotionMontage}
    rpcs:
      - {name: ClientAckGoodMove, to: client, params: [{name: Timestamp, type: float}]}
      - name: ClientAdjustPosition
        to: client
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
      - {name: ClientAdjustRootMotionSourcePosition, to: client}
      - {name: ClientCheatFly, to: client, params: []}
      - {name: ClientCheatGhost, to: client, params: []}
      - {name: ClientCheatWalk, to: client, params: []}
      - {name: ClientMoveResponsePacked, to: client, reliable: false}
      - name: ClientVeryShortAdjustPosition
        to: client
        params:
          - {name: Timestamp, type: float}
          - {name: NewLoc, type: Vector}
          - {name: NewBase, type: object}
          - {name: NewBaseBoneName, type: name}
          - {name: bHasBase, type: bool}
          - {name: bBaseRelativePosition, type: bool}
          - {name: ServerMovementMode, type: uint8}
      - {name: RootMotionDebugClientPrintOnScreen, to: client, params: [{name: InString, type: string}]}
      - name: ServerMove
        to: server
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
        params:
          - {name: OldTimeStamp, type: float}
          - {name: OldAccel, type: Vector_NetQuantize10}
          - {name: OldMoveFlags, type: uint8}
      - {name: ServerMovePacked, to: server, reliable: false}
  Controller:
    parent: Actor
    properties:
      - {name: PlayerState, type: object}
      - {name: Pawn, type: object}
    rpcs:
      - name: ClientSetLocation
        to: client
        params: [{name: NewLocation, type: Vector}, {name: NewRotation, type: Rotator}]
      - name: ClientSetRotation  # seen
        to: client
        reliable: true
        params: [{name: NewRotation, type: Rotator}, {name: bResetCamera, type: bool}]
  AIController: {parent: Controller}
  PlayerController:
    parent: Controller
    properties:
      - {name: TargetViewRotation, type: Rotator}
      - {name: SpawnLocation, type: Vector}
    rpcs:
      - name: ClientAckTimeDilation
        to: client
        params: [{name: TimeDilation, type: float}, {name: ServerStep, type: int32}]
      - {name: ClientAckUpdateLevelVisibility, to: client}
      - name: ClientAddTextureStreamingLoc
        to: client
        params: [{name: InLoc, type: Vector}, {name: Duration, type: float}, {name: bOverrideLocation, type: bool}]
      - {name: ClientCancelPendingMapChange, to: client, params: []}
      - {name: ClientCapBandwidth, to: client, reliable: true, params: [{name: Cap, type: int32}]}  # seen
      - {name: ClientClearCameraLensEffects, to: client, params: []}
      - {name: ClientCommitMapChange, to: client, params: []}
      - {name: ClientEnableNetworkVoice, to: client, reliable: true, params: [{name: bEnable, type: bool}]}  # seen
      - {name: ClientEndOnlineSession, to: client, params: []}
      - {name: ClientFlushLevelStreaming, to: client, reliable: true, params: []}  # seen
      - {name: ClientForceGarbageCollection, to: client, params: []}
      - {name: ClientGameEnded, to: client, params: [{name: EndGameFocus, type: object}, {name: bIsWinner, type: bool}]}
      - {name: ClientGotoState, to: client, params: [{name: NewState, type: name}]}
      - {name: ClientIgnoreLookInput, to: client, params: [{name: bIgnore, type: bool}]}
      - {name: ClientIgnoreMoveInput, to: client, params: [{name: bIgnore, type: bool}]}
      - name: ClientMessage
        to: client
        params: [{name: S, type: string}, {name: Type, type: name}, {name: MsgLifeTime, type: float}]
      - {name: ClientMutePlayer, to: client, params: [{name: PlayerId, type: UniqueNetId}]}
      - name: ClientPlayForceFeedback_Internal
        to: client
        params: [{name: ForceFeedbackEffect, type: object}, {name: Params, type: ForceFeedbackParameters}]
      - name: ClientPlaySound
        to: client
        params:
          - {name: Sound, type: object}
          - {name: VolumeMultiplier, type: float}
          - {name: PitchMultiplier, type: float}
      - name: ClientPlaySoundAtLocation
        to: client
        params:
          - {name: Sound, type: object}
          - {name: Location, type: Vector}
          - {name: VolumeMultiplier, type: float}
          - {name: PitchMultiplier, type: float}
      - name: ClientPrepareMapChange
        to: client
        params: [{name: LevelName, type: name}, {name: bFirst, type: bool}, {name: bLast, type: bool}]
      - name: ClientPrestreamTextures
        to: client
        params:
          - {name: ForcedActor, type: object}
          - {name: ForceDuration, type: float}
          - {name: bEnableStreaming, type: bool}
          - {name: CinematicTextureGroups, type: int32}
      - name: ClientReceiveLocalizedMessage
        to: client
        params:
          - {name: Message, type: object}
          - {name: Switch, type: int32}
          - {name: RelatedPlayerState_1, type: object}
          - {name: RelatedPlayerState_2, type: object}
          - {name: OptionalObject, type: object}
      - {name: ClientRepObjRef, to: client, params: [{name: Object, type: object}]}
      - {name: ClientReset, to: client, params: []}
      - {name: ClientRestart, to: client, reliable: true, params: [{name: NewPawn, type: object}]}  # seen
      - {name: ClientRetryClientRestart, to: client, params: [{name: NewPawn, type: object}]}
      - {name: ClientReturnToMainMenuWithTextReason, to: client, params: [{name: ReturnReason, type: text}]}
      - {name: ClientSetBlockOnAsyncLoading, to: client, params: []}
      - {name: ClientSetCameraFade, to: client}
      - {name: ClientSetCameraMode, to: client, reliable: true, params: [{name: NewCamMode, type: name}]}  # seen
      - name: ClientSetCinematicMode
        to: client
        params:
          - {name: bInCinematicMode, type: bool}
          - {name: bAffectsMovement, type: bool}
          - {name: bAffectsTurning, type: bool}
          - {name: bAffectsHUD, type: bool}
      - name: ClientSetForceMipLevelsToBeResident
        to: client
        params:
          - {name: Material, type: object}
          - {name: ForceDuration, type: float}
          - {name: CinematicTextureGroups, type: int32}
      - {name: ClientSetHUD, to: client, reliable: true, params: [{name: NewHUDClass, type: object}]}  # seen
      - {name: ClientSetSpectatorWaiting, to: client, params: [{name: bWaiting, type: bool}]}
      - {name: ClientSetupNetworkPhysicsTimestamp, to: client, params: [{name: Timestamp, type: AsyncPhysicsTimestamp}]}
      - name: ClientSetViewTarget  # seen
        to: client
        reliable: true
        params: [{name: A, type: object}, {name: TransitionParams, type: ViewTargetTransitionParams}]
      - {name: ClientSpawnCameraLensEffect, to: client, params: [{name: LensEffectEmitterClass, type: object}]}
      - {name: ClientSpawnGenericCameraLensEffect, to: client, params: [{name: LensEffectEmitterClass, type: object}]}
      - name: ClientStartCameraShake
        to: client
        params:
          - {name: Shake, type: object}
          - {name: Scale, type: float}
          - {name: PlaySpace, type: ECameraShakePlaySpace}
          - {name: UserPlaySpaceRot, type: Rotator}
      - {name: ClientStartOnlineSession, to: client, params: []}
      - name: ClientStopCameraShake
        to: client
        params: [{name: Shake, type: object}, {name: bImmediately, type: bool}]
      - name: ClientStopForceFeedback
        to: client
        params: [{name: ForceFeedbackEffect, type: object}, {name: Tag, type: name}]
      - name: ClientTeamMessage
        to: client
        params:
          - {name: SenderPlayerState, type: object}
          - {name: S, type: string}
          - {name: Type, type: name}
          - {name: MsgLifeTime, type: float}
      - name: ClientTravelInternal
        to: client
        params:
          - {name: URL, type: string}
          - {name: TravelType, type: ETravelType}
          - {name: bSeamless, type: bool}
          - {name: MapPackageGuid, type: Guid}
      - {name: ClientUnmutePlayer, to: client, params: [{name: PlayerId, type: UniqueNetId}]}
      - {name: ClientUnmutePlayers, to: client}
      - {name: ClientUpdateLevelStreamingStatus, to: client}
      - {name: ClientUpdateMultipleLevelsStreamingStatus, to: client, reliable: true}  # seen
      - {name: ClientVoiceHandshakeComplete, to: client, reliable: true, params: []}  # seen
      - {name: ClientWasKicked, to: client, params: [{name: KickReason, type: text}]}
      - {name: OnServerStartedVisualLogger, to: client, params: [{name: bIsLogging, type: bool}]}
      - {name: ServerAcknowledgePossession, to: server, params: [{name: P, type: object}]}
      - {name: ServerBlockPlayer, to: server, params: [{name: PlayerId, type: UniqueNetId}]}
      - {name: ServerCamera, to: server, params: [{name: NewMode, type: name}]}
      - {name: ServerChangeName, to: server, params: [{name: S, type: string}]}
      - {name: ServerCheckClientPossession, to: server, params: []}
      - {name: ServerCheckClientPossessionReliable, to: server, params: []}
      - {name: ServerExecRPC, to: server, params: [{name: Msg, type: string}]}
      - {name: ServerMutePlayer, to: server, params: [{name: PlayerId, type: UniqueNetId}]}
      - {name: ServerNotifyLoadedWorld, to: server, params: [{name: WorldPackageName, type: name}]}
      - {name: ServerPause, to: server, params: []}
      - {name: ServerRestartPlayer, to: server, params: []}
      - name: ServerSendLatestAsyncPhysicsTimestamp
        to: server
        params: [{name: Timestamp, type: AsyncPhysicsTimestamp}]
      - name: ServerSetSpectatorLocation
        to: server
        params: [{name: NewLoc, type: Vector}, {name: NewRot, type: Rotator}]
      - {name: ServerSetSpectatorWaiting, to: server, params: [{name: bWaiting, type: bool}]}
      - {name: ServerShortTimeout, to: server, params: []}
      - {name: ServerToggleAILogging, to: server, params: []}
      - {name: ServerUnblockPlayer, to: server, params: [{name: PlayerId, type: UniqueNetId}]}
      - {name: ServerUnmutePlayer, to: server, params: [{name: PlayerId, type: UniqueNetId}]}
      - name: ServerUpdateCamera
        to: server
        params: [{name: CamLoc, type: Vector_NetQuantize}, {name: CamPitchAndYaw, type: int32}]
      - {name: ServerUpdateLevelVisibility, to: server}
      - {name: ServerUpdateMultipleLevelsVisibility, to: server}
      - {name: ServerVerifyViewTarget, to: server, params: []}
      - {name: ServerViewNextPlayer, to: server, params: []}
      - {name: ServerViewPrevPlayer, to: server, params: []}
      - {name: ServerViewSelf, to: server, params: [{name: TransitionParams, type: ViewTargetTransitionParams}]}
  PlayerState:
    parent: Info
    properties:
      - {name: Score, type: float}
      - {name: PlayerId, type: int32}
      - {name: CompressedPing, type: uint8}
      - {name: bIsSpectator, type: bool}
      - {name: bOnlySpectator, type: bool}
      - {name: bIsABot, type: bool}
      - {name: bIsInactive, type: bool}
      - {name: bFromPreviousLevel, type: bool}
      - {name: StartTime, type: int32}
      - {name: UniqueId, type: UniqueNetId}
      - {name: PlayerNamePrivate, type: string}
  GameStateBase:
    parent: Info
    properties:
      - {name: GameModeClass, type: object}
      - {name: SpectatorClass, type: object}
      - {name: bReplicatedHasBegunPlay, type: bool}
      - {name: ReplicatedWorldTimeSecondsDouble, type: double}
  GameState:
    parent: GameStateBase
    properties:
      - {name: MatchState, type: name}
      - {name: ElapsedTime, type: int32}
  WorldSettings:
    parent: Info
    instances: [WorldSettings, "WorldSettings_*"]
    properties:
      - {name: bHighPriorityLoading, type: bool}
      - {name: WorldGravityZ, type: float}
      - {name: NaniteSettings, type: NaniteSettings}
      - {name: TimeDilation, type: float}
      - {name: CinematicTimeDilation, type: float}
      - {name: PauserPlayerState, type: object}
  WorldDataLayers:
    parent: Info
    instances: [WorldDataLayers]
    properties:
      - {name: RepActiveDataLayerNames, type: array<name>}
      - {name: RepLoadedDataLayerNames, type: array<name>}
      - {name: RepEffectiveActiveDataLayerNames, type: array<name>}
      - {name: RepEffectiveLoadedDataLayerNames, type: array<name>}
    rpcs:
      - name: OnDataLayerRuntimeStateChanged
        to: multicast
        params: [{name: InDataLayer, type: object}, {name: InState, type: EDataLayerRuntimeState}]
  GameplayDebuggerCategoryReplicator:
    parent: Actor
    properties:
      - {name: OwnerPC, type: object}
      - {name: bIsEnabled, type: bool}
      - {name: ReplicatedData, type: delta}
      - {name: DebugActor, type: GameplayDebuggerDebugActor}
      - {name: VisLogSync, type: GameplayDebuggerVisLogSync}
    rpcs:
      - {name: ClientDataPackPacket, to: client}
      - {name: ServerResetViewPoint, to: server, params: []}
      - name: ServerSendCategoryInputEvent
        to: server
        params: [{name: CategoryId, type: int32}, {name: HandlerId, type: int32}]
      - name: ServerSendExtensionInputEvent
        to: server
        params: [{name: ExtensionId, type: int32}, {name: HandlerId, type: int32}]
      - name: ServerSetCategoryEnabled
        to: server
        params: [{name: CategoryId, type: int32}, {name: bEnable, type: bool}]
      - name: ServerSetDebugActor
        to: server
        params: [{name: Actor, type: object}, {name: bSelectInEditor, type: bool}]
      - {name: ServerSetEnabled, to: server, params: [{name: bEnable, type: bool}]}
      - name: ServerSetViewPoint
        to: server
        params: [{name: InViewLocation, type: Vector}, {name: InViewDirection, type: Vector}]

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
      - {name: bShouldSnapScaleWhenAttached, type: bool}
      - {name: Mobility, type: EComponentMobility}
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
  MovementComponent: {parent: ActorComponent}
  ProjectileMovementComponent: {parent: MovementComponent}
  PawnMovementComponent:
    parent: MovementComponent
    rpcs:
      - name: MulticastAsyncPhysicsStateAction
        to: multicast
        params:
          - {name: ActionComponent, type: object}
          - {name: BoneName, type: name}
          - {name: Timestamp, type: AsyncPhysicsTimestamp}
          - {name: ActionType, type: EPhysicsStateAction}
          - {name: ActionDatas, type: Vector}
          - {name: ActionPosition, type: Vector}
      - name: ServerAsyncPhysicsStateAction
        to: server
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

  # GameplayTasks and GameplayAbilities
  GameplayTasksComponent:
    parent: ActorComponent
    properties:
      - {name: SimulatedTasks, type: array<object>}
  AttributeSet: {}
  GameplayAbility: {}
  AbilitySystemComponent:
    parent: GameplayTasksComponent
    properties:
      - {name: ClientDebugStrings, type: array<string>}
      - {name: ServerDebugStrings, type: array<string>}
      - {name: OwnerActor, type: object}
      - {name: AvatarActor, type: object}
      - {name: ActivatableAbilities, type: fastarray<GameplayAbilitySpec>}
      - {name: RepAnimMontageInfo, type: GameplayAbilityRepAnimMontage}
      - {name: ActiveGameplayEffects, type: fastarray<ActiveGameplayEffect>}
      - {name: ActiveGameplayCues, type: fastarray<ActiveGameplayCue>}
      - {name: MinimalReplicationGameplayCues, type: fastarray<ActiveGameplayCue>}
      - {name: GameplayTagCountContainer, type: delta}
      - {name: BlockedAbilityBindings, type: array<uint8>}
      - {name: MinimalReplicationTags, type: opaque}
      - {name: SpawnedAttributes, type: array<object>}
      - {name: ReplicatedLooseTags, type: opaque}
      - {name: ReplicatedPredictionKeyMap, type: fastarray<ReplicatedPredictionKeyItem>}
    rpcs:
      - name: ClientActivateAbilityFailed
        to: client
        params: [{name: AbilityToActivate, type: GameplayAbilitySpecHandle}, {name: PredictionKey, type: int16}]
      - name: ClientActivateAbilitySucceed  # seen
        to: client
        reliable: true
        params: [{name: AbilityToActivate, type: GameplayAbilitySpecHandle}, {name: PredictionKey, type: PredictionKey}]
      - {name: ClientActivateAbilitySucceedWithEventData, to: client}
      - name: ClientCancelAbility
        to: client
        params:
          - {name: AbilityToCancel, type: GameplayAbilitySpecHandle}
          - {name: ActivationInfo, type: GameplayAbilityActivationInfo}
      - name: ClientEndAbility  # seen
        to: client
        reliable: true
        params:
          - {name: AbilityToEnd, type: GameplayAbilitySpecHandle}
          - {name: ActivationInfo, type: GameplayAbilityActivationInfo}
      - {name: ClientPrintDebug_Response, to: client}
      - name: ClientSetReplicatedEvent
        to: client
        params:
          - {name: EventType, type: EAbilityGenericReplicatedEvent}
          - {name: AbilityHandle, type: GameplayAbilitySpecHandle}
          - {name: AbilityOriginalPredictionKey, type: PredictionKey}
      - name: ClientTryActivateAbility
        to: client
        params: [{name: AbilityToActivate, type: GameplayAbilitySpecHandle}]
      - name: NetMulticast_InvokeGameplayCueAdded
        to: multicast
        params:
          - {name: GameplayCueTag, type: GameplayTag}
          - {name: PredictionKey, type: PredictionKey}
          - {name: EffectContext, type: GameplayEffectContextHandle}
      - name: NetMulticast_InvokeGameplayCueAdded_WithParams  # seen
        to: multicast
        reliable: false
        params:
          - {name: GameplayCueTag, type: GameplayTag}
          - {name: PredictionKey, type: PredictionKey}
          - {name: Parameters, type: GameplayCueParameters}
      - {name: NetMulticast_InvokeGameplayCueAddedAndWhileActive_FromSpec, to: multicast}
      - name: NetMulticast_InvokeGameplayCueAddedAndWhileActive_WithParams
        to: multicast
        params:
          - {name: GameplayCueTag, type: GameplayTag}
          - {name: PredictionKey, type: PredictionKey}
          - {name: GameplayCueParameters, type: GameplayCueParameters}
      - name: NetMulticast_InvokeGameplayCueExecuted
        to: multicast
        params:
          - {name: GameplayCueTag, type: GameplayTag}
          - {name: PredictionKey, type: PredictionKey}
          - {name: EffectContext, type: GameplayEffectContextHandle}
      - {name: NetMulticast_InvokeGameplayCueExecuted_FromSpec, to: multicast, reliable: false}  # seen
      - name: NetMulticast_InvokeGameplayCueExecuted_WithParams  # seen
        to: multicast
        reliable: false
        params:
          - {name: GameplayCueTag, type: GameplayTag}
          - {name: PredictionKey, type: PredictionKey}
          - {name: GameplayCueParameters, type: GameplayCueParameters}
      - name: NetMulticast_InvokeGameplayCuesAddedAndWhileActive_WithParams
        to: multicast
        params:
          - {name: GameplayCueTags, type: GameplayTagContainer}
          - {name: PredictionKey, type: PredictionKey}
          - {name: GameplayCueParameters, type: GameplayCueParameters}
      - name: NetMulticast_InvokeGameplayCuesExecuted
        to: multicast
        params:
          - {name: GameplayCueTags, type: GameplayTagContainer}
          - {name: PredictionKey, type: PredictionKey}
          - {name: EffectContext, type: GameplayEffectContextHandle}
      - name: NetMulticast_InvokeGameplayCuesExecuted_WithParams
        to: multicast
        params:
          - {name: GameplayCueTags, type: GameplayTagContainer}
          - {name: PredictionKey, type: PredictionKey}
          - {name: GameplayCueParameters, type: GameplayCueParameters}
      - {name: ServerAbilityRPCBatch, to: server}
      - name: ServerCancelAbility
        to: server
        params:
          - {name: AbilityToCancel, type: GameplayAbilitySpecHandle}
          - {name: ActivationInfo, type: GameplayAbilityActivationInfo}
      - name: ServerCurrentMontageJumpToSectionName
        to: server
        params: [{name: ClientAnimation, type: object}, {name: SectionName, type: name}]
      - name: ServerCurrentMontageSetNextSectionName
        to: server
        params:
          - {name: ClientAnimation, type: object}
          - {name: ClientPosition, type: float}
          - {name: SectionName, type: name}
          - {name: NextSectionName, type: name}
      - name: ServerCurrentMontageSetPlayRate
        to: server
        params: [{name: ClientAnimation, type: object}, {name: InPlayRate, type: float}]
      - name: ServerEndAbility
        to: server
        params:
          - {name: AbilityToEnd, type: GameplayAbilitySpecHandle}
          - {name: ActivationInfo, type: GameplayAbilityActivationInfo}
          - {name: PredictionKey, type: PredictionKey}
      - {name: ServerPrintDebug_Request, to: server, params: []}
      - {name: ServerPrintDebug_RequestWithStrings, to: server}
      - {name: ServerSetInputPressed, to: server, params: [{name: AbilityHandle, type: GameplayAbilitySpecHandle}]}
      - {name: ServerSetInputReleased, to: server, params: [{name: AbilityHandle, type: GameplayAbilitySpecHandle}]}
      - name: ServerSetReplicatedEvent
        to: server
        params:
          - {name: EventType, type: EAbilityGenericReplicatedEvent}
          - {name: AbilityHandle, type: GameplayAbilitySpecHandle}
          - {name: AbilityOriginalPredictionKey, type: PredictionKey}
          - {name: CurrentPredictionKey, type: PredictionKey}
      - name: ServerSetReplicatedEventWithPayload
        to: server
        params:
          - {name: EventType, type: EAbilityGenericReplicatedEvent}
          - {name: AbilityHandle, type: GameplayAbilitySpecHandle}
          - {name: AbilityOriginalPredictionKey, type: PredictionKey}
          - {name: CurrentPredictionKey, type: PredictionKey}
          - {name: VectorPayload, type: Vector_NetQuantize100}
      - {name: ServerSetReplicatedTargetData, to: server}
      - name: ServerSetReplicatedTargetDataCancelled
        to: server
        params:
          - {name: AbilityHandle, type: GameplayAbilitySpecHandle}
          - {name: AbilityOriginalPredictionKey, type: PredictionKey}
          - {name: CurrentPredictionKey, type: PredictionKey}
      - name: ServerTryActivateAbility
        to: server
        params:
          - {name: AbilityToActivate, type: GameplayAbilitySpecHandle}
          - {name: InputPressed, type: bool}
          - {name: PredictionKey, type: PredictionKey}
      - {name: ServerTryActivateAbilityWithEventData, to: server}
