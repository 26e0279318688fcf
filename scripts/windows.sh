# shellcheck shell=bash disable=SC2154
# The cross build for Windows. Source it after lib.sh.

windows_build_dir=$build_dir/windows

# No registry has Google Benchmark built for MinGW, so this takes Debian's copy of its source. It
# keeps its own lists, and changes nothing in the system's.
fetch_benchmark_source() (
  folder=$FLOPCHECK_PACKAGES/benchmark
  [[ ! -e $folder/source/src/benchmark.cc ]] || return 0
  say "Google Benchmark's source is missing from $folder"
  may_install || exit 2
  mkdir -p "$folder/lists/partial" "$folder/source"
  cd "$folder" || exit 2
  options=(-o "Dir::Etc::SourceList=$folder/sources.list" -o Dir::Etc::SourceParts=-
    -o "Dir::State::Lists=$folder/lists" -o "Dir::Cache=$folder" -o "APT::Sandbox::User=$(id -un)")
  # shellcheck disable=SC2016,SC1091  # The names are apt's own, and the file is the system's.
  apt-get indextargets --no-release-info --format 'deb-src $(REPO_URI) $(RELEASE) $(COMPONENT)' |
    grep -E " $(. /etc/os-release && echo "$VERSION_CODENAME") (main|universe)$" | sort -u >sources.list
  apt-get "${options[@]}" update -qq >&2 || true
  apt-get "${options[@]}" source -qq --download-only benchmark >&2
  tar -xf benchmark_*.orig.tar.* --strip-components 1 -C source
)

# build_for_windows TARGET [CMAKE OPTION]...
build_for_windows() {
  local tools=$FLOPCHECK_PACKAGES/tarball compiler=$FLOPCHECK_PACKAGES/mingw/bin/x86_64-w64-mingw32
  install_packages cmake ninja-build
  portable_toolchain
  # With Debian's MinGW 12, std::atomic::wait loses wake-ups and the CPU plugin hangs.
  conda_environment mingw gxx_impl_win-64=15.2.0
  [[ -x $compiler-g++ && -x $tools/bin/nvcc ]] || exit 2
  fetch_benchmark_source
  PATH=${compiler%/*}:$PATH NVCC_PREPEND_FLAGS="-ccbin $tools/bin/x86_64-conda-linux-gnu-g++" \
    build "$windows_build_dir" "$1" -DCMAKE_SYSTEM_NAME=Windows -DCMAKE_SYSTEM_PROCESSOR=x86_64 \
    -DCMAKE_C_COMPILER="$compiler-gcc" -DCMAKE_CXX_COMPILER="$compiler-g++" \
    -DCMAKE_RC_COMPILER="$compiler-windres" -DCMAKE_CXX_FLAGS="-ffile-prefix-map=$source_dir=." \
    -DCMAKE_PREFIX_PATH="$tools" -DFLOPCHECK_NVCC="$tools/bin/nvcc" \
    -DFLOPCHECK_BENCHMARK_SOURCE="$FLOPCHECK_PACKAGES/benchmark/source" "${@:2}"
}
