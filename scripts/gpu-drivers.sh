# shellcheck shell=bash
# Unpacks real GPU drivers into $FLOPCHECK_PACKAGES/drivers, and leaves the system's own alone. On
# Mesa's drm-shim they describe a card and compile for it, but run nothing. Source lib.sh first.
# scripts/compilers/drivers.py starts programs on them.

debian_mirror=${DEBIAN_MIRROR:-http://deb.debian.org/debian}

# own_apt FOLDER ARGUMENT...: apt-get, with all its state in FOLDER/apt.
own_apt() {
  local state=$1/apt
  shift
  apt-get -qq -y -o Dir::Etc::sourcelist="$state/sources.list" -o Dir::Etc::sourceparts=/dev/null \
    -o Dir::State::lists="$state/lists" -o Dir::State::status="$state/status" \
    -o Dir::State::extended_states="$state/extended" -o Dir::Cache="$state/cache" \
    -o APT::Sandbox::User="$(id -un)" -o Acquire::Languages=none "$@" >&2
}

# unpack FOLDER RELEASE STATUS ARGUMENT...: unpacks what `apt-get install ARGUMENT...` would add to
# the dpkg database STATUS, from a Debian release and its backports.
unpack() {
  local folder=$1 release=$2 status=$3 deb
  local origin="[signed-by=/usr/share/keyrings/debian-archive-keyring.gpg] $debian_mirror"
  shift 3
  mkdir -p "$folder"/apt/{lists,cache/archives}/partial
  cp "$status" "$folder/apt/status"
  printf '%s\n' "deb $origin $release main" {deb,deb-src}" $origin $release-backports main" \
    >"$folder/apt/sources.list"
  own_apt "$folder" update
  own_apt "$folder" install --download-only --no-install-recommends "$@"
  for deb in "$folder"/apt/cache/archives/*.deb; do dpkg -x "$deb" "$folder"; done
}

# build_intel_shim FOLDER: Debian packages the shims for AMD and NVIDIA, but not Intel's.
build_intel_shim() (
  work=$1/source
  unpack "$work" bookworm /var/lib/dpkg/status meson/bookworm-backports
  cd "$work" || exit
  own_apt "$work" source --download-only --tar-only mesa/bookworm-backports
  tar -xf mesa_*.orig.tar.?z
  # Debian's Python has mako.
  export PATH=/usr/bin:$PATH PYTHONPATH=$work/usr/lib/python3/dist-packages
  usr/bin/meson setup b mesa-*/ --wrap-mode=nodownload -Dbuildtype=plain -Dtools=drm-shim,intel \
    -D{gallium-drivers,vulkan-drivers,platforms}= -D{glx,egl,gbm,llvm,zstd}=disabled \
    -Dopengl=false >&2
  ninja -C b src/intel/tools/libintel_noop_drm_shim.so >&2
  cp b/src/intel/tools/libintel_noop_drm_shim.so "$1"
  rm -rf "$work"
)

unpack_gpu_drivers() {
  local drivers=$FLOPCHECK_PACKAGES/drivers recipe
  recipe=$(cksum <"${BASH_SOURCE[0]}")
  install_packages bubblewrap clang-19 libclc-15 bison flex libdrm-dev libexpat1-dev pkgconf \
    zlib1g-dev python3-mako python3-packaging python3-yaml
  [[ $(cat "$drivers/.recipe" 2>/dev/null) != "$recipe" ]] || return 0
  if [[ $(sed -n 's/^VERSION_CODENAME=//p' /etc/os-release) != bookworm ]]; then
    say "This is not Debian 12, so the real GPU drivers are left out."
    return 0
  fi
  say "The real GPU drivers are missing from $drivers."
  may_install || return 0
  rm -rf "$drivers"
  # With an empty database, this is a whole /usr: these drivers need a newer C library.
  unpack "$drivers/mesa" trixie /dev/null -t trixie-backports mesa-drm-shim mesa-vulkan-drivers \
    mesa-opencl-icd libvulkan1
  mkdir "$drivers/mesa/system-libraries"
  unpack "$drivers/intel" bookworm /var/lib/dpkg/status --reinstall intel-opencl-icd libigc1 \
    libigdfcl1 libigdgmm12 libopencl-clang14 libllvmspirvlib14
  build_intel_shim "$drivers/intel"
  rm -rf "$drivers"/*/apt
  echo "$recipe" >"$drivers/.recipe"
}
