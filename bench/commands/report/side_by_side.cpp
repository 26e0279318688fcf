#include "bench/commands/report/page.hpp"

#include <fmt/format.h>

#include <cmath>

#include "bench/commands/report/plot.hpp"
#include "bench/report/layout.hpp"

namespace flopcheck {
namespace {

constexpr size_t max_cases_drawn = 40;
constexpr size_t max_name_width = 48;
// Classes of style.css. They differ in shape as well as in colour.
constexpr std::array entry_styles = {"one", "two ring",   "three", "four ring", "five", "one ring",
                                     "two", "three ring", "four",  "five ring"};

struct ChartEntry {
  std::string name;
  std::map<std::string, double> rates;  // By case.
};

// `cases` gets those that any of them measured, in the run's order.
std::vector<ChartEntry> chart_entries(const StoredRun& run, Strings& cases) {
  std::vector<ChartEntry> entries;
  for (const DeviceRun& device : run.measured.devices) {
    std::map<std::string, size_t> places;
    for (const Result& result : device.results) {
      const auto estimate = estimate_of(result);
      if (!estimate || result.unit != Unit::gflops || is_probe(result.what)) continue;
      const std::string what = case_text(result.what);
      if (cases.size() < max_cases_drawn) add_once(cases, what);
      if (!contains(cases, what)) continue;
      const auto [place, is_new] = places.try_emplace(result.implementation, entries.size());
      const std::string by =
          result.implementation == portable ? device.device.driver : result.implementation;
      if (is_new)
        entries.push_back({trim(device.device.handle + " " + by) + ": " + device.device.name});
      entries[place->second].rates[what] = estimate->value;
    }
  }
  return entries;
}

}  // namespace

std::string side_by_side_chart(const StoredRun& run) {
  Strings cases;
  std::vector<ChartEntry> entries = chart_entries(run, cases);
  const size_t all = entries.size();
  if (all < 2) return "";
  entries.resize(std::min(all, entry_styles.size()));
  Numbers rates;
  for (const ChartEntry& one : entries) {
    for (const auto& entry : one.rates) rates.push_back(entry.second);
  }
  // The legend takes the first rows, two entries to a row's height.
  const size_t legend_rows = (entries.size() + 1) / 2 + 1;
  const size_t rows = legend_rows + cases.size();
  Plot plot(logarithmic_axis("GFLOP/s", std::ranges::min(rates), std::ranges::max(rates)), rows);
  const Axis& x = plot.x();
  for (size_t index = 0; index < cases.size(); ++index) {
    const auto row = static_cast<double>(legend_rows + index);
    plot.text({x.low, row + 0.45}, clip(cases[index], max_name_width));
    plot.line({x.low, row + 0.75}, {x.high, row + 0.75}, "grid");
    for (size_t place = 0; place < entries.size(); ++place) {
      const auto rate = entries[place].rates.find(cases[index]);
      if (rate == entries[place].rates.end()) continue;
      plot.dot({rate->second, row + 0.75}, entry_styles.at(place),
               clip(entries[place].name, max_name_width) + ", " + number_text(rate->second) +
                   " GFLOP/s");
    }
  }
  for (size_t place = 0; place < entries.size(); ++place) {
    const double row = 0.3 + 0.55 * static_cast<double>(place);
    plot.dot({x.low, row}, entry_styles.at(place), "");
    plot.text({x.low * std::pow(x.high / x.low, 0.03), row + 0.14},
              clip(entries[place].name, max_name_width));
  }
  const std::string note = fmt::format("The first {} of {}", entries.size(), all);
  return plot.figure("All devices", all > entries.size() ? note : "");
}

}  // namespace flopcheck
