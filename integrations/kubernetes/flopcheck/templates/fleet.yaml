{{- if .Values.fleet.schedule }}
apiVersion: batch/v1
kind: CronJob
metadata:
  name: flopcheck-fleet
  labels: {{- include "flopcheck.labels" "fleet" | nindent 4 }}
spec:
  schedule: {{ quote .Values.fleet.schedule }}
  concurrencyPolicy: Forbid
  jobTemplate:
    spec:
      # The job fails as `flopcheck fleet` does, which a second try would not change.
      backoffLimit: 0
      activeDeadlineSeconds: 3600
      template:
        metadata:
          labels: {{- include "flopcheck.labels" "fleet" | nindent 12 }}
        spec:
          restartPolicy: Never
          tolerations: {{ toJson .Values.check.tolerations }}
          {{- include "flopcheck.pod" (dict "root" . "script" "fleet" "account" "flopcheck-fleet") | nindent 10 }}
              resources: {requests: {cpu: 500m, memory: 512Mi}}
{{- end }}
