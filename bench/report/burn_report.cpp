#include "bench/report/burn_report.hpp"

#include <fmt/format.h>

#include "bench/report/json_parts.hpp"
#include "bench/report/layout.hpp"

namespace flopcheck {
namespace {

std::string sensors_text(const BurnPoint& point) {
  Strings parts;
  for (const auto& [value, unit] :
       {std::pair(point.clock_mhz, "MHz"), {point.power_w, "W"}, {point.temperature_c, "C"}}) {
    if (value > 0) parts.push_back(fmt::format("{:.0f} {}", value, unit));
  }
  return join(parts, ", ");
}

// Null where there was no reading.
Json reading_json(double value) {
  return value > 0 ? number(value) : Json();
}

Json point_json(const BurnPoint& point) {
  return {{"time_s", number(point.time_s)},
          {"gflops", reading_json(point.gflops)},
          {"library_gflops", reading_json(point.library_gflops)},
          {"clock_mhz", reading_json(point.clock_mhz)},
          {"power_w", reading_json(point.power_w)},
          {"temperature_c", reading_json(point.temperature_c)},
          {"throttle_reasons", point.throttle_reasons},
          {"ecc_errors", point.ecc_errors},
          {"wrong_launches", point.wrong_launches}};
}

}  // namespace

std::string burn_summary(const Burn& burn) {
  Strings sentences;
  if (burn.launches > 0) {
    sentences.push_back(fmt::format(
        "{} of {} launches {} wrong. Checking them took {:.1f}% of the time.", burn.wrong_launches,
        burn.launches, burn.wrong_launches == 1 ? "was" : "were", 100 * burn.check_share));
  }
  if (const MemoryTest& memory = burn.memory; memory.patterns > 0) {
    sentences.push_back(fmt::format(
        "{} of memory got {}, with {}.", size_text(static_cast<double>(memory.bytes)),
        counted(memory.patterns, "pattern"), counted(memory.wrong_words, "wrong word")));
  }
  BurnPoint highest;
  for (const BurnPoint& point : burn.points) {
    for (const auto member :
         {&BurnPoint::clock_mhz, &BurnPoint::power_w, &BurnPoint::temperature_c})
      highest.*member = std::max(highest.*member, point.*member);
  }
  if (const std::string sensors = sensors_text(highest); !sensors.empty())
    sentences.push_back("At most it had " + sensors + ".");
  return join(sentences, " ");
}

std::string burn_status(const DeviceRun& device, const std::string& time_left) {
  const Burn& burn = device.burn.value();
  const auto failed = std::ranges::find_if(device.results, [](const Result& row) {
    return is_fault(row.outcome) && row.outcome != Outcome::wrong_result;
  });
  Strings parts = {left(device.device.handle, 9),
                   !burn.overheated.empty() ? "stopped: too hot"
                   : failed != device.results.end()
                       ? "stopped: " + std::string(info(failed->outcome).status)
                       : time_left};
  if (burn.launches > 0)
    parts.push_back(fmt::format("{}/{} wrong", burn.wrong_launches, burn.launches));
  if (burn.memory.wrong_words > 0) parts.emplace_back("BAD MEMORY");
  if (!burn.points.empty()) {
    const BurnPoint& last = burn.points.back();
    append(parts, {number_text(std::max(last.gflops, last.library_gflops)) + " GFLOP/s",
                   sensors_text(last)});
  }
  return trim(join(parts, "  "));
}

Json burn_json(const Burn& burn) {
  const MemoryTest& memory = burn.memory;
  const auto word_json = [](const BadWord& word) -> Json {
    return {{"offset", word.offset}, {"bits", word.bits}};
  };
  return {{"launches", burn.launches},
          {"wrong_launches", burn.wrong_launches},
          {"wrong_elements", burn.wrong_elements},
          {"first_wrong_s", number(burn.first_wrong_s)},
          {"check_share", number(burn.check_share)},
          {"memory",
           {{"bytes", memory.bytes},
            {"patterns", memory.patterns},
            {"wrong_words", memory.wrong_words},
            {"bad_words", array_of(memory.bad_words, word_json)}}},
          {"points", array_of(burn.points, point_json)}};
}

}  // namespace flopcheck
