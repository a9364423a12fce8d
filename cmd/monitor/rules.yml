# Example Prometheus rules for cpudwell monitor. Shares and means are of the time that is known.
groups:
  - name: cpudwell
    rules:
      - record: instance:cpudwell_busy:ratio
        expr: >
          sum by (instance) (rate(cpudwell_cpu_seconds_total{activity="busy"}[5m]))
          / sum by (instance) (rate(cpudwell_cpu_seconds_total{activity=~"busy|idle|waking"}[5m]))

      - record: cpu:cpudwell_depth:mean
        expr: >
          sum by (instance, cpu) (rate(cpudwell_cpu_runnable_seconds_total[5m]))
          / sum by (instance, cpu) (rate(cpudwell_cpu_depth_seconds_total{depth=~"[0-9].*"}[5m]))

      - record: instance:cpudwell_four_cores_enough:ratio
        expr: >
          sum by (instance) (rate(cpudwell_system_depth_seconds_total{depth=~"0|1|2|3-4"}[5m]))
          / sum by (instance) (rate(cpudwell_system_depth_seconds_total{depth=~"[0-9].*"}[5m]))

      - record: cpu:cpudwell_active_frequency:mean_hertz
        expr: >
          sum by (instance, cpu) (rate(cpudwell_cpu_requested_cycles_total[5m]))
          / sum by (instance, cpu) (rate(cpudwell_cpu_active_frequency_seconds_total[5m]))

      - record: state:cpudwell_idle:ratio
        expr: >
          sum by (instance, state, name) (rate(cpudwell_cpu_idle_seconds_total{state=~"[0-9]"}[5m]))
          / on (instance) group_left
          sum by (instance) (rate(cpudwell_cpu_idle_seconds_total{state=~"[0-9]|active"}[5m]))

      - record: cpu_cluster:cpudwell_instructions_per_cycle:ratio
        expr: >
          sum by (instance, cpu_cluster) (rate(cpudwell_cpu_events_total{event="instructions"}[5m])
            * on (instance, cpu) group_left (cpu_cluster) cpudwell_cpu_info)
          / sum by (instance, cpu_cluster) (rate(cpudwell_cpu_events_total{event="cycles"}[5m])
            * on (instance, cpu) group_left (cpu_cluster) cpudwell_cpu_info)

      - alert: CpudwellStale
        expr: time() - cpudwell_update_timestamp_seconds > 3 * cpudwell_update_interval_seconds + 120
        annotations:
          summary: The monitor has stopped, or cannot write its file.

      - alert: CpudwellLosingEvents
        expr: rate(cpudwell_lost_events_total[5m]) > 0
        for: 15m
        annotations:
          summary: Part of the time is unknown. Give the monitor a larger --ring-size.

      - alert: CpudwellOverloaded
        expr: rate(cpudwell_system_overloaded_seconds_total[5m]) / rate(cpudwell_measured_seconds_total[5m]) > 0.5
        for: 15m
        annotations:
          summary: Most of the time, more threads are runnable than there are CPUs.
