// The rows of a results file, however a spreadsheet or a person has saved it.
#pragma once

#include <array>
#include <memory>
#include <optional>
#include <streambuf>
#include <string>

#include "bench/model/csv_text.hpp"
#include "bench/model/results/decoding.hpp"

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

enum class Record { result, finding, run };

// What the numbers under one header show about their spelling. It grows as they are read.
struct NumberStyle {
  char delimiter = ',';
  bool seen_decimal_point = false;
  bool seen_decimal_comma = false;
};

// A row that outlives its reader's buffer.
class KeptRow {
 public:
  Record record = Record::result;
  size_t line = 0;
  std::shared_ptr<const NumberStyle> style;

  // Trimmed and unescaped, as valid UTF-8. Empty if the file has no such column.
  std::string text(Column column) const;

 private:
  friend class RowReader;
  std::string bytes_;
  std::array<uint32_t, column_count + 1> starts_{};
  uint64_t doubled_quotes_ = 0;  // By column.
};

// Every row is checked, whether or not it is kept. Throws a UsageError with the file, line and
// cause.
class RowReader {
 public:
  RowReader(std::streambuf& input, const std::string& name);

  bool next();

  // Trimmed, and otherwise as in the file. Valid until the next row.
  std::string_view view(Column column) const;
  KeptRow keep() const;
  // Later rows no longer add to the style of those kept so far, so other threads may read these.
  void settle_style() { style_ = std::make_shared<NumberStyle>(*style_); }
  // In seconds since 1970; 0 if the file does not say.
  int64_t time() const;

  [[noreturn]] void refuse(const std::string& cause) const { reader_.refuse(cause); }

 private:
  bool take_header();
  bool is_header() const;
  void check_row();
  void check_number(Column column, bool needed);

  DecodingBuffer decoded_;
  CsvReader reader_;
  std::string name_;
  size_t width_ = 0;  // Of the header; 0 before it.
  std::array<std::optional<size_t>, column_count> places_;
  std::shared_ptr<NumberStyle> style_;
  Record record_ = Record::result;
};

std::string_view column_name(Column column);

}  // namespace flopcheck
