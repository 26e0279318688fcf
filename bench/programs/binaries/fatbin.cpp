#include "bench/programs/binaries/binaries.hpp"

#include "backends/cuda/doctor/fatbin_format.hpp"
#include "bench/base/version.hpp"

namespace flopcheck {
namespace {

// Containers are aligned, with zeros between them.
constexpr uint64_t max_padding_bytes = 4096;
constexpr uint32_t max_architecture = 999;

using namespace fatbin;

void note_entry(const EntryHeader& entry, GpuCode& code) {
  if (entry.architecture > max_architecture) return;
  const std::string name =
      std::to_string(entry.architecture) + ((entry.flags & flag_one_architecture) != 0 ? "a"
                                            : (entry.flags & flag_one_family) != 0     ? "f"
                                                                                       : "");
  if (entry.kind == kind_machine_code) add_once(code.machine_code, name);
  if (entry.kind != kind_ptx) return;
  add_once(code.ptx, name);
  code.ptx_version = std::max(code.ptx_version, 10 * entry.code_major + entry.code_minor);
}

void read_entries(const BinaryFile& file, Extent rest, GpuCode& code) {
  file.require(rest);
  code.bytes += rest.size;
  while (rest.size >= sizeof(EntryHeader)) {
    const auto entry = file.value_at<EntryHeader>(rest.offset);
    if (entry.header_bytes < sizeof entry || entry.header_bytes > rest.size ||
        entry.content_bytes > rest.size - entry.header_bytes) {
      return;
    }
    note_entry(entry, code);
    rest.offset += entry.header_bytes + entry.content_bytes;
    rest.size -= entry.header_bytes + entry.content_bytes;
  }
}

}  // namespace

Strings amd_targets_in(std::string_view text, std::string_view mark) {
  constexpr size_t max_targets = 100;
  const std::string start = std::string(mark) + "gfx";
  Strings targets;
  for (size_t at = text.find(start); at != std::string::npos && targets.size() < max_targets;
       at = text.find(start, at + 1)) {
    const std::string_view rest = text.substr(at + mark.size(), 20);
    const size_t family_end = rest.find("-generic");
    const size_t end = rest.find_first_not_of("0123456789abcdef", 3);
    const bool generic = family_end != std::string::npos && family_end <= end + 2;
    const std::string_view name = rest.substr(0, generic ? family_end + 8 : end);
    if (name.size() > 3) add_once(targets, std::string(name));
  }
  return targets;
}

Strings read_amd_targets(const BinaryFile& file, Extent section) {
  // Each bundle starts with a list of its targets, and all of a file's bundles have the same.
  constexpr uint64_t list_bytes = 16384;
  const std::string start = file.read({section.offset, std::min(section.size, list_bytes)});
  return start.starts_with("CCOB") ? Strings() : amd_targets_in(start, "amdhsa--");
}

GpuCode read_gpu_code(const BinaryFile& file, const std::vector<Extent>& sections) {
  GpuCode code;
  for (const Extent& section : sections) {
    const uint64_t end = section.offset + section.size;
    for (uint64_t at = section.offset; at + sizeof(ContainerHeader) <= end;) {
      const auto header = file.value_at<ContainerHeader>(at);
      if (header.magic == container_magic && header.header_bytes >= sizeof header) {
        read_entries(file, {at + header.header_bytes, header.content_bytes}, code);
        at += header.header_bytes + header.content_bytes;
        continue;
      }
      const size_t zeros =
          file.read({at, std::min(max_padding_bytes, end - at)}).find_first_not_of('\0');
      if (zeros == 0 || zeros == std::string::npos) break;
      at += zeros;
    }
  }
  for (Strings* names : {&code.machine_code, &code.ptx}) {
    std::ranges::sort(*names, [](const std::string& one, const std::string& other) {
      return std::pair(version_part(one, 0), one) < std::pair(version_part(other, 0), other);
    });
  }
  return code;
}

}  // namespace flopcheck
