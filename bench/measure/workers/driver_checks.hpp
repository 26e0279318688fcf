// Sends checks to the drivers, each in a process of its own, and adds their reports to the facts.
#pragma once

#include <functional>
#include <list>

#include "bench/measure/workers/child.hpp"
#include "bench/model/device.hpp"
#include "bench/model/machine.hpp"

namespace flopcheck {

class DriverChecks {
 public:
  struct Reach {
    bool cuda;
    bool opencl;
    bool vulkan;

    bool any() const { return cuda || opencl || vulkan; }
  };

  // The first checks set off at once, and work while the caller lists the devices.
  DriverChecks(Machine& machine, Reach reach, double timeout_s);

  // Waits for them. Where a report is at odds with the inventory, experiments look for the cause.
  // Those that started NVIDIA's driver then stay, idle, for as long as this object: without
  // persistence mode it would shut down after each worker, and take seconds for each GPU to start.
  void finish(const Inventory& inventory);

  // Best after the measurements, whose own errors it then shows.
  void read_kernel_log();

 private:
  struct Check {
    Check(const std::string& request, Attempt* attempt,
          std::function<void(const std::string&)> take);

    Child process;
    Attempt* attempt;  // Null if a failure only leaves the facts as they are.
    std::function<void(const std::string& reply)> take;
    double start_s;
  };

  template <typename Value>
  void send(const std::string& request, Value& into);
  void send_listing(const std::string& driver, const std::string& beside);
  void send_experiments(const Inventory& inventory, bool in_pairs);
  void send_vulkan_listings();
  void send_layer_experiments(const Inventory& inventory);
  void collect();

  Machine& machine_;
  Reach reach_;
  double timeout_s_;
  std::list<Check> checks_;
  std::list<Check> holding_driver_;
  std::list<Listing> listings_;
};

}  // namespace flopcheck
