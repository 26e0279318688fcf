# shellcheck shell=bash disable=SC2016  # The variables are jq's.
# Taints or cordons a faulty node, up to the cap, and undoes that. Source it after api.sh.
#
# The label flopcheck/out says what was done. A node first sets it to `claimed`, and only then counts
# the others that have it. Of several that do so at once, the last sees them all, so the cap holds.

told_of_cap=false

# change_node NODE_JSON PATCH: PATCH is a jq expression.
change_node() {
  query "def out(\$how): {metadata: {labels: {\"flopcheck/out\": \$how}}};
    def other_taints: .spec.taints // [] | map(select(.key != \"flopcheck/fault\"));
    guarded($2)" <<<"$1" | send PATCH "nodes/$NODE"
}

put_back() {
  change_node "$1" 'out(null) + {spec: ({taints: other_taints}
    + if label_of("flopcheck/out") == "cordon" then {unschedulable: false} else {} end)}'
}

take_out() {
  change_node "$1" 'out(settings.takeOut.mode) + {spec: (if settings.takeOut.mode == "cordon"
    then {unschedulable: true}
    else {taints: (other_taints + [{key: "flopcheck/fault", effect: "NoSchedule"}])} end)}'
}

others_out() {
  api "nodes?labelSelector=flopcheck/out" \
    --header 'Accept: application/json;as=PartialObjectMetadataList;g=meta.k8s.io;v=v1' |
    jq -e '[.items[]? | select(.metadata.name != env.NODE)] | length'
}

# take_out_or_put_back NODE_JSON
take_out_or_put_back() {
  local mode cap status out cordoned tainted others
  read -r mode cap status out cordoned tainted < <(query '[
    if is_skipped then "none" else settings.takeOut.mode end, settings.takeOut.maxNodes,
    condition.status, label_of("flopcheck/out"), .spec.unschedulable == true,
    any(.spec.taints[]?; .key == "flopcheck/fault")] | map(tostring) | join(" ")' -r <<<"$1")
  [[ $status == False ]] || told_of_cap=false
  if [[ $out == taint || $out == cordon ]]; then
    if [[ $status == True || $out != "$mode" ]]; then
      put_back "$1" && node_event Normal PutBack "The $out is undone."
    # Tools that reboot a node or replace its driver uncordon it afterwards.
    elif [[ "$out $cordoned" == "cordon false" || "$out $tainted" == "taint false" ]]; then
      take_out "$1"
    fi
  # A cordon that another has made is not ours to undo later.
  elif [[ $status != False || $mode == none || "$mode $cordoned" == "cordon true" ]]; then
    [[ $out == null ]] || change_node "$1" 'out(null)'
  elif ! others=$(others_out); then
    return 1
  elif ((others >= cap)) && [[ $out != null ]]; then
    # At different times, or two that met would meet again.
    sleep "0.$((RANDOM % 10))"
    change_node "$1" 'out(null)'
  elif ((others >= cap)); then
    $told_of_cap || node_event Warning CapReached \
      "The node has a fault and still takes jobs, because takeOut.maxNodes is $cap."
    told_of_cap=true
  elif [[ $out == null ]]; then
    change_node "$1" 'out("claimed")'
  elif take_out "$1"; then
    node_event Warning TakenOut "The node has a $mode until it passes a check."
  fi
}
