# The structs that the Gameplay Ability System replicates. What its calls carry besides is in ability-calls.yaml.
version: 1

enums:
  EGameplayAbilityActivationMode: 5

structs:
  GameplayAttributeData:
    members:
      - {name: BaseValue, type: float}
      - {name: CurrentValue, type: float}
  GameplayAttribute:
    members:
      - {name: AttributeName, type: string}
      - {name: Attribute, type: FieldPath}
      - {name: AttributeOwner, type: object}
  PredictionKey:
    net_serialize: true
    members:
      - {name: bValid, type: bool}
      - {name: bHasBase, type: bool, when: bValid, until: 33}
      - {name: bIsServerInitiated, type: bool}
      - {name: Current, type: int16, when: bValid}
      - {name: Base, type: int16, when: bHasBase, until: 33}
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
      - {name: DynamicAbilityTags, type: GameplayTagContainer, since: 4.26}
      - {name: ReplicatedInstances, type: array<object>}
  GameplayAbilitySpecDef:
    members:
      - {name: AssignedHandle, type: GameplayAbilitySpecHandle}
  GameplayAbilityRepAnimMontage:
    net_serialize: true
    members:
      - {name: bIsMontage, type: bool, since: 33}
      - {name: bRepPosition, type: bool}
      - {name: Position, type: packed, when: bRepPosition, until: 4.25}  # hundredths of a second
      - {name: Position, type: float, when: bRepPosition, since: 4.26}
      - {name: SectionIdToPlay, type: bits(7), unless: bRepPosition}
      - {name: IsStopped, type: bool}
      - {name: ForcePlayBit, type: bool, until: 20}
      - {name: SkipPositionCorrection, type: bool}
      - {name: bSkipPlayRate, type: bool}
      - {name: Animation, type: object}
      - {name: PlayRate, type: float}
      - {name: BlendTime, type: float}
      - {name: NextSectionID, type: uint8}
      - {name: PlayInstanceId, type: uint8, since: 21}
      - {name: PredictionKey, type: PredictionKey}
      - {name: BlendOutTime, type: float, unless: bIsMontage, since: 33}
      - {name: SlotName, type: name, unless: bIsMontage, since: 33}
      - {name: PlayCount, type: float, since: 37}
  # Many games extend this one; they then add their members in an overlay.
  GameplayEffectContext:
    net_serialize: true
    assumed: true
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
      - {name: Actors, type: "list<object, bits(6)>", max_items: 31, when: bHasActors}
      - {name: HitResult, type: HitResult, when: bHasHitResult}
      - {name: WorldOrigin, type: Vector, when: bHasWorldOrigin}
  GameplayEffectContextHandle:
    net_serialize: true
    members:
      - {name: bValid, type: bool}
      - {name: StructIndex, type: uint8, when: bValid, since: 5.3}  # which kind of context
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
      - {name: GrantedAbilityHandles, type: array<GameplayAbilitySpecHandle>, since: 5.3}
      - {name: StartServerWorldTime, type: float}
