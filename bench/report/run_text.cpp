// A run's tables: one for each device, or for each block of identical cards.
#include "bench/report/terminal.hpp"

#include <fmt/format.h>

#include <cmath>

#include "bench/judge/speed/rated_share.hpp"
#include "bench/machine/rating.hpp"
#include "bench/report/quantities.hpp"
#include "bench/report/table.hpp"

namespace flopcheck {
namespace {

// The cards of a block that have the same status on one series.
struct RowOfTwins {
  Twins cards;
  std::vector<const Result*> results;
};

std::vector<RowOfTwins> rows_of(const Twins& twins) {
  std::vector<RowOfTwins> rows;
  BySeries<std::map<Outcome, size_t>> places;
  for (const DeviceRun* card : twins) {
    for (const Result& result : card->results) {
      const auto place = places[series_key(result)].try_emplace(result.outcome, rows.size()).first;
      if (place->second == rows.size()) rows.emplace_back();
      rows[place->second].cards.push_back(card);
      rows[place->second].results.push_back(&result);
    }
  }
  std::ranges::stable_sort(rows, {},
                           [](const RowOfTwins& row) { return unit_of(*row.results[0]); });
  return rows;
}

std::string spread_text(const Estimate& estimate) {
  if (!estimate.interval) return "";
  const double percent = 50 * (estimate.interval->high - estimate.interval->low) / estimate.value;
  return percent >= 100 ? ">99%" : fmt::format("{:.1f}%", percent);
}

const std::vector<TableColumn> run_columns = {{"case"},
                                              {"speed", true},
                                              {"time", true},
                                              {"range", true},
                                              {"spread", true},
                                              {"vs CPU", true, true},
                                              {"roofline", false, true},
                                              {"status"}};

// The cells from `speed` to `roofline`, of the middle card. `laggards` gets one that is far behind.
Strings measured_cells(const StoredRun& run, const RowOfTwins& row, size_t cards_in_block,
                       Strings& laggards) {
  std::vector<std::pair<double, size_t>> values;
  for (size_t index = 0; index < row.results.size(); ++index) {
    if (const auto own = estimate_of(*row.results[index])) values.emplace_back(own->value, index);
  }
  if (values.empty()) return Strings(run_columns.size() - 2);
  const bool is_time = row.results.front()->unit == Unit::microseconds;
  const auto speed = [&](const auto& entry) { return is_time ? 1 / entry.first : entry.first; };
  std::ranges::sort(values, {}, speed);
  Numbers speeds(values.size());
  std::ranges::transform(values, speeds.begin(), speed);
  const auto [value, middle] = values[values.size() / 2];
  const DeviceRun& device = *row.cards[middle];
  const Result& result = *row.results[middle];
  const size_t slowest = values.front().second;
  if (const double share = speeds.front() / speed_of_faster(speeds); share < far_behind) {
    laggards.push_back(fmt::format("{} on {} ({})", short_name(row.cards[slowest]->device),
                                   series_name(result.what, result.implementation),
                                   times_text(share)));
  }
  const Scale scale = scale_for(value, result.unit);
  const auto ratio = is_native(device, result) ? std::nullopt : ratio_to_cpu(run.measured, result);
  const auto roof = roofline_of(device, result);
  const bool alone = values.size() == 1;
  const auto [least, most] = std::minmax(values.front().first, values.back().first);
  return {is_time ? "" : scale.text(value),
          launch_time_text(value, result.unit, result.preparation.demand),
          alone ? "" : scale.number(least) + "-" + scale.number(most),
          cards_in_block == 1 ? spread_text(estimate_of(result).value_or(Estimate())) : "",
          ratio ? times_text(*ratio) : "",
          roof ? fmt::format("{:3.0f}% {}", std::min(100 * roof->share, 999.0), roof->bound) : ""};
}

std::string twins_table(const StoredRun& run, const Twins& twins, const Palette& palette) {
  std::vector<TableRow> lines;
  Strings laggards;
  const Result* last = nullptr;
  for (const RowOfTwins& row : rows_of(twins)) {
    const Result& result = *row.results.front();
    const bool ok = result.outcome == Outcome::ok;
    const std::string library = result.implementation == plugin_check ? "" : result.implementation;
    TableRow& line = lines.emplace_back();
    line.cells = {twins.front()->placeholder ? "(all)" : series_name(result.what, library)};
    if (row.cards.size() < twins.size()) {
      line.cells[0] += row.cards.size() == 1 ? " on " + twins_text(row.cards)
                                             : fmt::format(" on {} cards", row.cards.size());
    }
    append(line.cells, measured_cells(run, row, twins.size(), laggards));
    line.cells.emplace_back(info(result.outcome).status);
    line.colour = ok ? Colour::green : is_fault(result.outcome) ? Colour::red : Colour::yellow;
    // A fault is explained by its finding. Of a run of slow cases, only the first says why.
    const bool repeats = last != nullptr && last->outcome == result.outcome &&
                         (result.outcome == Outcome::too_slow || last->detail == result.detail);
    if (!ok && !is_fault(result.outcome) && !repeats) line.remark = result.detail;
    last = &result;
  }
  return table_text(run_columns, lines, palette) +
         (laggards.empty() ? "" : wrap("  ", "Behind the others: " + some_of(laggards, 4) + "."));
}

std::string twins_heading(const Twins& twins, const Palette& palette) {
  const DeviceRun& run = *twins.front();
  const Device& device = run.device;
  if (run.placeholder)
    return palette.paint(Colour::bold, wrap("", device_label(device) + "  " + device.driver_key));
  const std::string place = place_text(run);
  const std::string tail =
      fmt::format("[{}]  {}, ", clip(trim(device.driver + " " + device.driver_version), 34),
                  name_of(device.type));
  const std::string head =
      twins_text(twins) + "  " + model_text(twins.size(), clip(device.name, 70));
  const bool fits =
      display_width(printable(head)) + 2 + display_width(tail) + place.size() <= page_width;
  return palette.paint(Colour::bold, fits ? printable(head) : wrap("", head)) + "  " + tail +
         palette.paint(fell_back(run) ? Colour::red : Colour::plain, place) + "\n";
}

std::string rounds_text(const StoredRun& run) {
  size_t most = 0;
  for (const DeviceRun& device : run.measured.devices) {
    for (const Result& result : device.results) most = std::max(most, result.rounds.size());
  }
  return most > static_cast<size_t>(run.measured.rounds)
             ? fmt::format("{} to {} rounds", run.measured.rounds_done, most)
             : counted(run.measured.rounds_done, "round");
}

std::string baseline_text(const StoredRun& run, const std::vector<Twins>& blocks) {
  Strings parts;
  for (const Twins& twins : blocks) {
    std::optional<double> loss;
    for (const DeviceRun* card : twins)
      loss = std::max(loss, judgement_of(run, *card).smallest_loss);
    if (loss)
      parts.push_back(fmt::format("{:.0f}% on {}", std::ceil(100 * *loss), twins_text(twins)));
  }
  if (parts.empty()) return "";
  return "\n" + wrap("", "As a baseline, this run can show a loss of " + join(parts, "; ") + ".");
}

// The launches and the wrong words of all, and the least that any card's memory got.
Burn joint_burn(const Twins& twins) {
  std::optional<Burn> all;
  for (const DeviceRun* card : twins) {
    if (!card->burn) continue;
    const Burn& own = *card->burn;
    if (!all) {
      all = own;
      continue;
    }
    all->launches += own.launches;
    all->wrong_launches += own.wrong_launches;
    all->check_share = std::max(all->check_share, own.check_share);
    all->memory.wrong_words += own.memory.wrong_words;
    all->memory.bytes = std::min(all->memory.bytes, own.memory.bytes);
    all->memory.patterns = std::min(all->memory.patterns, own.memory.patterns);
    append(all->points, own.points);
  }
  return all.value_or(Burn());
}

std::string burn_summary(const Twins& twins) {
  const Burn burn = joint_burn(twins);
  const bool alone = twins.size() == 1;
  Strings sentences;
  if (burn.launches > 0) {
    sentences.push_back(fmt::format(
        "{} of {} launches {} wrong. Checking them took {:.1f}% of the time.", burn.wrong_launches,
        burn.launches, burn.wrong_launches == 1 ? "was" : "were", 100 * burn.check_share));
  }
  if (const MemoryTest& memory = burn.memory; memory.patterns > 0) {
    sentences.push_back(
        fmt::format("{} of {}memory got {}, with {}.", size_text(static_cast<double>(memory.bytes)),
                    alone ? "" : "each card's ", counted(memory.patterns, "pattern"),
                    counted(memory.wrong_words, "wrong word")));
  }
  BurnPoint highest;
  for (const BurnPoint& point : burn.points) {
    for (const auto member :
         {&BurnPoint::clock_mhz, &BurnPoint::power_w, &BurnPoint::temperature_c})
      highest.*member = std::max(highest.*member, point.*member);
  }
  if (const std::string sensors = sensors_text(highest); !sensors.empty())
    sentences.push_back((alone ? "At most it had " : "At most they had ") + sensors + ".");
  return join(sentences, " ");
}

}  // namespace

std::string model_text(size_t cards, const std::string& name) {
  return cards > 1 ? fmt::format("{} x {}", cards, name) : name;
}

const DeviceRun& slowest_of(const Twins& twins) {
  return **std::ranges::min_element(twins, {}, [](const DeviceRun* card) {
    return std::pair(fma_share(*card), best_gflops(*card));
  });
}

std::string place_text(const DeviceRun& device) {
  return device.runs_on == RunsOn::unknown ? "not known where it runs"
         : device.runs_on == RunsOn::host  ? "runs on the CPU"
                                           : "runs on the device";
}

std::string rated_shares_text(const DeviceRun& device) {
  Strings parts;
  if (const auto share = fma_share(device)) {
    parts.push_back(
        fmt::format("{:.0f}% of its rated {}", 100 * *share,
                    quantity_text(rated_gflops(device.device).value_or(0), Unit::gflops)));
  }
  if (const auto share = memory_share(device)) {
    parts.push_back(fmt::format("{:.0f}% of its memory's {} GB/s", 100 * *share,
                                number_text(rated_memory_gb_s(device.device).value_or(0))));
  }
  const auto gain = matrix_gain(device);
  if (!gain) return join(parts, " and ");
  const std::string in_16_bits = fmt::format("{:.1f}x its f32 speed in 16 bits", *gain);
  return parts.empty() ? in_16_bits : join(parts, ", ") + " and " + in_16_bits;
}

std::string run_heading(const StoredRun& run) {
  const std::string suite =
      run.measured.suite + (is_burn(run) ? "" : " suite, " + rounds_text(run));
  const std::string heading = fmt::format("flopcheck {} on {}: {}, {:.1f} s", FLOPCHECK_VERSION,
                                          clip(run.host, 40), suite, run.measured.duration_s);
  return clip(heading, page_width) + "\n";
}

std::string run_text(const StoredRun& run, bool verbose, const Palette& palette) {
  std::string text;
  const std::vector<Twins> blocks = twins_in(run, verbose);
  for (const Twins& twins : blocks) {
    if (twins.front()->results.empty()) continue;
    text += "\n" + twins_heading(twins, palette);
    if (verbose && !twins.front()->placeholder) text += wrap("  id: ", twins.front()->device.id);
    text += twins_table(run, twins, palette);
    const DeviceRun& slowest = slowest_of(twins);
    const std::string who =
        twins.size() == 1 ? "It" : "The slowest, " + short_name(slowest.device) + ",";
    if (const std::string shares = rated_shares_text(slowest); !shares.empty())
      text += wrap("  ", fmt::format("{} reaches {}.", who, shares));
    if (const std::string burnt = burn_summary(twins); !burnt.empty()) text += wrap("  ", burnt);
  }
  return text + baseline_text(run, blocks);
}

std::string sensors_text(const BurnPoint& point) {
  Strings parts;
  for (const auto& [value, unit] :
       {std::pair(point.clock_mhz, "MHz"), {point.power_w, "W"}, {point.temperature_c, "C"}}) {
    if (value > 0) parts.push_back(fmt::format("{:.0f} {}", value, unit));
  }
  return join(parts, ", ");
}

}  // namespace flopcheck
