# What the ability system's calls carry, and its minimal tags and cues.
version: 1

structs:
  GameplayEffectSpecForRPC:
    members:
      - {name: Def, type: object}
      - {name: ModifiedAttributes, type: array<GameplayEffectModifiedAttribute>}
      - {name: EffectContext, type: GameplayEffectContextHandle}
      - {name: AggregatedSourceTags, type: GameplayTagContainer}
      - {name: AggregatedTargetTags, type: GameplayTagContainer}
      - {name: Level, type: float}
      - {name: AbilityLevel, type: float}
  GameplayEventData:
    members:
      - {name: EventTag, type: GameplayTag}
      - {name: Instigator, type: object}
      - {name: Target, type: object}
      - {name: OptionalObject, type: object}
      - {name: OptionalObject2, type: object}
      - {name: ContextHandle, type: GameplayEffectContextHandle}
      - {name: InstigatorTags, type: GameplayTagContainer}
      - {name: TargetTags, type: GameplayTagContainer}
      - {name: EventMagnitude, type: float}
      - {name: TargetData, type: GameplayAbilityTargetDataHandle}
  ServerAbilityRPCBatch:
    members:
      - {name: AbilitySpecHandle, type: GameplayAbilitySpecHandle}
      - {name: PredictionKey, type: PredictionKey}
      - {name: TargetData, type: GameplayAbilityTargetDataHandle}
      - {name: InputPressed, type: bool}
      - {name: Ended, type: bool}

  GameplayAbilityTargetDataHandle:
    net_serialize: true
    members:
      - {name: UniqueId, type: uint8}
      - {name: Data, type: "list<GameplayAbilityTargetDataEntry, uint8>"}
  # The index counts all kinds of target data by name, in descending order. These are the
  # numbers in a game that adds none.
  GameplayAbilityTargetDataEntry:
    net_serialize: true
    assumed: true
    members:
      - {name: StructIndex, type: uint8}
      - {name: SingleTargetHit, type: GameplayAbilityTargetData_SingleTargetHit, when: {StructIndex: 0}}
      - {name: LocationInfo, type: GameplayAbilityTargetData_LocationInfo, when: {StructIndex: 1}}
      - {name: ActorArray, type: GameplayAbilityTargetData_ActorArray, when: {StructIndex: 2}}
      - {name: Other, type: opaque, unless: {StructIndex: [0, 1, 2, 3]}}  # 3 is the base, which is empty
  GameplayAbilityTargetData_SingleTargetHit:
    net_serialize: true
    members:
      - {name: HitResult, type: HitResult}
  GameplayAbilityTargetData_LocationInfo:
    net_serialize: true
    members:
      - {name: SourceLocation, type: GameplayAbilityTargetingLocationInfo}
      - {name: TargetLocation, type: GameplayAbilityTargetingLocationInfo}
  GameplayAbilityTargetData_ActorArray:
    net_serialize: true
    members:
      - {name: SourceLocation, type: GameplayAbilityTargetingLocationInfo}
      - {name: TargetActorArray, type: "list<object, bits(6)>"}
  GameplayAbilityTargetingLocationInfo:
    net_serialize: true
    members:
      - {name: LocationType, type: uint8}
      - {name: LiteralTransform, type: RawTransform, when: {LocationType: 0}}
      - {name: SourceActor, type: object, when: {LocationType: 1}}
      - {name: SourceComponent, type: object, when: {LocationType: 2}}
      - {name: SourceSocketName, type: name, when: {LocationType: 2}}

  # The width of the count is the game's MinimalReplicationTagCountBits.
  MinimalReplicationTagCountMap:
    net_serialize: true
    assumed: true
    members:
      - {name: Tags, type: "list<GameplayTag, bits(5)>"}
  MinimalGameplayCueReplicationProxy:
    net_serialize: true
    members:
      - {name: Cues, type: "list<MinimalGameplayCue, bits(5)>"}
  MinimalGameplayCue:
    net_serialize: true
    members:
      - {name: Tag, type: GameplayTag}
      - {name: bHasLocation, type: bool32, since: 4.27}
      - {name: Location, type: Vector_NetQuantize, when: bHasLocation, since: 4.27}
