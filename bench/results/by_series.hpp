// A map for one device's series. A file's run may have 100,000 rows, which is too many to search.
#pragma once

#include <map>
#include <tuple>

#include "bench/results/run.hpp"

namespace flopcheck {

template <typename Value>
using BySeries =
    std::map<std::tuple<std::string, Shape, Precision, std::string>, Value, std::less<>>;

// Of anything that has a case and an implementation. It copies nothing.
template <typename Row>
auto series_key(const Row& row) {
  return std::tie(row.what.workload, row.what.shape, row.what.precision, row.implementation);
}

inline BySeries<const Result*> results_by_series(const DeviceRun& device) {
  BySeries<const Result*> results;
  for (const Result& result : device.results) results.emplace(series_key(result), &result);
  return results;
}

}  // namespace flopcheck
