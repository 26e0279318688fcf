apiVersion: v2
name: flopcheck
description: Checks every GPU node against its own past, and gates the GPU Operator's driver roll-out
version: 0.2.0
appVersion: 0.2.0
# For the admission policy, and the node's name in a pod's token.
kubeVersion: ">=1.30.0-0"
