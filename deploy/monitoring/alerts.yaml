# Prometheus alert rules for one installation. docs/operate/observability.md gives the remedy for each.
groups:
  - name: turnstead
    rules:
      - alert: TurnsteadQueueUnseen
        expr: absent(turnstead_queue_runs)
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: No queue replica is scraped, or none can read Postgres.
      - alert: TurnsteadRunsWait
        expr: max(turnstead_queue_oldest_ready_seconds) > 120
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: A run that could start has waited {{ $value | humanizeDuration }} for a coordinator.
      - alert: TurnsteadNoRoom
        expr: sum(rate(turnstead_executions_postponed_total[2m])) > 0
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: Runs wait because no node is alive or has room for a computer.
      - alert: TurnsteadQueueFull
        expr: sum(rate(turnstead_runs_refused_total[5m])) > 0
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: The queue refuses submissions.
      - alert: TurnsteadRunsFail
        expr: |
          sum(increase(turnstead_runs_ended_total{status="failed"}[15m])) / sum(increase(turnstead_runs_ended_total[15m])) > 0.2
          and sum(increase(turnstead_runs_ended_total{status="failed"}[15m])) >= 5
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: "{{ $value | humanizePercentage }} of runs fail."
      - alert: TurnsteadCheckpointsFail
        expr: sum by (reason) (increase(turnstead_executions_failed_total{reason=~"checkpoint_damaged|checkpoint_failed"}[15m])) > 0
        labels: {severity: critical}
        annotations:
          summary: Executions fail with {{ $labels.reason }}.
      - alert: TurnsteadSavepointsFail
        expr: sum(rate(turnstead_savepoints_total{outcome="failed"}[5m])) / sum(rate(turnstead_savepoints_total[5m])) > 0.2
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "{{ $value | humanizePercentage }} of savepoints fail."
      - alert: TurnsteadLeasesExpire
        expr: sum(increase(turnstead_leases_expired_total[15m])) > 0
        for: 20m
        labels: {severity: warning}
        annotations:
          summary: Coordinators keep dying, or losing Postgres, with runs in hand.
      - alert: TurnsteadRequestsFail
        expr: |
          sum(rate(turnstead_requests_total{code=~"Unavailable|Internal|Unknown"}[5m])) / sum(rate(turnstead_requests_total[5m])) > 0.05
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: "{{ $value | humanizePercentage }} of API calls fail through no fault of their callers."
      - alert: TurnsteadSandboxesUnconfined
        expr: max(turnstead_network_policy{state="not_enforced"}) > 0
        labels: {severity: critical}
        annotations:
          summary: The cluster does not enforce NetworkPolicy, so sandboxes reach all that a pod can.
