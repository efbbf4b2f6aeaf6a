version: 1
warmup: 2s
max_unattributed: 2%
max_growth: 5%
fail_on: [oversize, unchanged]
rules:
  - struct: InventorySlot
    max_size: 20 B
    max_p99_size: 160 bits
    max_declared_size: 1 KiB
  - property: "SlotInventoryComponent.*"
    max_mean_rate: 1 kB/s
    max_peak_rate: 8 kbit/s
    severity: warning
  - rpc: "*.ServerMovePacked"
    max_call_rate: 60/s
  - class: "Vehicle*"
    max_mean_rate: 40 kbps
    allow_missing: true
  - connection: "*"
    max_mean_rate: 12 kB/s
    max_join_size: 200 kB
    max_reliable_buffer: 25%
  - connection: "*"
    direction: up
    max_mean_rate: 2 kB/s
