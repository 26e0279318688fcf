// What the readers and --append agree on: which lines are headers and notes, and which column a
// heading means.
#pragma once

#include <optional>

#include "bench/results/csv/csv_text.hpp"

namespace flopcheck {

// The columns that are read. Any other is ignored.
#define FLOPCHECK_READ_COLUMNS(X) \
  X(format_version)               \
  X(tool_version)                 \
  X(record)                       \
  X(run_id)                       \
  X(timestamp)                    \
  X(host)                         \
  X(label)                        \
  X(rated_share)                  \
  X(backend)                      \
  X(driver)                       \
  X(driver_version)               \
  X(hardware_id)                  \
  X(device_id)                    \
  X(device_name)                  \
  X(device_type)                  \
  X(runs_on)                      \
  X(workload)                     \
  X(shape)                        \
  X(precision)                    \
  X(implementation)               \
  X(schedule)                     \
  X(kernel_rev)                   \
  X(status)                       \
  X(value)                        \
  X(unit)                         \
  X(low)                          \
  X(high)                         \
  X(error)                        \
  X(findings) X(severity) X(detail) X(suite) X(id_stable) X(pci_address) X(exit_code) X(extra)

#define FLOPCHECK_ENUMERATOR(name) name,
enum class Column { FLOPCHECK_READ_COLUMNS(FLOPCHECK_ENUMERATOR) count };
#undef FLOPCHECK_ENUMERATOR

inline constexpr size_t column_count = static_cast<size_t>(Column::count);

inline constexpr size_t max_title_lines = 50;

std::string_view column_name(Column column);

// The same for "Device ID", "device-id" and "deviceId".
std::string column_key(std::string_view heading);
// As a Column's number; nothing for a column that is not read.
std::optional<size_t> column_called(std::string_view heading);

// If the present record is a header under some delimiter, the reader keeps that delimiter.
bool split_as_header(CsvReader& reader);
// A comment, or a mark that a spreadsheet or an editor has left.
bool is_note(const CsvReader& reader);

}  // namespace flopcheck
