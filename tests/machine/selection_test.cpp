#include <gtest/gtest.h>

#include "bench/machine/selection/card_lists.hpp"
#include "bench/machine/selection/selector.hpp"
#include "bench/model/vendors.hpp"

namespace flopcheck {
namespace {

Device gpu_of(uint32_t vendor_id, const std::string& backend, const std::string& driver) {
  Device card{
      {.driver = driver, .type = DeviceType::gpu, .hardware_id = driver, .vendor_id = vendor_id}};
  card.backend = backend;
  card.id = backend + ":" + driver;
  return card;
}

Properties variables_for(const Device& winner, const Observations& seen) {
  const Run run{seen.facts, seen.measured};
  return Selector({winner}, run, run, {}, {}).selection.variables;
}

Properties variables_for_first_of(const std::vector<Device>& gpus, bool windows = false) {
  Observations run;
  if (windows) run.facts.machine.windows.emplace();
  for (const Device& card : gpus) {
    run.facts.inventory.push_back({.name = card.backend,
                                   .state = PluginState::loaded,
                                   .drivers = {{.name = card.driver, .devices = {card}}}});
    run.measured.devices.push_back({.device = card, .verified = true});
  }
  return variables_for(gpus.front(), run);
}

TEST(Selection, DoesNotHideAnAmdWinnerFromHipThroughCudasList) {
  const Device radeon = gpu_of(vendor_amd, "opencl", "amd");
  const Properties alone = variables_for_first_of({radeon});
  EXPECT_EQ(alone.at("ROCR_VISIBLE_DEVICES"), "0");
  EXPECT_FALSE(alone.contains("CUDA_VISIBLE_DEVICES"));

  const Properties mixed =
      variables_for_first_of({radeon, gpu_of(vendor_nvidia, "cuda", "nvidia")});
  EXPECT_EQ(mixed.at("CUDA_VISIBLE_DEVICES"), "");
  EXPECT_EQ(mixed.at("HIP_VISIBLE_DEVICES"), "0");
  EXPECT_EQ(variables_for_first_of({radeon, gpu_of(vendor_nvidia, "cuda", "nvidia")}, true)
                .at("CUDA_VISIBLE_DEVICES"),
            "-1");
}

Observations with_radeons(uint32_t count, const Properties& inherited) {
  Observations run;
  run.facts.machine.variables = inherited;
  run.facts.inventory = {{.name = "opencl", .drivers = {{.name = "amd"}}}};
  for (uint32_t index = 0; index < count; ++index) {
    Device card = gpu_of(vendor_amd, "opencl", "amd");
    card.index_in_driver = index;
    card.id += card.hardware_id = std::to_string(index);
    run.facts.inventory[0].drivers[0].devices.push_back(card);
    run.measured.devices.push_back({.device = card, .verified = true});
  }
  return run;
}

Properties lists_for_second(const Observations& run) {
  Properties variables = variables_for(run.measured.devices[1].device, run);
  variables.erase("FLOPCHECK_DEVICE");
  return variables;
}

TEST(Selection, RewritesEveryInheritedListOfAmds) {
  const auto run = with_radeons(2, {{"ROCR_VISIBLE_DEVICES", "4,5,6"},
                                    {"GPU_DEVICE_ORDINAL", "0,2"},
                                    {"HIP_VISIBLE_DEVICES", "2"},
                                    {"CUDA_VISIBLE_DEVICES", "2"}});
  EXPECT_EQ(lists_for_second(run), Properties({{"ROCR_VISIBLE_DEVICES", "6"},
                                               {"GPU_DEVICE_ORDINAL", "0"},
                                               {"HIP_VISIBLE_DEVICES", "0"},
                                               {"CUDA_VISIBLE_DEVICES", "0"}}));
  EXPECT_EQ(list_that_withholds(run.measured.devices[0].device, run.facts), "HIP_VISIBLE_DEVICES");
  EXPECT_EQ(list_that_withholds(run.measured.devices[1].device, run.facts), "");
}

TEST(Selection, UsesTheListsThatAmdsRuntimeReadsOnWindows) {
  auto run = with_radeons(2, {});
  run.facts.machine.windows.emplace();
  EXPECT_EQ(lists_for_second(run),
            Properties({{"GPU_DEVICE_ORDINAL", "1"}, {"HIP_VISIBLE_DEVICES", "1"}}));
}

}  // namespace
}  // namespace flopcheck
