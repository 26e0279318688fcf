# shellcheck shell=bash disable=SC2154
# Wraps an archive's files for pip. Source it after lib.sh.

# make_wheel ARCHIVE PLATFORM
make_wheel() {
  local version folder=$build_dir/wheel tag=py3-none-$2
  version=$(basename "$1" | cut -d- -f2)
  local data=$folder/flopcheck-$version.data info=$folder/flopcheck-$version.dist-info
  rm -rf "$folder"
  umask 022
  mkdir -p "$data" "$info"
  cmake -E chdir "$data" cmake -E tar xf "$1"
  mv "$data"/flopcheck-* "$data/data"
  mv "$data/data/bin" "$data/scripts"
  printf '%s\n' "Metadata-Version: 2.1" "Name: flopcheck" "Version: $version" \
    "Summary: Checks that your GPUs work, give right answers and run at full speed" \
    "Description-Content-Type: text/markdown" "" | cat - "$source_dir/README.md" >"$info/METADATA"
  printf '%s\n' "Wheel-Version: 1.0" "Generator: flopcheck" "Root-Is-Purelib: false" "Tag: $tag" \
    >"$info/WHEEL"
  /usr/bin/python3 -m wheel pack "$folder" --dest-dir "$build_dir/dist" >&2
  echo "$build_dir/dist/flopcheck-$version-$tag.whl"
}
