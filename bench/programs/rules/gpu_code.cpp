// Does a program's code fit this machine's driver and GPUs?
#include <fmt/format.h>

#include "backends/cuda/doctor/facts.hpp"
#include "backends/cuda/doctor/versions.hpp"
#include "bench/machine/queries.hpp"
#include "bench/programs/gpu_use.hpp"
#include "bench/programs/rules/for_programs.hpp"
#include "bench/programs/rules/program_fixes.hpp"
#include "bench/programs/toolkit_parts.hpp"
#include "bench/vendors/amd/facts.hpp"
#include "bench/vendors/amd/models.hpp"

namespace flopcheck {
namespace {

// A name that ends in "a" is for that architecture alone, and one in "f" for its family.
bool code_fits(const std::string& name, bool is_ptx, int gpu) {
  const int own = version_part(name, 0);
  if (name.ends_with('a')) return own == gpu;
  return own <= gpu && (own / 10 == gpu / 10 || (is_ptx && !name.ends_with('f')));
}

enum class Fit { machine_code, ptx, none };

// The file whose CUDA code decides. For a native program that is its own file, if it has any code.
// Otherwise it is the largest, as a framework may keep a few special kernels in a separate file.
// NVIDIA's libraries come last.
const GpuCode* main_code(const Program& program) {
  if (program.code.empty() || program.compiles_kernels || !uses(program, Api::cuda)) return nullptr;
  const GpuCode& code = *std::ranges::max_element(program.code, {}, [&](const GpuCode& one) {
    return std::tuple(one.amd_targets.empty(),
                      one.in_root && program.package.python.empty() && !program.framework,
                      !one.from_toolkit, one.bytes);
  });
  return code.amd_targets.empty() ? &code : nullptr;
}

struct GpusWithFit {
  const GpuCode* code = nullptr;
  std::vector<NvidiaGpu> gpus;
  bool all = false;  // No GPU here fits better.
};

GpusWithFit gpus_with_fit(const Program& program, const Run& run, Fit wanted) {
  GpusWithFit match{main_code(program)};
  if (match.code == nullptr) return match;
  for (const NvidiaGpu& gpu : cuda_start(run).gpus) {
    const auto any_fits = [&](const Strings& names, bool is_ptx) {
      return std::ranges::any_of(names, [&](const std::string& name) {
        return code_fits(name, is_ptx, gpu.architecture);
      });
    };
    const Fit fit = any_fits(match.code->machine_code, false) ? Fit::machine_code
                    : any_fits(match.code->ptx, true)         ? Fit::ptx
                                                              : Fit::none;
    if (fit == wanted) match.gpus.push_back(gpu);
  }
  match.all = match.gpus.size() == cuda_start(run).gpus.size();
  return match;
}

std::string fit_text(const GpusWithFit& match) {
  return fmt::format("{} is sm_{}; {} has {}", match.gpus[0].name, match.gpus[0].architecture,
                     file_name(match.code->file), architectures_text(*match.code));
}

// The first toolkit that knew this generation of GPUs; 0 for the early ones.
int first_toolkit_for(int architecture) {
  return architecture >= 100  ? 12080
         : architecture >= 90 ? 11080
         : architecture >= 80 ? 11000
         : architecture >= 70 ? 9000
                              : 0;
}

// PTX 6.0 came with CUDA 9.0, 6.3 with 10.0 and 7.0 with 11.0. From 8.6 to 8.8 it lagged by one,
// since 12.6 brought none.
int toolkit_for_ptx(int ptx_version) {
  if (ptx_version < 70) return ptx_version < 63 ? 9000 : 10000 + 10 * (ptx_version - 63);
  const int lag = ptx_version >= 86 && ptx_version < 90 ? 1 : 0;
  return 1000 * (std::min(ptx_version, 999) / 10 + 4) + 10 * (ptx_version % 10 + lag);
}

// A program that links the runtime statically shows its toolkit only in its PTX.
int toolkit_of(const Program& program) {
  const GpuCode* code = main_code(program);
  return program.cuda_version > 0 || code == nullptr || code->ptx_version < 70
             ? program.cuda_version
             : toolkit_for_ptx(code->ptx_version);
}

bool driver_is_too_old(const Program& program, const Run& run) {
  return !cuda_start(run).gpus.empty() && uses(program, Api::cuda) &&
         toolkit_of(program) / 1000 > cuda_start(run).api_version / 1000;
}

Diagnoses driver_too_old(const Program& program, const Run& run) {
  if (!driver_is_too_old(program, run)) return {};
  const int major = toolkit_of(program) / 1000;
  const int driver = cuda_start(run).api_version;
  const std::string other_build = replace_build_fix(program, run);
  const int branch = major == 11 ? 450 : major == 12 ? 525 : major == 13 ? 580 : 0;
  return {{.summary = fmt::format("{} needs a driver for CUDA {}", program.name, major),
           .evidence = fmt::format("it was built with CUDA {}, and the driver offers CUDA {}",
                                   toolkit_text(toolkit_of(program)), cuda_version_text(driver)),
           .fix = branch == 0
                      ? ""
                      : fmt::format("upgrade the driver to {} or later, or {}", branch,
                                    other_build.empty()
                                        ? fmt::format("install a build for CUDA {}", driver / 1000)
                                        : other_build)}};
}

// Compiling at run time does not help on a GPU that its toolkit has dropped.
Diagnoses toolkit_too_new(const Program& program, const Run& run) {
  const std::vector<NvidiaGpu>& gpus = cuda_start(run).gpus;
  const int major = program.cuda_version / 1000;
  const auto is_dropped = [&](const NvidiaGpu& gpu) {
    return gpu.architecture < oldest_architecture(major);
  };
  const auto dropped = std::ranges::find_if(gpus, is_dropped);
  if (dropped == gpus.end() || !uses(program, Api::cuda)) return {};
  return {{.summary = fmt::format("{} is built for CUDA {}, which has dropped {}", program.name,
                                  major, dropped->name),
           .evidence = fmt::format(
               "it is sm_{}, and CUDA {} has no compiler or library for anything below sm_{}",
               dropped->architecture, major, oldest_architecture(major)),
           .fix = replace_build_fix(program, run),
           .effect = unless(std::ranges::all_of(gpus, is_dropped), Effect::warn)}};
}

// "gfx11-generic" serves all of gfx11, and "gfx10-3-generic" all of gfx103.
bool amd_code_fits(const Strings& targets, int version) {
  const std::string name = gfx_name(version);
  return std::ranges::any_of(targets, [&](const std::string& target) {
    if (!target.ends_with("-generic")) return target == name;
    return name.starts_with(replaced(replaced(target, "-generic", ""), "-", ""));
  });
}

Diagnoses no_amd_code_fits(const Program& program, const Run& run) {
  const std::string name = "HSA_OVERRIDE_GFX_VERSION";
  const std::string chosen = variable(run, name).value_or("");
  std::vector<int> gpus;
  for (const KfdNode& node : kfd_nodes(run).value_or(std::vector<KfdNode>())) {
    if (node.gfx_version > 0) gpus.push_back(node.gfx_version);
  }
  if (gpus.empty() || !uses(program, Api::rocm)) return {};
  if (!chosen.empty())
    gpus = {10000 * (version_part(chosen, 0) % 100) + 100 * version_part(chosen, 1) +
            version_part(chosen, 2)};
  // An integrated GPU beside a discrete one often has no code, and needs none.
  for (const GpuCode& code : program.code) {
    const Strings& targets = code.amd_targets;
    if (targets.empty() ||
        std::ranges::any_of(gpus, [&](int gpu) { return amd_code_fits(targets, gpu); }))
      continue;
    const int gpu = gpus.front();
    // The chips of one RDNA generation usually run the code of its first.
    const int first = gpu / 10000 == 10 ? gpu / 100 * 100 : gpu / 10000 * 10000;
    std::string fix = "install or make a build that includes " + gfx_name(gpu);
    if (gpu >= 100300 && amd_code_fits(targets, first))
      fix += fix_with("; until then, this often works",
                      fmt::format("export {}={}.{}.0", name, first / 10000, first / 100 % 100));
    return {{.summary = program.name + " has no code for this GPU",
             .evidence = fmt::format("the GPU {} {}; {} has {}",
                                     chosen.empty() ? "is" : "passes, by " + name + ", for",
                                     gfx_name(gpu), file_name(code.file), architectures_text(code)),
             .fix = fix}};
  }
  return {};
}

Diagnoses no_code_fits(const Program& program, const Run& run) {
  if (!uses(program, Api::cuda) || cuda_start(run).gpus.empty())
    return no_amd_code_fits(program, run);
  const GpusWithFit match = gpus_with_fit(program, run, Fit::none);
  if (match.code == nullptr) return toolkit_too_new(program, run);
  if (match.gpus.empty()) return {};
  const int gpu = match.gpus[0].architecture;
  const int last_toolkit = gpu < 35 ? 10 : gpu < 50 ? 11 : gpu < 75 ? 12 : 0;
  const std::string other_build = replace_build_fix(program, run);
  return {
      {.summary = program.name + " has no code for " + (match.all ? "this GPU" : "one of the GPUs"),
       .evidence = fit_text(match),
       .fix = fmt::format(
           "install or make a build that includes sm_{}{}{}", gpu,
           last_toolkit == 0 ? "" : fmt::format(", which needs CUDA {} or older", last_toolkit),
           other_build.empty() ? "" : "; " + other_build),
       .effect = unless(match.all, Effect::warn)}};
}

Diagnoses only_ptx_fits(const Program& program, const Run& run) {
  const GpusWithFit match = gpus_with_fit(program, run, Fit::ptx);
  if (match.gpus.empty() || driver_is_too_old(program, run)) return {};
  const int driver = cuda_start(run).api_version;
  const int gpu = match.gpus[0].architecture;
  if (toolkit_for_ptx(match.code->ptx_version) > driver) {
    return {
        {.summary =
             "only the PTX of " + program.name + " fits this GPU, and it is newer than the driver",
         .evidence =
             fmt::format("{}; that PTX needs CUDA {}, and the driver offers {}", fit_text(match),
                         cuda_version_text(toolkit_for_ptx(match.code->ptx_version)),
                         cuda_version_text(driver)),
         .fix = fmt::format("upgrade the driver, or use a build with machine code for sm_{}", gpu),
         .effect = match.all ? Effect::fail : Effect::warn}};
  }
  // cuBLAS and cuDNN from a major version before a generation are known to give NaN on it.
  const bool outdated =
      program.cuda_version > 0 && program.cuda_version / 1000 < first_toolkit_for(gpu) / 1000 &&
      std::ranges::any_of(program.libraries, [](const Library& library) {
        return library.required &&
               contains(Strings{"libcudnn", "libcublas", "libcublasLt"}, family_of(library.name));
      });
  if (!outdated) {
    return {{.summary =
                 "only the PTX of " + program.name + " fits this GPU, so expect a long first start",
             .evidence = fit_text(match),
             .only_delays = true}};
  }
  return {{.summary = program.name +
                      " is older than this GPU: expect a long first start, and then wrong results",
           .evidence = fit_text(match) + "; its libraries are from CUDA " +
                       toolkit_text(program.cuda_version),
           .fix = "install a build for CUDA " + toolkit_text(first_toolkit_for(gpu)) + " or later",
           .effect = match.all ? Effect::fail : Effect::warn}};
}

constexpr FindingKind program_gpu_table[] = {
    {"program-driver-too-old", Effect::fail, for_programs<driver_too_old>, "35 no-gpu",
     "A program's CUDA runtime is of a later major version than the driver supports.",
     "upgrade the driver, or install a build for the driver's CUDA version"},
    {"program-no-gpu-code", Effect::fail, for_programs<no_code_fits>, "209 218 amd-code no-gpu",
     "A program has no code that a GPU here can run, or its CUDA toolkit has dropped that GPU.",
     "install or make a build that includes the GPU's architecture"},
    {"program-ptx-only", Effect::warn, for_programs<only_ptx_fits>, "222 slow-start wrong",
     "Only a program's PTX fits a GPU, so the driver must compile it. It is a `fail` if that PTX "
     "is newer than the driver, or if the program's cuBLAS or cuDNN is older than the GPU's "
     "generation.",
     "use a build with machine code for this GPU; until then set CUDA_CACHE_MAXSIZE=4294967296, so "
     "that only the first start is slow"},
};

}  // namespace

extern constexpr Topic program_gpus_topic = {
    180, "A program's GPU code", program_gpu_table, {}, true};

}  // namespace flopcheck
