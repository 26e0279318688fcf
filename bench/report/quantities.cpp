#include "bench/report/quantities.hpp"

#include <fmt/format.h>

namespace flopcheck {

Scale scale_for(double value, Unit unit) {
  if (unit == Unit::microseconds && value > 0 && value < 1) return {1e-3, "ns"};
  if (value < 1e3 || unit == Unit::gigabytes_per_s) return {1, name_of(unit)};
  if (unit == Unit::gflops) return {1e3, "TFLOP/s"};
  return value < 1e6 ? Scale{1e3, "ms"} : Scale{1e6, "s"};
}

std::string launch_time_text(double rate, Unit unit, const Demand& demand) {
  if (unit == Unit::microseconds) return quantity_text(rate, unit);
  const double work = unit == Unit::gflops ? demand.operations : demand.bytes;
  return work > 0 ? quantity_text(work / rate / 1e3, Unit::microseconds) : "";
}

std::string times_text(double ratio) {
  return ratio < 0.01 ? "<0.01x" : fmt::format("{:.{}f}x", ratio, ratio < 10 ? 2 : 0);
}

}  // namespace flopcheck
