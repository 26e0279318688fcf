#!/usr/bin/env bash
# Stands in for NVIDIA's container runtime, so that the image under test is the one that users get.
# It adds the node's folder $DRIVER to a container, with the variables of its file `env`.
set -euo pipefail

if [[ $* =~ " create --bundle "([^ ]+) ]]; then
  bundle=${BASH_REMATCH[1]}
  name=$(jq -r '.annotations["io.kubernetes.cri.container-name"]' "$bundle/config.json")
  if [[ $name == check && -e $DRIVER/refusal ]]; then
    jq -Rc '{level: "error", msg: .}' "$DRIVER/refusal" >>"$bundle/log.json"
    exit 1
  fi
  config=$(jq --arg name "$name" --rawfile env "$DRIVER/env" '
    def mount($from; $to): .mounts += [{source: $from, destination: $to, type: "bind", options: ["rbind"]}];
    if $name == "agent" then mount(env.DRIVER + "/modules"; "/sys/module")
    elif $name | IN("check", "flopcheck") then
      mount(env.DRIVER; "/usr/local/nvidia") | .process.env += ($env | split("\n") - [""])
    else . end' "$bundle/config.json")
  echo "$config" >"$bundle/config.json"
fi
exec runc "$@"
