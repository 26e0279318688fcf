// flopcheck-worker: loads one plugin and one driver, and serves the main program's requests.
//
// Intel's CPU runtime needs a newer libstdc++ than Debian 12 has, and silently offers no device in
// a process that has loaded the older one. So the C++ and sanitizer runtimes are linked statically,
// and optional libraries are opened after the driver.
#include <cstdlib>

#include "bench/children/protocol.hpp"
#include "bench/children/worker/checked_load.hpp"
#include "bench/children/worker/memory_tester.hpp"
#include "bench/os/shared_library.hpp"

namespace flopcheck {
namespace {

class Worker {
 public:
  RawJson handle(const std::string& op, const RawJson& request) {
    if (op == "load") {
      plugin_.emplace(request.at("path").get<std::string>());
      return {{"backend", (*plugin_)->backend}, {"offers", plugin_->offers()}};
    }
    if (op == "libraries") return loaded_libraries();
    const Plugin& plugin = plugin_.value();
    if (op == "drivers") return plugin.list_drivers();
    if (op == "devices") return to_stored(plugin.list_devices(request.at("driver")));
    if (op != "open") return use_device(device_.value(), op, request);
    device_.emplace(OpenDevice{
        plugin, plugin.open(request.at("driver"), request.at("index"), request.at("for_16_bit")),
        from_stored<DeviceClaims>(request.at("claims"))});
    device_->reuse_programs(request.at("programs"));
    return {};
  }

 private:
  RawJson use_device(const OpenDevice& device, const std::string& op, const RawJson& request) {
    if (op == "check") {
      const CheckResult result = device.run_check(request.at("name"));
      // A peer copy gives 0 if every pair failed, and its readings then say why.
      if (std::isfinite(result.value) &&
          (result.value > 0 || request.at("name") == peer_check_name))
        return result;
      throw Failure(Outcome::error, "the check gave a value that is not a number above 0");
    }
    if (op == "programs") return device.read_programs();
    if (op == "state") return device.read_telemetry();
    if (op == "prepare") {
      return case_
          .emplace(device, from_stored<Case>(request.at("case")), request.at("implementation"),
                   request.at("schedule"))
          .preparation();
    }
    if (op == "reference") {
      case_.value().compute_reference();
      return {};
    }
    if (op == "transfers") return case_.value().time_transfers();
    if (op == "telemetry")
      return case_.value().read_telemetry(request.at("repeats"), request.at("after_s"));
    if (op == "warm_up") return case_.value().warm_up(request.at("repeats"));
    if (op == "time") return case_.value().time(request.at("repeats"));
    if (op == "measure")
      return case_.value().measure(request.at("repeats"), request.at("sleeping"),
                                   request.at("cpus"));
    if (op == "stuck_bits") {
      case_.value().buffers().check_for_stuck_bits();
      return {};
    }
    if (op == "check_launches")
      return check_launches(device, from_stored<Case>(request.at("case")));
    return burn(device, op, request);
  }

  RawJson burn(const OpenDevice& device, const std::string& op, const RawJson& request) {
    if (!tally_) tally_.emplace(device);
    if (op == "sensors") return device.read_sensors();
    if (op == "add_load") {
      const size_t load = request.at("load");
      loads_.erase(load);
      const auto what = from_stored<Case>(request.at("case"));
      return loads_
          .try_emplace(load, device, *tally_, what, request.at("implementation").get<std::string>())
          .first->second.about();
    }
    if (op == "burn")
      return loads_.at(request.at("load")).run(request.at("seconds"), request.at("sensors"));
    if (op == "add_memory") {
      memory_.emplace(device, *tally_, request.at("bytes"));
      return {};
    }
    if (op == "memory") return memory_.value().run(request.at("seconds"));
    throw Failure(Outcome::error, "the worker knows no request '" + op + "'");
  }

  std::optional<Plugin> plugin_;
  std::optional<OpenDevice> device_;
  std::optional<LoadedCase> case_;
  std::optional<Tally> tally_;
  std::map<size_t, CheckedLoad> loads_;
  std::optional<MemoryTester> memory_;
};

}  // namespace
}  // namespace flopcheck

int main() {
  {
    flopcheck::Worker worker;
    flopcheck::serve(std::bind_front(&flopcheck::Worker::handle, &worker));
  }
  // Drivers' exit handlers are slow, and some of them hang.
  std::_Exit(0);
}
