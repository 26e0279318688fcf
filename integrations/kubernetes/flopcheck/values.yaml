image:
  repository: localhost/flopcheck
  tag: ""  # The chart's version.
  pullPolicy: IfNotPresent
imagePullSecrets: []

# The nodes that get an agent. It does nothing on one without GPUs. `scripts/package image` is amd64.
# For Arm nodes, build the image from integrations/kubernetes/Containerfile, and change the label.
nodeSelector:
  kubernetes.io/os: linux
  kubernetes.io/arch: amd64

# A new job preempts a check. A job that cannot preempt waits until the check ends.
check:
  everyHours: 24
  # After a check that was inconclusive. After a fault the wait starts at this, and then doubles.
  retryAfterMinutes: 10
  # A pass that is older than this becomes Unknown.
  staleAfterHours: 72
  burnSeconds: 300
  # For `flopcheck run`.
  options: [--suite=standard]
  # The codes of findings that you accept, such as a lowered power limit.
  ignore: []
  # It gets all of the node's GPUs besides. A limit on CPU would disturb the measurement.
  resources:
    requests: {cpu: "1", memory: 1Gi}
  tolerations:
    - {operator: Exists, effect: NoSchedule}

# Running jobs stay. To drain or repair a node, NVSentinel's kubernetes-object-monitor can act on
# the condition FlopcheckHealthy, and a NodeReadinessRule of node-readiness-controller can turn it
# into a taint. Neither has been tried.
takeOut:
  mode: none  # Or taint, or cordon.
  maxNodes: 1

# Makes the GPU Operator's upgrade wait at each node until that has passed. Without a baseline,
# only faults and a speed under the rating can show. A node that waits for its upgrade is not
# checked meanwhile, and a time-sliced node on which no check can run is not held.
# The gate relies on these internals of the operator, as of August 2026 (v26.7):
# - The states of the label nvidia.com/gpu-driver-upgrade-state, from upgrade-required to
#   validation-required, and the value paused-for-driver-upgrade of nvidia.com/gpu.deploy.*.
# - Validation waits for every pod on the node with the label app=nvidia-operator-validator, in any
#   namespace. The chart's agent has it.
# - After 600 s the operator gives up and goes on to the next node. The agent prevents that by
#   setting the annotation nvidia.com/gpu-driver-upgrade-validation-start-time far ahead.
gate: true

fleet:
  schedule: "0 6 * * *"  # "" for no job.
  # For `flopcheck fleet`.
  options: []

metrics:
  # For the Prometheus Operator. The pods also have the prometheus.io annotations.
  podMonitor: false
  podMonitorLabels: {}

# A node belongs to the first pool, by name, whose resource it offers. For another maker's GPUs,
# add its OpenCL driver to the image, and a pool such as:
#   amd: {resource: amd.com/gpu, backend: opencl, counts: [8], image: YOUR_IMAGE}
# A time-sliced node needs its count in `counts`, and one of the `sharedLabels`.
pools:
  nvidia:
    resource: nvidia.com/gpu
    backend: cuda
    # A pod asks for a fixed number of GPUs, so each count gets a DaemonSet.
    counts: [1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16]
    # A new version of this kernel module brings a check.
    module: nvidia
    # A node with this label should offer the resource.
    presentLabel: nvidia.com/gpu.present
    # If a label matches its pattern, the node's GPUs are time-sliced or split.
    sharedLabels:
      nvidia.com/gpu.product: -SHARED$|-MIG-
      cloud.google.com/gke-gpu-sharing-strategy: .
      cloud.google.com/gke-gpu-partition-size: .
    # Such as nvidia, where that is not the default runtime.
    runtimeClassName: ""
    # With the driver's libraries, where the runtime does not add them. The default is `image`.
    image: ""
    # The numbers of the groups that may open the GPUs' device files, where not everyone may.
    groups: []
