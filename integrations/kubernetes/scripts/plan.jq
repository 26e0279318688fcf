# Decides what the agent does about its node, which is the input. It reads nothing else, apart from:
#   $modules       the versions of the pools' kernel modules
#   $new_driver    the agent has just started, or has seen the operator replace the driver
#   $without_gpus  for how many seconds the node has offered no GPU
#   $start_error   why the check's pod cannot start or keeps ending, or ""
include "node";

def upgrade_state: label_of("nvidia.com/gpu-driver-upgrade-state");
def is_replacing_driver: upgrade_state | IN(settings.replacingStates[]);
def is_validating: upgrade_state == "validation-required";

# The operator lets a node go 600 s after this time, whether or not it has passed.
def hold: {"nvidia.com/gpu-driver-upgrade-validation-start-time": "9999999999"};

def waits:
  if upgrade_state == "upgrade-required" then "A check waits for the GPU Operator's upgrade of the node."
  else "A check waits until all of its GPUs are free." end;

# A wish for a new baseline was not meant for the next driver.
def request: label_of("flopcheck/due") as $asked
  | if $asked == null or ($asked == "baseline" and is_replacing_driver) then "true" else $asked end;

def pool:
  . as $node
  | [settings.pools | to_entries[] | .value + {name: .key}]
  | first((.[] | select(. as $pool | $node.status.capacity | count_of($pool.resource) > 0)),
          (.[] | select(.name == ($node | label_of("flopcheck/pool")))),
          (.[] | select(. as $pool | $node | label_of($pool.presentLabel // "") == "true")));

# Of a condition. A fault may be a service that starts late, so the first tries come soon.
def wait_s:
  if .reason == "Healthy" then settings.interval_s
  elif .reason | IN("Fault", "BurnFault") then
    [settings.retry_s, (.lastHeartbeatTime | fromdate) - (.lastTransitionTime | fromdate)]
    | [max, settings.interval_s] | min
  elif .reason | IN("Changed", "Skipped") then 0
  else settings.retry_s end;

# The members of an object that differ from those of $old.
def changes_to($old): with_entries(select(.value != $old[.key]));

def plan($pool):
  condition as $condition
  | (.status.allocatable | count_of($pool.resource)) as $gpus
  | (if $condition.lastHeartbeatTime then now - ($condition.lastHeartbeatTime | fromdate)
     else infinite end) as $age_s
  | .metadata.annotations["flopcheck/setup"] as $old_setup
  | (if $gpus == 0 then $old_setup
     else "boot \(.status.nodeInfo.bootID), driver \($modules), GPUs \($gpus) of "
       + "\(.status.capacity[$pool.resource])\(if shares_gpus($pool) then " shared" else "" end)"
     end) as $setup
  | (is_replacing_driver or is_validating) as $upgrading
  | ($gpus == 0 and $without_gpus > settings.retry_s) as $has_none
  | (($gpus > 0 or label_of("flopcheck/pool") != null) and (($has_none | not) or $upgrading)
     and (is_skipped | not)) as $in_pool
  | ($gpus > 0 and ($gpus | IN($pool.counts[]) | not)) as $has_no_check
  # A device plugin may refuse to give one pod several shares, whatever the driver.
  | (shares_gpus($pool) and ($has_no_check or $condition.reason == "PodFails")) as $cannot_pass
  | ($setup != $old_setup or is_replacing_driver or (is_validating and $new_driver)) as $changed
  | ($in_pool and (label_of("flopcheck/due") != null or $changed or $age_s > ($condition | wait_s))) as $due
  | (settings.gate and $in_pool and $upgrading and ($cannot_pass | not)
     and ($due or $condition.status != "True")) as $holds
  | ($condition.status == "True") as $passed
  | (if is_skipped then ["Skipped", "The node has the label flopcheck/skip, and is not checked."]
     # Otherwise only a check that passes clears False.
     elif $condition.status == "False" then null
     elif $has_none then
       ["NoGpus", "The node offers no \($pool.resource). Look at its driver and its device plugin."]
     elif $has_no_check then
       ["NoPool", "The chart has no check for \($gpus) GPUs. Add \($gpus) to pools.\($pool.name).counts."]
     elif $start_error != "" then ["PodFails", "The check's pod does not run: \($start_error)"]
     elif $in_pool and $condition.status == null then
       ["NotChecked", "The node has not been checked yet. \(waits)"]
     elif $passed and $changed then
       ["Changed", "The node has restarted, or its driver or its GPUs have changed, since it last passed."]
     elif $passed and $age_s > settings.stale_s then
       ["Stale", "The last check passed at \($condition.lastHeartbeatTime). \(waits)"]
     else null end) as $unknown
  | .metadata as $old
  | {metadata: {
       labels: ({"flopcheck/pool": (if $in_pool then $pool.name else null end)}
         + if $gpus > 0 then {"flopcheck/gpus": "\($gpus)"} else {} end
         + if $due then {"flopcheck/due": request} else {} end
         | changes_to($old.labels)),
       annotations: ({"flopcheck/setup": $setup} + if $holds and is_validating then hold else {} end
         | changes_to($old.annotations))},
     status: {conditions: [select($unknown) | new_condition("Unknown"; $unknown[0]; $unknown[1])
       | select(changes_to($condition) != {})]}} as $patch
  | {ready: ($holds | not), offers_gpus: ($gpus > 0),
     patch: (if any($patch[][]; length > 0) then guarded($patch | map_values(map_values(select(length > 0))))
             else null end)};

(plan(pool) // {ready: true, offers_gpus: false, patch: null})
+ {is_replacing_driver: is_replacing_driver, checked: condition.lastHeartbeatTime}
