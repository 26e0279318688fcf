#include "bench/programs/binaries/binaries.hpp"

#include "bench/base/version.hpp"

namespace flopcheck {
namespace {

// "GLIBC" of "GLIBC_2.38".
std::string version_family(const std::string& version) {
  return version.substr(0, version.find_first_of("0123456789"));
}

VersionGap gap_between(const LoadedFile& file, const Strings& versions,
                       const LoadedFile& provider) {
  // The linker accepts a library that has no versions at all.
  const Strings& defined = provider.loadable.defined_versions;
  VersionGap gap{file.library.path, provider.library.path};
  for (const std::string& version : defined.empty() ? Strings() : versions) {
    if (!contains(defined, version) && compare_versions(version, gap.needed) >= 0)
      gap.needed = version;
  }
  for (const std::string& version : defined) {
    if (version_family(version) == version_family(gap.needed) &&
        compare_versions(version, gap.newest) > 0)
      gap.newest = version;
  }
  return gap;
}

class SymbolCheck {
 public:
  SymbolCheck(const LoadedFiles& loaded, Binaries& binaries)
      : loaded_(loaded), binaries_(binaries) {
    for (const LoadedFile& file : loaded.files) exports_[&file] = &exports_of(file.library.path);
  }

  std::optional<MissingSymbol> first_missing(const LoadedFile& file) const try {
    for (const Import& import : read_imports(BinaryFile(file.library.path), file.loadable)) {
      const LoadedFile* named = loaded_.named(import.library);
      const auto defines = [&](const auto& entry) { return entry.second->has(import.name); };
      if ((named != nullptr && exports_.at(named)->has(import.name)) ||
          import.name.starts_with("Py") || import.name.starts_with("_Py") ||
          std::ranges::any_of(exports_, defines))
        continue;
      if (auto missing = import.library.empty() ? missing_from_all_libraries(file, import)
                                                : missing_from_named_library(file, import))
        return missing;
    }
    return std::nullopt;
  } catch (const BadFile&) {
    return std::nullopt;
  }

 private:
  const Exports& exports_of(const std::string& path) const try {
    return binaries_.exports(path);
  } catch (const BadFile&) {
    static const Exports none;
    return none;
  }

  // The file was found, and its symbols could be read.
  bool has_exports(const LoadedFile* file) const {
    return file != nullptr && !exports_.at(file)->empty();
  }

  MissingSymbol missing_from(const LoadedFile& provider, const LoadedFile& file,
                             const Import& import) const {
    const Strings& copies = provider.library.alternatives;
    const auto other = std::ranges::find_if(
        copies, [&](const std::string& path) { return exports_of(path).has(import.name); });
    return {file.library.path, import.name, provider.library, other == copies.end() ? "" : *other};
  }

  // A version that the library lacks altogether is a VersionGap.
  std::optional<MissingSymbol> missing_from_named_library(const LoadedFile& file,
                                                          const Import& import) const {
    const LoadedFile* provider = loaded_.named(import.library);
    if (!has_exports(provider) || !contains(provider->loadable.defined_versions, import.version))
      return std::nullopt;
    return missing_from(*provider, file, import);
  }

  std::optional<MissingSymbol> missing_from_all_libraries(const LoadedFile& file,
                                                          const Import& import) const {
    bool extends_host = false;
    for (const std::string& name : file.loadable.needed) {
      const LoadedFile* provider = loaded_.named(name);
      if (provider == nullptr) return std::nullopt;
      MissingSymbol missing = missing_from(*provider, file, import);
      if (!missing.other_copy.empty()) return missing;
      extends_host = extends_host || (provider->of_host && has_exports(provider) &&
                                      provider->library.found_by.empty());
    }
    const bool all_seen = std::ranges::all_of(loaded_.files, [&](const LoadedFile& other) {
      return other.loadable.symbols.size > 0 &&
             (!other.required ||
              std::ranges::all_of(other.loadable.needed, [&](const std::string& name) {
                return loaded_.named(name) != nullptr;
              }));
    });
    const bool is_own_import = file.loadable.is_program && &file == &loaded_.files.front();
    if (!all_seen || !(is_own_import || (extends_host && import.name.starts_with("_Z"))))
      return std::nullopt;
    return MissingSymbol{file.library.path, import.name};
  }

  const LoadedFiles& loaded_;
  Binaries& binaries_;
  std::map<const LoadedFile*, const Exports*> exports_;
};

}  // namespace

const Exports& Binaries::exports(const std::string& path) {
  Entry& file = entry(path);
  return file.exports ? *file.exports : file.exports.emplace(BinaryFile(path), file.loadable);
}

std::vector<VersionGap> find_version_gaps(const LoadedFiles& loaded) {
  std::vector<VersionGap> gaps;
  for (const LoadedFile& file : loaded.files) {
    for (const auto& [name, versions] : file.loadable.needed_versions) {
      const LoadedFile* provider = loaded.named(name);
      if (file.of_host || provider == nullptr) continue;
      const VersionGap gap = gap_between(file, versions, *provider);
      if (!gap.needed.empty()) gaps.push_back(gap);
    }
  }
  return gaps;
}

std::vector<MissingSymbol> find_missing_symbols(const LoadedFiles& loaded, Binaries& binaries) {
  const SymbolCheck check(loaded, binaries);
  std::vector<MissingSymbol> missing;
  for (const LoadedFile& file : loaded.files) {
    if (file.of_host || !file.required) continue;
    if (const auto one = check.first_missing(file)) missing.push_back(*one);
  }
  return missing;
}

}  // namespace flopcheck
