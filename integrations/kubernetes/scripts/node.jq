# What the scripts know about a Node object.

def settings: env.SETTINGS | fromjson;
def label_of($name): .metadata.labels[$name];
def condition: first(.status.conditions[]? | select(.type == "FlopcheckHealthy")) // {};
def is_skipped: label_of("flopcheck/skip") == "true";
def count_of($resource): .[$resource] // 0 | tonumber;

# The node's GPUs are time-sliced or split, so the count that it offers is no count of cards.
def shares_gpus($pool):
  .metadata.labels as $labels
  | any($pool.sharedLabels // {} | to_entries[]; .value as $pattern | $labels[.key] // "" | test($pattern));

# The members of the condition that change.
def new_condition($status; $reason; $message):
  condition as $old
  | {type: "FlopcheckHealthy", $status, $reason, message: $message[:1500]}
  + if $old.status == $status then {} else {lastTransitionTime: (now | todate)} end;

# A patch that Kubernetes refuses if the node has changed since it was read.
def guarded(patch): {metadata: {resourceVersion: .metadata.resourceVersion}} * patch;

def event($type; $reason; $message; $about):
  {metadata: {generateName: "flopcheck."}, involvedObject: ({apiVersion: "v1"} + $about), $type,
   reason: "Flopcheck\($reason)", message: $message[:1500], source: {component: "flopcheck"},
   count: 1, firstTimestamp: (now | todate), lastTimestamp: (now | todate)};
