# Alert rules for Prometheus, on the metrics of repprof live. monitoring.md explains them.
groups:
  - name: repprof-game
    rules:
      - alert: ReliableBufferFilling
        expr: repprof_reliable_buffer_bunches / ignoring(direction) group_left repprof_reliable_buffer_limit_bunches > 0.5
        labels: {severity: critical}
        annotations:
          summary: "A reliable buffer on {{ $labels.instance }} was {{ $value | humanizePercentage }} full. When it is full, the engine disconnects the player."
      - alert: ReplicationError
        expr: repprof_finding{severity="error"} == 1
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.id }} on {{ $labels.instance }}: {{ $labels.subject }}. Run repprof analyze on its latest profile."
      - alert: ClientNearRateLimit
        expr: repprof_rate_limit_ratio > 0.9
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "A client of {{ $labels.instance }} is sent {{ $value | humanizePercentage }} of its rate limit. At the limit, the engine holds updates back."
      - alert: PacketLoss
        expr: rate(repprof_lost_packets_total[5m]) / rate(repprof_packets_total[5m]) > 0.05
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "{{ $value | humanizePercentage }} of the packets going {{ $labels.direction }} on {{ $labels.instance }} are lost."
      - alert: BandwidthGrew
        expr: |
          sum by (job) (rate(repprof_payload_bytes_total{direction="down"}[1h])) / sum by (job) (rate(repprof_client_seconds_total[1h]))
          > 1.2 *
          sum by (job) (rate(repprof_payload_bytes_total{direction="down"}[1h] offset 1d)) / sum by (job) (rate(repprof_client_seconds_total[1h] offset 1d))
        for: 1h
        labels: {severity: warning}
        annotations:
          summary: "Each client is sent {{ $value | humanize }}B/s, over a fifth more than at this time yesterday."

  # While one of these fires, the rules above may miss real problems.
  - name: repprof-itself
    rules:
      - alert: RepprofDown
        expr: up{job="repprof"} == 0
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "repprof on {{ $labels.instance }} does not answer."
      - alert: DecodingStopped
        expr: repprof_decoding == 0
        labels: {severity: warning}
        annotations:
          summary: "repprof on {{ $labels.instance }} has stopped decoding. Its output says why."
      - alert: NoGameTraffic
        expr: rate(repprof_capture_datagrams_total[5m]) > 10 unless ignoring(direction) rate(repprof_packets_total{direction="down"}[5m]) > 0
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "repprof on {{ $labels.instance }} captures UDP, and finds no game in it. Check the port and the keys."
      - alert: CaptureLosingPackets
        expr: |
          (rate(repprof_capture_dropped_packets_total[5m]) + rate(repprof_capture_missed_packets_total[5m]))
          / rate(repprof_capture_datagrams_total[5m]) > 0.01
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "The capture on {{ $labels.instance }} is losing packets, so its figures are too low."
      - alert: TrafficUnattributed
        expr: |
          sum without (direction, category) (rate(repprof_payload_bytes_total{category="unattributed"}[15m]))
          / sum without (direction, category) (rate(repprof_payload_bytes_total[15m])) > 0.05
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: "{{ $value | humanizePercentage }} of the traffic on {{ $labels.instance }} has no name. Is the schema that of this build?"
      - alert: ProfilesNotSaved
        expr: increase(repprof_profile_save_failures_total[2h]) > 0
        labels: {severity: warning}
        annotations:
          summary: "repprof on {{ $labels.instance }} could not save a profile. Is the disk full?"
