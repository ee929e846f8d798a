apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - service-account.yaml
  - worker.yaml
  - worker-disruption-budget.yaml
  - worker-autoscaler.yaml
  - catalog-sync.yaml
  - compaction.yaml
  - pod-monitor.yaml
# The ConfigMap's name follows its content, so a change of config restarts the pods.
configMapGenerator:
  - name: weir
    files: [weir.yaml]
