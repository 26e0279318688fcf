#include "bench/commands/doctor/doctor_text.hpp"

#include <fmt/format.h>

#include "backends/cuda/doctor/versions.hpp"
#include "bench/machine/rating.hpp"
#include "bench/programs/gpu_use.hpp"
#include "bench/report/terminal.hpp"

namespace flopcheck {
namespace {

std::string section(const std::string& title, const Palette& palette) {
  return "\n" + palette.paint(Colour::bold, clip(title, page_width)) + "\n";
}

std::string entry(const std::string& name, const std::string& text) {
  constexpr size_t name_width = 20;
  if (display_width(printable(name)) > name_width) {
    return wrap("  ", name) + wrap(std::string(name_width + 4, ' '), text);
  }
  return wrap("  " + left(name, name_width) + "  ", text);
}

// Those of the findings that are more than a note, and of their symptoms.
Strings subjects_in_trouble(const Facts& facts, const StoredRun& run) {
  Strings subjects;
  for (const Finding& finding : run.judgement.findings) {
    if (finding.severity == Severity::note) continue;
    subjects.push_back(finding.subject);
    for (const Finding& symptom : finding.symptoms) subjects.push_back(symptom.subject);
  }
  for (const Device& device : devices_of(facts.inventory)) {
    if (contains(subjects, device.id)) append(subjects, {device.backend, device.pci_address});
  }
  for (const std::string& subject : Strings(subjects))
    subjects.push_back(subject.substr(0, subject.find(':')));
  return subjects;
}

std::string system_text(const Machine& machine) {
  const HostFacts& host = machine.host;
  Strings system = machine.windows ? Strings{host.kernel}
                                   : Strings{"Linux " + host.kernel, "glibc " + host.glibc};
  system.push_back(counted(host.allowed_cpus, "CPU"));
  if (host.wsl) system.emplace_back("under WSL");
  if (!host.container.empty()) system.emplace_back("in a container");
  if (!host.job.empty()) system.push_back("in a " + host.job + " job");
  return join(system, ", ");
}

std::string adapter_entry(const DisplayAdapter& adapter) {
  return entry(
      "adapter",
      fmt::format("{} at {}, {}{}", adapter.name, adapter.address,
                  adapter.setup_file.empty()
                      ? "no driver"
                      : trim(adapter.provider + " driver " + adapter.driver_version),
                  adapter.problem == 0 ? "" : fmt::format(", problem code {}", adapter.problem)));
}

std::string windows_entries(const Machine& machine) {
  const WindowsFacts& windows = *machine.windows;
  std::string text;
  for (const Icd& icd : machine.icds)
    text += entry("OpenCL driver", icd.key + ", from " + icd.source);
  for (const std::string& toolkit : windows.toolkits) text += entry("CUDA toolkit", toolkit);
  return text +
         entry("Visual C++ runtime",
               windows.cpp_runtime.empty() ? "not found" : windows.cpp_runtime) +
         entry("GPU watchdog",
               windows.watchdog_s ? fmt::format("{:g} s", *windows.watchdog_s) : "off");
}

std::string vulkan_entries(const VulkanFacts& vulkan, bool verbose) {
  const Library& loader = vulkan.loader;
  if (loader.name.empty()) return "";
  std::string text = entry(loader.name, loader.path.empty() ? "not found" : library_text(loader));
  if (!verbose) return text;
  for (const Icd& driver : vulkan.drivers) text += entry("Vulkan driver", driver.key);
  for (const VulkanLayer& layer : vulkan.layers) text += entry("Vulkan layer", layer.name);
  return text;
}

// All of the inventory, or the parts that bear on a finding.
std::string machine_lines(const Facts& facts, const StoredRun& run, bool verbose,
                          const Palette& palette) {
  const Machine& machine = facts.machine;
  const Strings subjects = subjects_in_trouble(facts, run);
  const auto matters = [&](const std::string& subject) {
    return verbose || contains(subjects, subject);
  };
  const auto library_entry = [&](const std::string& name) {
    const Library* library = found_library(machine.libraries, name);
    return entry(name, library == nullptr ? "not found" : library_text(*library));
  };
  std::string text;
  for (const DisplayAdapter& adapter :
       machine.windows ? machine.windows->adapters : std::vector<DisplayAdapter>()) {
    if (matters(adapter.address)) text += adapter_entry(adapter);
  }
  for (const PciDevice& device : machine.pci) {
    if (!matters(device.address) || machine.windows) continue;
    text += entry("PCI " + device.address,
                  fmt::format("{:04x}:{:04x}, {}", device.vendor_id, device.device_id,
                              device.driver.empty() ? "no kernel driver" : device.driver));
  }
  if (matters("cuda")) {
    if (!machine.nvidia.version.empty())
      text += entry("NVIDIA's module", machine.nvidia.version + " " + machine.nvidia.flavour);
    text += library_entry(machine.windows ? "nvcuda.dll" : "libcuda.so.1");
    if (machine.cuda_unversioned.tried) text += library_entry("libcuda.so");
  }
  if (matters("opencl")) text += library_entry(machine.windows ? "OpenCL.dll" : "libOpenCL.so.1");
  if (matters(vulkan_backend)) text += vulkan_entries(machine.vulkan, verbose);
  if (machine.windows && verbose) text += windows_entries(machine);
  if (text.empty() && !matters("host")) return "";
  return section("Machine", palette) + entry("system", system_text(machine)) + text;
}

std::string state_text(const DeviceRun& device) {
  const auto fault = std::ranges::find_if(device.results, is_fault, &Result::outcome);
  if (fault != device.results.end()) return std::string(info(fault->outcome).status);
  if (!device.verified) return "not measured";
  const double gflops = best_gflops(device);
  const auto rating = rated_gflops(device.device);
  const std::string shares = rated_shares_text(device);
  return "verified, " +
         (!shares.empty()
              ? shares
              : number_text(gflops) + " GFLOP/s, " +
                    (rating ? fmt::format("{:.0f}% of its rating", 100 * gflops / *rating)
                            : "speed not judged")) +
         (device.device.type == DeviceType::cpu ? "" : ", " + place_text(device));
}

// The worst first: "doubted: full_speed; proven: present right on_device".
std::string card_entry(const Card& card, const StoredRun& run) {
  Strings parts;
  for (const Standing standing :
       {Standing::refuted, Standing::doubted, Standing::proven, Standing::untested}) {
    Strings claims;
    for (const Claim claim : all_claims) {
      if (card.claims[claim] == standing && can_have(card, claim)) claims.push_back(name_of(claim));
    }
    if (!claims.empty()) parts.push_back(name_of(standing) + ": " + join(claims, " "));
  }
  Strings handles;
  for (const DeviceRun& device : run.measured.devices) {
    if (contains(card.devices, device.device.id)) handles.push_back(device.device.handle);
  }
  if (handles.empty() && card.source == CardSource::device) return "";
  return entry(!handles.empty()       ? join(handles, " ")
               : card.address.empty() ? card.name
                                      : card.address,
               join(parts, "; "));
}

std::string program_inventory(const Program& program) {
  std::string text;
  if (program.cuda_version > 0) {
    text += entry("built with", "CUDA " + toolkit_text(program.cuda_version));
  } else if (!program.built_for.empty() && !program.cpu_only) {
    Strings apis;
    for (const Api api : program.built_for) apis.emplace_back(name_of(api));
    text += entry("built for", join(apis, ", "));
  }
  if (!program.backend.empty()) text += entry("backend", program.backend);
  for (const Library& library : program.libraries) {
    // Another version of it, or another part from the same folder, says nothing new.
    const auto covers = [&](const Library& other) {
      return !other.path.empty() && &other < &library &&
             (library.path.empty()
                  ? library_stem(other.name) == library_stem(library.name)
                  : library_stem(library.name).starts_with(library_stem(other.name) + "_") &&
                        folder_name(other.path) == folder_name(library.path));
    };
    const bool unused = library.path.empty() && program.framework && !library.partly;
    if (!library.required && (unused || std::ranges::any_of(program.libraries, covers))) continue;
    text += entry(library.name,
                  (library.path.empty() ? "not found" : library_text(library)) +
                      (library.required || library.needed_by.empty() ? "" : " (opened by name)"));
  }
  for (const GpuCode& code : program.code) {
    if (!code.from_toolkit || program.code.front().from_toolkit) {
      text += entry("GPU code", file_name(code.file) + ": " + architectures_text(code));
    }
  }
  return text;
}

std::string program_lines(const Program& program, const ProgramAnswer& answer, bool in_full,
                          const Palette& palette) {
  return section(program.name, palette) + entry("path", program.path) +
         (in_full ? program_inventory(program) : "") +
         entry("will it use a GPU?",
               name_of(answer.answer) +
                   (answer.reasons.empty() ? "" : ": " + join(answer.reasons, ", ")));
}

std::string explanation_lines(const Explanation& explanation, const Palette& palette) {
  // Enough of a line to find it again.
  constexpr size_t max_line_width = 3 * page_width / 2;
  if (explanation.errors.empty()) {
    return section("The error", palette) +
           wrap("  ",
                "It is none that flopcheck knows. The findings below are all that it can see.");
  }
  std::string text;
  for (const FoundError& error : explanation.errors) {
    text += section("The error: " + error.title, palette) +
            entry(fmt::format("line {}", error.line_number), clip(error.line, max_line_width)) +
            entry("usual cause", error.cause) + entry("fix", error.fix);
  }
  if (explanation.causes.empty()) return text;
  Strings found, possible, ruled_out;
  bool may_be_in_program = false;
  for (const PossibleCause& cause : explanation.causes) {
    if (cause.state == CauseState::possible) {
      may_be_in_program = may_be_in_program || cause.about_programs;
      if (!cause.about_programs) possible.push_back(cause.code);
    } else {
      (cause.state == CauseState::found ? found : ruled_out).push_back(cause.code);
    }
  }
  text += section("Its causes on this machine", palette) +
          entry("found here", found.empty() ? "none" : join(found, ", ") + "; see below");
  if (!possible.empty()) text += entry("possible here", join(possible, ", "));
  if (!ruled_out.empty()) text += entry("not seen here", join(ruled_out, ", "));
  if (found.empty() && may_be_in_program)
    text += entry("next", "check the program with `flopcheck doctor --for PATH`");
  return text;
}

}  // namespace

std::string doctor_text(const Facts& facts, const StoredRun& run,
                        const std::vector<ProgramAnswer>& answers,
                        const std::optional<Explanation>& explanation, bool verbose,
                        const Palette& palette) {
  std::string text =
      clip(fmt::format("flopcheck {} doctor, {}", FLOPCHECK_VERSION,
                       run.host.empty() ? "from facts saved at " + run.timestamp
                                        : fmt::format("on {}, {:.1f} s", clip(run.host, 40),
                                                      run.measured.duration_s)),
           page_width) +
      "\n" + machine_lines(facts, run, verbose, palette) + section("Devices", palette);
  for (const DeviceRun& device : run.measured.devices) {
    const std::string name = device.placeholder ? device.device.driver_key : device.device.name;
    text += entry(device_label(device.device), name + ": " + state_text(device));
  }
  if (run.measured.devices.empty()) text += "  none\n";
  std::string cards;
  for (const Card& card : run.judgement.cards) cards += card_entry(card, run);
  if (!cards.empty()) text += section("Claims", palette) + cards;
  for (size_t index = 0; index < facts.programs.size(); ++index) {
    const Program& program = facts.programs[index];
    const bool alone = program.asked && std::ranges::count_if(facts.programs, &Program::asked) == 1;
    const bool in_trouble = answers.at(index).answer != Answer::yes && !program.incidental;
    text += program_lines(program, answers.at(index), verbose || alone || in_trouble, palette);
  }
  if (explanation) text += explanation_lines(*explanation, palette);
  text += conclusion_text(run, palette);
  return explanation ? text + palette.paint(Colour::bold, printable(explanation->answer)) + "\n"
                     : text;
}

}  // namespace flopcheck
