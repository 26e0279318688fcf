// Is a package complete, and set up for a GPU?
#include <fmt/format.h>

#include "bench/base/shell.hpp"
#include "bench/machine/cards/cards.hpp"
#include "bench/machine/queries.hpp"
#include "bench/programs/gpu_use.hpp"
#include "bench/programs/known/known_packages.hpp"
#include "bench/programs/rules/for_programs.hpp"
#include "bench/programs/rules/program_fixes.hpp"

namespace flopcheck {
namespace {

std::string name_and_version(const Distribution& distribution) {
  return distribution.name + " " + distribution.version;
}

Diagnoses overwritten(const Program& program, const Run& run) {
  const Package& package = program.package;
  if (package.owners.size() < 2 || is_from_conda(package)) return {};
  const KnownPackage* known = known_package(program);
  Strings names, titles;
  std::vector<Distribution> for_gpu;
  for (const Distribution& owner : package.owners) {
    names.push_back(owner.name);
    titles.push_back(name_and_version(owner));
    if (!owner.name.ends_with("-cpu") && (known == nullptr || owner.name != known->cpu_owner))
      for_gpu.push_back(owner);
  }
  const bool gpu_won = !program.cpu_only && std::ranges::any_of(for_gpu, &Distribution::intact);
  return {{.summary = join(titles, " and ") + " have overwritten each other's files",
           .evidence =
               "all of them are installed in " + program.path +
               (gpu_won ? "; the GPU build came last, and works until one of them is changed" : ""),
           .fix = for_gpu.size() != 1
                      ? replace_build_fix(program, run)
                      : fix_with("remove all of them, and install one again",
                                 uninstall_command(package, names) + and_then(package.system) +
                                     install_command(package, {for_gpu[0].pinned()})),
           .effect = unless(!gpu_won, Effect::note)}};
}

// The distributions that have lost files which matter. Whole wheels and optional modules are often
// deleted on purpose, to keep an image small.
std::vector<Distribution> damaged_distributions(const Program& program) {
  const Package& package = program.package;
  if (package.owners.size() > 1) return {};
  std::vector<Distribution> all = needed_distributions(package);
  const auto is_harmless = [&](const std::string& path) {
    const auto wanted = std::ranges::find(program.libraries, file_name(path), &Library::name);
    if (wanted != program.libraries.end())
      return !wanted->path.empty() || !(wanted->required || wanted->partly);
    return !path.ends_with("__init__.py") &&
           (path.starts_with("nvidia/") || !(program.cpu_only || path.starts_with("jax_")));
  };
  for (Distribution& one : all) std::erase_if(one.gone, is_harmless);
  std::erase_if(all, [](const Distribution& one) { return one.gone.empty(); });
  return all;
}

Diagnoses damaged(const Program& program, const Run& /*run*/) {
  const std::vector<Distribution> losses = damaged_distributions(program);
  if (losses.empty()) return {};
  Strings seen;
  for (const Distribution& one : losses)
    seen.push_back(fmt::format("the RECORD of {} lists files that are gone: {}",
                               name_and_version(one), some_of(one.gone, 3)));
  return {{.summary = program.name + " has lost files since it was installed",
           .evidence = join(seen, "; "),
           .fix = fix_with("install them again", reinstall_command(program.package, losses))}};
}

Diagnoses versions_differ(const Program& program, const Run& run) {
  const Package& package = program.package;
  if (package.disagreements.empty()) return {};
  Strings seen;
  for (const Disagreement& one : package.disagreements)
    seen.push_back(fmt::format("{} {} works only with {} {}, and {} is installed", one.name,
                               one.version, one.other, one.wanted, one.other_version));
  const Disagreement& first = package.disagreements.front();
  return {
      {.summary = fmt::format("the versions of {} and {} do not match", first.name, first.other),
       .evidence = join(seen, "; "),
       .fix = package.host.empty()
                  ? replace_build_fix(program, run)
                  : fix_with("install the " + first.other + " that it needs",
                             install_command(package, {first.name + "==" + first.version,
                                                       first.other + "==" + first.wanted}))}};
}

Diagnoses own_library_absent(const Program& program, const Run& run) {
  if (program.package.absent_file.empty()) return {};
  const auto chosen = variable(run, "BNB_CUDA_VERSION");
  return {{.summary = program.name + " has no library for this version of CUDA",
           .evidence =
               "it would load " + program.package.absent_file + ", which is not in " + program.path,
           .fix = chosen ? fix_with("do not choose the version",
                                    unset_command({"BNB_CUDA_VERSION"}, program.package.system))
                         : replace_build_fix(program, run)}};
}

std::optional<std::string> variable_of(const Program& program, const Run& run,
                                       const std::string& name) {
  return program.variables.contains(name) ? program.variables.at(name) : variable(run, name);
}

Diagnoses cpu_selected(const Program& program, const Run& run) {
  const std::vector<Api> apis = apis_of(program);
  if (apis.empty()) return {};
  Strings names, seen;
  bool is_cpu_only = false;
  for (const CpuVariable& entry : cpu_variables()) {
    const std::string value = lower_case(variable_of(program, run, entry.name).value_or(""));
    // The first of a list is the default.
    if (entry.title != program.kind ||
        !entry.selects_cpu(value.substr(0, value.find(',')), apis.front()))
      continue;
    names.emplace_back(entry.name);
    seen.push_back(
        fmt::format("{}=\"{}\"", entry.name, variable_of(program, run, entry.name).value_or("")));
    is_cpu_only = is_cpu_only || entry.selects_cpu(value, apis.front());
  }
  if (names.empty()) return {};
  return {{.summary = join(names, " and ") + " tells " + program.name +
                      (is_cpu_only ? " not to use the GPU" : " to prefer the CPU"),
           .evidence = join(seen, ", "),
           .fix = program.variables.contains(names.front())
                      ? "take that variable out of its launcher"
                      : fix_with("unset it", unset_command(names, program.package.system)),
           .effect = unless(is_cpu_only, Effect::warn)}};
}

Diagnoses cpu_only_build(const Program& program, const Run& run) {
  if (!program.cpu_only && (!apis_of(program).empty() || !loads_completely(program))) return {};
  if (!overwritten(program, run).empty() || !damaged_distributions(program).empty() ||
      !program.package.disagreements.empty())
    return {};
  const std::optional<Effect> effect = unless(machine_has_gpu(run), Effect::note);
  if (program.maybe_unused && !effect) {
    return {{.summary = program.name + " is a CPU-only build, beside packages that can use the GPU",
             .evidence = program.path + " was built without CUDA or other GPU support",
             .fix = "if your code does not use it, name your script with `flopcheck doctor --for "
                    "SCRIPT`, or run `flopcheck doctor --ignore program-cpu-only`; otherwise " +
                    replace_build_fix(program, run),
             .effect = Effect::inconclusive}};
  }
  if (program.cpu_only) {
    return {{.summary = program.name + " is a CPU-only build",
             .evidence = program.path + (!contains(Strings{"llama.cpp", "ollama"}, program.kind)
                                             ? " was built without CUDA or other GPU support"
                                             : " has no GPU backend, such as ggml-cuda, in "
                                               "the places where it looks for one"),
             .fix = replace_build_fix(program, run),
             .effect = effect}};
  }
  return {
      {.summary = program.name + " shows no sign of using a GPU",
       .evidence = "neither it nor its libraries hold GPU code, or link or name a GPU library",
       .fix = "install a build with GPU support; if it loads a plugin for that, name the plugin",
       .effect = effect}};
}

constexpr FindingKind program_package_table[] = {
    {"program-cpu-only", Effect::fail, for_programs<cpu_only_build>, "cpu-build no-gpu slow",
     "A package or program was built without GPU support. It is a `note` where there is no GPU, "
     "and inconclusive in an environment that also has GPU builds.",
     "uninstall it, and install its build for this GPU"},
    {"program-cpu-selected", Effect::fail, for_programs<cpu_selected>, "no-gpu slow",
     "A variable, such as JAX_PLATFORMS, tells a program to use the CPU.", "unset the variable"},
    {"program-packages-clash", Effect::fail, for_programs<overwritten>, "cpu-build no-gpu",
     "Two builds of a package are installed in one folder. It is a `note` if the GPU build's files "
     "are whole.",
     "uninstall all of them, and install the GPU build again"},
    {"program-files-gone", Effect::fail, for_programs<damaged>, "no-library no-gpu",
     "Files that a package needs are listed in pip's records, and are not there.",
     "install that package again"},
    {"program-versions-differ", Effect::fail, for_programs<versions_differ>, "no-symbol no-gpu",
     "Two packages that work only in matching versions are installed in different ones.",
     "install matching versions of both"},
    {"program-backend-missing", Effect::fail, for_programs<own_library_absent>, "bitsandbytes",
     "A package has a library for each version of CUDA, and none for the one in use.",
     "upgrade the package"},
};

}  // namespace

extern constexpr Topic program_packages_topic = {
    165, "A program's installation", program_package_table, {}, true};

}  // namespace flopcheck
