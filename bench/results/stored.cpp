#include "bench/results/stored.hpp"

#include <limits>
#include <nlohmann/json.hpp>

#include "bench/base/errors.hpp"
#include "bench/programs/jobs/job.hpp"

namespace flopcheck {
namespace {

constexpr int facts_format_version = 1;
constexpr const char* facts_format = "flopcheck-facts";
// Far more than a machine has. Some rules compare every pair of devices or files.
constexpr size_t max_list_entries = 2000;
constexpr size_t max_saved_devices = 256;

// `members(value, visit)` calls visit(name, member) for each member that is stored.
#define MEMBER(name) visit(#name, value.name);
#define MEMBERS(...) NLOHMANN_JSON_EXPAND(NLOHMANN_JSON_PASTE(MEMBER, __VA_ARGS__))
#define STORED(Type, ...)                                           \
  template <typename Value, typename Visit>                         \
  void members(const Type* /*type*/, Value& value, Visit&& visit) { \
    MEMBERS(__VA_ARGS__)                                            \
  }
#define STORED_WITH(Base, Type, ...)                                \
  template <typename Value, typename Visit>                         \
  void members(const Type* /*type*/, Value& value, Visit&& visit) { \
    members(static_cast<const Base*>(nullptr), value, visit);       \
    MEMBERS(__VA_ARGS__)                                            \
  }

STORED(Library, name, path, real_path, found_by, alternatives, needed_by, required, empty_file,
       partly, release)
STORED(Icd, key, readable, bytes, library, real_path, source)
STORED(IcdLoader, path, kind, default_folder, reads_filenames, loads)
STORED(PciDevice, address, parent, vendor_id, device_id, driver, render_node, virtual_function,
       unresponsive, memory_window_bytes, busy_percent, memory_bytes, used_bytes)
STORED(KfdNode, address, gfx_version, memory_bytes, memory_bytes_per_s)
STORED(KernelEvent, address, kind, xid, lines, last_s)
STORED(Limits, address_space_bytes, data_bytes, stack_bytes, file_bytes, cpu_s, open_files,
       processes, group_processes, cache_folder, cache_free_bytes)
STORED(Node, path, error, mode, group)
STORED(KernelGpu, address, model, node)
STORED(NvidiaKernel, version, flavour, gpus, kernels_with_module, has_headers, blocked_by,
       switched_off, has_switches, fabric_manager_runs, wsl_folder_lacking_library)
STORED(HostFacts, kernel, glibc, modules, signing, container, job, wsl, own_process_ids,
       suspended_s, online_cpus, allowed_cpus, cpu_quota, throttled_periods, governors, unreadable,
       limits, on_battery)
STORED(FailureCode, api, call, code, error_number, signal)
STORED(Attempt, tried, outcome, detail, load_error, status)
STORED(NvidiaGpu, name, uuid, address, architecture, compute_mode, mig, mig_instances, ecc_errors,
       remap_pending, remap_failed, recovery_action, busy_percent, used_bytes, nvlinks, nvlinks_up,
       virtual_gpu)
STORED_WITH(Attempt, NvidiaStart, api_version, gpus)
STORED(Platform, name, version, devices, device_versions)
STORED_WITH(Attempt, Listing, driver, beside, platforms)
STORED(ListedDevice, name, is_cpu)
STORED_WITH(Attempt, VulkanListing, devices)
STORED(VulkanLayer, name, manifest, variable, value, alone)
STORED(VulkanFacts, loader, drivers, layers, invalid_layer_manifests, ordinary, unmasked,
       without_layers)
STORED(ProcessShare, pid, busy)
STORED(CardUse, node, busy, holders, mps_clients, shares)
STORED(Affinity, after_openmp, widest)
STORED(DisplayAdapter, address, name, provider, driver_version, setup_file, problem, has_vulkan)
STORED(WindowsFacts, adapters, toolkits, cpp_runtime, watchdog_s, power_saving_programs,
       has_frameview, commit_limit_bytes, commit_free_bytes)
STORED(Machine, host, variables, pci, nodes, libraries, nvidia, cuda, cuda_unversioned,
       cuda_unmasked, nvml, unwritable_jit_cache, loader, icds, system_icds, opencl_sdks, listings,
       kfd_nodes, intel_runtime_version, kernel_log, vulkan, affinity, windows)
STORED(VersionGap, file, library, needed, newest)
STORED(GpuCode, file, from_toolkit, in_root, machine_code, ptx, ptx_version, bytes, amd_targets)
STORED(MissingSymbol, file, symbol, library, other_copy)
STORED(Distribution, name, version, intact, gone)
STORED(Requirement, name, its_extras, versions, extra, by)
STORED(Disagreement, name, version, other, other_version, wanted)
STORED(Package, prefix, python, site, installer, owners, parts, damaged_wheels, requirements,
       disagreements, loads_wheels, host, absent_file, system, searches_path)
STORED(Program, name, path, asked, framework, cpu_only, compiles_kernels, cuda_version,
       cudnn_built_with, cudnn_found, libraries, gaps, code, loader, unreadable, kind, incidental,
       built_for, backend, missing_symbols, lacking, vulkan_drivers, package, maybe_unused)
STORED(DeviceClaims, driver, driver_version, name, type, hardware_id, pci_address, architecture,
       unsupported, memory_bytes, max_buffer_bytes, local_memory_bytes, compute_units,
       max_group_size, vector_width, uses_host_memory, vendor_id, clock_khz, has_f64,
       memory_bytes_per_s, max_loop_steps, watchdog_ms)
STORED_WITH(DeviceClaims, Device, backend, driver_key, id, handle, id_is_stable)
STORED(Driver, key, name, outcome, detail, devices)
STORED(Backend, name, plugin_path, state, detail, drivers)
STORED(Case, workload, shape, precision)
template <typename Value, typename Visit>
void members(const Round* /*type*/, Value& value, Visit&& visit) {
  MEMBERS(rates)
  visit("control_rates", value.reference_rates);
}
STORED(Result, what, implementation, unit, outcome, detail, given_up, rounds, error, telemetry)
STORED(PlacementSignals, cpu_share, slowdown, gflops, host_gflops, host_cpus, cpu_available,
       cpu_wanted, gflops_per_cpu, cpu_time_kept)
STORED(Sample, repeats, wall_s, device_s)
STORED(TimerCheck, compared, implausible, example)
STORED(DeviceRun, device, placeholder, verified, signals, runs_on, timer, results,
       free_bytes_at_start, checked_launches)
STORED(ReferenceRun, outcome, detail, threads, rates, cpu_shares)
STORED(RememberedCard, vendor_id, device_id, model, backend, restrictions)
STORED(Scope, asked_backends, devices_filtered, skipped_plugin_folders)
template <typename Value, typename Visit>
void members(const Facts* /*type*/, Value& value, Visit&& visit) {
  visit("timestamp", value.header.timestamp);
  MEMBERS(scope, machine, programs, inventory, earlier_cards)
}
template <typename Value, typename Visit>
void members(const Measurements* /*type*/, Value& value, Visit&& visit) {
  MEMBERS(suite, rounds, rounds_done, duration_s, devices)
  visit("control", value.reference);
}

template <typename Value>
concept Optional = requires(Value value) {
  value.has_value();
};
template <typename Value>
concept List = !std::is_same_v<Value, std::string> && requires(Value value) {
  value.front();
};

template <typename Value>
void store(RawJson& json, const Value& value, const Cleaner* clean) {
  if constexpr (std::is_same_v<Value, std::string>) {
    json = clean == nullptr ? value : (*clean)(value);
  } else if constexpr (std::is_same_v<Value, Properties>) {
    json = RawJson::object();
    for (const auto& [name, text] : value)
      store(json[clean == nullptr ? name : (*clean)(name)], text, clean);
  } else if constexpr (std::is_arithmetic_v<Value>) {
    json = value;
  } else if constexpr (std::is_enum_v<Value>) {
    json = name_of(value);
  } else if constexpr (Optional<Value>) {
    if (value) store(json, *value, clean);
  } else if constexpr (List<Value>) {
    json = RawJson::array();
    for (const auto& element : value) store(json.emplace_back(), element, clean);
  } else {
    members(&value, value,
            [&](const char* name, const auto& member) { store(json[name], member, clean); });
  }
}

void require_stored(bool holds, const char* name) {
  if (!holds) throw UsageError(std::string("the value of \"") + name + "\" is not valid");
}

template <typename Number>
bool fits(const RawJson& json) {
  if (std::is_same_v<Number, bool>) return json.is_boolean();
  if (!(std::is_integral_v<Number> ? json.is_number_integer() : json.is_number())) return false;
  const double number = json.get<double>();
  return number >= static_cast<double>(std::numeric_limits<Number>::lowest()) &&
         number <= static_cast<double>(std::numeric_limits<Number>::max());
}

template <typename Value>
void load(const RawJson& json, const char* name, Value& value) {
  if constexpr (std::is_arithmetic_v<Value>) {
    require_stored(fits<Value>(json), name);
    json.get_to(value);
  } else if constexpr (std::is_same_v<Value, std::string>) {
    require_stored(json.is_string(), name);
    json.get_to(value);
  } else if constexpr (std::is_same_v<Value, Properties>) {
    require_stored(json.is_object(), name);
    for (const auto& entry : json.items()) load(entry.value(), name, value[entry.key()]);
  } else if constexpr (std::is_enum_v<Value>) {
    std::string text;
    load(json, name, text);
    const auto named = enum_named<Value>(text);
    require_stored(named.has_value(), name);
    value = *named;
  } else if constexpr (Optional<Value>) {
    if (!json.is_null()) load(json, name, value.emplace());
  } else if constexpr (List<Value>) {
    require_stored(json.is_array() && json.size() <= max_list_entries, name);
    for (const RawJson& element : json) load(element, name, value.emplace_back());
  } else {
    require_stored(json.is_object(), name);
    members(&value, value, [&](const char* key, auto& member) {
      if (const auto found = json.find(key); found != json.end()) load(*found, key, member);
    });
  }
}

// Checks what the statistics take for granted, and sums up each round.
void complete_measurements(Measurements& run, const Inventory& inventory) {
  require_stored(std::max(run.devices.size(), devices_of(inventory).size()) <= max_saved_devices,
                 "devices");
  for (DeviceRun& device : run.devices) {
    for (Result& result : device.results) {
      for (Round& round : result.rounds) {
        require_stored(!round.rates.empty() && std::ranges::min(round.rates) > 0, "rates");
        require_stored(
            std::ranges::all_of(round.reference_rates, [](double rate) { return rate > 0; }),
            "control_rates");
        round = round_of(round.rates, round.reference_rates);
      }
    }
  }
}

}  // namespace

template <typename Value>
RawJson to_stored(const Value& value) {
  RawJson json;
  store(json, value, nullptr);
  return json;
}

template <typename Value>
Value from_stored(const RawJson& json) {
  Value value;
  load(json, "reply", value);
  return value;
}

#define EXCHANGED(Type)                    \
  template RawJson to_stored(const Type&); \
  template Type from_stored(const RawJson&);
EXCHANGED(Affinity)
EXCHANGED(std::vector<CardUse>)
EXCHANGED(Case)
EXCHANGED(DeviceClaims)
EXCHANGED(std::vector<DeviceClaims>)
EXCHANGED(std::optional<std::vector<KernelEvent>>)
EXCHANGED(FailureCode)
EXCHANGED(Listing)
EXCHANGED(std::vector<Node>)
EXCHANGED(NvidiaStart)
EXCHANGED(VulkanListing)

std::string saved_facts_text(const Facts& facts, const Measurements& measured,
                             const Cleaner& clean) {
  RawJson json;
  store(json, facts, &clean);
  store(json, measured, &clean);
  json["format"] = facts_format;
  json["format_version"] = facts_format_version;
  json["tool_version"] = FLOPCHECK_VERSION;
  return json.dump(1, ' ', false, RawJson::error_handler_t::replace) + "\n";
}

Observations parse_saved_facts(std::string_view text) {
  RawJson json;
  try {
    json = RawJson::parse(text);
  } catch (const RawJson::parse_error& error) {
    throw UsageError(error.byte > text.size() && !text.empty()
                         ? "it is cut off"
                         : "it is not JSON, from byte " + std::to_string(error.byte) + " on");
  } catch (const RawJson::out_of_range&) {
    throw UsageError("it holds a number that is too large");
  }
  if (!json.is_object() || json["format"] != facts_format || !json.contains("machine")) {
    throw UsageError("it was not written by `flopcheck doctor --save`");
  }
  int version = 0;
  load(json["format_version"], "format_version", version);
  if (version != facts_format_version) {
    throw UsageError("its format version is " + std::to_string(version) +
                     ", and this flopcheck reads version " + std::to_string(facts_format_version));
  }
  Observations saved;
  load(json, "", saved.facts);
  load(json, "", saved.measured);
  complete_measurements(saved.measured, saved.facts.inventory);
  return saved;
}

}  // namespace flopcheck
