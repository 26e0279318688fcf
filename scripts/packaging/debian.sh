# shellcheck shell=bash
# Fetches Debian's or Ubuntu's packages, and installs nothing. Source it after lib.sh.

# own_apt FOLDER ARGUMENT...: apt-get, with all its state in FOLDER/apt.
own_apt() {
  local state=$1/apt
  shift
  apt-get -qq -y -o Dir::Etc::sourcelist="$state/sources.list" -o Dir::Etc::sourceparts=/dev/null \
    -o Dir::State::lists="$state/lists" -o Dir::State::status="$state/status" \
    -o Dir::State::extended_states="$state/extended" -o Dir::Cache="$state/cache" \
    -o APT::Sandbox::User="$(id -un)" -o Acquire::Languages=none "$@" >&2
}

# from_mirror TYPE ARGUMENT...: own_apt in the current folder, on the system's mirror and as if no
# package were installed. TYPE starts each line of the sources: deb-src, or "deb [arch=arm64]".
from_mirror() {
  mkdir -p apt/{lists,cache/archives}/partial
  : >apt/status
  # shellcheck disable=SC1091  # The file is the system's.
  apt-get indextargets --no-release-info --format "$1 \$(REPO_URI) \$(RELEASE) \$(COMPONENT)" |
    grep -E " $(. /etc/os-release && echo "$VERSION_CODENAME")(-updates|-security)? (main|universe)$" |
    sort -u >apt/sources.list
  own_apt "$PWD" update || true
  own_apt "$PWD" "${@:2}"
}
