#include "bench/model/comparison.hpp"

#include <map>

namespace flopcheck {

std::string tally_text(const Comparison& comparison) {
  std::map<Change, size_t> counts;
  for (const SeriesChange& series : comparison.series) ++counts[series.change];
  Strings parts;
  for (const auto& [change, count] : counts) {
    parts.push_back(std::to_string(count) + " " + std::string(change_name(change)));
  }
  return parts.empty() ? "no series" : join(parts, ", ");
}

}  // namespace flopcheck
