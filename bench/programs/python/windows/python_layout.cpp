// Where Python keeps its parts on Windows.
#include "bench/os/files.hpp"

#include "bench/programs/python/python_environment.hpp"

namespace flopcheck {
namespace {

// Python's version is in the name of its DLL: python310.dll goes with the folder Python310.
std::string user_site_of(const std::string& installation) {
  for (const std::string& path : list_matching(installation, "python3*.dll")) {
    const std::string name = file_name(path);
    if (name != "python3.dll")
      return environment_text("APPDATA") + "/Python/" + name.substr(0, name.find('.')) +
             "/site-packages";
  }
  return "";
}

}  // namespace

bool is_environment(const std::string& prefix) {
  return path_exists(prefix + "/pyvenv.cfg") || path_exists(prefix + "/conda-meta") ||
         (path_exists(prefix + "/python.exe") && is_folder(prefix + "/Lib/site-packages"));
}

PythonEnvironment environment_at(const std::string& prefix, std::string interpreter) {
  const bool is_venv = path_exists(prefix + "/pyvenv.cfg");
  if (interpreter.empty()) interpreter = prefix + (is_venv ? "/Scripts/python.exe" : "/python.exe");
  // A virtual environment's python.exe only starts that of its home.
  const std::string home = is_venv ? venv_setting(prefix, "home") : prefix;
  const bool open = !is_venv || venv_setting(prefix, "include-system-site-packages") == "true";
  Strings folders = split(environment_text("PYTHONPATH"), ";");
  if (is_venv) folders.push_back(prefix + "/Lib/site-packages");
  if (open && environment_text("PYTHONNOUSERSITE").empty()) folders.push_back(user_site_of(home));
  if (open) folders.push_back(home + "/Lib/site-packages");

  PythonEnvironment environment{prefix, interpreter, {}, {{home, "Python's folder"}}};
  for (const std::string& folder : folders) {
    if (is_folder(folder)) add_once(environment.sites, real_path(folder));
  }
  if (path_exists(home + "/conda-meta"))
    environment.dll_folders.push_back({home + "/Library/bin", "the conda environment"});
  add_path_files(environment);
  return environment;
}

std::optional<PythonEnvironment> environment_behind(const std::string& path) {
  for (const std::string& folder : {path, path + "/.venv"}) {
    if (is_environment(folder)) return environment_at(real_path(folder));
  }
  std::string program = real_path(path);
  if (program.ends_with(".py")) {
    const std::string project = nearest_with(program, ".venv");
    if (!project.empty() && environment_text("VIRTUAL_ENV").empty())
      return environment_at(project + "/.venv");
    program = real_path(find_on_path("python"));
  }
  // pip makes a small program in Scripts for each of a package's commands.
  const std::string folder = folder_name(program);
  if (same_word(file_name(folder), "Scripts") && is_environment(folder_name(folder)))
    return environment_at(folder_name(folder));
  if (matches_pattern(file_name(program), "python*.exe") && is_environment(folder))
    return environment_at(folder);
  return std::nullopt;
}

}  // namespace flopcheck
