// One case in one fresh worker.
#pragma once

#include "bench/base/statistics.hpp"

namespace flopcheck {

// What a row's slices alternated with: our own CPU kernel on the same case or, in `try`, the other
// side. Speeds over a reference can be compared only if the references are equal.
struct Reference {
  std::string revision;
  std::string instruction_set;
  unsigned threads = 0;

  bool is_other_side() const { return revision.starts_with("run "); }
  // Stored runs may have one fixed product, the control, beside every case.
  bool is_fixed_control() const { return revision == "c1" || revision == "c2"; }
  bool operator==(const Reference&) const = default;
};

// The reference of the candidate's rows in `try`.
inline Reference other_side(const std::string& run_id) {
  return {"run " + run_id};
}

// All that estimates and comparisons use of a round. It is small, so that a fleet's runs keep it
// whole, and every command gets the same speed from the same rows.
struct RoundSummary {
  double rate = 0;           // The median of its slices.
  float reference_rate = 0;  // 0 unless each slice has a slice of the reference beside it.
  float over_reference = 0;  // The logarithm of the median ratio within those pairs.
  float cpu_share = -1;      // How much of their CPUs our threads got; negative if not known.

  bool has_reference() const { return reference_rate > 0; }
  bool operator==(const RoundSummary&) const = default;
};

// Each slice's rate, and the readings of the reference's slice beside it. A run in an Archive has
// only the summary.
struct Round : RoundSummary {
  Numbers rates;
  Numbers reference_rates;
};

// There is at least one rate.
Round round_of(Numbers rates, Numbers reference_rates = {},
               std::optional<double> cpu_share = std::nullopt);

// Equal for equal references.
inline std::string reference_key(const Reference& reference) {
  return reference.revision + " " + reference.instruction_set + " " +
         std::to_string(reference.threads);
}

}  // namespace flopcheck
