// What the dynamic linker reads of a 64-bit little-endian ELF file.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "bench/base/text.hpp"
#include "bench/facts/programs/binary_file.hpp"

namespace flopcheck {

struct ElfFile {
  std::string soname;
  Strings needed;
  std::string rpath;  // Empty if there is a run path, which overrides it.
  std::string runpath;
  std::map<std::string, Strings> needed_versions;  // By library.
  Strings defined_versions;
  std::vector<Extent> constants;  // Where its strings are.
  std::vector<Extent> gpu_code;
  Extent amd_code;
  // The dynamic symbols, their names and their versions. Empty if the sections were stripped.
  Extent symbols, symbol_names, symbol_versions;
  // For each index in `symbol_versions`, the library and the version that it asks for.
  std::map<uint16_t, std::pair<std::string, std::string>> imported_versions;
  bool is_program = false;
};

// False for an ELF file of another architecture, which the linker passes over without a word.
bool is_for_this_machine(const BinaryFile& file);

// Throws a BadFile.
ElfFile read_elf(const BinaryFile& file);

// The names of shared libraries among its strings that `wanted` accepts.
Strings library_names_in(const BinaryFile& file, const ElfFile& elf,
                         bool (*wanted)(std::string_view name));

}  // namespace flopcheck
