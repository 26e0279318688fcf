#include "bench/machine/selection/card_lists.hpp"

#include "bench/machine/cards/cards.hpp"
#include "bench/machine/identity.hpp"
#include "bench/machine/queries.hpp"
#include "bench/model/vendors.hpp"

namespace flopcheck {
namespace {

// Under Linux it filters first, and AMD's other lists count within what it leaves. Windows' runtime
// does not read it.
const std::string rocr_list = "ROCR_VISIBLE_DEVICES";
// AMD's OpenCL reads this one. HIP reads its own, or else CUDA's.
const std::string ordinal_list = "GPU_DEVICE_ORDINAL";
const std::string intel_list = "ZE_AFFINITY_MASK";

Strings inherited_list(const std::string& list, const Facts& present) {
  Strings entries = split(variable(present, list).value_or(""), ",");
  for (std::string& entry : entries) entry = trim(entry);
  return entries;
}

// The inherited entry at this place, or failing that the place.
std::string entry_at(const std::string& place, const std::string& list, const Facts& present) {
  const Strings inherited = inherited_list(list, present);
  const auto index = parse_count(place);
  return index && *index < std::ssize(inherited) ? inherited[*index] : place;
}

std::string listed_entry(const Device& device, const std::string& list, const Facts& present) {
  return entry_at(std::to_string(device.index_in_driver), list, present);
}

std::vector<Device> of_same_driver(const Device& device, const Facts& present) {
  std::vector<Device> all = devices_of(present.inventory);
  std::erase_if(all, [&](const Device& other) {
    return other.backend != device.backend || other.driver_key != device.driver_key;
  });
  return all;
}

bool has_nvidia_gpu(const Facts& present) {
  return contains(devices_of(present.inventory), vendor_nvidia, &Device::vendor_id);
}

// vLLM takes only numbers, and gives them to NVML, which counts by address.
Properties nvidia_lists(const std::vector<Device>& cards, const Facts& present) {
  Properties lists;
  Strings entries;
  for (const Device& card : cards) {
    const std::string uuid = card_of(card, present.inventory);
    // No number selects a MIG instance, and a secondary backend lists other cards.
    if (uuid.starts_with("MIG-") || is_secondary(card)) {
      entries.push_back(uuid);
    } else if (variable(present, nvidia_list) || card.pci_address.empty()) {
      entries.push_back(listed_entry(card, nvidia_list, present));
    } else {
      const auto is_before = [&](const Device& other) {
        return other.pci_address < card.pci_address;
      };
      entries.push_back(
          std::to_string(std::ranges::count_if(of_same_driver(card, present), is_before)));
      lists["CUDA_DEVICE_ORDER"] = "PCI_BUS_ID";
    }
  }
  lists[nvidia_list] = join(entries, ",");
  return lists;
}

Properties amd_lists(const std::vector<Device>& cards, const Facts& present) {
  Strings places, rocr_entries;
  for (const Device& card : cards) {
    places.push_back(listed_entry(card, ordinal_list, present));
    rocr_entries.push_back(entry_at(places.back(), rocr_list, present));
  }
  const bool windows = present.machine.windows.has_value();
  const std::string within = windows ? join(places, ",") : first_places(cards.size());
  // Ray refuses ROCR's list without HIP's, and vLLM a list of CUDA's that differs from HIP's.
  Properties lists = {{hip_list, within}};
  if (!windows) lists[rocr_list] = join(rocr_entries, ",");
  if (windows || variable(present, ordinal_list)) lists[ordinal_list] = within;
  if (variable(present, nvidia_list) && !has_nvidia_gpu(present)) lists[nvidia_list] = within;
  return lists;
}

}  // namespace

std::string list_of(const Device& device, const Facts& present) {
  const std::string card = card_of(device, present.inventory);
  if (device.driver == "nvidia" || card.starts_with("GPU-") || card.starts_with("MIG-"))
    return nvidia_list;
  if (device.driver == "amd" && !is_secondary(device))
    return present.machine.windows ? hip_list : rocr_list;
  return device.driver == "intel-gpu" ? intel_list : "";
}

Properties showing_only(const std::vector<Device>& cards, const Facts& present) {
  const std::string list = list_of(cards.front(), present);
  if (list == nvidia_list) return nvidia_lists(cards, present);
  if (list != intel_list) return amd_lists(cards, present);
  Strings entries;
  for (const Device& card : cards) entries.push_back(listed_entry(card, list, present));
  return {{list, join(entries, ",")}};
}

std::string first_places(size_t count) {
  Strings places;
  for (size_t place = 0; place < count; ++place) places.push_back(std::to_string(place));
  return join(places, ",");
}

std::string list_that_withholds(const Device& device, const Facts& present) {
  if (device.driver != "amd" || is_secondary(device)) return "";
  const bool by_nvidia_list = inherited_list(hip_list, present).empty() && !has_nvidia_gpu(present);
  const std::string& list = by_nvidia_list ? nvidia_list : hip_list;
  const auto is_named = [&](const Device& card) {
    return contains(inherited_list(list, present), listed_entry(card, ordinal_list, present));
  };
  // A list that names none of the cards is left over from another machine.
  return !is_named(device) && std::ranges::any_of(of_same_driver(device, present), is_named) ? list
                                                                                             : "";
}

}  // namespace flopcheck
