// The copies between all pairs of one driver's GPUs. One worker makes them all, since opening a GPU
// takes far longer than a copy, and each GPU's row gets its own part.
#pragma once

#include <climits>

#include "bench/measure/rounds.hpp"

namespace flopcheck {

class PeerCopies {
 public:
  explicit PeerCopies(const std::vector<Target>& targets) : targets_(targets) {}

  // From the telemetry that follows the check: "copy FROM TO" is "ok GB/S LINK", or an outcome's
  // name and its reason. If an API call failed, "code FROM TO" is "CALL CODE".
  void take(const Target& target, int round, const Properties& telemetry);
  // After a hang or a crash the check is not tried again: it uses all the GPUs each time.
  void give_up(const Target& target) { copies_[key_of(target)] = {INT_MAX, {}}; }
  bool has(const Target& target, int round) const {
    const auto found = copies_.find(key_of(target));
    return found != copies_.end() && found->second.round >= round;
  }
  // A copy is timed by the GPU that it comes from, so with a false clock it has no speed.
  void add_round(const Target& target, const TimerCheck& timer, Result& row) const;

 private:
  struct PeerCopy {
    std::string from, to;
    Outcome outcome;
    double gb_s;
    std::string words;  // The link, or the reason.
    FailureCode failure;
  };
  struct Copies {
    int round = -1;
    std::vector<PeerCopy> pairs;
  };
  using Key = std::pair<std::string, Properties>;

  // The two sides of `try` differ in their variables.
  static Key key_of(const Target& target) {
    return {target.device.backend + target.device.driver_key, target.variables};
  }

  const std::vector<Target>& targets_;
  std::map<Key, Copies> copies_;
};

}  // namespace flopcheck
