# A role cannot say "its own node", so this policy narrows it.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: flopcheck-own-node}
spec:
  failurePolicy: Fail
  matchConstraints:
    resourceRules:
      - apiGroups: [""]
        apiVersions: [v1]
        operations: [CREATE, UPDATE]
        resources: [nodes, nodes/status, configmaps, events]
  matchConditions:
    - name: ours
      expression: request.userInfo.username == 'system:serviceaccount:{{ .Release.Namespace }}:flopcheck'
  variables:
    - {name: own, expression: "request.userInfo.extra[?'authentication.kubernetes.io/node-name'].orValue([])"}
    - {name: kind, expression: request.kind.kind}
    - {name: new, expression: dyn(object)}
    # What must be the same, the other way round too.
    - name: pairs
      expression: "[[dyn(object), dyn(oldObject)], [dyn(oldObject), dyn(object)]]"
  validations:
    - message: flopcheck may change only its own node and that node's data
      expression: >-
        variables.own.exists(node,
          variables.kind == 'Node' ? variables.new.metadata.name == node
          : variables.kind == 'ConfigMap' ? variables.new.metadata.name == 'flopcheck-' + node
          : variables.new.involvedObject.kind == 'Node' && variables.new.involvedObject.name == node)
    - message: flopcheck may change only its own labels and annotations
      expression: >-
        variables.kind != 'Node' || variables.pairs.all(pair,
          pair[0].metadata.?ownerReferences == pair[1].metadata.?ownerReferences &&
          pair[0].metadata.?finalizers == pair[1].metadata.?finalizers &&
          ['labels', 'annotations'].all(part, pair[0].metadata[?part].orValue({}).all(key,
            key.startsWith('flopcheck/') ||
            key == 'nvidia.com/gpu-driver-upgrade-validation-start-time' ||
            pair[0].metadata[part][?key] == pair[1].metadata[?part][?key])))
    - message: flopcheck may change only its own taint, its own condition and the cordon
      expression: >-
        variables.kind != 'Node' || variables.pairs.all(pair,
          pair[0].spec.all(key, key in ['taints', 'unschedulable'] || pair[0].spec[?key] == pair[1].spec[?key]) &&
          pair[0].status.all(key, key == 'conditions' || pair[0].status[?key] == pair[1].status[?key]) &&
          pair[0].spec.?taints.orValue([]).all(taint,
            (taint.key == 'flopcheck/fault' && taint.effect == 'NoSchedule') ||
            taint in pair[1].spec.?taints.orValue([])) &&
          pair[0].status.?conditions.orValue([]).all(one,
            one.type == 'FlopcheckHealthy' || one in pair[1].status.?conditions.orValue([])))
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: {name: flopcheck-own-node}
spec: {policyName: flopcheck-own-node, validationActions: [Deny]}
