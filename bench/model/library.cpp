#include "bench/model/library.hpp"

namespace flopcheck {

const Library* found_library(const Libraries& libraries, std::string_view name) {
  const auto library = std::ranges::find(libraries, name, &Library::name);
  return library == libraries.end() || library->path.empty() ? nullptr : &*library;
}

std::string library_stem(std::string_view name) {
  constexpr size_t mark_bytes = 9;
  const std::string_view stem = name.substr(0, name.find(".so"));
  const size_t mark = stem.find_last_not_of("0123456789abcdef");
  const bool renamed =
      mark != std::string::npos && stem[mark] == '-' && stem.size() - mark == mark_bytes;
  return std::string(renamed ? stem.substr(0, mark) : stem);
}

std::string library_text(const Library& library) {
  return library.path + (library.real_path == library.path ? "" : " -> " + library.real_path) +
         ", through " + library.found_by;
}

}  // namespace flopcheck
