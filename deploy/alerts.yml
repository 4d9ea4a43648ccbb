# Prometheus alert rules. List this file under rule_files, and scrape each server's metrics port
# in a job named holecard.
groups:
  - name: holecard
    rules:
      - alert: HolecardDown
        expr: up{job="holecard"} == 0
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.instance }} does not answer."

      - alert: HolecardCannotSave
        expr: holecard_store_up == 0
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: Play is paused. Look at the disk or the database.

      - alert: HolecardSlow
        expr: histogram_quantile(0.99, rate(holecard_move_latency_seconds_bucket[5m])) > 0.05
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: Players notice the delay. Run holecard-server admin top.

      - alert: HolecardFull
        expr: increase(holecard_refusals_total{cause=~"connections|tables|ssh_connections"}[10m]) > 0
        labels: {severity: warning}
        annotations:
          summary: People are turned away at the limit {{ $labels.cause }}.

      - alert: HolecardFault
        expr: >
          increase(holecard_table_faults_total[10m]) > 0
          or increase(holecard_tournament_faults_total[10m]) > 0
        labels: {severity: warning}
        annotations:
          summary: A step raised an exception, which is a bug. The log says where.
