#include "bench/programs/binaries/symbols.hpp"

#include <elf.h>

namespace flopcheck {
namespace {

// Ten times as many as TensorFlow's largest library has.
constexpr uint64_t max_symbols = 4 << 20;
constexpr uint64_t symbols_per_read = 1 << 14;
constexpr uint64_t names_window_bytes = 1 << 20;
// A longer name is cut, in exports and imports alike, so that they still match.
constexpr uint64_t max_symbol_bytes = 4096;

// Calls visit(name, index) for each wanted symbol, reading the names once from start to end.
template <typename Wanted, typename Visit>
void visit_symbols(const BinaryFile& file, const Loadable& elf, const Wanted& wanted,
                   const Visit& visit) {
  const uint64_t count = elf.symbols.size / sizeof(Elf64_Sym);
  if (count > max_symbols) throw BadFile("is damaged: it has too many symbols");
  file.require(elf.symbol_names);
  std::vector<std::pair<uint32_t, uint32_t>> places;
  for (uint64_t first = 0; first < count; first += symbols_per_read) {
    const uint64_t some = std::min(symbols_per_read, count - first);
    const std::string bytes =
        file.read({elf.symbols.offset + first * sizeof(Elf64_Sym), some * sizeof(Elf64_Sym)});
    for (uint64_t index = 0; index < some; ++index) {
      Elf64_Sym symbol;
      std::memcpy(&symbol, &bytes[index * sizeof symbol], sizeof symbol);
      if (symbol.st_name != 0 && symbol.st_name < elf.symbol_names.size && wanted(symbol))
        places.emplace_back(symbol.st_name, first + index);
    }
  }
  std::ranges::sort(places);
  std::string window;
  uint64_t start = 0;
  for (const auto& [offset, index] : places) {
    if (window.empty() || offset >= start + names_window_bytes) {
      start = offset;
      window = file.read(
          {elf.symbol_names.offset + start,
           std::min(names_window_bytes + max_symbol_bytes, elf.symbol_names.size - start)});
    }
    const std::string_view rest = std::string_view(window).substr(offset - start, max_symbol_bytes);
    visit(rest.substr(0, rest.find('\0')), index);
  }
}

}  // namespace

Exports::Exports(const BinaryFile& file, const Loadable& elf) {
  visit_symbols(
      file, elf, [](const Elf64_Sym& symbol) { return symbol.st_shndx != SHN_UNDEF; },
      [&](std::string_view name, uint64_t /*index*/) {
        hashes_.push_back(std::hash<std::string_view>()(name));
      });
  std::ranges::sort(hashes_);
  hashes_.shrink_to_fit();
}

bool Exports::has(std::string_view name) const {
  return std::ranges::binary_search(hashes_, std::hash<std::string_view>()(name));
}

std::vector<Import> read_imports(const BinaryFile& file, const Loadable& elf) {
  // The largest libraries import a tenth of this.
  constexpr size_t max_imports = 100'000;
  const std::string versions =
      file.read({elf.symbol_versions.offset, std::min(elf.symbol_versions.size, 2 * max_symbols)});
  std::vector<Import> imports;
  visit_symbols(
      file, elf,
      [](const Elf64_Sym& symbol) {
        return symbol.st_shndx == SHN_UNDEF && ELF64_ST_BIND(symbol.st_info) == STB_GLOBAL;
      },
      [&](std::string_view name, uint64_t index) {
        if (imports.size() >= max_imports) return;
        Import& import = imports.emplace_back(Import{std::string(name)});
        uint16_t number = 0;
        if (2 * index + 2 <= versions.size()) std::memcpy(&number, &versions[2 * index], 2);
        if (const auto found = elf.imported_versions.find(number);
            found != elf.imported_versions.end())
          std::tie(import.library, import.version) = found->second;
      });
  return imports;
}

}  // namespace flopcheck
