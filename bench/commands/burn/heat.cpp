#include "bench/commands/burn/heat.hpp"

#include <fmt/format.h>

#include "bench/results/run.hpp"

namespace flopcheck {
namespace {

std::string margin_text(double margin_c) {
  return fmt::format("{:g} C more than its highest working temperature", -margin_c);
}

}  // namespace

std::string at_temperature_limit(const Properties& state) {
  if (state.contains("too_hot")) return state.at("too_hot");
  const double now_c = reading(state, "temperature_c");
  const double limit_c = reading(state, "temperature_limit_c");
  if (limit_c > 0 && now_c >= limit_c)
    return fmt::format("{:g} C, with a limit of {:g} C", now_c, limit_c);
  const double margin_c = reading(state, "temperature_margin_c");
  const double least_margin_c = reading(state, "slowdown_margin_c");
  return least_margin_c < 0 && margin_c <= least_margin_c ? margin_text(margin_c) : "";
}

// NVIDIA's DCGM allows the limit itself, at which the driver holds a card.
std::string over_working_temperature(const Properties& state) {
  if (state.contains("at_working_limit")) return state.at("at_working_limit");
  for (const std::string part : {"", "memory_"}) {
    const double now_c = reading(state, part + "temperature_c");
    const double limit_c = reading(state, part + "working_limit_c");
    if (limit_c > 0 && now_c > limit_c)
      return fmt::format("{:g} C for its {}, with a limit of {:g} C", now_c,
                         part.empty() ? "chip" : "memory", limit_c);
  }
  const double margin_c = reading(state, "temperature_margin_c");
  return margin_c < 0 ? margin_text(margin_c) : "";
}

}  // namespace flopcheck
