// flopcheck-compile BACKEND WHAT...
//
// Has the backend's first device compile kernels, and runs none. WHAT is SCHEDULE/KERNEL, or a
// case, which stands for the main kernel of the schedule that a run would choose. The driver is
// loaded into this process, so its listings appear among the lines "flopcheck-compile:
// SCHEDULE/KERNEL". The backend `none` compiles nothing, and names the choice for a large GPU
// without spills.
#include <algorithm>

#include "bench/children/worker/loaded_case.hpp"
#include "bench/workloads/workload.hpp"
#include "tests/tool.hpp"

namespace flopcheck {
namespace {

struct Kernel {
  const Schedule* schedule;
  std::string name;
};

Kernel main_kernel(const Case& what, const Schedule* schedule, const DeviceClaims& device) {
  const Plan plan = portable_plan(what, *schedule, device);
  return {schedule, plan.main_launch().kernel};
}

Kernel kernel_for(const std::string& word, const OpenDevice& device) {
  const Strings names = split(word, "/");
  if (names.size() == 1) {
    const Case what = parse_case(word);
    return main_kernel(what, schedules_to_try(device, what).at(0), device.claims);
  }
  const auto schedule = std::ranges::find(all_schedules(), names.at(0), &Schedule::name);
  if (schedule == all_schedules().end()) throw UsageError("there is no schedule " + names[0]);
  return {&*schedule, names.at(1)};
}

void announce(const Kernel& kernel) {
  print("\nflopcheck-compile: " + kernel.schedule->name + "/" + kernel.name + "\n");
  std::fflush(stdout);
}

void name_choices(const Strings& cases) {
  const DeviceClaims gpu{
      .local_memory_bytes = 48 << 10, .compute_units = 108, .max_group_size = 1024};
  for (const std::string& word : cases) {
    const Case what = parse_case(word);
    const Product product = workload_of(what).product(what.shape);
    announce(main_kernel(what, rank_schedules(gpu, product, what.precision).at(0), gpu));
  }
}

void compile_on(const Device& device, const Strings& wanted) {
  const Plugin plugin(device.plugin_path);
  const OpenDevice open{
      plugin, plugin.open(device.driver_key, device.index_in_driver, has_16_bit(device)), device};
  for (const std::string& word : wanted) {
    const Kernel kernel = kernel_for(word, open);
    open.prepare_kernel(*kernel.schedule, kernel.name, {}, 1);
    announce(kernel);
  }
}

int compile(const Strings& words) {
  if (words.size() < 2) throw UsageError("it takes BACKEND WHAT...");
  const Strings wanted(words.begin() + 1, words.end());
  if (words[0] == "none") {
    name_choices(wanted);
  } else {
    compile_on(find_devices(words[0], words[0]).at(0), wanted);
  }
  return exit_healthy;
}

}  // namespace
}  // namespace flopcheck

int main(int argc, char** argv) {
  return flopcheck::run_tool(argc, argv, flopcheck::compile);
}
