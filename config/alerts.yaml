# Each runbook link is a path in the source tree; put the address of your copy before it.
# Among many tables a counter appears at its first count, which increase() alone would miss.
groups:
  - name: weir
    rules:
      - alert: WeirTableStopped
        expr: max by (table) (weir_table_stopped) == 1
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.table }} has stopped landing records."
          runbook_url: docs/operations.md#weirtablestopped
      - alert: WeirLagging
        expr: max by (table) (weir_ingest_lag_seconds) > 900
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.table }} is more than 15 minutes behind Kafka."
          runbook_url: docs/operations.md#weirlagging
      - alert: WeirPaused
        expr: max by (table) (weir_ingest_paused) == 1
        for: 10m
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.table }} has waited 10 minutes for the store, Kafka or the registry."
          runbook_url: docs/operations.md#weirpaused
      - alert: WeirRowsNotPublished
        expr: max by (table) (weir_ingest_oldest_unpublished_seconds - weir_ingest_max_age_seconds) > 600
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.table }} holds rows long past its max_age."
          runbook_url: docs/operations.md#weirrowsnotpublished
      - alert: WeirDeadLetters
        expr: sum by (table) (increase(weir_dead_letters_total[1h]) > 0 or (weir_dead_letters_total unless weir_dead_letters_total offset 1h)) > 0
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.table }} has new dead letters."
          runbook_url: docs/operations.md#weirdeadletters
      - alert: WeirRowsStale
        expr: max by (table) (weir_keyed_dead_letters) > 0 or max by (table) (weir_keyed_diverged) > 0
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.table }} may differ from its source, because of dead letters or a TRUNCATE."
          runbook_url: docs/operations.md#weirrowsstale
      - alert: WeirRowsMissingAtSource
        expr: max by (table) (weir_keyed_missing_rows) > 0
        for: 30m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.table }} has rows that the source's last snapshot did not."
          runbook_url: docs/operations.md#weirrowsmissingatsource
      - alert: WeirValuesUnknown
        expr: max by (table) (weir_keyed_unknown_value_rows) > 0
        for: 30m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.table }} has nulls for values that Debezium left out."
          runbook_url: docs/operations.md#weirvaluesunknown
      - alert: WeirMergeFailing
        expr: max by (table) (weir_keyed_merge_failing) == 1
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: "The changes of {{ $labels.table }} cannot be merged."
          runbook_url: docs/operations.md#weirmergefailing
      - alert: WeirChangesPassedOver
        expr: sum by (table) (increase(weir_merge_passed_over_total[1h])) > sum by (table) (increase(weir_merge_changes_total[1h])) / 2
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: "Most changes of {{ $labels.table }} are older than its rows."
          runbook_url: docs/operations.md#weirchangespassedover
      - alert: WeirSyncBehind
        expr: max by (table) (weir_sync_lag_seconds) > 300
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: "The metastore is more than 5 minutes behind {{ $labels.table }}."
          runbook_url: docs/operations.md#weirsyncbehind
      - alert: WeirPartitionStuck
        expr: max by (table) (weir_sync_stuck_partitions) > 0
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: "Sync cannot finish with a partition of {{ $labels.table }}."
          runbook_url: docs/operations.md#weirpartitionstuck
      - alert: WeirFilesLost
        expr: sum by (table) (increase(weir_sync_lost_files_total[1h]) > 0 or (weir_sync_lost_files_total unless weir_sync_lost_files_total offset 1h)) > 0
        labels: {severity: warning}
        annotations:
          summary: "Files of {{ $labels.table }} were deleted by something other than Weir."
          runbook_url: docs/operations.md#weirfileslost
      - alert: WeirSmallFiles
        expr: max by (table) (weir_table_small_files) > 10000
        for: 30m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.table }} has more than 10,000 small files."
          runbook_url: docs/operations.md#weirsmallfiles
      - alert: WeirJobFailing
        expr: max by (command) (weir_job_last_exit_code) > 0
        for: 30m
        labels: {severity: warning}
        annotations:
          summary: "The last run of {{ $labels.command }} failed."
          runbook_url: docs/operations.md#weirjobfailing
      - alert: WeirDown
        expr: up{job=~".*weir.*"} == 0
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: "Prometheus cannot scrape a Weir process."
          runbook_url: docs/operations.md#weirdown
