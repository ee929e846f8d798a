# Needs an adapter that serves weir_ingest_lag_seconds as a pod metric; see docs/kubernetes.md.
# Without one, the Deployment stays at minReplicas.
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata:
  name: weir-worker
spec:
  scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: weir-worker}
  minReplicas: 1
  maxReplicas: 4 # more workers than Kafka partitions would idle
  metrics:
    - type: Pods
      pods:
        metric: {name: weir_ingest_lag_seconds}
        target: {type: AverageValue, averageValue: "120"}
  behavior:
    # Each change of members closes the open files.
    scaleUp: {stabilizationWindowSeconds: 180}
    scaleDown: {stabilizationWindowSeconds: 1800}
