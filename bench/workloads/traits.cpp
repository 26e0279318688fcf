#include "bench/workloads/traits.hpp"
#include <map>

namespace flopcheck {
namespace {

const std::map<std::string, Unit> probe_units = {{"fma", Unit::gflops},
                                                 {"memory", Unit::gigabytes_per_s},
                                                 {"upload", Unit::gigabytes_per_s},
                                                 {"download", Unit::gigabytes_per_s},
                                                 {"launch", Unit::microseconds}};

}  // namespace

bool is_probe(const Case& what) {
  return probe_units.contains(what.workload);
}

Unit unit_of(const Case& what) {
  return is_probe(what) ? probe_units.at(what.workload) : Unit::gflops;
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

}  // namespace flopcheck
