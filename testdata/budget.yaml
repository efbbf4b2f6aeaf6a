# The reference game's budget. It is held against the cure of the match scenario:
#
#   repprof reference simulate --scenario match --with-fix --write match.pcapng
#   repprof check match.pcapng --budget testdata/budget.yaml
#
# Without --with-fix the same game fails it.
version: 1
warmup: 2s
max_unattributed: 0%
max_missing: 0%
fail_on:
  - oversize
  - reliable-pressure
  - reliable-overflow
  - reliable-spam
  - saturation
  - array-shift
  - unchanged
rules:
  # One more member of any type takes either struct over its limit.
  - struct: InventoryItem
    max_size: 13 B
    max_declared_size: 13 B
    max_mean_rate: 150 B/s
  - struct: InventorySlot
    max_declared_size: 22 B
    max_mean_rate: 100 B/s
  - property: InventoryCharacter.ReplicatedMovement
    max_size: 20 B
    max_mean_rate: 4.5 kB/s
  - property: "*Component.*"
    max_size: 4 kB
    max_mean_rate: 300 B/s
  - rpc: "*Component.Server*"
    max_size: 16 B
    max_call_rate: 10/s
  - class: InventoryCharacter
    max_mean_rate: 6.5 kB/s
  - connection: "*"
    max_mean_rate: 10 kB/s
    max_peak_rate: 12 kB/s
    max_join_size: 25 kB
    max_reliable_buffer: 10%
  - connection: "*"
    direction: up
    max_mean_rate: 1.2 kB/s
