# A budget with the keys that the second release added.
version: 1
min_clients: 2
min_duration: 5s
max_unattributed: 2%
fail_on: [silent-client, repeated-rpc]
rules:
  - actor: "Inventory*"
    max_mean_rate: 6 kB/s
  - category: export
    max_join_size: 20 kB
  - struct: Shot
    max_declared_size: 64 B
