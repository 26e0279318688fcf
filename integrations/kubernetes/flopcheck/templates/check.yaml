apiVersion: scheduling.k8s.io/v1
kind: PriorityClass
metadata: {name: flopcheck-idle}
description: A check takes nothing from another pod, and gives way to any.
value: -1000
preemptionPolicy: Never
{{- range $name, $pool := .Values.pools }}
{{- range $count := $pool.counts }}
---
apiVersion: apps/v1
kind: DaemonSet
metadata:
  name: flopcheck-check-{{ $name }}-{{ $count }}
  labels: {{- include "flopcheck.labels" "check" | nindent 4 }}
spec:
  selector:
    matchLabels: &labels
      {{- include "flopcheck.labels" "check" | nindent 6 }}
      flopcheck/pool: {{ $name | quote }}
      flopcheck/gpus: {{ $count | quote }}
  # A check that waits for a busy node is not Ready, and must not hold up the others or Helm.
  updateStrategy: {rollingUpdate: {maxUnavailable: 100%}}
  template:
    metadata:
      labels: *labels
    spec:
      priorityClassName: flopcheck-idle
      {{- with $pool.runtimeClassName }}
      runtimeClassName: {{ quote . }}
      {{- end }}
      tolerations: {{ append $.Values.check.tolerations (dict "key" "flopcheck/fault" "operator" "Exists") | toJson }}
      affinity:
        nodeAffinity:
          requiredDuringSchedulingIgnoredDuringExecution:
            nodeSelectorTerms:
              # The operator cannot evict a DaemonSet's pod, and would fail the upgrade. But a node
              # that it is told to skip stays in upgrade-required for ever.
              {{- range $skipped := list false true }}
              - matchExpressions:
                  - {key: flopcheck/due, operator: Exists}
                  - {key: flopcheck/pool, operator: In, values: [{{ $name | quote }}]}
                  - {key: flopcheck/gpus, operator: In, values: [{{ $count | quote }}]}
                  - key: nvidia.com/gpu.deploy.device-plugin
                    operator: NotIn
                    values: [paused-for-driver-upgrade, paused-for-mig-change]
                  - key: nvidia.com/gpu-driver-upgrade-state
                    operator: NotIn
                    values: {{ include "flopcheck.replacingStates" $ | fromJsonArray | toJson }}
                  {{- if $skipped }}
                  - {key: nvidia.com/gpu-driver-upgrade.skip, operator: In, values: ["true"]}
                  {{- else }}
                  - {key: nvidia.com/gpu-driver-upgrade-state, operator: NotIn, values: [upgrade-required]}
                  {{- end }}
              {{- end }}
      {{- include "flopcheck.pod" (dict "root" $ "script" "check" "account" "flopcheck" "pool" $pool) | nindent 6 }}
          resources: {{ merge (dict "limits" (dict $pool.resource $count)) (deepCopy $.Values.check.resources) | toJson }}
{{- end }}
{{- end }}
