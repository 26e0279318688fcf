#include "bench/verdict/device_variables.hpp"

#include "bench/verdict/evidence.hpp"

namespace flopcheck {
namespace {

// A device's entry in such a list: the inherited one at its place, or failing that its place.
std::string entry_for(const Device& device, const std::string& list, const Run& present) {
  const Strings inherited = split(variable(present, list).value_or(""), ",");
  const size_t place = device.index_in_driver;
  return place < inherited.size() ? trim(inherited[place]) : std::to_string(place);
}

}  // namespace

Properties selecting_variables(const std::vector<Device>& devices, const Run& present) {
  const Device& first = devices.front();
  const std::string cuda_list = "CUDA_VISIBLE_DEVICES";
  const auto is_uuid = [](const std::string& card) {
    return card.starts_with("GPU-") || card.starts_with("MIG-");
  };
  const std::string list = first.driver == "nvidia" || is_uuid(card_of(first, present.inventory))
                               ? cuda_list
                           : first.driver == "amd"       ? "ROCR_VISIBLE_DEVICES"
                           : first.driver == "intel-gpu" ? "ZE_AFFINITY_MASK"
                                                         : "";
  Strings ids;
  Strings entries;
  for (const Device& device : devices) {
    ids.push_back(device.id);
    const std::string card = card_of(device, present.inventory);
    entries.push_back(is_uuid(card) ? card : entry_for(device, list, present));
  }
  // A program that could use CUDA must not take a GPU that was not chosen.
  Properties variables = {{"FLOPCHECK_DEVICE", join(ids, ",")}, {cuda_list, ""}};
  if (!list.empty()) variables[list] = join(entries, ",");
  const auto icd = std::ranges::find(present.machine.icds, first.driver_key, &Icd::key);
  if (first.backend == "opencl" && icd != present.machine.icds.end()) {
    // Each of the two loaders follows one of these. The library's own name works from any folder.
    variables["OCL_ICD_VENDORS"] = variables["OCL_ICD_FILENAMES"] = icd->library;
  }
  return variables;
}

}  // namespace flopcheck
