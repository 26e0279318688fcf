// What the main program and a worker say to each other: one line of JSON asks, one line answers.
//
// A request is {"op": NAME, ...}. The answer is {"reply": ...}, or {"outcome": NAME, "detail":
// TEXT, "code": ...} for a Failure. Both sides always come from one build, so the format may change
// freely.
#pragma once

#include <functional>
#include <nlohmann/json.hpp>
#include <optional>

#include "bench/results/stored.hpp"

namespace flopcheck {

// One line, with bytes that are not UTF-8 replaced.
inline std::string json_line(const RawJson& value) {
  return value.dump(-1, ' ', false, RawJson::error_handler_t::replace) + "\n";
}

// Answers requests until the main program closes the channel.
void serve(const std::function<RawJson(const std::string& op, const RawJson& request)>& handle);

template <typename Value>
RawJson or_null(const std::optional<Value>& value) {
  return value ? RawJson(*value) : RawJson();
}

inline std::optional<double> number_or_nothing(const RawJson& value) {
  return value.is_number() ? std::optional(value.get<double>()) : std::nullopt;
}

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Offers, libraries, standard_libraries, checks)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Demand, operations, bytes)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Preparation, schedule, kernel_rev, demand)

inline void to_json(RawJson& json, const Sample& sample) {
  json = {{"repeats", sample.repeats},
          {"wall_s", sample.wall_s},
          {"cpu_s", sample.cpu_s},
          {"delayed_s", sample.delayed_s},
          {"waited_s", sample.waited_s},
          {"crowded_s", sample.crowded_s},
          {"device_s", or_null(sample.device_s)},
          {"outcome", info(sample.verification.outcome).name},
          {"error", or_null(sample.verification.error)},
          {"detail", sample.verification.detail}};
}

inline void from_json(const RawJson& json, Sample& sample) {
  sample = {json.at("repeats"),
            json.at("wall_s"),
            json.at("cpu_s"),
            number_or_nothing(json.at("device_s")),
            {outcome_named(json.at("outcome").get<std::string>()),
             number_or_nothing(json.at("error")), json.at("detail")},
            json.at("delayed_s"),
            json.at("waited_s"),
            json.at("crowded_s")};
}

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(CheckResult, value, unit, call)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(BurnLoad, preparation, error, launch_s, check_share)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(BurnSlice, sample, wrong_launches, wrong_elements, first_wrong_s,
                                   telemetry)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(BadWord, offset, bits)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(MemoryTest, bytes, patterns, wrong_words, bad_words, moved_bytes,
                                   wall_s, busy_s)

}  // namespace flopcheck
