# shellcheck shell=bash disable=SC2016,SC2154  # The variables are jq's, or those of `check`.
# What a check measures, and when it takes a new baseline. `measure` reads $asked, node.json, the
# ConfigMap in store.json and its files in stored/. It sets `reason` and `message`, and adds the
# ConfigMap's changes to changes.json. Source it after api.sh.

export FLOPCHECK_KEEP_RUNS=0 FLOPCHECK_REPORT=report.json
doubt_prefix="INCONCLUSIVE: a card is in doubt: "

# pool EXPRESSION: of the settings of this node's pool.
pool() { query "settings.pools[label_of(\"flopcheck/pool\")] as \$pool | $1" -r node.json; }
has_finding() { jq -e --arg code "$1" 'any(.findings[]; .code == $code)' report.json >/dev/null; }
stored() { jq -r --arg key "$1" '.data[$key] // empty' store.json; }

# note data|binaryData KEY FILE: notes a change to the ConfigMap. An empty file removes the key.
note() {
  jq -n --arg part "$1" --arg key "$2" --rawfile text "$3" \
    '{($part): {($key): (if $text == "" then null else $text end)}}' >>changes.json
}
note_text() { note data "$1" <(printf %s "$2"); }
note_results() { note binaryData "$1.gz" <(gzip -9 <"$2" | base64 -w0); }

# Sets `reason` and `message` from the exit code, the summary in one line, and report.json.
conclude() {
  case $1 in
    0) reason=Healthy ;;
    1) reason=Fault ;;
    3) if [[ $2 == "$doubt_prefix"* ]]; then reason=InDoubt; else reason=Inconclusive; fi ;;
    *) reason=CheckFailed message="$2: $(tail -n 3 log)" && return ;;
  esac
  message=$(jq -r --arg line "$2" -f "$here/message.jq" report.json)
}

confirm() {
  local line code=0
  line=$(flopcheck-confirm "${options[@]}" "${run_options[@]}" --skip-busy --csv last.csv "$@" 2>log) ||
    code=$?
  cat log
  conclude "$code" "$line"
  if [[ $code == [03] ]] && has_finding gpu-in-use; then
    reason=InUse message="A program is using a GPU that Kubernetes has not given it, so that GPU was not checked."
  fi
}

# Sets `reason`, and `outdated` if the baseline has other cards or was measured in another way. It
# then compares what it still can, so that a new baseline hides no loss.
compare_with_baseline() {
  local filter=("${expect[@]}") cards_of=(-n --argjson now "$cards" --argjson old "$(stored cards)")
  # Fewer cards are a loss and no change, unless they have been split.
  if jq -e "${cards_of[@]}" --argjson shared "$(pool 'shares_gpus($pool)')" \
    '$now - $old != [] and ($shared or ($now | length) >= ($old | length))' >/dev/null; then
    outdated=true
    mapfile -t filter < <(jq -r "${cards_of[@]}" '$now - ($now - $old) | "--device=\(.[])"')
    ((${#filter[@]} > 0)) || return 0
    filter+=(--ignore=device-vanished)
  fi
  confirm --baseline stored/baseline.csv "${filter[@]}"
  [[ $method != "$(stored method)" ]] || return 0
  outdated=true
  [[ $reason == Inconclusive ]] && { has_finding kernels-changed || has_finding nothing-in-common; } || return 0
  if [[ $driver == "$(stored driver)" ]]; then
    reason=Healthy
  else
    message="Both the driver and the way of measuring have changed since the baseline, so a loss of speed"
    message+=" would not show. To accept that, run: kubectl label node $NODE flopcheck/due=baseline --overwrite"
  fi
}

run_check() {
  local method devices cards driver poor='' outdated=true
  method="$(flopcheck --version | grep '^kernels') ${run_options[*]}"
  devices=$(flopcheck devices --json |
    jq --arg backend "$(pool '$pool.backend')" '.devices | map(select(.backend == $backend))')
  cards=$(jq -c 'map(select(.id_stable) | .device_id)' <<<"$devices")
  driver=$(jq -c 'map(.driver_version) | unique' <<<"$devices")
  # The request for a new baseline lasts until there is one, and for this driver only.
  if [[ $asked == baseline || $(stored baseline-owed) == "$driver" ]]; then
    note_text baseline-owed "$driver"
  elif [[ -e stored/baseline.csv ]]; then
    note_text baseline-owed ''
    reason=Healthy outdated=false
    compare_with_baseline
    [[ $reason == Healthy && ($outdated == true || -n $(stored poor)) ]] || return 0
  fi
  confirm "${expect[@]}"
  [[ $reason == Healthy ]] || return 0
  # A baseline that other work has disturbed serves only until there is one that it has not.
  if has_finding baseline-disturbed; then poor=true; fi
  [[ $outdated == true || -z $poor ]] || return 0
  message+=" This run is the node's new baseline."
  note_results baseline.csv last.csv
  note_text baseline-owed ''
  note_text cards "$cards"
  note_text driver "$driver"
  note_text method "$method"
  note_text poor "$poor"
}

# A rare fault may not come twice, so one counts. It stands until a burn that was asked for passes.
burn() {
  local code=0 line="flopcheck could not do its job"
  flopcheck burn "${options[@]}" "${expect[@]}" --duration "$(query settings.burnSeconds -n)" \
    --csv burn.csv --json >report.json 2>log || code=$?
  [[ $code != [013] ]] || line=$(jq -r '.exit_code as $code | first((.findings[]
    | select(if $code == 1 then .severity == "fail" else .inconclusive end) | "\(.code): \(.summary)"),
    "HEALTHY: \(.reason).")' report.json)
  conclude "$code" "$line"
  message="In a burn: $message"
  [[ $code == [01] ]] || return 0
  note_text burn-owed ''
  if ((code == 0)); then
    note_text burn-fault ''
    note binaryData burn.csv.gz /dev/null
  else
    reason=BurnFault message+=" After a repair, run: kubectl label node $NODE flopcheck/due=burn --overwrite"
    note_text burn-fault "$message"
    note_results burn.csv burn.csv
  fi
}

measure() {
  mapfile -t options < <(pool '"--host=\(env.NODE)", "--backend=\($pool.backend)", "--ignore=\(settings.ignore[])"')
  mapfile -t run_options < <(query 'settings.runOptions[]' -nr)
  mapfile -t expect < <(pool '"--expect=gpu:\(if shares_gpus($pool) then 1 else .status.capacity[$pool.resource] end)"')
  # The CPUs that a pod may use come and go with its neighbours.
  options+=(--ignore=host-lost-capacity)
  run_check
  [[ ! -s last.csv ]] || note_results last.csv last.csv
  if [[ $asked == burn || -n $(stored burn-owed) ]]; then
    note_text burn-owed true
    # After the run, which a hot card would lose.
    [[ $reason != Healthy ]] || burn
  elif [[ $reason == Healthy && -n $(stored burn-fault) ]]; then
    reason=BurnFault message=$(stored burn-fault)
  fi
}
