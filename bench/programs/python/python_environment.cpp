#include "bench/programs/python/python_environment.hpp"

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

// The absolute paths in quotes on a line of Python.
Strings quoted_paths(const std::string& line) {
  Strings paths = split(replaced(line, "\\\\", "/"), "'\"");
  std::erase_if(paths, std::not_fn(is_absolute_path));
  return paths;
}

// A line is a folder, or code that adds one. setuptools' code names a finder, which maps each
// package to its folder.
Strings folders_in_path_file(const std::string& file, const std::string& site) {
  Strings folders;
  for (const std::string& line : split(read_file(file).value_or(""), "\r\n")) {
    if (!line.starts_with("import ")) {
      const std::string path = with_slashes(trim(line));
      if (!path.empty()) folders.push_back(is_absolute_path(path) ? path : join({site, path}, "/"));
      continue;
    }
    append(folders, quoted_paths(line));
    for (const std::string& source : list_matching(site, "__editable__*_finder.py")) {
      const std::string name = file_name(source);
      const bool is_named = mentions(line, name.substr(0, name.size() - 3));
      for (const std::string& code :
           split(is_named ? read_file(source).value_or("") : "", "\r\n")) {
        for (const std::string& package :
             code.starts_with("MAPPING") ? quoted_paths(code) : Strings())
          folders.push_back(folder_name(package));
      }
    }
  }
  return folders;
}

}  // namespace

void add_path_files(PythonEnvironment& environment) {
  Strings sites;
  for (const std::string& site : environment.sites) {
    add_once(sites, site);
    for (const std::string& file :
         site.ends_with("-packages") ? list_matching(site, "*.pth") : Strings()) {
      for (const std::string& folder : folders_in_path_file(file, site)) {
        if (is_folder(folder)) add_once(sites, real_path(folder));
      }
    }
  }
  environment.sites = sites;
}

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

Strings toolkit_folders(const std::string& prefix) {
  Strings folders = {with_slashes(environment_text("CUDA_PATH")),
                     with_slashes(environment_text("CUDA_HOME")), prefix,
                     folder_name(folder_name(real_path(find_on_path("nvcc"))))};
  if (this_system == System::gnu_linux)
    append(folders, {"/usr/local/cuda", "/usr/lib/cuda", "/usr"});
  std::erase(folders, "");
  return folders;
}

}  // namespace flopcheck
