apiVersion: apps/v1
kind: Deployment
metadata:
  name: weir-catalog-sync
spec:
  replicas: 1
  selector:
    matchLabels: {app.kubernetes.io/name: weir, app.kubernetes.io/component: catalog-sync}
  template:
    metadata:
      labels: {app.kubernetes.io/name: weir, app.kubernetes.io/component: catalog-sync}
    spec:
      serviceAccountName: weir
      automountServiceAccountToken: false
      enableServiceLinks: false
      terminationGracePeriodSeconds: 60
      securityContext: {runAsNonRoot: true, runAsUser: 10001, runAsGroup: 10001, fsGroup: 10001, fsGroupChangePolicy: OnRootMismatch, seccompProfile: {type: RuntimeDefault}}
      containers:
        - name: weir
          image: weir:0.1.0
          args: [sync, -c, /etc/weir/weir.yaml]
          envFrom:
            - secretRef: {name: weir, optional: true}
          env:
            - {name: WEIR_LOG_FORMAT, value: json}
            - {name: WEIR_OPTS, value: "-XX:MaxRAMPercentage=70"}
          # The heap is 70% of the limit, and buffers spill to /tmp at 40% of the heap.
          resources:
            requests: {cpu: 100m, memory: 1Gi}
            limits: {memory: 1Gi}
          securityContext: {allowPrivilegeEscalation: false, readOnlyRootFilesystem: true, capabilities: {drop: [ALL]}}
          ports:
            - {name: metrics, containerPort: 9404}
          startupProbe: {httpGet: {path: /healthz, port: metrics}, periodSeconds: 2, failureThreshold: 60}
          livenessProbe: {httpGet: {path: /healthz, port: metrics}, periodSeconds: 20, timeoutSeconds: 10, failureThreshold: 6}
          readinessProbe: {httpGet: {path: /readyz, port: metrics}, periodSeconds: 10, timeoutSeconds: 5}
          volumeMounts:
            - {name: config, mountPath: /etc/weir, readOnly: true}
            - {name: scratch, mountPath: /tmp}
      volumes:
        - {name: config, configMap: {name: weir}}
        - {name: scratch, emptyDir: {sizeLimit: 20Gi}}
