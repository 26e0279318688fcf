apiVersion: apps/v1
kind: DaemonSet
metadata:
  name: flopcheck-agent
  labels: {{- include "flopcheck.labels" "agent" | nindent 4 }}
spec:
  selector:
    matchLabels: {{- include "flopcheck.labels" "agent" | nindent 6 }}
  # An agent that holds an upgrade is not Ready, and must not keep the others from being updated.
  updateStrategy: {rollingUpdate: {maxUnavailable: 100%}}
  template:
    metadata:
      labels:
        {{- include "flopcheck.labels" "agent" | nindent 8 }}
        {{- if .Values.gate }}
        # The GPU Operator waits until every pod on the node with this label is Ready.
        app: nvidia-operator-validator
        {{- end }}
      annotations: {prometheus.io/scrape: "true", prometheus.io/port: "9400"}
    spec:
      tolerations: [{operator: Exists}]
      affinity:
        nodeAffinity:
          requiredDuringSchedulingIgnoredDuringExecution:
            nodeSelectorTerms:
              # Before it unloads the driver, the operator waits for its validators to go.
              - matchExpressions:
                  - key: nvidia.com/gpu.deploy.operator-validator
                    operator: NotIn
                    values: [paused-for-driver-upgrade, paused-for-mig-change]
      {{- include "flopcheck.pod" (dict "root" . "script" "agent" "account" "flopcheck") | nindent 6 }}
          ports: [{name: metrics, containerPort: 9400}]
          readinessProbe: {httpGet: {path: /ready, port: metrics}, periodSeconds: 2, failureThreshold: 1}
          resources: {requests: {cpu: 10m, memory: 32Mi}, limits: {memory: 256Mi}}
{{- if .Values.metrics.podMonitor }}
---
apiVersion: monitoring.coreos.com/v1
kind: PodMonitor
metadata:
  name: flopcheck
  labels: {{ toJson .Values.metrics.podMonitorLabels }}
spec:
  selector:
    matchLabels: {{- include "flopcheck.labels" "agent" | nindent 6 }}
  podMetricsEndpoints:
    - port: metrics
      path: /metrics/
      relabelings:
        - {action: replace, sourceLabels: [__meta_kubernetes_pod_node_name], targetLabel: instance}
        - {action: labeldrop, regex: pod}
{{- end }}
