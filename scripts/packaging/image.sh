# shellcheck shell=bash disable=SC2154
# Makes OCI archives with no container engine. Source it after lib.sh and debian.sh.

# write_image NAME CONFIG FOLDER...: writes an OCI archive to standard output, with a layer for each
# folder. CONFIG is the JSON of an image's `config`.
write_image() (
  set -e
  name=$1 config=$2 layers='' sums=''
  shift 2
  work=$(mktemp -d)
  trap 'rm -r "$work"' EXIT
  mkdir -p "$work/blobs/sha256"
  archive() { tar --sort=name --mtime=@0 --owner=0 --group=0 --numeric-owner -c "$@"; }
  sum() { sha256sum <"$1" | cut -c-64; }
  # Stores its input, and prints the descriptor.
  store() {
    cat >"$work/new"
    digest=$(sum "$work/new")
    jq -nc --arg type "application/vnd.oci.image.$1" --arg sum "$digest" \
      --argjson size "$(stat -c %s "$work/new")" '{mediaType: $type, digest: "sha256:\($sum)", $size}'
    mv "$work/new" "$work/blobs/sha256/$digest"
  }
  for folder; do
    archive -C "$folder" . >"$work/layer"
    sums+="\"sha256:$(sum "$work/layer")\" "
    layers+=$(gzip -n <"$work/layer" | store layer.v1.tar+gzip)
  done
  config=$(jq -s --argjson config "$config" '{architecture: "amd64", os: "linux", $config,
    rootfs: {type: "layers", diff_ids: .}}' <<<"$sums" | store config.v1+json)
  jq -s --argjson config "$config" '{schemaVersion: 2,
    mediaType: "application/vnd.oci.image.manifest.v1+json", $config, layers: .}' <<<"$layers" |
    store manifest.v1+json | jq --arg name "$name" '{schemaVersion: 2, manifests: [.annotations =
      {"io.containerd.image.name": $name, "org.opencontainers.image.ref.name": $name}]}' \
    >"$work/index.json"
  echo '{"imageLayoutVersion": "1.0.0"}' >"$work/oci-layout"
  archive -C "$work" oci-layout index.json blobs
)

# The Containerfile is the one list of the image's packages and settings.
containerfile=$source_dir/integrations/kubernetes/Containerfile

instruction() { sed -n "s/^$1 //p" "$containerfile"; }

# unpack_base FOLDER: Debian's packages and all that they need, with their licences.
unpack_base() (
  set -e
  root=$1 packages=()
  read -ra packages < <(instruction ARG | sed -n 's/^PACKAGES="\(.*\)"$/\1/p')
  mkdir -p "$root"/{usr/{bin,sbin,lib,lib64},var/lib/dpkg/status.d} "$root.debs"
  ln -s usr/{bin,sbin,lib,lib64} "$root"
  cd "$root.debs" || exit 2
  # NVIDIA's container toolkit reads /etc/debian_version and /etc/ld.so.conf of the last two.
  from_mirror deb install --download-only --no-install-recommends "${packages[@]}" base-files libc-bin
  for deb in apt/cache/archives/*.deb; do
    dpkg-deb --fsys-tarfile "$deb" | tar -xp -C "$root" --keep-directory-symlink
    # Where scanners for vulnerabilities look, in an image without dpkg.
    dpkg-deb --field "$deb" >"$root/var/lib/dpkg/status.d/$(dpkg-deb --field "$deb" Package)"
  done
  cd "$root" || exit 2
  rm -r usr/share/{man,info,locale} usr/lib/*/gconv
  find usr/share/doc -type f ! -name copyright -delete
  mkdir -p etc/OpenCL/vendors
  echo libnvidia-opencl.so.1 >etc/OpenCL/vendors/nvidia.icd
  for tool in $(bin/busybox --list); do [[ -e bin/$tool ]] || ln -s busybox "bin/$tool"; done
)

# make_image TARBALL
make_image() {
  local version folder=$build_dir/image config
  version=$(basename "$1" | cut -d- -f2)
  rm -rf "$folder"
  umask 022
  unpack_base "$folder/base"
  mkdir -p "$folder/own/usr/local"
  tar -xf "$1" --strip-components 1 -C "$folder/own/usr/local"
  config=$(jq -n --arg user "$(instruction USER)" --arg variables "$(instruction ENV)" \
    --argjson program "$(instruction ENTRYPOINT)" \
    '{User: $user, Env: ($variables / "\n"), Entrypoint: $program}')
  write_image "localhost/flopcheck:$version" "$config" "$folder/base" "$folder/own" \
    >"$build_dir/dist/flopcheck-$version-image.tar"
  echo "$build_dir/dist/flopcheck-$version-image.tar"
}
