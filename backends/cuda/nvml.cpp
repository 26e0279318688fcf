// The toolkit does not always come with nvml.h, so the few declarations needed stand here. The test
// library is compiled against the real header and checks them.
#include "backends/cuda/nvml.hpp"

#include <fmt/format.h>

#include <array>
#include <optional>
#include <set>
#include <vector>

#include "backends/shared_library.hpp"
#include "bench/facts/driver_libraries.hpp"
#include "bench/facts/nvidia/nvml_process.hpp"
#include "bench/os/host.hpp"

namespace flopcheck::cuda {
namespace {

constexpr int success = 0;
constexpr int insufficient_size = 7;
constexpr int function_not_found = 13;

constexpr int clock_sm = 1;
constexpr int clock_memory = 2;
constexpr int sensor_gpu = 0;
constexpr int threshold_slowdown = 1;
constexpr int errors_corrected = 0;
constexpr int errors_uncorrected = 1;
constexpr int counter_volatile = 0;
constexpr unsigned field_power_instant = 186;
constexpr int value_unsigned_int = 1;

// By bit, from the lowest.
constexpr std::array throttle_names = {
    "idle",         "application-clocks", "power-cap",        "hardware-slowdown",
    "sync-boost",   "software-thermal",   "hardware-thermal", "power-brake",
    "display-clock"};

struct FieldValue {
  unsigned id, scope;
  long long timestamp, latency_us;
  int type, status;
  alignas(8) unsigned value;
};

// Null if NVML is absent or does not start. It is never shut down: the process ends instead.
const SharedLibrary* nvml() {
  static const auto library = []() -> std::optional<SharedLibrary> {
    try {
      SharedLibrary opened(nvml_library, FLOPCHECK_ABSENT);
      if (opened.require<int (*)()>("nvmlInit_v2")() == success) return opened;
      return std::nullopt;
    } catch (const kit::Failure&) {
      return std::nullopt;
    }
  }();
  return library ? &*library : nullptr;
}

template <typename... Arguments>
int call(const char* symbol, Arguments... arguments) {
  const auto function = nvml() == nullptr ? nullptr : nvml()->find<int (*)(Arguments...)>(symbol);
  return function == nullptr ? function_not_found : function(arguments...);
}

class Card {
 public:
  explicit Card(void* handle) : handle_(handle) {}

  // For the calls that end in a pointer to the answer.
  template <typename Value = unsigned, typename... Selectors>
  std::optional<Value> ask(const char* symbol, Selectors... selectors) const {
    Value value = 0;
    return call(symbol, handle_, selectors..., &value) == success ? std::optional(value)
                                                                  : std::nullopt;
  }

  std::optional<unsigned> distance_to(const Card& other) const {
    return ask("nvmlDeviceGetTopologyCommonAncestor", other.handle_);
  }

  // For those that give a current and a pending mode.
  std::optional<std::string> mode(const char* symbol) const {
    unsigned current = 0;
    unsigned pending = 0;
    if (call(symbol, handle_, &current, &pending) != success) return std::nullopt;
    return current == 0 ? "off" : "on";
  }

  // On most cards since Ampere the plain call averages over a second, longer than our load lasts.
  std::optional<unsigned> power_mw() const {
    FieldValue field{field_power_instant};
    if (call("nvmlDeviceGetFieldValues", handle_, 1, &field) == success &&
        field.status == success && field.type == value_unsigned_int) {
      return field.value;
    }
    return ask("nvmlDeviceGetPowerUsage");
  }

  std::optional<unsigned long long> free_memory_bytes() const {
    std::array<unsigned long long, 3> total_free_used{};
    if (call("nvmlDeviceGetMemoryInfo", handle_, total_free_used.data()) != success)
      return std::nullopt;
    return total_free_used[1];
  }

  std::optional<std::string> throttle_reasons() const {
    auto bits = ask<unsigned long long>("nvmlDeviceGetCurrentClocksEventReasons");
    if (!bits) bits = ask<unsigned long long>("nvmlDeviceGetCurrentClocksThrottleReasons");
    if (!bits) return std::nullopt;
    std::string names;
    for (size_t bit = 0; bit < 64; ++bit) {
      if ((*bits >> bit & 1U) == 0) continue;
      names += bit < throttle_names.size() ? fmt::format(" {}", throttle_names[bit])
                                           : fmt::format(" bit-{}", bit);
    }
    return names.empty() ? "none" : names.substr(1);
  }

  // Asking with no room gives the number alone, so neither the layout of an entry, which has
  // changed, nor process ids matter. One of the processes is ours. Those of other containers may be
  // left out.
  std::optional<unsigned> other_processes() const {
    if (this_system == System::windows) return other_computing_processes();
    unsigned count = 0;
    int status = call("nvmlDeviceGetComputeRunningProcesses_v3", handle_, &count, nullptr);
    if (status == function_not_found) {
      status = call("nvmlDeviceGetComputeRunningProcesses_v2", handle_, &count, nullptr);
    }
    if (status != success && status != insufficient_size) return std::nullopt;
    return count == 0 ? 0 : count - 1;
  }

 private:
  std::optional<std::set<unsigned>> process_ids(const char* symbol) const {
    std::vector<NvmlProcess> entries(max_nvml_entries);
    unsigned count = max_nvml_entries;
    if (call(symbol, handle_, &count, entries.data()) != success) return std::nullopt;
    std::set<unsigned> ids;
    for (unsigned index = 0; index < std::min(count, max_nvml_entries); ++index)
      ids.insert(entries[index].pid);
    return ids;
  }

  // Windows' driver lists every program with a window as one that both computes and draws.
  std::optional<unsigned> other_computing_processes() const {
    auto ids = process_ids("nvmlDeviceGetComputeRunningProcesses_v3");
    if (!ids) return std::nullopt;
    ids->erase(own_process_id());
    for (const unsigned id :
         process_ids("nvmlDeviceGetGraphicsRunningProcesses_v3").value_or(std::set<unsigned>()))
      ids->erase(id);
    return ids->size();
  }

  void* handle_;
};

std::optional<Card> card_at(const std::string& pci_address) {
  void* handle = nullptr;
  if (call("nvmlDeviceGetHandleByPciBusId_v2", pci_address.c_str(), &handle) != success) return {};
  return Card(handle);
}

std::optional<double> in_watts(std::optional<unsigned> milliwatts) {
  return milliwatts ? std::optional(*milliwatts / 1000.0) : std::nullopt;
}

}  // namespace

std::string nvml_driver_release() {
  std::array<char, 96> text{};
  const unsigned room = text.size() - 1;
  return call("nvmlSystemGetDriverVersion", text.data(), room) == success ? text.data() : "";
}

std::optional<uint64_t> nvml_free_memory_bytes(const std::string& pci_address) {
  const auto card = card_at(pci_address);
  return card ? card->free_memory_bytes() : std::nullopt;
}

std::string nvml_path_text(const std::string& one_address, const std::string& other_address) {
  // NVML counts these in tens.
  constexpr std::array paths = {"one board",       "one PCIe switch", "several PCIe switches",
                                "one host bridge", "one NUMA node",   "across sockets"};
  const auto one = card_at(one_address);
  const auto other = card_at(other_address);
  const auto level = one && other ? one->distance_to(*other) : std::nullopt;
  return level && *level / 10 < paths.size() ? fmt::format(", {}", paths.at(*level / 10)) : "";
}

kit::Pairs nvml_telemetry(const std::string& pci_address) {
  const auto found = card_at(pci_address);
  if (!found) return {};
  const Card& card = *found;
  kit::Pairs readings;
  const auto add = [&](const char* name, const auto& value) {
    if (value) readings.emplace_back(name, fmt::format("{}", *value));
  };
  // What changes with the load comes first, in case NVML is slow.
  add("clock_mhz", card.ask("nvmlDeviceGetClockInfo", clock_sm));
  add("power_w", in_watts(card.power_mw()));
  add("throttle_reasons", card.throttle_reasons());
  add("pcie_generation", card.ask("nvmlDeviceGetCurrPcieLinkGeneration"));
  add("pcie_width", card.ask("nvmlDeviceGetCurrPcieLinkWidth"));
  add("memory_clock_mhz", card.ask("nvmlDeviceGetClockInfo", clock_memory));
  add("temperature_c", card.ask("nvmlDeviceGetTemperature", sensor_gpu));
  add("max_clock_mhz", card.ask("nvmlDeviceGetMaxClockInfo", clock_sm));
  add("power_limit_w", in_watts(card.ask("nvmlDeviceGetEnforcedPowerLimit")));
  add("default_power_limit_w", in_watts(card.ask("nvmlDeviceGetPowerManagementDefaultLimit")));
  add("max_pcie_generation", card.ask("nvmlDeviceGetMaxPcieLinkGeneration"));
  add("max_pcie_width", card.ask("nvmlDeviceGetMaxPcieLinkWidth"));
  add("ecc", card.mode("nvmlDeviceGetEccMode"));
  add("ecc_errors", card.ask<unsigned long long>("nvmlDeviceGetTotalEccErrors", errors_uncorrected,
                                                 counter_volatile));
  add("corrected_ecc_errors", card.ask<unsigned long long>("nvmlDeviceGetTotalEccErrors",
                                                           errors_corrected, counter_volatile));
  add("temperature_limit_c", card.ask("nvmlDeviceGetTemperatureThreshold", threshold_slowdown));
  add("mig", card.mode("nvmlDeviceGetMigMode"));
  add("other_processes", card.other_processes());
  return readings;
}

}  // namespace flopcheck::cuda
