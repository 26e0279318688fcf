# shellcheck shell=bash
# Fetches from the system's Debian or Ubuntu mirror, and installs nothing. Source it after lib.sh.

# private_apt TYPE ARGUMENT...: runs apt-get in the current folder, with lists of its own and as if
# no package were installed. TYPE starts each line of the sources: deb-src, or "deb [arch=arm64]".
private_apt() {
  local options=(-qq -o "Dir::Etc::SourceList=$PWD/sources.list" -o Dir::Etc::SourceParts=-
    -o "Dir::State::Lists=$PWD/lists" -o Dir::State::status=/dev/null -o "Dir::Cache=$PWD"
    -o Dir::Cache::archives=archives -o Debug::NoLocking=true -o "APT::Sandbox::User=$(id -un)")
  mkdir -p lists/partial archives/partial
  # shellcheck disable=SC1091  # The file is the system's.
  apt-get indextargets --no-release-info --format "$1 \$(REPO_URI) \$(RELEASE) \$(COMPONENT)" |
    grep -E " $(. /etc/os-release && echo "$VERSION_CODENAME")(-updates|-security)? (main|universe)$" |
    sort -u >sources.list
  apt-get "${options[@]}" update >&2 || true
  apt-get "${options[@]}" "${@:2}" >&2
}
