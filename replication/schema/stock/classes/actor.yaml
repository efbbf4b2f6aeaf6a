# Actors, and the classes that hold a match's state.
#
# The files of this folder describe every release: `since` and `until` give the first and the last that has an entry, as a
# release or a net version. A parent that adds no property and no RPC may be left out, and so are all replication
# conditions. `reliable` is given only where it is known. An RPC marked "seen" was read from real traffic.
#
# Read from real 5.7 traffic: of Actor, bHidden, RemoteRole, AttachmentReplication (but LocationOffset), ReplicatedMovement,
# Owner, Role and Instigator; PlayerId, bIsABot, StartTime and PlayerNamePrivate; GameStateBase; WorldGravityZ.
version: 1

enums:
  EDataLayerRuntimeState: 3
  ENetRole: 4

structs:
  RepAttachment:
    members:
      - {name: AttachParent, type: object}
      - {name: LocationOffset, type: Vector_NetQuantize100}
      - {name: RelativeScale3D, type: Vector_NetQuantize100}
      - {name: RotationOffset, type: Rotator}
      - {name: AttachSocket, type: name}
      - {name: AttachComponent, type: object}
  NaniteSettings:
    members:
      - {name: bAllowMaskedMaterials, type: bool}

classes:
  Actor:
    movement: {location: 1, velocity: 1, rotation: byte}
    properties:
      - {name: bReplicateMovement, type: bool}
      - {name: bHidden, type: bool}
      - {name: bTearOff, type: bool}
      - {name: bCanBeDamaged, type: bool}
      - {name: RemoteRole, type: ENetRole}
      - {name: ReplicatedMovement, type: RepMovement, until: 5.0}
      - {name: AttachmentReplication, type: RepAttachment}
      - {name: ReplicatedMovement, type: RepMovement, since: 5.1}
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
  PlayerState:
    parent: Info
    properties:
      - {name: Score, type: float}
      - {name: PlayerId, type: int32}
      - {name: Ping, type: uint8, until: 4.27}
      - {name: CompressedPing, type: uint8, since: 5.0}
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
      - {name: ReplicatedWorldTimeSeconds, type: float, until: 5.6}
      - {name: ReplicatedWorldTimeSecondsDouble, type: double, since: 5.2}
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
      - {name: NaniteSettings, type: NaniteSettings, since: 5.3}
      - {name: TimeDilation, type: float}
      - {name: MatineeTimeDilation, type: float, until: 5.0}
      - {name: CinematicTimeDilation, type: float, since: 5.1}
      - {name: PauserPlayerState, type: object}
  WorldDataLayers:
    since: 5.0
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
  HUD:
    parent: Actor
    rpcs:
      - {name: AddDebugText, to: client}
      - {name: RemoveAllDebugStrings, to: client}
      - {name: RemoveDebugText, to: client}
