// Sends checks to the drivers, each in a process of its own, and adds their reports to the facts.
#pragma once

#include <list>

#include "bench/component/component.hpp"
#include "bench/measure/workers/clients.hpp"
#include "bench/results/stored_members.hpp"

namespace flopcheck {

class DriverChecks {
 public:
  // The first checks set off at once, and work while the caller lists the devices.
  DriverChecks(Facts& facts, double timeout_s);

  // Waits for them. Where a report is at odds with the inventory, experiments look for the cause.
  void finish();

  // Best after the measurements, whose own errors it then shows.
  void read_kernel_log();

  // The reply goes into `into`, which must stay where it is. If `stays` says so, the process then
  // stays, idle, for as long as this object.
  template <typename Value>
  void send(const RawJson& request, Value& into,
            bool (*stays)(const std::type_identity_t<Value>&) = nothing) {
    Attempt* attempt = nullptr;
    if constexpr (std::is_base_of_v<Attempt, Value>) attempt = &into;
    start(request, attempt,
          [&into, stays](const RawJson& reply) { return stays(into = from_stored<Value>(reply)); });
  }

  // For one more experiment. Each holds a driver or two, of a few hundred megabytes.
  bool has_room() const { return checks_.size() < 12; }

 private:
  using Taker = std::function<bool(const RawJson& reply)>;

  struct Check {
    Check(const RawJson& request, Attempt* attempt, Taker take);

    Child process{"flopcheck-scout"};
    Attempt* attempt;  // Null if a failure only leaves the facts as they are.
    Taker take;
    double start_s;
  };

  void take_step(CheckStep step);
  void start(const RawJson& request, Attempt* attempt, Taker take);
  void collect();

  Facts& facts_;
  double timeout_s_;
  bool tries_gpus_ = false;
  std::list<Check> checks_;
  std::list<Check> holding_driver_;
};

}  // namespace flopcheck
