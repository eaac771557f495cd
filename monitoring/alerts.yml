# Example Prometheus rules for a job named "vibium" that scrapes /metrics.
groups:
  - name: vibium
    rules:
      - alert: VibiumDown
        expr: up{job="vibium"} == 0
        for: 2m
        labels:
          severity: critical
        annotations:
          summary: The service at {{ $labels.instance }} does not answer.
      - alert: VibiumNotReady
        expr: vibium_ready == 0
        for: 2m
        labels:
          severity: critical
        annotations:
          summary: A browser cannot be launched, or a session is not recovering. /readyz says which.
      - alert: VibiumCrashing
        expr: sum without (kind) (increase(vibium_crashes_total[10m])) > 5
        labels:
          severity: warning
        annotations:
          summary: More than five browsers or tabs crashed in ten minutes.
      - alert: VibiumOverLimit
        expr: sum without (kind) (increase(vibium_limit_actions_total[10m])) > 0
        labels:
          severity: warning
        annotations:
          summary: A tab, browser or session was ended for going over a limit on memory or disk.
      - alert: VibiumPoolFull
        expr: sum without (state) (vibium_sessions{state=~"ready|recovering"}) >= vibium_browser_limit
        for: 10m
        labels:
          severity: warning
        annotations:
          summary: Every browser that the pool allows is in use, so new sessions wait.
      - alert: VibiumSlowCommands
        expr: |
          histogram_quantile(0.95, sum without (command) (
            rate(vibium_command_duration_seconds_bucket{command=~"click|fill|map|text|title"}[10m]))) > 4
        for: 10m
        labels:
          severity: warning
        annotations:
          summary: One simple command in twenty takes more than four seconds.
