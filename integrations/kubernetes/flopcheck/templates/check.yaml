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
              - matchExpressions:
                  - {key: flopcheck/due, operator: Exists}
                  - {key: flopcheck/pool, operator: In, values: [{{ $name | quote }}]}
                  - {key: flopcheck/gpus, operator: In, values: [{{ $count | quote }}]}
                  # The operator cannot evict a DaemonSet's pod, and would fail the upgrade.
                  - key: nvidia.com/gpu-driver-upgrade-state
                    operator: NotIn
                    values: {{ append (include "flopcheck.replacingStates" $ | fromJsonArray) "upgrade-required" | toJson }}
                  - key: nvidia.com/gpu.deploy.device-plugin
                    operator: NotIn
                    values: [paused-for-driver-upgrade, paused-for-mig-change]
      {{- include "flopcheck.pod" (dict "root" $ "script" "check" "account" "flopcheck" "pool" $pool) | nindent 6 }}
          resources: {{ merge (dict "limits" (dict $pool.resource $count)) (deepCopy $.Values.check.resources) | toJson }}
{{- end }}
{{- end }}
