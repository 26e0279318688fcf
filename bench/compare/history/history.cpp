#include "bench/compare/history/history.hpp"

#include <fmt/format.h>

namespace flopcheck {

std::string cases_text(const HistoryStep& step) {
  Strings names;
  for (const SeriesStep& series : step.series)
    names.push_back(series_name(series.what, series.implementation));
  return some_of(names, 3);
}

std::string changes_text(const HistoryStep& step) {
  Strings parts;
  for (const auto& [what, before, after] : step.changes)
    parts.push_back(join({what, before, "->", after}, " "));
  return parts.empty() ? "no recorded change" : join(parts, "; ");
}

std::string step_text(const HistoryStep& step) {
  return name_of(step.kind) + (step.ratio ? fmt::format(" {:.2f}x", *step.ratio) : "");
}

}  // namespace flopcheck
