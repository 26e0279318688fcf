#include "bench/commands/arguments.hpp"

#include <fmt/format.h>

#include "bench/base/errors.hpp"
#include "bench/base/names.hpp"
#include "bench/os/system.hpp"

namespace flopcheck {
namespace {

// A week, which also keeps every sum of times far from overflow.
constexpr double max_seconds = 604800;

}  // namespace

Strings Arguments::names(const std::string& name) const {
  Strings lower;
  for (const std::string& value : list(name)) lower.push_back(lower_case(value));
  return lower;
}

std::optional<double> Arguments::seconds(const std::string& name) const {
  if (!has(name)) return std::nullopt;
  const auto value = parse_number(text(name));
  if (value > 0 && value <= max_seconds) return value;
  throw UsageError(fmt::format("bad {} '{}'; it takes seconds, above 0 and up to {}", name,
                               text(name), max_seconds));
}

std::optional<Shell> shell_named(const std::string& name) {
  return name.empty() ? usual_shell(this_system) : enum_named<Shell>(lower_case(name));
}

}  // namespace flopcheck
