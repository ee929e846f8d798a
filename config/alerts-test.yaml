# promtool test rules alerts-test.yaml
rule_files: [alerts.yaml]
tests:
  - interval: 1m
    input_series:
      - {series: 'weir_table_stopped{table="t"}', values: 0 0 0 0 0 1x60}
    alert_rule_test:
      - {eval_time: 4m, alertname: WeirTableStopped, exp_alerts: []}
      - eval_time: 45m
        alertname: WeirTableStopped
        exp_alerts:
          - exp_labels: {table: t, severity: critical}
            exp_annotations: {summary: "t has stopped landing records.", runbook_url: "docs/operations.md#weirtablestopped"}
  - interval: 1m
    input_series:
      - {series: 'weir_ingest_lag_seconds{table="t"}', values: 0+60x60}
    alert_rule_test:
      - {eval_time: 4m, alertname: WeirLagging, exp_alerts: []}
      - eval_time: 45m
        alertname: WeirLagging
        exp_alerts:
          - exp_labels: {table: t, severity: warning}
            exp_annotations: {summary: "t is more than 15 minutes behind Kafka.", runbook_url: "docs/operations.md#weirlagging"}
  - interval: 1m
    input_series:
      - {series: 'weir_ingest_paused{table="t"}', values: 1 1 1 0 0 1x60}
    alert_rule_test:
      - {eval_time: 4m, alertname: WeirPaused, exp_alerts: []}
      - eval_time: 45m
        alertname: WeirPaused
        exp_alerts:
          - exp_labels: {table: t, severity: critical}
            exp_annotations: {summary: "t has waited 10 minutes for the store, Kafka or the registry.", runbook_url: "docs/operations.md#weirpaused"}
  - interval: 1m
    input_series:
      - {series: 'weir_ingest_oldest_unpublished_seconds{table="t"}', values: 0+60x60}
      - {series: 'weir_ingest_max_age_seconds{table="t"}', values: 300x60}
    alert_rule_test:
      - {eval_time: 4m, alertname: WeirRowsNotPublished, exp_alerts: []}
      - eval_time: 45m
        alertname: WeirRowsNotPublished
        exp_alerts:
          - exp_labels: {table: t, severity: critical}
            exp_annotations: {summary: "t holds rows long past its max_age.", runbook_url: "docs/operations.md#weirrowsnotpublished"}
  - interval: 1m
    input_series:
      - {series: 'weir_dead_letters_total{table="t",cause="value"}', values: 0x10 3x50}
    alert_rule_test:
      - {eval_time: 4m, alertname: WeirDeadLetters, exp_alerts: []}
      - eval_time: 45m
        alertname: WeirDeadLetters
        exp_alerts:
          - exp_labels: {table: t, severity: warning}
            exp_annotations: {summary: "t has new dead letters.", runbook_url: "docs/operations.md#weirdeadletters"}
  - interval: 1m
    input_series:
      - {series: 'weir_sync_lag_seconds{table="t"}', values: 0+60x60}
    alert_rule_test:
      - {eval_time: 4m, alertname: WeirSyncBehind, exp_alerts: []}
      - eval_time: 45m
        alertname: WeirSyncBehind
        exp_alerts:
          - exp_labels: {table: t, severity: critical}
            exp_annotations: {summary: "The metastore is more than 5 minutes behind t.", runbook_url: "docs/operations.md#weirsyncbehind"}
  - interval: 1m
    input_series:
      - {series: 'weir_sync_stuck_partitions{table="t"}', values: 1x60}
    alert_rule_test:
      - {eval_time: 4m, alertname: WeirPartitionStuck, exp_alerts: []}
      - eval_time: 45m
        alertname: WeirPartitionStuck
        exp_alerts:
          - exp_labels: {table: t, severity: warning}
            exp_annotations: {summary: "Sync cannot finish with a partition of t.", runbook_url: "docs/operations.md#weirpartitionstuck"}
  - interval: 1m
    input_series:
      - {series: 'weir_sync_lost_files_total{table="t"}', values: 0x10 1x50}
    alert_rule_test:
      - {eval_time: 4m, alertname: WeirFilesLost, exp_alerts: []}
      - eval_time: 45m
        alertname: WeirFilesLost
        exp_alerts:
          - exp_labels: {table: t, severity: warning}
            exp_annotations: {summary: "Files of t were deleted by something other than Weir.", runbook_url: "docs/operations.md#weirfileslost"}
  - interval: 1m
    input_series:
      - {series: 'weir_table_small_files{table="t"}', values: 20000x60}
    alert_rule_test:
      - {eval_time: 4m, alertname: WeirSmallFiles, exp_alerts: []}
      - eval_time: 45m
        alertname: WeirSmallFiles
        exp_alerts:
          - exp_labels: {table: t, severity: warning}
            exp_annotations: {summary: "t has more than 10,000 small files.", runbook_url: "docs/operations.md#weirsmallfiles"}
  - interval: 1m
    input_series:
      - {series: 'weir_job_last_exit_code{command="compact"}', values: 1x60}
    alert_rule_test:
      - {eval_time: 4m, alertname: WeirJobFailing, exp_alerts: []}
      - eval_time: 45m
        alertname: WeirJobFailing
        exp_alerts:
          - exp_labels: {command: compact, severity: warning}
            exp_annotations: {summary: "The last run of compact failed.", runbook_url: "docs/operations.md#weirjobfailing"}
  - interval: 1m
    input_series:
      - {series: 'up{job="weir"}', values: 0x60}
    alert_rule_test:
      - {eval_time: 4m, alertname: WeirDown, exp_alerts: []}
      - eval_time: 45m
        alertname: WeirDown
        exp_alerts:
          - exp_labels: {job: weir, severity: critical}
            exp_annotations: {summary: "Prometheus cannot scrape a Weir process.", runbook_url: "docs/operations.md#weirdown"}
  - interval: 1m
    input_series:
      - {series: 'weir_keyed_dead_letters{table="t"}', values: 0 0 0 0 0 2x60}
    alert_rule_test:
      - {eval_time: 4m, alertname: WeirRowsStale, exp_alerts: []}
      - eval_time: 45m
        alertname: WeirRowsStale
        exp_alerts:
          - exp_labels: {table: t, severity: critical}
            exp_annotations: {summary: "t may differ from its source, because of dead letters or a TRUNCATE.", runbook_url: "docs/operations.md#weirrowsstale"}
  - interval: 1m
    input_series:
      - {series: 'weir_keyed_missing_rows{table="t"}', values: 9 9 9 0 0 2x60}
    alert_rule_test:
      - {eval_time: 4m, alertname: WeirRowsMissingAtSource, exp_alerts: []}
      - eval_time: 45m
        alertname: WeirRowsMissingAtSource
        exp_alerts:
          - exp_labels: {table: t, severity: warning}
            exp_annotations: {summary: "t has rows that the source's last snapshot did not.", runbook_url: "docs/operations.md#weirrowsmissingatsource"}
  - interval: 1m
    input_series:
      - {series: 'weir_keyed_unknown_value_rows{table="t"}', values: 9 9 9 0 0 2x60}
    alert_rule_test:
      - {eval_time: 4m, alertname: WeirValuesUnknown, exp_alerts: []}
      - eval_time: 45m
        alertname: WeirValuesUnknown
        exp_alerts:
          - exp_labels: {table: t, severity: warning}
            exp_annotations: {summary: "t has nulls for values that Debezium left out.", runbook_url: "docs/operations.md#weirvaluesunknown"}
  - interval: 1m
    input_series:
      - {series: 'weir_keyed_merge_failing{table="t"}', values: 1 1 0 0 0 1x60}
    alert_rule_test:
      - {eval_time: 4m, alertname: WeirMergeFailing, exp_alerts: []}
      - eval_time: 45m
        alertname: WeirMergeFailing
        exp_alerts:
          - exp_labels: {table: t, severity: critical}
            exp_annotations: {summary: "The changes of t cannot be merged.", runbook_url: "docs/operations.md#weirmergefailing"}
  - interval: 1m
    input_series:
      - {series: 'weir_merge_passed_over_total{table="t"}', values: 0+9x60}
      - {series: 'weir_merge_changes_total{table="t"}', values: 0+10x60}
    alert_rule_test:
      - {eval_time: 4m, alertname: WeirChangesPassedOver, exp_alerts: []}
      - eval_time: 45m
        alertname: WeirChangesPassedOver
        exp_alerts:
          - exp_labels: {table: t, severity: warning}
            exp_annotations: {summary: "Most changes of t are older than its rows.", runbook_url: "docs/operations.md#weirchangespassedover"}
  - interval: 1m
    input_series:
      - {series: 'weir_dead_letters_total{table="t",cause="value"}', values: _x10 1x90}
    alert_rule_test:
      - eval_time: 45m
        alertname: WeirDeadLetters
        exp_alerts:
          - exp_labels: {table: t, severity: warning}
            exp_annotations: {summary: "t has new dead letters.", runbook_url: "docs/operations.md#weirdeadletters"}
      - {eval_time: 90m, alertname: WeirDeadLetters, exp_alerts: []}
