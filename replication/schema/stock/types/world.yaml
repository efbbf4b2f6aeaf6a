# Hit results, and the streaming of levels.
#
# Read from real 4.23 and 5.7 traffic: HitResult.
version: 1

structs:
  HitResult:
    net_serialize: true
    members:
      - {name: bBlockingHit, type: bool}
      - {name: bStartPenetrating, type: bool}
      - {name: bImpactPointEqualsLocation, type: bool}
      - {name: bImpactNormalEqualsNormal, type: bool}
      - {name: bInvalidItem, type: bool}
      - {name: bInvalidFaceIndex, type: bool}
      - {name: bNoPenetrationDepth, type: bool}
      - {name: bInvalidElementIndex, type: bool, since: 4.26}
      - {name: Time, type: float}
      - {name: Location, type: Vector_NetQuantize}
      - {name: Normal, type: Vector_NetQuantizeNormal}
      - {name: ImpactPoint, type: Vector_NetQuantize, unless: bImpactPointEqualsLocation}
      - {name: ImpactNormal, type: Vector_NetQuantizeNormal, unless: bImpactNormalEqualsNormal}
      - {name: TraceStart, type: Vector_NetQuantize}
      - {name: TraceEnd, type: Vector_NetQuantize}
      - {name: PenetrationDepth, type: float, unless: bNoPenetrationDepth}
      - {name: Item, type: int32, unless: bInvalidItem}
      - {name: PhysMaterial, type: object}
      - {name: Actor, type: object}
      # The older order of these two was seen in source, but not its first and last release.
      - {name: Manager, type: object, since: 19, until: 5.3}
      - {name: InstanceIndex, type: int32, since: 19}
      - {name: Manager, type: object, since: 5.4}
      - {name: Component, type: object}
      - {name: BoneName, type: name}
      - {name: FaceIndex, type: int32, unless: bInvalidFaceIndex}
      - {name: ElementIndex, type: uint8, unless: bInvalidElementIndex, since: 4.26}

  NetLevelVisibilityTransactionId:
    since: 5.1
    net_serialize: true
    members:
      - {name: bIsClientInstigator, type: bool}
      - {name: TransactionIndex, type: packed}
  UpdateLevelVisibilityLevelInfo:
    net_serialize: true
    assumed: true  # from 5.1 to 5.3, only its members are known
    members:
      - {name: bFileNameIsPackageName, type: bool}
      - {name: bIsVisible, type: bool}
      - {name: bTryMakeVisible, type: bool, since: 5.1}
      - {name: PackageName, type: name}
      - {name: FileName, type: name, unless: bFileNameIsPackageName}
      - {name: VisibilityRequestId, type: NetLevelVisibilityTransactionId, since: 5.1}
  UpdateLevelStreamingLevelStatus:
    members:
      - {name: PackageName, type: name}
      - {name: LODIndex, type: int32}
      - {name: bNewShouldBeLoaded, type: bool}
      - {name: bNewShouldBeVisible, type: bool}
      - {name: bNewShouldBlockOnLoad, type: bool}
      - {name: bNewShouldBlockOnUnload, type: bool, since: 5.2}
