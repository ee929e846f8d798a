apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: weir-worker
spec:
  maxUnavailable: 1
  selector:
    matchLabels: {app.kubernetes.io/name: weir, app.kubernetes.io/component: worker}
