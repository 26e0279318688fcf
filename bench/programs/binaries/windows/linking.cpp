#include "bench/programs/binaries/binaries.hpp"

#include "bench/base/version.hpp"

namespace flopcheck {

std::vector<VersionGap> find_version_gaps(const LoadedFiles& loaded) {
  const std::string needed = "14.40";
  const LoadedFile* runtime = loaded.named("msvcp140.dll");
  const std::string version = runtime == nullptr ? "" : runtime->loadable.file_version;
  if (version.empty() || compare_versions(version, needed) >= 0) return {};
  for (const LoadedFile& file : loaded.files) {
    if (!file.of_host && file.required && file.loadable.needs_new_mutex)
      return {{file.library.path, runtime->library.path, needed, version}};
  }
  return {};
}

// The functions that DLLs import from each other are not compared.
std::vector<MissingSymbol> find_missing_symbols(const LoadedFiles& /*loaded*/,
                                                Binaries& /*binaries*/) {
  return {};
}

}  // namespace flopcheck
