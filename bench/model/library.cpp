#include "bench/model/library.hpp"

namespace flopcheck {

const Library* found_library(const Libraries& libraries, std::string_view name) {
  const auto library = std::ranges::find(libraries, name, &Library::name);
  return library == libraries.end() || library->path.empty() ? nullptr : &*library;
}

std::string library_stem(std::string_view name) {
  return std::string(name.substr(0, name.find(".so")));
}

std::string driver_release_of(std::string_view path) {
  const std::string name = file_name(path);
  const size_t suffix = name.find(".so.");
  const std::string release = suffix == std::string::npos ? "" : name.substr(suffix + 4);
  // WSL's and Jetson's files end in 1.1.
  return release.find('.') == 3 ? release : "";
}

bool is_stub(const Library& library) {
  return mentions(library.real_path, "/stubs/");
}

std::string library_text(const Library& library) {
  return library.path + (library.real_path == library.path ? "" : " -> " + library.real_path) +
         ", through " + library.found_by;
}

}  // namespace flopcheck
