# shellcheck shell=bash disable=SC2154
# The builds that run on other machines. Source it after lib.sh.

# shellcheck source=scripts/packaging/debian.sh
source "$source_dir/scripts/packaging/debian.sh"

windows_build_dir=$build_dir/windows

# We can get Google Benchmark built neither for MinGW nor for Arm, so this takes Debian's source.
fetch_benchmark_source() (
  folder=$FLOPCHECK_PACKAGES/benchmark
  [[ ! -e $folder/source/src/benchmark.cc ]] || return 0
  say "Google Benchmark's source is missing from $folder"
  may_install || exit 2
  mkdir -p "$folder/source"
  cd "$folder" || exit 2
  from_mirror deb-src source --download-only benchmark
  tar -xf benchmark_*.orig.tar.* --strip-components 1 -C source
)

# build_portable FOLDER COMPILER TARGET [CMAKE OPTION]...
# COMPILER is the path of a conda-forge toolchain's programs, up to "-g++".
build_portable() {
  local folder=$1 compiler=$2 tools=$FLOPCHECK_PACKAGES/tarball
  [[ -x $compiler-g++ && -x $tools/bin/nvcc ]] || exit 2
  mkdir -p "$folder"
  # The compiler would otherwise write its own folder into each file's library path.
  "$compiler-g++" -dumpspecs | sed 's/-rpath [^ }]*//' >"$folder/specs"
  NVCC_PREPEND_FLAGS="-ccbin $tools/bin/x86_64-conda-linux-gnu-g++" \
    build "$folder" "$3" -DCMAKE_C_COMPILER="$compiler-gcc" -DCMAKE_CXX_COMPILER="$compiler-g++" \
    -DCMAKE_CXX_FLAGS="-specs=$folder/specs -ffile-prefix-map=$source_dir=." \
    -DCMAKE_PREFIX_PATH="$tools" -DFLOPCHECK_NVCC="$tools/bin/nvcc" "${@:4}"
}

# Each of these takes TARGET [CMAKE OPTION]...

build_for_x86_64() {
  local tools=$FLOPCHECK_PACKAGES/tarball
  install_packages cmake ninja-build
  portable_toolchain
  build_portable "$build_dir/tarball" "$tools/bin/x86_64-conda-linux-gnu" "$1" -DBUILD_TESTING=OFF \
    -DCMAKE_EXE_LINKER_FLAGS="-Wl,-rpath-link,$tools/lib" -DFLOPCHECK_BUNDLE_FROM="$tools/lib" "${@:2}"
}

# The OpenCL plugin is linked with this loader, and runs with the machine's own.
fetch_aarch64_loader() (
  folder=$FLOPCHECK_PACKAGES/aarch64-loader
  [[ ! -e $folder/usr/lib/aarch64-linux-gnu/libOpenCL.so.1 ]] || return 0
  say "The OpenCL loader for Arm is missing from $folder"
  may_install || exit 2
  mkdir -p "$folder"
  cd "$folder" || exit 2
  from_mirror "deb [arch=arm64]" -o APT::Architectures::=arm64 download ocl-icd-libopencl1:arm64
  dpkg-deb --extract ocl-icd-libopencl1_*.deb .
)

build_for_aarch64() {
  install_packages cmake ninja-build
  portable_toolchain
  conda_environment aarch64 gxx_impl_linux-aarch64=14 sysroot_linux-aarch64=2.17
  fetch_benchmark_source
  fetch_aarch64_loader
  build_portable "$build_dir/aarch64" "$FLOPCHECK_PACKAGES/aarch64/bin/aarch64-conda-linux-gnu" "$1" \
    -DBUILD_TESTING=OFF -DCMAKE_SYSTEM_NAME=Linux -DCMAKE_SYSTEM_PROCESSOR=aarch64 \
    -DCMAKE_EXE_LINKER_FLAGS="-static-libstdc++ -static-libgcc" \
    -DOPENCL_LOADER="$FLOPCHECK_PACKAGES/aarch64-loader/usr/lib/aarch64-linux-gnu/libOpenCL.so.1" \
    -DCMAKE_SKIP_RPATH=ON -DFLOPCHECK_BENCHMARK_SOURCE="$FLOPCHECK_PACKAGES/benchmark/source" "${@:2}"
}

build_for_windows() {
  local compiler=$FLOPCHECK_PACKAGES/mingw/bin/x86_64-w64-mingw32
  install_packages cmake ninja-build
  portable_toolchain
  # With Debian's MinGW 12, std::atomic::wait loses wake-ups and the CPU plugin hangs.
  conda_environment mingw gxx_impl_win-64=15.2.0
  fetch_benchmark_source
  PATH=${compiler%/*}:$PATH build_portable "$windows_build_dir" "$compiler" "$1" \
    -DCMAKE_SYSTEM_NAME=Windows -DCMAKE_SYSTEM_PROCESSOR=x86_64 -DCMAKE_RC_COMPILER="$compiler-windres" \
    -DFLOPCHECK_BENCHMARK_SOURCE="$FLOPCHECK_PACKAGES/benchmark/source" "${@:2}"
}
