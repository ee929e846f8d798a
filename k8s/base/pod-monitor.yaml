# Needs the Prometheus Operator. Without it, remove this from kustomization.yaml.
apiVersion: monitoring.coreos.com/v1
kind: PodMonitor
metadata:
  name: weir
spec:
  selector:
    matchLabels: {app.kubernetes.io/name: weir}
  podMetricsEndpoints:
    - {port: metrics, path: /metrics, interval: 30s}
