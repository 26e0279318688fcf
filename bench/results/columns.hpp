// The columns of a results file, in their order, for the writer, the reader and schema.json.
#pragma once

#include <array>
#include <string_view>

namespace flopcheck {

// Each has its name, its type in the schema, and its ColumnUse. A "_" ends a name that C++
// reserves.
// clang-format off
#define FLOPCHECK_COLUMNS(X) \
  X(format_version, integer, read) X(tool_version, string, read) X(record, string, needed) \
  X(run_id, string, needed) X(timestamp, datetime, read) X(host, string, needed) \
  X(label, string, read) X(backend, string, read) X(driver, string, read) \
  X(driver_version, string, read) X(hardware_id, string, read) X(device_id, string, needed) \
  X(device_name, string, read) X(device_type, string, read) X(runs_on, string, read) \
  X(workload, string, needed) X(shape, string, needed) X(precision, string, read) \
  X(implementation, string, read) X(schedule, string, read) X(kernel_rev, string, read) \
  X(status, string, needed) X(value, number, needed) X(unit, string, read) X(low, number, read) \
  X(high, number, read) X(error, number, read) X(findings, string, read) \
  X(severity, string, read) X(detail, string, read) X(suite, string, read) \
  X(id_stable, string, read) X(pci_address, string, read) X(exit_code, integer, read) \
  X(clock_mhz, number, telemetry) X(power_w, number, telemetry) \
  X(temperature_c, number, telemetry) X(throttle_reasons, string, telemetry) \
  X(pcie_generation, integer, telemetry) X(pcie_width, integer, telemetry) \
  X(ecc_errors, integer, telemetry) X(other_processes, integer, telemetry) \
  X(gflops_per_w, number, written) X(roofline_share, number, written) \
  X(roofline_bound, string, written) X(extra, object, read) X(rated_value, number, written) \
  X(rated_share, number, read) X(case_, string, written) X(claim_present, string, written) \
  X(claim_right, string, written) X(claim_on_device, string, written) \
  X(claim_full_speed, string, written) X(claim_as_before, string, written)
// clang-format on

enum class ColumnUse {
  needed,  // A file without it is refused.
  read,
  written,    // For other programs. The reader ignores it.
  telemetry,  // Also only written. Holds the row's telemetry of the same name.
};

struct ColumnInfo {
  std::string_view name, type;
  ColumnUse use;
};

#define ENUMERATOR(name, type, use) name,
enum class Column { FLOPCHECK_COLUMNS(ENUMERATOR) };
#undef ENUMERATOR

#define ENTRY(name, type, use) \
  ColumnInfo{{#name, std::string_view(#name).find_last_not_of('_') + 1}, #type, ColumnUse::use},
inline constexpr std::array all_columns = {FLOPCHECK_COLUMNS(ENTRY)};
#undef ENTRY

constexpr std::string_view column_name(Column column) {
  return all_columns.at(static_cast<size_t>(column)).name;
}

}  // namespace flopcheck
