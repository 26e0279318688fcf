#include "bench/verdict/gpus.hpp"

#include <map>
#include <set>

#include "bench/verdict/backend_findings.hpp"
#include "bench/verdict/evidence.hpp"

namespace flopcheck {
namespace {

// ATI's ES1000 and Rage XL, on older server boards. Other such chips have vendors of their own.
const std::set<uint32_t> management_chips = {0x515e, 0x4752};

const std::map<uint32_t, std::string> vendor_names = {
    {vendor_nvidia, "NVIDIA"}, {vendor_amd, "AMD"}, {vendor_intel, "Intel"}};

// Intel's is always at 00:02. AMD's is on the root bus or behind the processor's internal bridge.
bool is_integrated(const PciDevice& device) {
  if (device.vendor_id == vendor_intel) return device.address.starts_with("0000:00:02.");
  return device.vendor_id == vendor_amd &&
         (device.address.starts_with("0000:00:") || device.parent == "0000:00:08.1");
}

std::vector<Gpu> gpus_present(const Machine& machine) {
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
  std::vector<Gpu> gpus;
  for (const PciDevice& device : devices) {
    const auto vendor = vendor_names.find(device.vendor_id);
    if (vendor == vendor_names.end() || device.virtual_function ||
        (device.vendor_id == vendor_amd && management_chips.contains(device.device_id))) {
      continue;
    }
    gpus.push_back(
        {device, "the " + vendor->second + " GPU at " + device.address, is_integrated(device)});
  }
  return gpus;
}

std::string withheld_by_mask(const Run& run) {
  const auto mask = cuda_mask(run);
  if (!mask || (mask->end != ListEnd::complete && mask->end != ListEnd::deliberate) ||
      !mask->misread.empty()) {
    return "";
  }
  const size_t named = mask->indices.size() + std::min<size_t>(mask->mig_entries, 1);
  // Outside a job, hiding every GPU is more often a leftover than a wish.
  const bool as_meant =
      named == 0 ? !run.machine.host.job.empty() : run.machine.cuda.gpus.size() >= named;
  return as_meant ? settings(run, {"CUDA_VISIBLE_DEVICES"}).front() + " leaves it out" : "";
}

// AMD's and Intel's variables.
std::string withheld_by_list(const Gpu& gpu, const Run& run) {
  const Strings names = gpu.vendor_id == vendor_amd
                            ? Strings{"ROCR_VISIBLE_DEVICES", "GPU_DEVICE_ORDINAL"}
                            : Strings{"ZE_AFFINITY_MASK"};
  const auto listed =
      std::ranges::count(devices_of(run.inventory), gpu.vendor_id, &Device::vendor_id);
  for (const std::string& name : names) {
    const auto value = variable(run, name);
    if (value && listed >= std::ssize(split(*value, ",")))
      return settings(run, {name}).front() + " leaves it out";
  }
  return "";
}

// Once a process has a MIG instance, CUDA shows it no other card.
bool is_beside_mig(const Gpu& gpu, const Machine& machine) {
  const std::vector<NvidiaGpu>& known = machine.nvml.gpus;
  const auto own = std::ranges::find(known, gpu.address, &NvidiaGpu::address);
  return !machine.cuda.gpus.empty() && own != known.end() &&
         (!own->mig || own->mig_instances > 0) &&
         std::ranges::any_of(known, [](const NvidiaGpu& other) { return other.mig_instances > 0; });
}

std::string why_withheld(const Gpu& gpu, const Run& run) {
  const Machine& machine = run.machine;
  if (gpu.driver == "vfio-pci" || gpu.driver == "pci-stub") {
    return gpu.driver + " holds it for a virtual machine";
  }
  const bool nvidia = gpu.vendor_id == vendor_nvidia;
  const auto known = std::ranges::find(machine.nvidia.gpus, gpu.address, &KernelGpu::address);
  const bool has_minor = known != machine.nvidia.gpus.end();
  const Node* node = find_node(run, has_minor ? known->node : gpu.render_node);
  const Node* control = nvidia ? find_node(run, "/dev/nvidiactl") : nullptr;
  // A container that once had its GPUs loses the control node too.
  const bool on_purpose =
      control == nullptr ? !machine.host.job.empty() : control->error != "EPERM";
  if (node != nullptr && node->error == "EPERM" && on_purpose) {
    return "this process's control group does not allow " + node->path;
  }
  // Not every container shows that it is one. But on a host, CUDA would have created the node.
  const bool has_another = nvidia && !machine.cuda.gpus.empty();
  const bool contained = machine.host.container.empty()
                             ? has_another && has_minor
                             : !nvidia || has_another || !has_nvidia_gpu_node(run);
  if (contained && node == nullptr &&
      std::ranges::count(machine.nvml.gpus, gpu.address, &NvidiaGpu::address) == 0) {
    return "it was not passed into this container";
  }
  if (is_beside_mig(gpu, machine)) return "CUDA shows a process only one MIG instance";
  return nvidia ? withheld_by_mask(run) : withheld_by_list(gpu, run);
}

const char* first_backend_for(const Gpu& gpu) {
  return gpu.vendor_id == vendor_nvidia ? "cuda" : "opencl";
}

// For each vendor, the cards that a driver lists without an address that is on the bus.
std::map<uint32_t, size_t> unplaced_cards(const std::vector<Gpu>& gpus,
                                          const Inventory& inventory) {
  std::map<uint32_t, size_t> most;
  for (const Backend& backend : inventory) {
    for (const Driver& driver : backend.drivers) {
      std::map<uint32_t, size_t> own;
      for (const Device& device : driver.devices) {
        if (device.type != "cpu" &&
            std::ranges::count(gpus, device.pci_address, &Gpu::address) == 0) {
          most[device.vendor_id] = std::max(most[device.vendor_id], ++own[device.vendor_id]);
        }
      }
    }
  }
  return most;
}

}  // namespace

std::vector<Gpu> find_gpus(const Run& run) {
  std::vector<Gpu> gpus = gpus_present(run.machine);
  const std::vector<Device> devices = devices_of(run.inventory);
  std::map<uint32_t, size_t> unplaced = unplaced_cards(gpus, run.inventory);
  for (Gpu& gpu : gpus) {
    const Backend* backend = find_backend(run.inventory, first_backend_for(gpu));
    if (std::ranges::count(devices, gpu.address, &Device::pci_address) > 0) {
      gpu.reach = Reach::reached;
    } else if (backend != nullptr && backend->state == PluginState::not_asked) {
      gpu.reach = Reach::not_judged;
    } else if (gpu.why_withheld = why_withheld(gpu, run); !gpu.why_withheld.empty()) {
      gpu.reach = Reach::withheld;
    } else if (unplaced[gpu.vendor_id] > 0) {
      --unplaced[gpu.vendor_id];
      gpu.reach = Reach::reached;
    } else {
      gpu.reach =
          backend == nullptr || lacks_plugin(*backend) ? Reach::not_judged : Reach::unreached;
    }
  }
  return gpus;
}

Strings unreached_gpus(const Run& run, uint32_t vendor_id) {
  Strings addresses;
  for (const Gpu& gpu : find_gpus(run)) {
    if (gpu.reach == Reach::unreached && (vendor_id == 0 || gpu.vendor_id == vendor_id)) {
      addresses.push_back(gpu.address);
    }
  }
  return addresses;
}

bool has_nvidia_gpu_node(const Run& run) {
  return std::ranges::any_of(run.machine.nodes, [](const Node& node) {
    return parse_count(replaced(node.path, "/dev/nvidia", "")).has_value();
  });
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
  return std::ranges::any_of(find_gpus(run), [&](const Gpu& gpu) {
    return first_backend_for(gpu) == backend && gpu.reach != Reach::withheld && !gpu.integrated;
  });
}

std::vector<NvidiaGpu> unmasked_gpus(const Run& run) {
  const Machine& machine = run.machine;
  if (!machine.cuda_unmasked.gpus.empty()) return machine.cuda_unmasked.gpus;
  if (!machine.nvml.gpus.empty()) return machine.nvml.gpus;
  std::vector<NvidiaGpu> gpus = machine.cuda.gpus;
  for (const Gpu& gpu : gpus_present(machine)) {
    if (gpu.vendor_id == vendor_nvidia &&
        std::ranges::count(gpus, gpu.address, &NvidiaGpu::address) == 0) {
      gpus.push_back({.address = gpu.address});
    }
  }
  return gpus;
}

std::optional<VisibleDevices> cuda_mask(const Run& run) {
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

}  // namespace flopcheck
