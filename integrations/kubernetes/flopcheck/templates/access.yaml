{{- $nodes := dict
  "ClusterRole" `[{apiGroups: [""], resources: [nodes], verbs: [get, list, watch, patch]},
    {apiGroups: [""], resources: [nodes/status], verbs: [patch]},
    {apiGroups: [""], resources: [events], verbs: [create]}]`
  "Role" `[{apiGroups: [""], resources: [configmaps], verbs: [list, create, patch]},
    {apiGroups: [""], resources: [pods], verbs: [list]}]` }}
{{- $fleet := dict
  "ClusterRole" `[{apiGroups: [""], resources: [nodes], verbs: [list]}]`
  "Role" `[{apiGroups: [""], resources: [configmaps], verbs: [list]},
    {apiGroups: [""], resources: [events], verbs: [create]}]` }}
{{- range $account, $roles := dict "flopcheck" $nodes "flopcheck-fleet" $fleet }}
---
apiVersion: v1
kind: ServiceAccount
metadata: {name: {{ $account }}}
{{- range $kind, $rules := $roles }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: {{ $kind }}
metadata: {name: {{ $account }}}
rules: {{ $rules }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: {{ $kind }}Binding
metadata: {name: {{ $account }}}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: {{ $kind }}, name: {{ $account }}}
subjects: [{kind: ServiceAccount, name: {{ $account }}, namespace: {{ quote $.Release.Namespace }}}]
{{- end }}
{{- end }}
