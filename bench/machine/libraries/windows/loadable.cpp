#include "bench/machine/libraries/loadable.hpp"

#include <cctype>

#include "bench/base/version.hpp"
#include "bench/machine/libraries/pe.hpp"
#include "bench/programs/binaries/linking.hpp"

namespace flopcheck {

bool is_for_this_machine(const BinaryFile& file) {
  return is_pe_for_x64(file);
}

Loadable read_loadable(const BinaryFile& file) {
  return read_pe(file);
}

std::string library_name_around(std::string_view bytes, size_t at) {
  const auto in_name = [](unsigned char letter) {
    return std::isalnum(letter) != 0 || letter == '_' || letter == '-';
  };
  size_t start = at;
  while (start > 0 && at - start < max_library_name_bytes && in_name(bytes[start - 1])) --start;
  const size_t end = at + std::strlen(".dll");
  std::string name = lower_case(bytes.substr(start, end - start));
  // After a blank it is the end of a message.
  if (end < bytes.size() && bytes[end] == '\0' && (start == 0 || bytes[start - 1] != ' '))
    return name;
  // Rust and Go join their strings with nothing in between.
  const bool runs_on =
      end < bytes.size() && std::isalpha(static_cast<unsigned char>(bytes[end])) != 0;
  for (const char* driver : {"nvcuda.dll", "vulkan-1.dll", "opencl.dll"}) {
    if (runs_on && name.ends_with(driver)) return driver;
  }
  return "";
}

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
