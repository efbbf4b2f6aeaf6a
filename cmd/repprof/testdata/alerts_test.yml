# For promtool test rules. The server "bad" has every fault, "good" none, and "lost" sees no game.
rule_files: [../../../docs/alerts.yml]
evaluation_interval: 1m
tests:
  - interval: 1m
    input_series:
      - {series: 'up{job="repprof", instance="good"}', values: 1x40}
      - {series: 'up{job="repprof", instance="bad"}', values: 0x40}
      - {series: 'repprof_decoding{job="repprof", instance="good"}', values: 1x40}
      - {series: 'repprof_decoding{job="repprof", instance="bad"}', values: 0x40}
      - {series: 'repprof_reliable_buffer_bunches{job="repprof", instance="good", direction="down"}', values: 256x40}
      - {series: 'repprof_reliable_buffer_bunches{job="repprof", instance="bad", direction="down"}', values: 257x40}
      - {series: 'repprof_reliable_buffer_limit_bunches{job="repprof", instance="good"}', values: 512x40}
      - {series: 'repprof_reliable_buffer_limit_bunches{job="repprof", instance="bad"}', values: 512x40}
      - {series: 'repprof_rate_limit_ratio{job="repprof", instance="good"}', values: 0.9x40}
      - {series: 'repprof_rate_limit_ratio{job="repprof", instance="bad"}', values: 0.95x40}
      - {series: 'repprof_packets_total{job="repprof", instance="good", direction="down"}', values: 0+6000x40}
      - {series: 'repprof_packets_total{job="repprof", instance="bad", direction="down"}', values: 0+6000x40}
      - {series: 'repprof_lost_packets_total{job="repprof", instance="good", direction="down"}', values: 0+240x40}
      - {series: 'repprof_lost_packets_total{job="repprof", instance="bad", direction="down"}', values: 0+360x40}
      - {series: 'repprof_capture_datagrams_total{job="repprof", instance="good"}', values: 0+6000x40}
      - {series: 'repprof_capture_datagrams_total{job="repprof", instance="bad"}', values: 0+6000x40}
      - {series: 'repprof_capture_dropped_packets_total{job="repprof", instance="good"}', values: 0+20x40}
      - {series: 'repprof_capture_dropped_packets_total{job="repprof", instance="bad"}', values: 0+40x40}
      - {series: 'repprof_capture_missed_packets_total{job="repprof", instance="good"}', values: 0+20x40}
      - {series: 'repprof_capture_missed_packets_total{job="repprof", instance="bad"}', values: 0+40x40}
      - {series: 'repprof_payload_bytes_total{job="repprof", instance="good", direction="down", category="rpc"}', values: 0+960x40}
      - {series: 'repprof_payload_bytes_total{job="repprof", instance="bad", direction="down", category="rpc"}', values: 0+940x40}
      - {series: 'repprof_payload_bytes_total{job="repprof", instance="good", direction="down", category="unattributed"}', values: 0+40x40}
      - {series: 'repprof_payload_bytes_total{job="repprof", instance="bad", direction="down", category="unattributed"}', values: 0+60x40}
      - {series: 'repprof_profile_save_failures_total{job="repprof", instance="good"}', values: 0x40}
      - {series: 'repprof_profile_save_failures_total{job="repprof", instance="bad"}', values: 0x10 1x30}
      - {series: 'repprof_finding{job="repprof", instance="good", severity="warning"}', values: 1x40}
      - {series: 'repprof_finding{job="repprof", instance="bad", severity="error"}', values: 1x40}
      - {series: 'repprof_capture_datagrams_total{job="repprof", instance="lost"}', values: 0+6000x40}
      - {series: 'repprof_packets_total{job="repprof", instance="lost", direction="down"}', values: 0x40}
    promql_expr_test:
      - expr: count by (alertname, instance) (ALERTS{alertstate="firing"})
        eval_time: 35m
        exp_samples:
          - {labels: '{alertname="ReliableBufferFilling", instance="bad"}', value: 1}
          - {labels: '{alertname="ReplicationError", instance="bad"}', value: 1}
          - {labels: '{alertname="ClientNearRateLimit", instance="bad"}', value: 1}
          - {labels: '{alertname="PacketLoss", instance="bad"}', value: 1}
          - {labels: '{alertname="RepprofDown", instance="bad"}', value: 1}
          - {labels: '{alertname="DecodingStopped", instance="bad"}', value: 1}
          - {labels: '{alertname="NoGameTraffic", instance="lost"}', value: 1}
          - {labels: '{alertname="CaptureLosingPackets", instance="bad"}', value: 1}
          - {labels: '{alertname="TrafficUnattributed", instance="bad"}', value: 1}
          - {labels: '{alertname="ProfilesNotSaved", instance="bad"}', value: 1}

  # After a day, "grew" sends each client 30% more. "busier" only has twice the clients.
  - interval: 5m
    input_series:
      - {series: 'repprof_payload_bytes_total{job="grew", direction="down"}', values: 0+1000x288 289300+1300x40}
      - {series: 'repprof_client_seconds_total{job="grew"}', values: 0+300x330}
      - {series: 'repprof_payload_bytes_total{job="busier", direction="down"}', values: 0+1000x288 290000+2000x40}
      - {series: 'repprof_client_seconds_total{job="busier"}', values: 0+300x288 87000+600x40}
    promql_expr_test:
      - expr: count by (alertname, job) (ALERTS{alertstate="firing"})
        eval_time: 27h
        exp_samples:
          - {labels: '{alertname="BandwidthGrew", job="grew"}', value: 1}
