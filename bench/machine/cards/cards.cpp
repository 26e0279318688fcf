#include "bench/machine/cards/cards.hpp"

#include <map>
#include <set>

#include "backends/opencl/doctor/listing.hpp"
#include "backends/opencl/registrations/libraries.hpp"
#include "backends/vulkan/doctor/listing.hpp"
#include "bench/judge/backend_findings.hpp"
#include "bench/judge/obstacles.hpp"
#include "bench/machine/cards/withheld.hpp"
#include "bench/machine/identity.hpp"
#include "bench/machine/queries.hpp"
#include "bench/machine/vendors.hpp"
#include "bench/programs/gpu_use.hpp"
#include "bench/vendors/amd/models.hpp"
#include "bench/vendors/intel/models.hpp"

namespace flopcheck {
namespace {

// ATI's ES1000 and Rage XL, on older server boards. Other such chips have vendors of their own.
const std::set<uint32_t> management_chips = {0x515e, 0x4752};

const std::map<uint32_t, std::string> vendor_names = {
    {vendor_nvidia, "NVIDIA"}, {vendor_amd, "AMD"}, {vendor_intel, "Intel"}};

// Intel's is always at 00:02. AMD's is at 00:01 or behind the processor's internal bridge. A
// virtual machine has its discrete cards elsewhere on the root bus.
bool is_integrated(const PciDevice& device) {
  if (device.vendor_id == vendor_intel) return device.address.starts_with("0000:00:02.");
  return device.vendor_id == vendor_amd &&
         (device.address.starts_with("0000:00:01.") || device.parent == "0000:00:08.1");
}

std::vector<Card> gpus_present(const Machine& machine) {
  std::vector<PciDevice> devices = machine.pci;
  // A sandbox or WSL may hide the bus, where NVIDIA's driver still tells.
  const auto add = [&](const std::string& address) {
    if (!address.empty() && std::ranges::count(devices, address, &PciDevice::address) == 0) {
      devices.push_back({.address = address, .vendor_id = vendor_nvidia, .driver = "nvidia"});
    }
  };
  if (std::ranges::count(devices, vendor_nvidia, &PciDevice::vendor_id) == 0) {
    for (const NvidiaGpu& gpu : machine.nvml.gpus) add(gpu.address);
    for (const KernelGpu& gpu : machine.nvidia.gpus) add(gpu.address);
  }
  std::vector<Card> gpus;
  for (const PciDevice& device : devices) {
    const auto vendor = vendor_names.find(device.vendor_id);
    // An old Intel GPU has a second function, for a second screen.
    const bool further_function = std::ranges::any_of(gpus, [&](const Card& earlier) {
      return pci_slot_of(earlier.address) == pci_slot_of(device.address);
    });
    if (vendor == vendor_names.end() || device.virtual_function || further_function ||
        (device.vendor_id == vendor_amd && management_chips.contains(device.device_id))) {
      continue;
    }
    gpus.push_back(
        {device, "the " + vendor->second + " GPU at " + device.address, is_integrated(device)});
  }
  return gpus;
}

// How many cards the devices that one driver puts in one slot stand for. An MI300 shows each
// partition as a device, and AMD's driver may give cards in different PCI domains the same slot.
size_t cards_among(const std::vector<const Device*>& devices, const std::vector<Card>& gpus) {
  const Device& first = *devices.front();
  if (first.pci_address.empty()) return devices.size();
  if (first.vendor_id != vendor_amd) return 1;
  const auto place = [](const std::string& address) {
    return pci_slot_of(address.substr(address.find(':') + 1));
  };
  const auto card = std::ranges::find_if(gpus, [&](const Card& gpu) {
    return place(gpu.address) == place(first.pci_address) && !is_in_slot(first, gpu);
  });
  if (card == gpus.end()) return 1;
  size_t units = 0;
  size_t first_functions = 0;
  for (const Device* device : devices) {
    units += device->compute_units;
    first_functions += device->pci_address.ends_with(".0") ? 1 : 0;
  }
  const size_t whole = units_of_whole_card(*card);
  const size_t part = first.compute_units;
  const bool partitions = part > 0 && whole > part && whole % part == 0 && whole / part <= 8;
  return std::max<size_t>(partitions ? (units + whole - 1) / whole : first_functions, 1);
}

// For each vendor, the cards that a driver lists and whose addresses it does not give.
std::map<uint32_t, size_t> unplaced_cards(const std::vector<Card>& gpus,
                                          const Inventory& inventory) {
  std::map<uint32_t, size_t> most;
  for (const Backend& backend : inventory) {
    if (backend.name == vulkan_backend) continue;
    for (const Driver& driver : backend.drivers) {
      std::map<std::pair<uint32_t, std::string>, std::vector<const Device*>> by_slot;
      for (const Device& device : driver.devices) {
        if (device.type != DeviceType::cpu)
          by_slot[{device.vendor_id, pci_slot_of(device.pci_address)}].push_back(&device);
      }
      std::map<uint32_t, size_t> own;
      for (const auto& [slot, devices] : by_slot) {
        const Device& first = *devices.front();
        const bool placed =
            std::ranges::any_of(gpus, [&](const Card& gpu) { return is_in_slot(first, gpu); });
        own[first.vendor_id] += cards_among(devices, gpus) - (placed ? 1 : 0);
        most[first.vendor_id] = std::max(most[first.vendor_id], own[first.vendor_id]);
      }
    }
  }
  return most;
}

// A driver that gives no addresses must offer as many cards as the machine has of that maker.
bool vulkan_offers(const Card& gpu, const std::vector<Card>& gpus, const Inventory& inventory) {
  ptrdiff_t of_maker = 0;
  for (const Device& device : vulkan_devices(inventory)) {
    if (device.type == DeviceType::cpu || !device.unsupported.empty()) continue;
    if (is_in_slot(device, gpu)) return true;
    of_maker += device.vendor_id == gpu.vendor_id ? 1 : 0;
  }
  return of_maker >= std::ranges::count(gpus, gpu.vendor_id, &Card::vendor_id);
}

// Registered or not, and hidden by a variable or not.
bool was_given_runtime(uint32_t vendor_id, const Facts& run) {
  const Machine& machine = run.machine;
  const bool amd = vendor_id == vendor_amd;
  return has_makers_runtime(vendor_id, run) ||
         !variable(run, "RUSTICL_ENABLE").value_or("").empty() ||
         found_library(machine.libraries, amd ? "libamdocl64.so" : "libigdrcl.so") != nullptr ||
         std::ranges::any_of(machine.system_icds, [&](const Icd& icd) {
           return driver_in_library(icd.library) == (amd ? "amd" : "intel-gpu");
         });
}

bool needs_runtime(const Card& gpu, const Facts& run) {
  return gpu.vendor_id == vendor_nvidia || was_given_runtime(gpu.vendor_id, run) ||
         contains(run.scope.asked_backends, "opencl") ||
         contains(run.scope.expected_backends, "opencl") ||
         std::ranges::any_of(run.programs, [](const Program& program) {
           return program.asked && uses(program, Api::opencl) && !uses(program, Api::vulkan);
         });
}

// `gpus` know by now whether they are reached.
std::string why_needless(const Card& gpu, const std::vector<Card>& gpus, const Facts& run) {
  if (has_no_compute_runtime(gpu)) return "it is too old for any current compute runtime";
  const bool beside_discrete = std::ranges::any_of(gpus, [](const Card& other) {
    return !other.integrated &&
           (other.reach == Reach::reached || other.reach == Reach::only_vulkan);
  });
  return gpu.integrated && beside_discrete && !has_makers_runtime(gpu.vendor_id, run)
             ? "it has no compute runtime, and the machine has a discrete GPU for that work"
             : "";
}

std::vector<Card> reach_of_cards_on_bus(const Facts& run) {
  std::vector<Card> gpus = gpus_present(run.machine);
  const std::vector<Device> devices = devices_of(run.inventory);
  std::map<uint32_t, size_t> unplaced = unplaced_cards(gpus, run.inventory);
  for (Card& gpu : gpus) {
    const Backend* backend = find_backend(run.inventory, first_backend_for(gpu.vendor_id));
    gpu.by_vulkan = vulkan_offers(gpu, gpus, run.inventory);
    if (std::ranges::any_of(devices, [&](const Device& device) {
          return device.backend != vulkan_backend && is_in_slot(device, gpu);
        })) {
      gpu.reach = Reach::reached;
    } else if (backend != nullptr && backend->state == PluginState::not_asked) {
      gpu.reach = Reach::not_judged;
    } else if (gpu.reason = why_withheld(gpu, run); !gpu.reason.empty()) {
      gpu.reach = Reach::withheld;
    } else if (unplaced[gpu.vendor_id] > 0 && !has_no_compute_runtime(gpu)) {
      --unplaced[gpu.vendor_id];
      gpu.reach = Reach::reached;
    } else if (gpu.by_vulkan && !needs_runtime(gpu, run)) {
      gpu.reach = Reach::only_vulkan;
    } else {
      gpu.reach = backend == nullptr || lacks_plugin(*backend) ||
                          (may_hide_gpus(*backend) && !seems_lost(gpu, run.machine))
                      ? Reach::not_judged
                      : Reach::unreached;
    }
  }
  for (Card& gpu : gpus) {
    if (gpu.reach != Reach::unreached) continue;
    if (gpu.reason = why_needless(gpu, gpus, run); !gpu.reason.empty()) gpu.reach = Reach::needless;
  }
  return gpus;
}

// AMD's driver may give cards in different PCI domains one address, so only another driver's device
// at that address is the same card.
bool are_one_card(const Device& one, const Device& other) {
  const bool same_driver = one.backend == other.backend && one.driver == other.driver;
  return !same_driver && other.type != DeviceType::cpu &&
         ((!one.pci_address.empty() && one.pci_address == other.pci_address) ||
          (one.id_is_stable && one.hardware_id == other.hardware_id));
}

bool belongs_to(const Device& device, const Card& card, const std::vector<Device>& all,
                const std::vector<Card>& cards) {
  if (card.source == CardSource::device) {
    return std::ranges::any_of(all, [&](const Device& other) {
      return contains(card.devices, other.id) && are_one_card(device, other);
    });
  }
  if (!device.pci_address.empty()) return is_in_slot(device, card);
  return device.vendor_id == card.vendor_id &&
         std::ranges::count(cards, card.vendor_id, &Card::vendor_id) == 1;
}

void add_to_its_card(const Device& device, const std::vector<Device>& all,
                     std::vector<Card>& cards) {
  const bool is_cpu = device.type == DeviceType::cpu;
  const auto own = std::ranges::find_if(
      cards, [&](const Card& card) { return !is_cpu && belongs_to(device, card, all, cards); });
  if (own != cards.end()) return own->devices.push_back(device.id);
  Card& card = cards.emplace_back(Card{
      {.address = is_cpu ? "" : device.pci_address, .vendor_id = device.vendor_id}, device.name});
  card.reach = Reach::reached;
  card.source = CardSource::device;
  card.is_cpu = is_cpu;
  card.devices = {device.id};
}

}  // namespace

bool is_in_slot(const Device& device, const Card& gpu) {
  return pci_slot_of(device.pci_address) == pci_slot_of(gpu.address);
}

const char* first_backend_for(uint32_t vendor_id) {
  return vendor_id == vendor_nvidia ? "cuda" : "opencl";
}

std::vector<Card> find_cards(const Facts& run) {
  std::vector<Card> cards = reach_of_cards_on_bus(run);
  for (const NvidiaGpu& gpu : run.machine.cuda.gpus) {
    if (std::ranges::count(cards, gpu.address, &Card::address) > 0) continue;
    Card& card = cards.emplace_back(
        Card{{.address = gpu.address, .vendor_id = vendor_nvidia, .driver = "nvidia"},
             "the NVIDIA GPU at " + gpu.address});
    card.reach = Reach::reached;
    card.source = CardSource::cuda;
  }
  const std::vector<Device> devices = devices_of(run.inventory);
  for (const Device& device : devices) add_to_its_card(device, devices, cards);
  return cards;
}

void add_cards_of_devices(const Measurements& run, std::vector<Card>& cards) {
  std::vector<Device> devices;
  for (const DeviceRun& device : run.devices) {
    if (!device.placeholder) devices.push_back(device.device);
  }
  for (const Device& device : devices) {
    if (find_card(cards, device.id) == nullptr) add_to_its_card(device, devices, cards);
  }
}

std::vector<Card> cards_on_bus(const Run& run) {
  std::vector<Card> cards = run.cards;
  std::erase_if(cards, [](const Card& card) { return card.source != CardSource::bus; });
  return cards;
}

std::vector<Card> known_cards(const Run& run) {
  std::vector<Card> cards = run.cards;
  std::erase_if(cards, [](const Card& card) { return card.source > CardSource::cuda; });
  std::ranges::stable_sort(cards, {}, &Card::integrated);
  return cards;
}

Strings unreached_gpus(const Run& run, uint32_t vendor_id) {
  Strings addresses;
  for (const Card& gpu : cards_on_bus(run)) {
    if (gpu.reach == Reach::unreached && (vendor_id == 0 || gpu.vendor_id == vendor_id)) {
      addresses.push_back(gpu.address);
    }
  }
  return addresses;
}

bool machine_has_gpu(const Run& run) {
  return std::ranges::any_of(run.devices, is_working_gpu) || !run.machine.cuda.gpus.empty() ||
         std::ranges::count(devices_of(run.inventory), DeviceType::gpu, &Device::type) > 0 ||
         std::ranges::any_of(cards_on_bus(run), [](const Card& gpu) {
           return gpu.reach != Reach::withheld && gpu.reach != Reach::needless;
         });
}

bool tells_of_loss(const KernelEvent& event) {
  return event.kind == EventKind::off_bus || event.xid == xid_off_bus;
}

bool seems_lost(const PciDevice& card, const Machine& machine) {
  const auto of_card = [&](const KernelEvent& event) {
    return event.address == card.address && tells_of_loss(event);
  };
  return card.unresponsive ||
         (machine.kernel_log && std::ranges::any_of(*machine.kernel_log, of_card));
}

Strings subjects_of(const Card& gpu, const Run& run) {
  Strings subjects = {gpu.address};
  for (const Device& device : devices_of(run.inventory)) {
    if (is_in_slot(device, gpu)) subjects.push_back(device.id);
  }
  return subjects;
}

bool has_makers_runtime(uint32_t vendor_id, const Facts& run) {
  const char* name = vendor_id == vendor_amd ? "amd" : "intel-gpu";
  return !opencl_drivers_named(name, run.machine, run.inventory).empty();
}

// Such a driver gives no address, so the cards are counted.
bool is_needless_way(const Device& device, const Run& run) {
  if (device.backend == vulkan_backend) return !contains(run.scope.asked_backends, vulkan_backend);
  if (device.backend != "opencl" || device.type == DeviceType::cpu || device.vendor_id == 0)
    return false;
  std::set<std::string> covered;
  size_t undriven = 0;
  for (const DeviceRun& other : run.devices) {
    if (other.device.vendor_id != device.vendor_id) continue;
    if (other.device.driver_key == device.driver_key && other.device.driver == device.driver)
      ++undriven;
    if (is_working_gpu(other)) covered.insert(card_of(other.device, run.inventory));
  }
  for (const PciDevice& card : run.machine.pci) {
    if (card.vendor_id == device.vendor_id && has_no_compute_runtime(card))
      covered.insert(card.address);
  }
  return undriven <= covered.size();
}

bool has_hardware_for(const Run& run, const std::string& backend) {
  // Neither WSL's GPU nor a Jetson's is on the bus. Windows supplies libcuda only if it has one.
  const auto cuda = std::ranges::find(run.machine.libraries, "libcuda.so.1", &Library::name);
  const bool under_wsl = run.machine.host.wsl && cuda != run.machine.libraries.end() &&
                         find_node(run, "/dev/dxg") != nullptr &&
                         mentions(cuda->path + join(cuda->alternatives, " "), "/usr/lib/wsl/");
  if (backend == "cuda" && (under_wsl || find_node(run, "/dev/nvmap") != nullptr) &&
      !variable(run, "CUDA_VISIBLE_DEVICES"))
    return true;
  return std::ranges::any_of(cards_on_bus(run), [&](const Card& gpu) {
    return first_backend_for(gpu.vendor_id) == backend && gpu.reach != Reach::withheld &&
           gpu.reach != Reach::only_vulkan && !gpu.integrated && !has_no_compute_runtime(gpu);
  });
}

std::vector<NvidiaGpu> unmasked_gpus(const Facts& run) {
  const Machine& machine = run.machine;
  if (!machine.cuda_unmasked.gpus.empty()) return machine.cuda_unmasked.gpus;
  if (!machine.nvml.gpus.empty()) return machine.nvml.gpus;
  std::vector<NvidiaGpu> gpus = machine.cuda.gpus;
  for (const Card& gpu : gpus_present(machine)) {
    if (gpu.vendor_id == vendor_nvidia &&
        std::ranges::count(gpus, gpu.address, &NvidiaGpu::address) == 0) {
      gpus.push_back({.address = gpu.address});
    }
  }
  return gpus;
}

std::optional<VisibleDevices> cuda_mask(const Facts& run) {
  const auto value = variable(run, "CUDA_VISIBLE_DEVICES");
  if (!value) return std::nullopt;
  Strings uuids;
  for (const NvidiaGpu& gpu : unmasked_gpus(run)) uuids.push_back(gpu.uuid);
  VisibleDevices mask = parse_visible_devices(*value, uuids);
  // The driver has the last word, where our list of GPUs was too short.
  const size_t listed = run.machine.cuda.gpus.size();
  if (listed >= std::max<size_t>(split(*value, ",").size(), 1)) {
    mask.end = ListEnd::complete;
    mask.indices.resize(listed);
  }
  return mask;
}

bool has_no_compute_runtime(const PciDevice& device) {
  return is_before_gcn(device) || is_before_gen8(device);
}

}  // namespace flopcheck
