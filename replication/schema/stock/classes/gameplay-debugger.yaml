# The gameplay debugger, as it is in 5.7. Of its members, OwnerPC was read from real traffic.
version: 1

structs:
  GameplayDebuggerDebugActor:
    members:
      - {name: Actor, type: object}
      - {name: ActorName, type: name}
      - {name: SyncCounter, type: int16}
  GameplayDebuggerVisLogSync:
    members:
      - {name: DeviceIDs, type: string}

classes:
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
