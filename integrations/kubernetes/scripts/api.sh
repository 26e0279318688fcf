# shellcheck shell=bash disable=SC2016  # The variables are jq's.
# How the chart's pods reach Kubernetes. The chart sets NODE, NAMESPACE and SETTINGS, which is JSON.

here=$(dirname "$(readlink -f "${BASH_SOURCE[0]}")")
account=/var/run/secrets/kubernetes.io/serviceaccount

# query EXPRESSION [ARGUMENT]...: jq, with the definitions of node.jq.
query() { jq -L "$here" "include \"node\"; $1" "${@:2}"; }

# api PATH [CURL OPTION]...: the path is below /api/v1.
api() {
  local server=$KUBERNETES_SERVICE_HOST
  [[ $server != *:* ]] || server=[$server]
  # The token stays off the command line, which every process of the node can read.
  curl --silent --show-error --fail-with-body --globoff --max-time 90 --cacert $account/ca.crt \
    --header @<(echo "Authorization: Bearer $(<$account/token)") \
    "https://$server:$KUBERNETES_SERVICE_PORT/api/v1/$1" "${@:2}"
}

# send METHOD PATH: sends the JSON on its input.
send() {
  local type=json answer
  [[ $1 != PATCH ]] || type=strategic-merge-patch+json
  answer=$(api "$2" --request "$1" --header "Content-Type: application/$type" --data-binary @-) || {
    jq -r '.message // empty' <<<"$answer" >&2
    return 1
  }
}

# node_event Normal|Warning REASON MESSAGE. Kubernetes keeps a node's events in `default`.
node_event() {
  echo "$2: $3"
  query 'event($type; $reason; $message; {kind: "Node", name: env.NODE, uid: env.NODE})' \
    -n --arg type "$1" --arg reason "$2" --arg message "$3" | send POST namespaces/default/events ||
    true
}

# Prints the node's ConfigMap, or {} if it has none. It fails if it cannot tell which.
read_store() {
  api "namespaces/$NAMESPACE/configmaps?fieldSelector=metadata.name=flopcheck-$NODE" |
    jq -e '.items[0] // {}'
}

# unpack STORE_FILE FOLDER: writes the results files that the ConfigMap holds.
unpack() {
  local name
  mkdir -p "$2"
  for name in $(jq -r '.binaryData // {} | keys[]' "$1"); do
    jq -r --arg name "$name" '.binaryData[$name]' "$1" | base64 -d | gunzip >"$2/${name%.gz}" || return
  done
}

# A container's first process ignores a signal that it does not trap, and bash runs a trap only
# while it waits. When this process ends, the kernel ends all others in the container.
run_until_stopped() {
  trap 'exit 0' TERM
  "$@" &
  wait $!
}
