#include "bench/facts/programs/binaries.hpp"

#include "bench/facts/programs/fatbin.hpp"
#include "bench/facts/programs/gpu_use.hpp"
#include "bench/os/files.hpp"

namespace flopcheck {

Binaries::Entry& Binaries::entry(const std::string& path) {
  const std::string real = real_path(path);
  const auto known = entries_.find(real);
  if (known != entries_.end()) return known->second;
  return entries_.emplace(real, Entry{read_elf(BinaryFile(path))}).first->second;
}

const Strings& Binaries::library_names(const std::string& path) {
  Entry& file = entry(path);
  if (file.library_names) return *file.library_names;
  return file.library_names.emplace(
      library_names_in(BinaryFile(path), file.elf,
                       [](std::string_view name) { return !name.empty() && name[0] != '.'; }));
}

const GpuCode& Binaries::code(const std::string& path) {
  Entry& file = entry(path);
  if (file.code) return *file.code;
  const BinaryFile binary(path);
  GpuCode code = read_gpu_code(binary, file.elf.gpu_code);
  code.amd_targets = read_amd_targets(binary, file.elf.amd_code);
  code.bytes += file.elf.amd_code.size;
  return file.code.emplace(code);
}

const Exports& Binaries::exports(const std::string& path) {
  Entry& file = entry(path);
  return file.exports ? *file.exports : file.exports.emplace(BinaryFile(path), file.elf);
}

GpuSign gpu_sign_of(const std::string& path, Binaries& binaries) try {
  const ElfFile& elf = binaries.elf(path);
  if (!elf.gpu_code.empty() || elf.amd_code.size > 0 ||
      std::ranges::any_of(elf.needed, is_gpu_library))
    return GpuSign::sure;
  GpuSign sign = GpuSign::none;
  for (const std::string& name : binaries.library_names(path)) {
    if (is_gpu_library(name))
      sign = std::max(sign, is_driver_library(name) ? GpuSign::names_driver : GpuSign::sure);
  }
  return sign;
} catch (const BadFile&) {
  return GpuSign::none;
}

}  // namespace flopcheck
