// Will a program find a GPU, through the API that it is built for?
#include <fmt/format.h>

#include "backends/cuda/doctor/facts.hpp"
#include "backends/opencl/doctor/listing.hpp"
#include "bench/judge/lacks.hpp"
#include "bench/machine/cards/cards.hpp"
#include "bench/machine/identity.hpp"
#include "bench/machine/queries.hpp"
#include "bench/model/vendors.hpp"
#include "bench/programs/gpu_use.hpp"
#include "bench/programs/rules/for_programs.hpp"
#include "bench/programs/rules/program_fixes.hpp"
#include "bench/vendors/amd/facts.hpp"

namespace flopcheck {
namespace {

// The APIs that work with only one vendor's GPUs.
const std::map<Api, uint32_t> vendor_of_api = {
    {Api::cuda, vendor_nvidia}, {Api::rocm, vendor_amd}, {Api::level_zero, vendor_intel}};

bool was_stopped(const Run& run, const char* backend_name) {
  const Backend* backend = find_backend(run.inventory, backend_name);
  return backend != nullptr && may_hide_gpus(*backend);
}

Lacks lacks_cuda(const Run& run) {
  const NvidiaStart& cuda = cuda_start(run);
  if (std::ranges::any_of(run.devices, [](const DeviceRun& device) {
        return device.device.backend == "cuda" && is_working_gpu(device);
      }))
    return std::nullopt;
  for (const NvidiaGpu& gpu : cuda.gpus) {
    if (!has_failed(run, [&](const Device& device) {
          return device.backend == "cuda" && device.pci_address == gpu.address;
        }))
      return std::nullopt;
  }
  if (was_stopped(run, "cuda") || is_blocked(cuda.outcome))
    return Lack{"the search for one was stopped", "", true};
  const Backend* backend = find_backend(run.inventory, "cuda");
  if (backend != nullptr && backend->state == PluginState::not_asked)
    return Lack{"the filters leave CUDA out", "run it again without --backend and --device", true};
  return Lack{cuda.gpus.empty() ? "CUDA lists no GPU" : "every CUDA device has a fault"};
}

// Only the drivers that the program's own loader reads count.
Lacks lacks_opencl(const Program& program, const Run& run) {
  for (const Driver& driver : opencl_drivers(run.inventory)) {
    for (const Device& device :
         loader_loads(program.loader, driver, run) ? driver.devices : std::vector<Device>()) {
      const auto is_same_gpu = [&](const Device& other) {
        return other.id == device.id || same_card(device, other, run.inventory);
      };
      if (device.type != DeviceType::cpu && !has_failed(run, is_same_gpu)) return std::nullopt;
    }
  }
  if (was_stopped(run, "opencl")) return Lack{"the search for one was stopped", "", true};
  return Lack{"no driver that its loader reads has a working GPU",
              lacks_cuda(run) || run.machine.windows
                  ? ""
                  : "register NVIDIA's OpenCL driver, with the line "
                    "libnvidia-opencl.so.1 in /etc/OpenCL/vendors/nvidia.icd"};
}

Lacks lacks_rocm(const Run& run) {
  for (const char* name : {"ROCR_VISIBLE_DEVICES", "HIP_VISIBLE_DEVICES", "CUDA_VISIBLE_DEVICES"}) {
    const std::string value = variable(run, name).value_or("0");
    if (value.empty() || value.starts_with('-'))
      return Lack{settings(run, {name}).front() + " hides every GPU",
                  fix_with("unset it", std::string("unset ") + name)};
  }
  if (kfd_nodes(run).value_or(std::vector<KfdNode>()).empty())
    return Lack{"the kernel offers ROCm no GPU", "", run.machine.host.wsl};
  if (find_node(run, "/dev/kfd") != nullptr) return node_is_denied(run, "/dev/kfd");
  return Lack{"there is no /dev/kfd",
              run.machine.host.container.empty() ? ""
              : run.machine.host.in_pod
                  ? "ask for `amd.com/gpu: 1` in the container's resources.limits"
                  : "start the container with --device /dev/kfd --device /dev/dri"};
}

Lacks lacks_level_zero(const Program& program, const Run& run) {
  Lacks lack = Lack{"this machine has no Intel GPU", "", run.machine.host.wsl};
  for (const Card& gpu : cards_on_bus(run)) {
    if (lack && gpu.vendor_id == vendor_intel) lack = lacks_card(gpu, run);
  }
  if (lack || found_library(program.libraries, "libze_intel_gpu.so.1") != nullptr) return lack;
  return Lack{"its driver, libze_intel_gpu.so.1, is not installed",
              "install Intel's Level Zero driver; on Debian and Ubuntu it is libze-intel-gpu1, "
              "with libze1"};
}

Lacks lack_of(Api api, const Program& program, const Run& run) {
  if (run.machine.windows && (api == Api::rocm || api == Api::level_zero))
    return lacks_adapter(run, vendor_of_api.at(api));
  switch (api) {
    case Api::cuda:
      return lacks_cuda(run);
    case Api::rocm:
      return lacks_rocm(run);
    case Api::level_zero:
      return lacks_level_zero(program, run);
    case Api::vulkan:
      if (const auto lacks_gpu = traits_of("vulkan").lacks_gpu)
        return lacks_gpu(program.vulkan_drivers, run);
      return Lack{"this copy of flopcheck cannot check that", "", true};
    case Api::opencl:
      return lacks_opencl(program, run);
    case Api::directml:
      return lacks_adapter(run);
  }
  return Lack();
}

Diagnoses wrong_vendor(const Program& program, const Run& run) {
  const std::vector<Card> gpus = known_cards(run);
  Strings names, apis;
  for (const Api api : apis_of(program)) {
    if (!vendor_of_api.contains(api) || contains(gpus, vendor_of_api.at(api), &Card::vendor_id))
      return {};
    names.emplace_back(vendor_of(vendor_of_api.at(api)).title);
    apis.emplace_back(name_of(api));
  }
  // A laptop's discrete GPU may be switched off.
  if (names.empty() || gpus.empty() || !program.package.host.empty() ||
      (uses(program, Api::cuda) &&
       found_library(run.machine.libraries, "libcuda.so.1") != nullptr && gpus.front().integrated))
    return {};
  return {{.summary = fmt::format("{} is built for {}'s GPUs, and this machine has none",
                                  program.name, join(names, "'s or ")),
           .evidence = fmt::format("it uses {}, and this machine has {}", join(apis, " or "),
                                   gpus.front().name),
           .fix = replace_build_fix(program, run)}};
}

Diagnoses no_gpu_for_program(const Program& program, const Run& run) {
  std::vector<Api> apis = apis_of(program);
  if (apis.empty() || !program.package.host.empty() || !wrong_vendor(program, run).empty())
    return {};
  // A program that links NVIDIA's driver does not even start without it.
  for (const Library& library : program.libraries) {
    if (library.required && library.path.empty() && library_stem(library.name) == "libcuda")
      apis = {Api::cuda};
  }
  Diagnosis found{.summary = program.name + " will find no working GPU here"};
  Strings seen;
  for (const Api api : apis) {
    const Lacks lack = lack_of(api, program, run);
    if (!lack) return {};
    seen.push_back(fmt::format("it uses {}, and {}", name_of(api), lack->evidence));
    if (found.fix.empty()) found.fix = lack->fix;
    if (!lack->unknown) continue;
    found.summary = "it is not known whether " + program.name + " will find a GPU here";
    found.effect = Effect::inconclusive;
  }
  found.evidence = join(seen, "; ");
  return {found};
}

constexpr FindingKind program_device_table[] = {
    {"program-wrong-vendor", Effect::fail, for_programs<wrong_vendor>,
     "no-driver-library 35 100 no-gpu sycl",
     "A program is built for one maker's GPUs, and this machine has only another's.",
     "install its build for this machine's GPU"},
    {"program-no-device",
     Effect::fail,
     for_programs<no_gpu_for_program>,
     "no-gpu no-api-device",
     "A program can use a GPU, and would find no working one here.",
     "see the other findings; without any, this machine has no GPU for it",
     {},
     Condition::unusable},
};

Diagnoses gets_integrated_gpu(const Program& program, const Run& run) {
  const std::vector<Card> gpus = cards_on_bus(run);
  const auto integrated = std::ranges::count(gpus, true, &Card::integrated);
  // The setting decides only which GPU Direct3D and Vulkan list first.
  if (integrated == 0 || integrated == std::ssize(gpus) || uses(program, Api::cuda) ||
      !(uses(program, Api::directml) || uses(program, Api::vulkan)))
    return {};
  const std::string& file = program.package.python.empty() ? program.path : program.package.python;
  for (const std::string& path : run.machine.windows->power_saving_programs) {
    if (same_word(path, file))
      return {{.summary = "Windows gives " + program.name + " the integrated GPU",
               .evidence = "the graphics settings have " + path + " on Power saving"}};
  }
  return {};
}

constexpr FindingKind windows_program_table[] = {
    {"program-integrated-gpu", Effect::warn, for_programs<gets_integrated_gpu>, "integrated slow",
     "Windows' graphics settings keep a DirectML or Vulkan program to the integrated GPU.",
     "set the program to High performance under Settings > Display > Graphics"},
};

}  // namespace

extern constexpr Topic program_devices_topic = {
    185, "A program and the GPUs", program_device_table, {}, true};

extern constexpr Topic windows_programs_topic = {187, "A program on Windows", windows_program_table,
                                                 System::windows, true};

}  // namespace flopcheck
