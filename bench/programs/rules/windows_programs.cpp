// What only a program on Windows runs into.
#include "bench/machine/cards/cards.hpp"
#include "bench/programs/gpu_use.hpp"
#include "bench/programs/rules/for_programs.hpp"

namespace flopcheck {
namespace {

Diagnoses kept_to_integrated(const Program& program, const Run& run) {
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
    {"program-integrated-gpu", Effect::warn, for_programs<kept_to_integrated>, "integrated slow",
     "Windows' graphics settings keep a DirectML or Vulkan program to the integrated GPU.",
     "set the program to High performance under Settings > Display > Graphics"},
};

}  // namespace

Topic windows_programs_topic() {
  return {187, "A program on Windows", windows_program_table, System::windows, true};
}

}  // namespace flopcheck
