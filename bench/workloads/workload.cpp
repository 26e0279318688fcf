#include "bench/workloads/workload.hpp"

#include <fmt/format.h>

#include <array>

#include "bench/base/errors.hpp"
#include "bench/workloads/gemm/gemm.hpp"
#include "bench/workloads/lstm/lstm.hpp"
#include "bench/workloads/probes/probes.hpp"

namespace flopcheck {
namespace {

// A probe takes the schedule that a large product would.
Product large_product(const Shape& /*shape*/) {
  return {4096, 4096, 4096};
}

constexpr Demand one_mib{0, 0x1p20};

constexpr std::array<Workload, 7> workloads = {{
    {"gemm", "MxNxK", gemm::product, gemm::portable_plan, gemm::library_plan, gemm::reference, 2},
    {"lstm", "BxIxH", lstm::product, lstm::portable_plan, lstm::library_plan, lstm::reference, 3},
    {"fma",
     "N",
     large_product,
     probes::fma_plan,
     probes::fma_library_plan,
     nullptr,
     0,
     {0x1p21, 0},
     1024},
    {"memory", "MIB", large_product, probes::memory_plan, nullptr, nullptr, 0, one_mib, 128},
    {"upload", "MIB", large_product, probes::upload_plan, nullptr, nullptr, 0, one_mib, 16},
    {"download", "MIB", large_product, probes::download_plan, nullptr, nullptr, 0, one_mib, 16},
    {"launch", "GROUPS", large_product, probes::launch_plan, nullptr, nullptr, 0, {}, 1},
}};

Precision precision_named(const std::string& text) {
  return enum_named<Precision>(text).value_or(Precision::none);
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
  for (const Workload& workload : workloads) {
    forms.push_back(fmt::format("{}:{}", workload.name, workload.legend));
  }
  constexpr auto precisions = names_of(Precision::none);
  throw UsageError(fmt::format(
      "bad case '{}': {}. A case is one of {}, with sizes from 1 to {}, and may end in one of :{}",
      text, cause, join(forms, ", "), max_dimension,
      join({precisions.begin() + 1, precisions.end()}, ", :")));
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

}  // namespace

std::span<const Workload> all_workloads() {
  return workloads;
}

const Workload& workload_of(const Case& what) {
  const auto* found = std::ranges::find(workloads, what.workload, &Workload::name);
  if (found == workloads.end()) refuse(case_text(what), "unknown workload '" + what.workload + "'");
  return *found;
}

Demand demand_of(const Case& what) {
  const Workload& workload = workload_of(what);
  if (is_probe(what)) {
    const auto size = static_cast<double>(what.shape.at(0));
    return {size * workload.unit_demand.operations, size * workload.unit_demand.bytes};
  }
  const auto [rows, cols, depth] = workload.product(what.shape);
  Demand demand{2 * static_cast<double>(rows) * static_cast<double>(cols) *
                static_cast<double>(depth)};
  const Plan plan = workload.library_plan(what, {});
  for (const BufferPlan& buffer : plan.buffers)
    demand.bytes += static_cast<double>(buffer.elements * plan.real_bytes);
  return demand;
}

Case parse_case(std::string_view text) {
  Strings parts = fields(lower_case(text), ':');
  const auto* workload = std::ranges::find(workloads, parts[0], &Workload::name);
  const bool lacks_size = parts.size() == 1 || precision_named(parts[1]) != Precision::none;
  if (workload != workloads.end() && workload->default_size > 0 && lacks_size)
    parts.insert(parts.begin() + 1, std::to_string(workload->default_size));
  if (parts.size() < 2) refuse(text, "it has no shape");
  if (parts.size() > 3) refuse(text, "it has too many colons");
  if (workload == workloads.end()) refuse(text, "unknown workload '" + parts[0] + "'");

  Case what{parts[0], {}};
  const Strings sizes = fields(parts[1], 'x');
  const size_t needed = fields(workload->legend, 'x').size();
  if (sizes.size() != needed) refuse(text, "it needs " + counted(needed, "size"));
  for (const std::string& size : sizes) what.shape.push_back(parse_size(text, size));
  if (parts.size() == 3) what.precision = precision_named(parts[2]);
  if (what.precision == Precision::none) refuse(text, "unknown precision '" + parts[2] + "'");
  if (what.precision != Precision::f32 && operation_count(what) == 0)
    refuse(text, what.workload + " does no arithmetic, and so has no other precision than f32");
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
