{{- define "flopcheck.labels" -}}
app.kubernetes.io/name: flopcheck
app.kubernetes.io/component: {{ . }}
{{- end }}

{{- /* The GPU Operator's states in which it frees a node's GPUs and replaces the driver. */ -}}
{{- define "flopcheck.replacingStates" -}}
["cordon-required", "wait-for-jobs-required", "pod-deletion-required", "drain-required",
  "node-maintenance-required", "post-maintenance-required", "pod-restart-required"]
{{- end }}

{{- /* What the scripts read. */ -}}
{{- define "flopcheck.settings" -}}
{{- $check := .Values.check }}
{{- if le (float64 $check.staleAfterHours) (float64 $check.everyHours) }}
{{- fail "check.staleAfterHours must be longer than check.everyHours" }}
{{- end }}
{{- dict "interval_s" (mulf $check.everyHours 3600) "retry_s" (mulf $check.retryAfterMinutes 60)
  "stale_s" (mulf $check.staleAfterHours 3600) "burnSeconds" $check.burnSeconds
  "runOptions" $check.options "ignore" $check.ignore "fleetOptions" .Values.fleet.options
  "takeOut" .Values.takeOut "gate" .Values.gate "pools" .Values.pools
  "replacingStates" (include "flopcheck.replacingStates" . | fromJsonArray) | toJson }}
{{- end }}

{{- /* The start of a pod's spec, which ends inside its container. It takes `root`, `script`,
`account` and perhaps `pool`. */ -}}
{{- define "flopcheck.pod" -}}
{{- $values := .root.Values -}}
{{- $pool := .pool | default dict -}}
serviceAccountName: {{ .account }}
imagePullSecrets: {{ toJson ($values.imagePullSecrets | default list) }}
nodeSelector: {{ toJson ($values.nodeSelector | default dict) }}
enableServiceLinks: false
terminationGracePeriodSeconds: 2
securityContext:
  runAsNonRoot: true
  seccompProfile: {type: RuntimeDefault}
  supplementalGroups: {{ toJson ($pool.groups | default list) }}
volumes: [{name: tmp, emptyDir: {}}]
containers:
  - name: {{ .script }}
    image: {{ $pool.image | default (printf "%s:%s" $values.image.repository ($values.image.tag | default .root.Chart.AppVersion)) | quote }}
    imagePullPolicy: {{ $values.image.pullPolicy }}
    command: [/usr/local/share/flopcheck/kubernetes/scripts/{{ .script }}]
    env:
      - {name: NODE, valueFrom: {fieldRef: {fieldPath: spec.nodeName}}}
      - {name: NAMESPACE, valueFrom: {fieldRef: {fieldPath: metadata.namespace}}}
      {{- /* Kubernetes would expand $(NAME). */}}
      - {name: SETTINGS, value: {{ include "flopcheck.settings" .root | replace "$" "$$" | toJson }}}
    securityContext:
      allowPrivilegeEscalation: false
      readOnlyRootFilesystem: true
      capabilities: {drop: [ALL]}
    terminationMessagePolicy: FallbackToLogsOnError
    volumeMounts: [{name: tmp, mountPath: /tmp}]
{{- end }}
