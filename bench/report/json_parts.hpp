// What the JSON documents are built from.
#pragma once

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "bench/compare/runs/comparison.hpp"
#include "bench/results/run.hpp"

namespace flopcheck {

using Json = nlohmann::ordered_json;

// Six digits are more than any rate deserves, and keep the rows short.
inline Json number(std::optional<double> value) {
  const auto rounded = value ? parse_number(fmt::format("{:.6g}", *value)) : std::nullopt;
  return rounded ? Json(*rounded) : Json();
}

template <typename Range, typename Convert>
Json array_of(const Range& range, const Convert& convert) {
  Json array = Json::array();
  for (const auto& element : range) array.push_back(convert(element));
  return array;
}

inline std::string text_of(const Json& json, int indent) {
  return json.dump(indent, ' ', false, Json::error_handler_t::replace);
}

inline Json claims_json(const Claims& claims) {
  Json object = Json::object();
  for (const Claim claim : all_claims) object[name_of(claim)] = name_of(claims[claim]);
  return object;
}

inline Json finding_json(const Finding& finding) {
  return {{"code", finding.code},
          {"severity", name_of(finding.severity)},
          {"subject", finding.subject.name},
          {"summary", finding.summary},
          {"evidence", finding.evidence},
          {"fix", finding.fix},
          {"claim", finding.claim ? Json(name_of(*finding.claim)) : Json()},
          {"inconclusive", finding.inconclusive},
          {"ignored", finding.ignored},
          {"likely", finding.likely},
          {"symptoms", array_of(finding.symptoms, finding_json)}};
}

inline Json difference_json(const Difference& one) {
  return {{"what", one.what}, {"before", one.before}, {"after", one.after}};
}

// How the document of a command that judges results files begins.
inline Json verdict_json(const Verdict& verdict, const std::vector<Finding>& findings) {
  return {{"format_version", 1},
          {"tool_version", FLOPCHECK_VERSION},
          {"verdict", verdict_word(verdict)},
          {"reason", verdict_reason(verdict)},
          {"exit_code", verdict.exit_code},
          {"findings", array_of(findings, finding_json)}};
}

// Three members, which are null where the estimate or its interval is missing.
inline Json estimate_json(const char* name, const std::optional<Estimate>& estimate) {
  Json members = {
      {name, estimate ? number(estimate->value) : Json()}, {"low", nullptr}, {"high", nullptr}};
  if (estimate && estimate->interval) {
    members["low"] = number(estimate->interval->low);
    members["high"] = number(estimate->interval->high);
  }
  return members;
}

Json comparison_object(const Comparison& comparison);

Json device_json(const Device& device);
Json backend_json(const Backend& backend);
Json run_document(const StoredRun& run, const Inventory& inventory);

}  // namespace flopcheck
