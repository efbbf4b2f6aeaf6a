# Controllers.
#
# Read from real 5.7 traffic: PlayerState and Pawn. From real 4.27 traffic: ServerUpdateCamera.
version: 1

enums:
  ECameraShakePlaySpace: 3
  ETravelType: 3
  EViewTargetBlendFunction: 6

structs:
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

classes:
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
      - {name: AsyncPhysicsDataComponent, type: object, since: 5.1, until: 5.4}
      - {name: SpawnLocation, type: Vector}
    rpcs:
      - name: ClientAckTimeDilation
        to: client
        reliable: false
        since: 5.1
        params: [{name: TimeDilation, type: float}, {name: ServerStep, type: int32}]
      - name: ClientAckUpdateLevelVisibility
        to: client
        reliable: true
        since: 5.1
        params:
          - {name: PackageName, type: name}
          - {name: TransactionId, type: NetLevelVisibilityTransactionId}
          - {name: bClientAckCanMakeVisible, type: bool}
      - name: ClientAddTextureStreamingLoc
        to: client
        reliable: true
        params: [{name: InLoc, type: Vector}, {name: Duration, type: float}, {name: bOverrideLocation, type: bool}]
      - {name: ClientCancelPendingMapChange, to: client, reliable: true, params: []}
      - {name: ClientCapBandwidth, to: client, reliable: true, params: [{name: Cap, type: int32}]}  # seen
      - {name: ClientClearCameraLensEffects, to: client, reliable: true, params: []}
      - {name: ClientCommitMapChange, to: client, reliable: true, params: []}
      - name: ClientCorrectionAsyncPhysicsTimestamp
        to: client
        reliable: false
        since: 5.1
        until: 5.5
        params: [{name: Timestamp, type: AsyncPhysicsTimestamp}]
      - {name: ClientEnableNetworkVoice, to: client, reliable: true, params: [{name: bEnable, type: bool}]}  # seen
      - {name: ClientEndOnlineSession, to: client, reliable: true, params: []}
      - {name: ClientFlushLevelStreaming, to: client, reliable: true, params: []}  # seen
      - {name: ClientForceGarbageCollection, to: client, reliable: true, params: []}
      - {name: ClientGameEnded, to: client, reliable: true, params: [{name: EndGameFocus, type: object}, {name: bIsWinner, type: bool}]}
      - {name: ClientGotoState, to: client, reliable: true, params: [{name: NewState, type: name}]}
      - {name: ClientIgnoreLookInput, to: client, reliable: true, params: [{name: bIgnore, type: bool}]}
      - {name: ClientIgnoreMoveInput, to: client, reliable: true, params: [{name: bIgnore, type: bool}]}
      - name: ClientMessage
        to: client
        reliable: true
        params: [{name: S, type: string}, {name: Type, type: name}, {name: MsgLifeTime, type: float}]
      - {name: ClientMutePlayer, to: client, reliable: true, params: [{name: PlayerId, type: UniqueNetId}]}
      - name: ClientPlayCameraAnim
        to: client
        reliable: false
        until: 5.0
        params:
          - {name: AnimToPlay, type: object}
          - {name: Scale, type: float}
          - {name: Rate, type: float}
          - {name: BlendInTime, type: float}
          - {name: BlendOutTime, type: float}
          - {name: bLoop, type: bool}
          - {name: bRandomStartTime, type: bool}
          - {name: Space, type: ECameraShakePlaySpace}
          - {name: CustomPlaySpace, type: Rotator}
      - name: ClientPlayCameraShake
        to: client
        reliable: false
        until: 4.25
        params:
          - {name: Shake, type: object}
          - {name: Scale, type: float}
          - {name: PlaySpace, type: ECameraShakePlaySpace}
          - {name: UserPlaySpaceRot, type: Rotator}
      - name: ClientPlayForceFeedback_Internal
        to: client
        reliable: false
        params: [{name: ForceFeedbackEffect, type: object}, {name: Params, type: ForceFeedbackParameters}]
      - name: ClientPlaySound
        to: client
        reliable: false
        params: [{name: Sound, type: object}, {name: VolumeMultiplier, type: float}, {name: PitchMultiplier, type: float}]
      - name: ClientPlaySoundAtLocation
        to: client
        reliable: false
        params:
          - {name: Sound, type: object}
          - {name: Location, type: Vector}
          - {name: VolumeMultiplier, type: float}
          - {name: PitchMultiplier, type: float}
      - name: ClientPrepareMapChange
        to: client
        reliable: true
        params: [{name: LevelName, type: name}, {name: bFirst, type: bool}, {name: bLast, type: bool}]
      - name: ClientPrestreamTextures
        to: client
        reliable: true
        params:
          - {name: ForcedActor, type: object}
          - {name: ForceDuration, type: float}
          - {name: bEnableStreaming, type: bool}
          - {name: CinematicTextureGroups, type: int32}
      - name: ClientReceiveLocalizedMessage
        to: client
        reliable: true
        params:
          - {name: Message, type: object}
          - {name: Switch, type: int32}
          - {name: RelatedPlayerState_1, type: object}
          - {name: RelatedPlayerState_2, type: object}
          - {name: OptionalObject, type: object}
      - name: ClientRecvServerAckFrame
        to: client
        reliable: false
        since: 5.0
        until: 5.5
        params: [{name: LastProcessedInputFrame, type: int32}, {name: RecvServerFrameNumber, type: int32}, {name: TimeDilation, type: int8}]
      - name: ClientRecvServerAckFrameDebug
        to: client
        reliable: false
        since: 5.0
        until: 5.5
        params: [{name: NumBuffered, type: uint8}, {name: TargetNumBuffered, type: float}]
      - {name: ClientRepObjRef, to: client, reliable: true, params: [{name: Object, type: object}]}
      - {name: ClientReset, to: client, reliable: true, params: []}
      - {name: ClientRestart, to: client, reliable: true, params: [{name: NewPawn, type: object}]}  # seen
      - {name: ClientRetryClientRestart, to: client, reliable: true, params: [{name: NewPawn, type: object}]}
      - {name: ClientReturnToMainMenu, to: client, reliable: true, until: 5.2, params: [{name: ReturnReason, type: string}]}
      - {name: ClientReturnToMainMenuWithTextReason, to: client, reliable: true, params: [{name: ReturnReason, type: text}]}
      - {name: ClientSetBlockOnAsyncLoading, to: client, reliable: true, params: []}
      - name: ClientSetCameraFade
        to: client
        reliable: true
        params:
          - {name: bEnableFading, type: bool}
          - {name: FadeColor, type: Color}
          - {name: FadeAlpha, type: Vector2D}
          - {name: FadeTime, type: float}
          - {name: bFadeAudio, type: bool}
          - {name: bHoldWhenFinished, type: bool, since: 4.26}
      - {name: ClientSetCameraMode, to: client, reliable: true, params: [{name: NewCamMode, type: name}]}  # seen
      - name: ClientSetCinematicMode
        to: client
        reliable: true
        params:
          - {name: bInCinematicMode, type: bool}
          - {name: bAffectsMovement, type: bool}
          - {name: bAffectsTurning, type: bool}
          - {name: bAffectsHUD, type: bool}
      - name: ClientSetForceMipLevelsToBeResident
        to: client
        reliable: true
        params: [{name: Material, type: object}, {name: ForceDuration, type: float}, {name: CinematicTextureGroups, type: int32}]
      - {name: ClientSetHUD, to: client, reliable: true, params: [{name: NewHUDClass, type: object}]}  # seen
      - {name: ClientSetSpectatorWaiting, to: client, reliable: true, params: [{name: bWaiting, type: bool}]}
      - {name: ClientSetupNetworkPhysicsTimestamp, to: client, reliable: true, since: 5.4, params: [{name: Timestamp, type: AsyncPhysicsTimestamp}]}
      - name: ClientSetViewTarget  # seen
        to: client
        reliable: true
        params: [{name: A, type: object}, {name: TransitionParams, type: ViewTargetTransitionParams}]
      - {name: ClientSpawnCameraLensEffect, to: client, reliable: false, params: [{name: LensEffectEmitterClass, type: object}]}
      - {name: ClientSpawnGenericCameraLensEffect, to: client, reliable: false, since: 5.0, params: [{name: LensEffectEmitterClass, type: object}]}
      - name: ClientStartCameraShake
        to: client
        reliable: false
        since: 4.26
        params:
          - {name: Shake, type: object}
          - {name: Scale, type: float}
          - {name: PlaySpace, type: ECameraShakePlaySpace}
          - {name: UserPlaySpaceRot, type: Rotator}
      - {name: ClientStartOnlineSession, to: client, reliable: true, params: []}
      - {name: ClientStopCameraAnim, to: client, reliable: true, until: 5.0, params: [{name: AnimToStop, type: object}]}
      - {name: ClientStopCameraShake, to: client, reliable: true, params: [{name: Shake, type: object}, {name: bImmediately, type: bool}]}
      - {name: ClientStopForceFeedback, to: client, reliable: true, params: [{name: ForceFeedbackEffect, type: object}, {name: Tag, type: name}]}
      - name: ClientTeamMessage
        to: client
        reliable: true
        params: [{name: SenderPlayerState, type: object}, {name: S, type: string}, {name: Type, type: name}, {name: MsgLifeTime, type: float}]
      - name: ClientTravelInternal
        to: client
        reliable: true
        params: [{name: URL, type: string}, {name: TravelType, type: ETravelType}, {name: bSeamless, type: bool}, {name: MapPackageGuid, type: Guid}]
      - {name: ClientUnmutePlayer, to: client, reliable: true, params: [{name: PlayerId, type: UniqueNetId}]}
      - {name: ClientUnmutePlayers, to: client, reliable: true, since: 5.0, params: [{name: PlayerIds, type: array<UniqueNetId>}]}
      - name: ClientUpdateLevelStreamingStatus
        to: client
        reliable: true
        params:
          - {name: PackageName, type: name}
          - {name: bNewShouldBeLoaded, type: bool}
          - {name: bNewShouldBeVisible, type: bool}
          - {name: bNewShouldBlockOnLoad, type: bool}
          - {name: LODIndex, type: int32}
          - {name: TransactionId, type: NetLevelVisibilityTransactionId, since: 5.1}
          - {name: bNewShouldBlockOnUnload, type: bool, since: 5.2}
      - name: ClientUpdateMultipleLevelsStreamingStatus  # seen
        to: client
        reliable: true
        params: [{name: LevelStatuses, type: array<UpdateLevelStreamingLevelStatus>}]
      - {name: ClientVoiceHandshakeComplete, to: client, reliable: true, params: []}  # seen
      - {name: ClientWasKicked, to: client, reliable: true, params: [{name: KickReason, type: text}]}
      - {name: OnServerStartedVisualLogger, to: client, reliable: true, params: [{name: bIsLogging, type: bool}]}
      - {name: ServerAcknowledgePossession, to: server, reliable: true, params: [{name: P, type: object}]}
      - {name: ServerBlockPlayer, to: server, reliable: true, since: 5.0, params: [{name: PlayerId, type: UniqueNetId}]}
      - {name: ServerCamera, to: server, reliable: true, params: [{name: NewMode, type: name}]}
      - {name: ServerChangeName, to: server, reliable: true, params: [{name: S, type: string}]}
      - {name: ServerCheckClientPossession, to: server, reliable: false, params: []}
      - {name: ServerCheckClientPossessionReliable, to: server, reliable: true, params: []}
      - {name: ServerExecRPC, to: server, reliable: true, params: [{name: Msg, type: string}]}
      - {name: ServerMutePlayer, to: server, reliable: true, params: [{name: PlayerId, type: UniqueNetId}]}
      - {name: ServerNotifyLoadedWorld, to: server, reliable: true, params: [{name: WorldPackageName, type: name}]}
      - {name: ServerPause, to: server, reliable: true, params: []}
      - name: ServerRecvClientInputFrame
        to: server
        reliable: false
        since: 5.0
        until: 5.5
        params: [{name: RecvClientInputFrame, type: int32}, {name: Data, type: array<uint8>}]
      - {name: ServerRestartPlayer, to: server, reliable: true, params: []}
      - name: ServerSendLatestAsyncPhysicsTimestamp
        to: server
        reliable: false
        since: 5.1
        params: [{name: Timestamp, type: AsyncPhysicsTimestamp}]
      - {name: ServerSetSpectatorLocation, to: server, reliable: false, params: [{name: NewLoc, type: Vector}, {name: NewRot, type: Rotator}]}
      - {name: ServerSetSpectatorWaiting, to: server, reliable: true, params: [{name: bWaiting, type: bool}]}
      - {name: ServerShortTimeout, to: server, reliable: true, params: []}
      - {name: ServerToggleAILogging, to: server, reliable: true, params: []}
      - {name: ServerUnblockPlayer, to: server, reliable: true, since: 5.0, params: [{name: PlayerId, type: UniqueNetId}]}
      - {name: ServerUnmutePlayer, to: server, reliable: true, params: [{name: PlayerId, type: UniqueNetId}]}
      - name: ServerUpdateCamera
        to: server
        reliable: false
        params: [{name: CamLoc, type: Vector_NetQuantize}, {name: CamPitchAndYaw, type: int32}]
      - name: ServerUpdateLevelVisibility
        to: server
        reliable: true
        params: [{name: LevelVisibility, type: UpdateLevelVisibilityLevelInfo}]
      - name: ServerUpdateMultipleLevelsVisibility
        to: server
        reliable: true
        params: [{name: LevelVisibilities, type: array<UpdateLevelVisibilityLevelInfo>}]
      - {name: ServerVerifyViewTarget, to: server, reliable: true, params: []}
      - {name: ServerViewNextPlayer, to: server, reliable: false, params: []}
      - {name: ServerViewPrevPlayer, to: server, reliable: false, params: []}
      - {name: ServerViewSelf, to: server, reliable: false, params: [{name: TransitionParams, type: ViewTargetTransitionParams}]}
