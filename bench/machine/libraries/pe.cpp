// Offsets and sizes are from Microsoft's "PE Format". The tests hold the reader to objdump.
#include "bench/machine/libraries/loadable.hpp"

#include <fmt/format.h>

namespace flopcheck {
namespace {

constexpr uint64_t pe_header_pointer = 0x3C;
constexpr uint32_t pe_signature = 0x4550;
constexpr uint16_t machine_x64 = 0x8664;
constexpr uint16_t flag_dll = 0x2000;
// In the optional header of a 64-bit file.
constexpr uint64_t import_directory_offset = 120;
// No real table is longer, and a damaged one may be endless.
constexpr uint64_t max_pe_entries = 4096;
// Only icons come before the version among a DLL's resources.
constexpr uint64_t max_resource_bytes = 1 << 20;

struct PeHeader {
  uint32_t signature;
  uint16_t machine, sections;
  uint32_t unused[3];
  uint16_t optional_header_bytes, flags;
};

struct PeSection {
  char name[8];
  uint32_t memory_bytes, address, file_bytes, offset;
  uint32_t unused[4];
};

struct PeImport {
  uint32_t lookups, unused[2], name, addresses;
};

std::optional<uint64_t> pe_header_offset(const BinaryFile& file) {
  if (file.size() < pe_header_pointer + 4 || file.read({0, 2}) != "MZ") return std::nullopt;
  const uint64_t offset = file.value_at<uint32_t>(pe_header_pointer);
  return file.value_at<PeHeader>(offset).signature == pe_signature ? std::optional(offset)
                                                                   : std::nullopt;
}

class PeReader {
 public:
  explicit PeReader(const BinaryFile& file) : file_(file) {}

  Loadable read(uint64_t header_offset) {
    const auto header = file_.value_at<PeHeader>(header_offset);
    const uint64_t optional_header = header_offset + sizeof header;
    pe_.is_program = (header.flags & flag_dll) == 0;
    for (uint64_t index = 0; index < std::min<uint64_t>(header.sections, max_pe_entries); ++index)
      add_section(file_.value_at<PeSection>(optional_header + header.optional_header_bytes +
                                            index * sizeof(PeSection)));
    if (const auto imports = file_.value_at<uint32_t>(optional_header + import_directory_offset))
      read_imports(offset_of(imports));
    return pe_;
  }

 private:
  void add_section(const PeSection& section) {
    const Extent extent{section.offset, std::min(section.memory_bytes, section.file_bytes)};
    file_.require(extent);
    section_bytes_ += extent.size;
    if (section_bytes_ > file_.size()) throw BadFile("is damaged: its sections overlap");
    sections_.push_back(section);
    const std::string_view name(section.name, sizeof section.name);
    if (name.starts_with(".rdata")) pe_.constants.push_back(extent);
    if (name == ".nv_fatb") pe_.gpu_code.push_back(extent);
    if (name == ".hip_fat") pe_.amd_code = extent;
    if (name.starts_with(".rsrc")) read_version(extent);
  }

  uint64_t offset_of(uint32_t address) const {
    for (const PeSection& section : sections_) {
      if (address - section.address < section.file_bytes)
        return uint64_t{section.offset} + (address - section.address);
    }
    throw BadFile("is damaged: one of its tables lies outside its sections");
  }

  // VS_FIXEDFILEINFO starts with this signature and the version of its own layout.
  void read_version(Extent resources) {
    constexpr std::string_view start("\xBD\x04\xEF\xFE\0\0\1\0", 8);
    const size_t at =
        file_.read({resources.offset, std::min(resources.size, max_resource_bytes)}).find(start);
    if (at == std::string::npos) return;
    const auto parts =
        file_.value_at<std::array<uint16_t, 4>>(resources.offset + at + start.size());
    pe_.file_version = fmt::format("{}.{}.{}.{}", parts[1], parts[0], parts[3], parts[2]);
  }

  void read_imports(uint64_t offset) {
    for (uint64_t index = 0; index < max_pe_entries; ++index) {
      const auto import = file_.value_at<PeImport>(offset + index * sizeof(PeImport));
      if (import.name == 0) return;
      const std::string name = lower_case(valid_utf8(file_.text_at(offset_of(import.name))));
      if (contains(pe_.needed, name)) continue;
      pe_.needed.push_back(name);
      if (name != "msvcp140.dll") continue;
      // From 14.40 on the compiler sets a mutex up by itself, in a way that crashes older DLLs.
      const Strings functions = functions_of(import);
      pe_.needs_new_mutex = contains(functions, "_Mtx_lock") &&
                            !contains(functions, "_Mtx_init_in_situ") &&
                            !contains(functions, "_Mtx_init");
    }
  }

  Strings functions_of(const PeImport& import) const {
    const uint64_t table = offset_of(import.lookups == 0 ? import.addresses : import.lookups);
    Strings names;
    for (uint64_t index = 0; index < max_pe_entries; ++index) {
      const auto entry = file_.value_at<int64_t>(table + index * sizeof(int64_t));
      if (entry == 0) break;
      // A negative entry is an ordinal, and a name follows a hint of two bytes.
      if (entry > 0) names.push_back(file_.text_at(offset_of(static_cast<uint32_t>(entry)) + 2));
    }
    return names;
  }

  const BinaryFile& file_;
  std::vector<PeSection> sections_;
  uint64_t section_bytes_ = 0;
  Loadable pe_;
};

}  // namespace

bool is_pe_for_x64(const BinaryFile& file) {
  const auto offset = pe_header_offset(file);
  return !offset || file.value_at<PeHeader>(*offset).machine == machine_x64;
}

Loadable read_pe(const BinaryFile& file) {
  if (file.size() == 0) throw BadFile("is empty");
  const auto offset = pe_header_offset(file);
  if (!offset) throw BadFile("is not a program or DLL for Windows");
  if (!is_pe_for_x64(file))
    throw BadFile("is built for 32-bit Windows or for Arm, and not for x64");
  return PeReader(file).read(*offset);
}

}  // namespace flopcheck
