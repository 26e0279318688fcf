#include "bench/facts/programs/python_environment.hpp"

#include "bench/os/files.hpp"
#include "bench/os/system.hpp"

namespace flopcheck {
namespace {

// The nearest of the path and the folders above it that is wanted; empty if none is.
template <typename Wanted>
std::string nearest_folder(std::string path, const Wanted& wanted) {
  while (mentions(path, "/") && path != "/" && !wanted(path)) path = folder_name(path);
  return mentions(path, "/") && path != "/" ? path : "";
}

}  // namespace

std::string venv_setting(const std::string& prefix, const std::string& key) {
  for (const std::string& line : split(read_file(prefix + "/pyvenv.cfg").value_or(""), "\n")) {
    const size_t equals = line.find('=');
    if (trim(line.substr(0, equals)) == key) return with_slashes(trim(line.substr(equals + 1)));
  }
  return "";
}

std::string nearest_with(const std::string& path, const std::string& entry) {
  return nearest_folder(
      path, [&](const std::string& folder) { return path_exists(folder + "/" + entry); });
}

std::string site_above(const std::string& path) {
  return nearest_folder(folder_name(path), [](const std::string& folder) {
    return folder.ends_with("/site-packages") || folder.ends_with("/dist-packages") ||
           !list_matching(folder, "*.dist-info").empty();
  });
}

PythonEnvironment environment_around(const std::string& site) {
  const std::string prefix = nearest_folder(site, is_environment);
  // pip's --target folder belongs to no installation.
  PythonEnvironment environment = site.ends_with("-packages") && !prefix.empty()
                                      ? environment_at(prefix)
                                      : PythonEnvironment{site, by_system("python3", "python")};
  std::erase(environment.sites, site);
  environment.sites.insert(environment.sites.begin(), site);
  return environment;
}

std::string conda_prefix_above(const std::string& path) {
  return nearest_with(path, "conda-meta");
}

std::string wheel_installer(const std::string& prefix, const std::string& site) {
  const bool has_pip = path_exists(site + "/pip");
  return !has_pip && (!venv_setting(prefix, "uv").empty() ||
                      (path_exists(prefix + "/pyvenv.cfg") && !find_on_path("uv").empty()))
             ? "uv"
             : "pip";
}

std::string conda_installer(const std::string& prefix) {
  const std::string history = read_file(prefix + "/conda-meta/history").value_or("");
  const size_t last = std::min(history.rfind("# cmd:"), history.size());
  const std::string command = history.substr(last, history.find('\n', last) - last);
  for (const char* tool : {"micromamba", "mamba"}) {
    if (mentions(replaced(command, ".exe", ""), std::string(tool) + " ")) return tool;
  }
  return "conda";
}

}  // namespace flopcheck
