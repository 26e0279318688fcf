#include "bench/workloads/workload.hpp"

#include <fmt/format.h>

#include "bench/base/errors.hpp"
#include "bench/workloads/traits.hpp"

namespace flopcheck {

#include "workload_folders.inc"

namespace {

// Null for a plugin's check, and for a workload that only another release has.
const Workload* find_workload(std::string_view name) {
  const auto found = std::ranges::find(all_workloads(), name, &Workload::name);
  return found == all_workloads().end() ? nullptr : &*found;
}

Precision precision_named(const std::string& text) {
  const bool has_long_name = contains(Strings{"fp16", "fp32", "fp64"}, text);
  return enum_named<Precision>(has_long_name ? "f" + text.substr(2) : text)
      .value_or(Precision::none);
}

// Past 2^63 the count no longer fits the integers that dashboards store.
constexpr double max_operations = 0x1p63;

// Unlike split(), keeps empty pieces: "4xx4" is a mistake to report.
Strings fields(std::string_view text, char separator) {
  Strings pieces(1);
  for (const char letter : text) {
    if (letter == separator) {
      pieces.emplace_back();
    } else {
      pieces.back() += letter;
    }
  }
  return pieces;
}

[[noreturn]] void refuse(std::string_view text, const std::string& cause) {
  Strings forms;
  for (const Workload& workload : all_workloads()) {
    forms.push_back(fmt::format("{}:{}", workload.name, workload.legend));
  }
  throw UsageError(
      fmt::format("bad case '{}': {}. A case is one of {}, with sizes from 1 to {}, and may end in "
                  "a precision, such as :bf16",
                  text, cause, join(forms, ", "), max_dimension));
}

int64_t parse_size(std::string_view text, const std::string& size) {
  const std::string digits = size.starts_with('-') ? size.substr(1) : size;
  if (digits.empty() || digits.find_first_not_of("0123456789") != std::string::npos) {
    refuse(text, fmt::format("'{}' is not a whole number", size));
  }
  if (digits != size) refuse(text, fmt::format("the size {} is negative", size));
  const int64_t value = parse_count(size).value_or(max_dimension + 1);
  if (value == 0) refuse(text, "a size is zero");
  if (value > max_dimension) refuse(text, fmt::format("the size {} is too large", size));
  return value;
}

Precision parse_precision(std::string_view text, const std::string& name,
                          const Workload& workload) {
  const Precision precision = precision_named(name);
  if (contains(workload.precisions, precision)) return precision;
  Strings names;
  for (const Precision one : workload.precisions) names.push_back(name_of(one));
  throw UsageError(fmt::format("bad case '{}': {}. {} takes {}", text,
                               precision == Precision::none
                                   ? "unknown precision '" + name + "'"
                                   : fmt::format("{} has no {}", workload.name, name),
                               workload.name, join(names, ", ")));
}

}  // namespace

std::span<const Workload> all_workloads() {
  static const std::vector<Workload> workloads = [] {
    std::vector<Workload> all;
    for (const auto folder : workload_folders) append(all, folder());
    std::ranges::stable_sort(all, {}, [](const Workload& one) { return one.reference == nullptr; });
    return all;
  }();
  return workloads;
}

const Workload& workload_of(const Case& what) {
  const Workload* workload = find_workload(what.workload);
  if (workload == nullptr) refuse(case_text(what), "unknown workload '" + what.workload + "'");
  return *workload;
}

bool is_probe(const Case& what) {
  const Workload* workload = find_workload(what.workload);
  return workload != nullptr && workload->reference == nullptr;
}

Unit unit_of(const Case& what) {
  const Workload* workload = find_workload(what.workload);
  return workload == nullptr ? Unit::gflops : workload->unit;
}

double rate_of(const Case& what, const Demand& demand, double launch_s) {
  const Unit unit = unit_of(what);
  if (unit == Unit::microseconds) return launch_s * 1e6;
  return (unit == Unit::gigabytes_per_s ? demand.bytes : demand.operations) / launch_s * 1e-9;
}

double load_of(const Case& what) {
  if (what.shape.empty() || unit_of(what) != Unit::gflops) return 0;
  double load = is_probe(what) ? 0x1p20 : 1;
  for (const int64_t size : what.shape) load *= static_cast<double>(size);
  return load;
}

Case parse_case(std::string_view text) {
  Strings parts = fields(lower_case(text), ':');
  const Workload* workload = find_workload(parts[0]);
  const bool lacks_size =
      parts.size() == 1 ||
      (parts.size() == 2 && parts[1].find_first_of("abcdefghijklmnopqrstuvwxyz") == 0);
  if (workload != nullptr && workload->default_size > 0 && lacks_size)
    parts.insert(parts.begin() + 1, std::to_string(workload->default_size));
  if (parts.size() < 2) refuse(text, "it has no shape");
  if (parts.size() > 3) refuse(text, "it has too many colons");
  if (workload == nullptr) refuse(text, "unknown workload '" + parts[0] + "'");

  Case what{parts[0], {}};
  const Strings sizes = fields(parts[1], 'x');
  const size_t needed = fields(workload->legend, 'x').size();
  if (sizes.size() != needed) refuse(text, "it needs " + counted(needed, "size"));
  for (const std::string& size : sizes) what.shape.push_back(parse_size(text, size));
  what.precision =
      parts.size() == 3 ? parse_precision(text, parts[2], *workload) : workload->precisions.front();
  if (operation_count(what) >= max_operations) refuse(text, "its operation count overflows 2^63");
  return what;
}

bool is_known_case(const Case& what) {
  try {
    return parse_case(case_text(what)) == what;
  } catch (const UsageError&) {
    return false;
  }
}

}  // namespace flopcheck
