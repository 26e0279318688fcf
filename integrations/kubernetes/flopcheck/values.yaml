image:
  repository: localhost/flopcheck
  tag: ""  # The chart's version.
  pullPolicy: IfNotPresent
imagePullSecrets: []

# The nodes that get an agent. It does nothing on one without GPUs. `scripts/package image` is amd64.
nodeSelector:
  kubernetes.io/os: linux
  kubernetes.io/arch: amd64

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

takeOut:
  mode: none  # Or taint, or cordon.
  maxNodes: 1

# Makes the GPU Operator's upgrade wait at each node until that has passed.
gate: true

fleet:
  schedule: "0 6 * * *"  # "" for no job.
  # For `flopcheck fleet`.
  options: []

metrics:
  # For the Prometheus Operator. The pods also have the prometheus.io annotations.
  podMonitor: false
  podMonitorLabels: {}

# A node belongs to the first pool, by name, whose resource it offers.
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
