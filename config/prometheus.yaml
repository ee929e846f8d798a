# For Weir on the same machine as Prometheus. On Kubernetes, use k8s/base/pod-monitor.yaml.
rule_files: [alerts.yaml]
scrape_configs:
  - job_name: weir
    scrape_interval: 15s
    static_configs:
      - targets: ["127.0.0.1:9404"]
