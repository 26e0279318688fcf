// The copies between all pairs of one driver's GPUs. One worker makes them all, since opening a GPU
// takes far longer than a copy, and each GPU's row gets its own part.
#pragma once

#include <map>

#include "bench/measure/rounds.hpp"

namespace flopcheck {

class PeerCopies {
 public:
  explicit PeerCopies(const std::vector<Target>& targets) : targets_(targets) {}

  // From the telemetry that follows the check: "copy FROM TO" is "ok GB/S LINK", or an outcome's
  // name and its reason.
  void take(const Target& target, const Properties& telemetry);
  // After a hang or a crash, each other GPU would only meet the same.
  void give_up(const Target& target) { copies_[key_of(target)]; }
  bool has(const Target& target) const { return copies_.contains(key_of(target)); }
  void fill_row(const Target& target, Result& row) const;

 private:
  struct PeerCopy {
    std::string from, to;
    Outcome outcome;
    double gb_s;
    std::string words;  // The link, or the reason.
  };
  using Key = std::pair<std::string, Properties>;

  // The two sides of `try` differ in their variables.
  static Key key_of(const Target& target) {
    return {target.device.backend + target.device.driver_key, target.variables};
  }

  const std::vector<Target>& targets_;
  std::map<Key, std::vector<PeerCopy>> copies_;
};

}  // namespace flopcheck
