#include "bench/commands/burn/burn_log.hpp"

#include <fmt/format.h>

#include "bench/measure/timer_check.hpp"

namespace flopcheck {
namespace {

std::string bad_memory_text(const MemoryTest& test) {
  Strings places;
  for (const auto& [offset, bits] : test.bad_words) {
    Strings numbers;
    for (unsigned bit = 0; bit < 32; ++bit) {
      if ((bits >> bit & 1U) != 0) numbers.push_back(std::to_string(bit));
    }
    places.push_back(fmt::format("0x{:x} ({} {})", offset, numbers.size() == 1 ? "bit" : "bits",
                                 join(numbers, " ")));
  }
  return fmt::format("{} of {} came back changed, at the offset {}",
                     counted(test.wrong_words, "word"), size_text(static_cast<double>(test.bytes)),
                     some_of(places, 4));
}

std::string margin_text(double margin_c) {
  return fmt::format("{:g} C more than its highest working temperature", -margin_c);
}

// The reading in words if the hardware slows the card or shuts it down, so that the load must stop.
// Otherwise empty.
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

// The reading in words if the chip or its memory is over its working temperature. Otherwise empty.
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

}  // namespace

size_t BurnLog::add_load(const Case& what, const std::string& implementation) {
  loads_.push_back({{what, implementation}});
  return loads_.size() - 1;
}

void BurnLog::set_load(size_t load, const Case& what, const BurnLoad& about, bool together) {
  Result& row = loads_.at(load).row;
  row.what = what;
  row.outcome = Outcome::ok;
  row.detail.clear();
  row.preparation = about.preparation;
  row.error = about.error;
  row.together = together;
  burn_.check_share = std::max(burn_.check_share, about.check_share);
}

void BurnLog::fail(std::optional<size_t> load, const Failure& failure) {
  if (load) return set_failure(loads_.at(*load).row, failure);
  memory_failure_ = failure;
}

void BurnLog::add_slice(size_t load, const BurnSlice& slice, double start_s, bool steady) {
  LoadRecord& own = loads_.at(load);
  const Sample& sample = slice.sample;
  if (slice.wrong_launches > 0 && own.wrong_launches == 0) {
    own.first_wrong_s = start_s + slice.first_wrong_s;
    burn_.first_wrong_s = burn_.first_wrong_s.value_or(own.first_wrong_s);
  }
  own.launches += sample.repeats;
  own.wrong_launches += slice.wrong_launches;
  own.wrong_elements += slice.wrong_elements;
  point_.wrong_launches += static_cast<double>(slice.wrong_launches);
  if (!steady) return;
  const double seconds = is_on_host() ? sample.wall_s : trusted_seconds(sample);
  own.gflops.add(rate_of(own.row.what, own.row.preparation.demand, seconds / sample.repeats),
                 seconds);
  if (slice.telemetry.empty()) return;
  own.row.telemetry = slice.telemetry;
  add_readings(slice.telemetry);
}

void BurnLog::add_reference(size_t load, const Reference& reference, double gflops,
                            std::optional<double> cpu_share) {
  LoadRecord& own = loads_.at(load);
  own.row.reference = reference;
  // Weighted by time, like the device's own rate.
  own.reference_gflops.add(gflops, 1 / gflops);
  if (cpu_share) own.cpu_share.add(*cpu_share);
}

void BurnLog::add_state(const Properties& state) {
  if (burn_.first_state.empty()) burn_.first_state = state;
  for (const auto& [name, value] : state) burn_.last_state[name] = value;
  if (std::string text = at_temperature_limit(state); !text.empty())
    burn_.overheated = std::move(text);
  if (std::string text = over_working_temperature(state); !text.empty()) {
    burn_.hot = std::move(text);
    ++burn_.hot_readings;
  }
  point_.temperature_c = std::max(point_.temperature_c, reading(state, "temperature_c"));
  point_.ecc_errors = reading(burn_.last_state, "ecc_errors");
}

void BurnLog::add_readings(const Properties& readings) {
  add_state(readings);
  ++burn_.readings;
  for (const auto& [name, mean] : {std::pair("clock_mhz", &clock_mhz_), {"power_w", &power_w_}}) {
    if (readings.contains(name)) mean->add(reading(readings, name));
  }
  for (const std::string& reason : split(entry_or_empty(readings, "throttle_reasons"), " ")) {
    if (reason == "none" || reason == "idle") continue;
    ++burn_.throttled[reason];
    add_once(point_.throttle_reasons, reason);
  }
}

void BurnLog::end_point(double time_s) {
  for (LoadRecord& load : loads_) {
    const double gflops = std::exchange(load.gflops, {}).value();
    const double reference = std::exchange(load.reference_gflops, {}).value();
    const double cpu_share = std::exchange(load.cpu_share, {}).value();
    point_.*speed_of_load(load_kind(load.row.what, load.row.implementation)) = gflops;
    if (gflops == 0) continue;
    load.row.rounds.push_back(round_of({gflops}, reference > 0 ? Numbers{reference} : Numbers(),
                                       cpu_share > 0 ? std::optional(cpu_share) : std::nullopt));
  }
  point_.time_s = time_s;
  point_.clock_mhz = std::exchange(clock_mhz_, {}).value();
  point_.power_w = std::exchange(power_w_, {}).value();
  burn_.points.push_back(std::exchange(point_, {}));
}

Result BurnLog::memory_row() const {
  const MemoryTest& test = burn_.memory;
  Result row{{memory_test_name, {}, Precision::none}, plugin_check, Unit::gigabytes_per_s};
  if (test.wrong_words > 0) {
    row.outcome = Outcome::wrong_result;
    row.detail = bad_memory_text(test);
  } else if (memory_failure_) {
    set_failure(row, *memory_failure_);
  } else if (test.patterns >= least_memory_patterns) {
    // These launches are too short to tell a false clock from a late wake-up. The short test can.
    const double seconds = is_on_host() || device_.timer.is_wrong() ? test.wall_s : test.busy_s;
    row.rounds = {round_of({test.moved_bytes / seconds * 1e-9})};
  }
  return row;
}

DeviceRun BurnLog::so_far() const {
  DeviceRun device = device_;
  Burn& burn = device.burn.emplace(burn_);
  std::vector<Result> rows;
  for (const LoadRecord& load : loads_) {
    burn.launches += load.launches;
    burn.wrong_launches += load.wrong_launches;
    burn.wrong_elements += load.wrong_elements;
    const bool is_offered =
        load.row.outcome != Outcome::absent && load.row.outcome != Outcome::unsupported;
    if (!is_offered && load.launches == 0 && is_16_bit(load.row.what.precision)) continue;
    Result& row = rows.emplace_back(load.row);
    if (load.wrong_launches == 0) continue;
    const std::string wrong = fmt::format(
        "{} of {} launches gave a wrong output, with {} in all; the first came after {:.1f} s",
        load.wrong_launches, load.launches, counted(load.wrong_elements, "wrong element"),
        load.first_wrong_s);
    // Wrong answers are always a fault, while the failure that ended the load may not be.
    row.detail = row.detail.empty() ? wrong : wrong + "; then " + row.detail;
    row.outcome = Outcome::wrong_result;
  }
  rows.push_back(memory_row());
  std::erase_if(rows,
                [](const Result& row) { return row.outcome == Outcome::ok && row.rounds.empty(); });
  // On the slowest devices the load is the smallest case, and a series has one row.
  for (const Result& row : rows)
    std::erase_if(device.results,
                  [&](const Result& old) { return series_key(old) == series_key(row); });
  append(device.results, rows);
  return device;
}

}  // namespace flopcheck
