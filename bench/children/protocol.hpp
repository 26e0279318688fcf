// What the main program and a worker say to each other: one line of JSON asks, one line answers.
//
// A request is {"op": NAME, ...}. The answer is {"reply": ...}, or {"outcome": NAME, "detail":
// TEXT, "code": ...} for a Failure. Both sides always come from one build, so the format may change
// freely.
#pragma once

#include <nlohmann/json.hpp>

#include "bench/base/errors.hpp"
#include "bench/model/burn.hpp"
#include "bench/model/device.hpp"
#include "bench/results/stored.hpp"

template <>
struct nlohmann::adl_serializer<std::optional<double>> {
  static void to_json(json& to, std::optional<double> value) { to = value ? json(*value) : json(); }
  static void from_json(const json& from, std::optional<double>& value) {
    value = from.is_number() ? std::optional(from.get<double>()) : std::nullopt;
  }
};

namespace flopcheck {

// One line, with bytes that are not UTF-8 replaced.
inline std::string json_line(const RawJson& value) {
  return value.dump(-1, ' ', false, RawJson::error_handler_t::replace) + "\n";
}

// Answers requests until the main program closes the channel.
void serve(const std::function<RawJson(const std::string& op, const RawJson& request)>& handle);

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Offers, libraries, standard_libraries, checks)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Demand, operations, bytes)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Preparation, schedule, kernel_rev, demand)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Verification, outcome, error, detail)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Sample, repeats, wall_s, cpu_s, device_s, verification,
                                   delayed_s, waited_s, crowded_s)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(CheckResult, value, unit, call)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(BurnLoad, preparation, error, launch_s, check_share)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(BurnSlice, sample, wrong_launches, wrong_elements, first_wrong_s,
                                   telemetry)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(BadWord, offset, bits)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(MemoryTest, bytes, patterns, wrong_words, bad_words, moved_bytes,
                                   wall_s, busy_s)

// A component's driver_check.cpp defines FOLDER_check(), which answers that component's requests.
// Nothing for a request that is not its own.
using Reply = std::optional<RawJson>;

}  // namespace flopcheck
