#include "bench/programs/math_libraries.hpp"
#include "bench/os/files.hpp"
#include "bench/os/system.hpp"
#include "bench/programs/inspect.hpp"

namespace flopcheck {
namespace {

struct Measurable {
  const char* implementation;
  const char* variable;
  const char* stems;
  // How the stems of the files start that it opens by name, in the order in which they need each
  // other. A mix of releases can break 16-bit products alone, so these must be the program's too.
  const char* parts = "";
};

constexpr Measurable measurables[] = {
    {"cublas", "FLOPCHECK_CUBLAS", "libcublas", "libcublasLt"},
    {"cudnn", "FLOPCHECK_CUDNN", "libcudnn",
     "libcublasLt libcublas libnvrtc libcudnn_graph libcudnn_ops libcudnn_"},
    {"openblas", "FLOPCHECK_OPENBLAS", "libopenblas libscipy_openblas"},
    {"mkl", "FLOPCHECK_MKL", "libmkl_rt"},
    {"onednn", "FLOPCHECK_ONEDNN", "libdnnl"}};

// OpenBLAS's files go on with a version or their kind of integer. conda's libcblas is a link.
bool is_file_of(const Measurable& library, const std::string& path) {
  const Strings stems = split(library.stems, " ");
  return std::ranges::any_of(Strings{path, real_path(path)}, [&](const std::string& one) {
    const std::string stem = library_stem(file_name(one));
    return stems.size() > 1 ? starts_with_any(stem, stems) : stem == stems.front();
  });
}

Properties variables_for(const Measurable& library, const Strings& files) {
  const auto own = std::ranges::find_if(
      files, [&](const std::string& path) { return is_file_of(library, path); });
  if (own == files.end()) return {};
  Strings parts;
  for (const std::string& start : split(library.parts, " ")) {
    for (const std::string& path : files) {
      if (library_stem(file_name(path)).starts_with(start)) add_once(parts, path);
    }
  }
  Properties variables = {{library.variable, *own}};
  if (!parts.empty())
    variables[library.variable + std::string("_PARTS")] = join(parts, list_separator);
  return variables;
}

// Each library comes from the first list of files that has it.
std::vector<MathLibrary> libraries_among(const std::vector<Strings>& processes) {
  std::vector<MathLibrary> libraries;
  for (const Measurable& one : measurables) {
    Properties variables;
    for (const Strings& files : processes) {
      if (variables.empty()) variables = variables_for(one, files);
    }
    libraries.push_back({one.implementation, variables});
  }
  libraries.push_back({"onednn-matmul", libraries.back().variables});
  return libraries;
}

void require_its_libraries(const Program& program, const std::string& path) {
  for (const Library& library : program.libraries) {
    if (library.required && library.path.empty() &&
        starts_with_any(library_stem(library.name), {"libcublas", "libcudnn"}))
      throw UsageError("--for: " + program.name + " needs " + library.name +
                       ", and would not find it; `flopcheck doctor --for` on " + path +
                       " says how to fix that");
  }
}

Strings files_of_numpy(const PythonEnvironment& environment) {
  for (const std::string& site : environment.sites) {
    const Strings modules = list_matching(
        site, std::string("numpy/*core/_multiarray_umath.") + by_system("*so", "*pyd"));
    if (modules.empty()) continue;
    Binaries binaries;
    Program numpy;
    return follow_dependencies({.interpreter = environment.interpreter,
                                .roots = {modules.front()},
                                .own = environment.dll_folders,
                                .preloaded = {{site + "/numpy.libs"}},
                                .reads_contents = false},
                               binaries, numpy);
  }
  return {};
}

// For an environment that has libraries and nothing known that loads them.
Strings installed_files(const PythonEnvironment& environment) {
  Strings files;
  for (const std::string& site : environment.sites)
    append(files, list_shared_libraries(site + "/nvidia"));
  append(files, list_matching(environment.prefix, by_system("lib/lib*.so*", "Library/bin/*.dll")));
  return files;
}

}  // namespace

std::vector<MathLibrary> math_libraries_of(const std::string& path) {
  auto [programs, environment] = inspect_with_environment(path);
  std::erase_if(programs, std::not_fn(&Program::asked));
  std::vector<Strings> processes;
  for (const Program& program : programs) {
    require_its_libraries(program, path);
    processes.push_back(program.loaded_files);
  }
  if (environment) processes.push_back(files_of_numpy(*environment));
  if (environment && programs.empty()) processes.push_back(installed_files(*environment));
  std::vector<MathLibrary> libraries = libraries_among(processes);
  const auto is_loaded = [](const MathLibrary& one) { return !one.variables.empty(); };
  if (std::ranges::any_of(libraries, is_loaded)) return libraries;
  throw UsageError("--for: " + path +
                   " would load none of cuBLAS, cuDNN, OpenBLAS, MKL and oneDNN as a shared "
                   "library; leave out --for to measure the system's");
}

}  // namespace flopcheck
