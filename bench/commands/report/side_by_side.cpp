#include "bench/commands/report/page.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <map>

#include "bench/commands/report/plot.hpp"
#include "bench/report/layout.hpp"

namespace flopcheck {
namespace {

constexpr int line_px = 32;
constexpr size_t max_cases_drawn = 40;
constexpr size_t max_name_width = 48;
// Classes of style.css. They differ in shape as well as in colour.
constexpr std::array contender_styles = {"one",  "two ring", "three", "four ring",
                                         "five", "one ring", "two",   "three ring",
                                         "four", "five ring"};

struct Entrant {
  std::string name;
  std::map<std::string, double> rates;  // By case.
};

// `cases` gets those that any of them measured, in the run's order.
std::vector<Entrant> entrants_of(const StoredRun& run, Strings& cases) {
  std::vector<Entrant> entrants;
  for (const DeviceRun& device : run.measured.devices) {
    std::map<std::string, size_t> places;
    for (const Result& result : device.results) {
      const auto estimate = estimate_of(result);
      if (!estimate || result.unit != Unit::gflops || is_probe(result.what)) continue;
      const std::string what = case_text(result.what);
      if (cases.size() < max_cases_drawn) add_once(cases, what);
      if (!contains(cases, what)) continue;
      const auto [place, is_new] = places.try_emplace(result.implementation, entrants.size());
      const std::string by =
          result.implementation == portable ? device.device.driver : result.implementation;
      if (is_new)
        entrants.push_back({trim(device.device.handle + " " + by) + ": " + device.device.name});
      entrants[place->second].rates[what] = estimate->value;
    }
  }
  return entrants;
}

}  // namespace

std::string side_by_side_chart(const StoredRun& run) {
  Strings cases;
  std::vector<Entrant> entrants = entrants_of(run, cases);
  const size_t all = entrants.size();
  if (all < 2) return "";
  entrants.resize(std::min(all, contender_styles.size()));
  Numbers rates;
  for (const Entrant& entrant : entrants) {
    for (const auto& entry : entrant.rates) rates.push_back(entry.second);
  }
  // The legend takes the first rows, two entries to a row's height.
  const size_t legend_rows = (entrants.size() + 1) / 2 + 1;
  const size_t rows = legend_rows + cases.size();
  Plot plot(logarithmic_axis("GFLOP/s", std::ranges::min(rates), std::ranges::max(rates)),
            row_axis(rows), line_px * static_cast<int>(rows));
  const Axis& x = plot.x();
  for (size_t index = 0; index < cases.size(); ++index) {
    const auto row = static_cast<double>(legend_rows + index);
    plot.text({x.low, row + 0.45}, clip(cases[index], max_name_width));
    plot.line({x.low, row + 0.75}, {x.high, row + 0.75}, "grid");
    for (size_t place = 0; place < entrants.size(); ++place) {
      const auto rate = entrants[place].rates.find(cases[index]);
      if (rate == entrants[place].rates.end()) continue;
      plot.dot({rate->second, row + 0.75}, contender_styles.at(place),
               clip(entrants[place].name, max_name_width) + ", " + number_text(rate->second) +
                   " GFLOP/s");
    }
  }
  for (size_t place = 0; place < entrants.size(); ++place) {
    const double row = 0.3 + 0.55 * static_cast<double>(place);
    plot.dot({x.low, row}, contender_styles.at(place), "");
    plot.text({x.low * std::pow(x.high / x.low, 0.03), row + 0.14},
              clip(entrants[place].name, max_name_width));
  }
  return plot.figure("All devices", all > entrants.size()
                                        ? "The first " + std::to_string(entrants.size()) + " of " +
                                              std::to_string(all)
                                        : "");
}

}  // namespace flopcheck
