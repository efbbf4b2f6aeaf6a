# The classes of the Gameplay Ability System. Its structs are in ../types.
#
# Read from real 5.7 traffic: OwnerActor, AvatarActor, SpawnedAttributes, RepAnimMontageInfo, ActivatableAbilities,
# ActiveGameplayEffects and MinimalReplicationGameplayCues.
version: 1

enums:
  EAbilityGenericReplicatedEvent: 12

classes:
  GameplayTasksComponent:
    parent: ActorComponent
    properties:
      - {name: SimulatedTasks, type: array<object>}
  AttributeSet: {}
  GameplayAbility: {}
  # To 5.0 the containers of four fast arrays have a second replicated member, and so a second handle.
  AbilitySystemComponent:
    parent: GameplayTasksComponent
    properties:
      - {name: SpawnedAttributes, type: array<object>, until: 5.0}
      - {name: ClientDebugStrings, type: array<string>}
      - {name: ServerDebugStrings, type: array<string>}
      - {name: OwnerActor, type: object}
      - {name: AvatarActor, type: object}
      - {name: ActivatableAbilities, type: fastarray<GameplayAbilitySpec>, handles: 2, until: 5.0}
      - {name: ActivatableAbilities, type: fastarray<GameplayAbilitySpec>, since: 5.1}
      - {name: RepAnimMontageInfo, type: GameplayAbilityRepAnimMontage}
      - {name: ActiveGameplayEffects, type: fastarray<ActiveGameplayEffect>, handles: 2, until: 5.0}
      - {name: ActiveGameplayEffects, type: fastarray<ActiveGameplayEffect>, since: 5.1}
      - {name: ActiveGameplayCues, type: fastarray<ActiveGameplayCue>, handles: 2, until: 5.0}
      - {name: ActiveGameplayCues, type: fastarray<ActiveGameplayCue>, since: 5.1}
      - {name: MinimalReplicationGameplayCues, type: fastarray<ActiveGameplayCue>, handles: 2, until: 5.0}
      - {name: MinimalReplicationGameplayCues, type: fastarray<ActiveGameplayCue>, since: 5.1}
      - {name: GameplayTagCountContainer, type: delta, since: 5.7}
      - {name: BlockedAbilityBindings, type: array<uint8>}
      - {name: MinimalReplicationTags, type: MinimalReplicationTagCountMap}
      - {name: SpawnedAttributes, type: array<object>, since: 5.1}
      - {name: ReplicatedLooseTags, type: MinimalReplicationTagCountMap, since: 5.0}
      - {name: ReplicatedPredictionKeyMap, type: fastarray<ReplicatedPredictionKeyItem>}
    rpcs:
      - name: ClientActivateAbilityFailed
        to: client
        reliable: true
        params: [{name: AbilityToActivate, type: GameplayAbilitySpecHandle}, {name: PredictionKey, type: int16}]
      - name: ClientActivateAbilitySucceed  # seen
        to: client
        reliable: true
        params: [{name: AbilityToActivate, type: GameplayAbilitySpecHandle}, {name: PredictionKey, type: PredictionKey}]
      - name: ClientActivateAbilitySucceedWithEventData
        to: client
        reliable: true
        params:
          - {name: AbilityToActivate, type: GameplayAbilitySpecHandle}
          - {name: PredictionKey, type: PredictionKey}
          - {name: TriggerEventData, type: GameplayEventData}
      - name: ClientCancelAbility
        to: client
        reliable: true
        params: [{name: AbilityToCancel, type: GameplayAbilitySpecHandle}, {name: ActivationInfo, type: GameplayAbilityActivationInfo}]
      - name: ClientEndAbility  # seen
        to: client
        reliable: true
        params: [{name: AbilityToEnd, type: GameplayAbilitySpecHandle}, {name: ActivationInfo, type: GameplayAbilityActivationInfo}]
      - {name: ClientPrintDebug_Response, to: client, reliable: true, params: [{name: Strings, type: array<string>}, {name: GameFlags, type: int32}]}
      - name: ClientSetReplicatedEvent
        to: client
        reliable: true
        params:
          - {name: EventType, type: EAbilityGenericReplicatedEvent}
          - {name: AbilityHandle, type: GameplayAbilitySpecHandle}
          - {name: AbilityOriginalPredictionKey, type: PredictionKey}
      - {name: ClientTryActivateAbility, to: client, reliable: true, params: [{name: AbilityToActivate, type: GameplayAbilitySpecHandle}]}
      - name: NetMulticast_InvokeGameplayCueAdded
        to: multicast
        reliable: false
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
      - name: NetMulticast_InvokeGameplayCueAddedAndWhileActive_FromSpec
        to: multicast
        reliable: false
        params: [{name: Spec, type: GameplayEffectSpecForRPC}, {name: PredictionKey, type: PredictionKey}]
      - name: NetMulticast_InvokeGameplayCueAddedAndWhileActive_WithParams
        to: multicast
        reliable: false
        params:
          - {name: GameplayCueTag, type: GameplayTag}
          - {name: PredictionKey, type: PredictionKey}
          - {name: GameplayCueParameters, type: GameplayCueParameters}
      - name: NetMulticast_InvokeGameplayCueExecuted
        to: multicast
        reliable: false
        params:
          - {name: GameplayCueTag, type: GameplayTag}
          - {name: PredictionKey, type: PredictionKey}
          - {name: EffectContext, type: GameplayEffectContextHandle}
      - name: NetMulticast_InvokeGameplayCueExecuted_FromSpec  # seen
        to: multicast
        reliable: false
        params: [{name: Spec, type: GameplayEffectSpecForRPC}, {name: PredictionKey, type: PredictionKey}]
      - name: NetMulticast_InvokeGameplayCueExecuted_WithParams  # seen
        to: multicast
        reliable: false
        params:
          - {name: GameplayCueTag, type: GameplayTag}
          - {name: PredictionKey, type: PredictionKey}
          - {name: GameplayCueParameters, type: GameplayCueParameters}
      - name: NetMulticast_InvokeGameplayCuesAddedAndWhileActive_WithParams
        to: multicast
        reliable: false
        params:
          - {name: GameplayCueTags, type: GameplayTagContainer}
          - {name: PredictionKey, type: PredictionKey}
          - {name: GameplayCueParameters, type: GameplayCueParameters}
      - name: NetMulticast_InvokeGameplayCuesExecuted
        to: multicast
        reliable: false
        params:
          - {name: GameplayCueTags, type: GameplayTagContainer}
          - {name: PredictionKey, type: PredictionKey}
          - {name: EffectContext, type: GameplayEffectContextHandle}
      - name: NetMulticast_InvokeGameplayCuesExecuted_WithParams
        to: multicast
        reliable: false
        params:
          - {name: GameplayCueTags, type: GameplayTagContainer}
          - {name: PredictionKey, type: PredictionKey}
          - {name: GameplayCueParameters, type: GameplayCueParameters}
      - {name: ServerAbilityRPCBatch, to: server, reliable: true, params: [{name: BatchInfo, type: ServerAbilityRPCBatch}]}
      - name: ServerCancelAbility
        to: server
        reliable: true
        params: [{name: AbilityToCancel, type: GameplayAbilitySpecHandle}, {name: ActivationInfo, type: GameplayAbilityActivationInfo}]
      - name: ServerCurrentMontageJumpToSectionName
        to: server
        reliable: true
        params: [{name: ClientAnimation, type: object}, {name: SectionName, type: name}]
      - name: ServerCurrentMontageSetNextSectionName
        to: server
        reliable: true
        params:
          - {name: ClientAnimation, type: object}
          - {name: ClientPosition, type: float}
          - {name: SectionName, type: name}
          - {name: NextSectionName, type: name}
      - name: ServerCurrentMontageSetPlayRate
        to: server
        reliable: true
        params: [{name: ClientAnimation, type: object}, {name: InPlayRate, type: float}]
      - name: ServerEndAbility
        to: server
        reliable: true
        params:
          - {name: AbilityToEnd, type: GameplayAbilitySpecHandle}
          - {name: ActivationInfo, type: GameplayAbilityActivationInfo}
          - {name: PredictionKey, type: PredictionKey}
      - {name: ServerPrintDebug_Request, to: server, reliable: true, params: []}
      - {name: ServerPrintDebug_RequestWithStrings, to: server, reliable: true, params: [{name: Strings, type: array<string>}]}
      - {name: ServerSetInputPressed, to: server, reliable: true, params: [{name: AbilityHandle, type: GameplayAbilitySpecHandle}]}
      - {name: ServerSetInputReleased, to: server, reliable: true, params: [{name: AbilityHandle, type: GameplayAbilitySpecHandle}]}
      - name: ServerSetReplicatedEvent
        to: server
        reliable: true
        params:
          - {name: EventType, type: EAbilityGenericReplicatedEvent}
          - {name: AbilityHandle, type: GameplayAbilitySpecHandle}
          - {name: AbilityOriginalPredictionKey, type: PredictionKey}
          - {name: CurrentPredictionKey, type: PredictionKey}
      - name: ServerSetReplicatedEventWithPayload
        to: server
        reliable: true
        params:
          - {name: EventType, type: EAbilityGenericReplicatedEvent}
          - {name: AbilityHandle, type: GameplayAbilitySpecHandle}
          - {name: AbilityOriginalPredictionKey, type: PredictionKey}
          - {name: CurrentPredictionKey, type: PredictionKey}
          - {name: VectorPayload, type: Vector_NetQuantize100}
      - name: ServerSetReplicatedTargetData
        to: server
        reliable: true
        params:
          - {name: AbilityHandle, type: GameplayAbilitySpecHandle}
          - {name: AbilityOriginalPredictionKey, type: PredictionKey}
          - {name: ReplicatedTargetDataHandle, type: GameplayAbilityTargetDataHandle}
          - {name: ApplicationTag, type: GameplayTag}
          - {name: CurrentPredictionKey, type: PredictionKey}
      - name: ServerSetReplicatedTargetDataCancelled
        to: server
        reliable: true
        params:
          - {name: AbilityHandle, type: GameplayAbilitySpecHandle}
          - {name: AbilityOriginalPredictionKey, type: PredictionKey}
          - {name: CurrentPredictionKey, type: PredictionKey}
      - name: ServerTryActivateAbility
        to: server
        reliable: true
        params:
          - {name: AbilityToActivate, type: GameplayAbilitySpecHandle}
          - {name: InputPressed, type: bool}
          - {name: PredictionKey, type: PredictionKey}
      - name: ServerTryActivateAbilityWithEventData
        to: server
        reliable: true
        params:
          - {name: AbilityToActivate, type: GameplayAbilitySpecHandle}
          - {name: InputPressed, type: bool}
          - {name: PredictionKey, type: PredictionKey}
          - {name: TriggerEventData, type: GameplayEventData}
