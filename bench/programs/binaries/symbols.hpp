// The dynamic symbols of an ELF file. Both functions throw a BadFile.
#pragma once

#include "bench/machine/libraries/loadable.hpp"

namespace flopcheck {

// The names that a file defines. Only their hashes are kept: a framework has a million.
class Exports {
 public:
  Exports() = default;
  Exports(const BinaryFile& file, const Loadable& elf);

  bool has(std::string_view name) const;
  bool empty() const { return hashes_.empty(); }

 private:
  std::vector<size_t> hashes_;
};

struct Import {
  std::string name;
  std::string library, version;  // Empty if it has no version.
};

// Skips weak symbols, which may stay undefined.
std::vector<Import> read_imports(const BinaryFile& file, const Loadable& elf);

}  // namespace flopcheck
