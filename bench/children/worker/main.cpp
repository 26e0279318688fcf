// flopcheck-worker: loads one plugin and one driver, and serves the main program's requests.

#include <cmath>
#include <optional>

#include <cstdlib>

#include "bench/children/protocol.hpp"
#include "bench/children/worker/checked_load.hpp"
#include "bench/children/worker/memory_tester.hpp"
#include "bench/os/shared_library.hpp"

namespace flopcheck {
namespace {

// Serves the requests of `burn`.
class Burner {
 public:
  explicit Burner(OpenDevice device) : device_(std::move(device)) {}

  RawJson handle(const std::string& op, const RawJson& request) {
    if (op == "sensors") return device_.read_sensors();
    if (op == "add_load") {
      const std::string implementation = request.at("implementation");
      loads_.erase(implementation);
      const auto what = from_stored<Case>(request.at("case"));
      return loads_.try_emplace(implementation, device_, tally_, what, implementation)
          .first->second.about();
    }
    if (op == "burn")
      return loads_.at(request.at("implementation"))
          .run(request.at("seconds"), request.at("sensors"));
    if (op == "add_memory") {
      memory_.emplace(device_, tally_, request.at("bytes"));
      return {};
    }
    if (op == "memory") return memory_.value().run(request.at("seconds"));
    throw Failure(Outcome::error, "the worker knows no request '" + op + "'");
  }

 private:
  OpenDevice device_;
  Tally tally_{device_};
  std::map<std::string, CheckedLoad> loads_;  // By implementation.
  std::optional<MemoryTester> memory_;
};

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
    if (op == "open") {
      session_.emplace(plugin.open(request.at("driver"), request.at("index")));
      device_ = from_stored<DeviceClaims>(request.at("claims"));
      plugin.reuse_programs(session_->get(), request.at("programs"));
      return {};
    }
    FlopcheckSession* session = session_.value().get();
    if (op == "check") {
      const CheckResult result = plugin.run_check(session, request.at("name"));
      // The pairs of a peer copy may all have failed, and its readings then say how.
      if (std::isfinite(result.value) &&
          (result.value > 0 || request.at("name") == peer_check_name))
        return result;
      throw Failure(Outcome::error, "the check gave a value that is not a number above 0");
    }
    if (op == "programs") return plugin.read_programs(session);
    if (op == "state") return plugin.read_telemetry(session);
    if (op == "transfers") return case_.value().time_transfers();
    if (op == "prepare") {
      case_.emplace(plugin, session, device_, from_stored<Case>(request.at("case")),
                    request.at("implementation"), request.at("schedule"));
      return case_->preparation();
    }
    if (op == "reference") {
      case_.value().compute_reference();
      return {};
    }
    if (op == "telemetry")
      return case_.value().read_telemetry(request.at("repeats"), request.at("after_s"));
    if (op == "warm_up") return case_.value().warm_up(request.at("repeats"));
    if (op == "time") return case_.value().time(request.at("repeats"));
    if (op == "measure")
      return case_.value().measure(request.at("repeats"), request.at("sleeping"),
                                   request.at("cpus"));
    if (op == "stuck_bits") {
      case_.value().buffers().require_free_bits();
      return {};
    }
    if (op == "check_launches")
      return check_launches({plugin, session, device_}, from_stored<Case>(request.at("case")));
    if (!burner_) burner_.emplace(OpenDevice{plugin, session, device_});
    return burner_->handle(op, request);
  }

 private:
  std::optional<Plugin> plugin_;
  std::optional<Held<FlopcheckSession>> session_;
  DeviceClaims device_;
  std::optional<LoadedCase> case_;
  std::optional<Burner> burner_;
};

}  // namespace
}  // namespace flopcheck

int main() {
  {
    flopcheck::Worker worker;
    flopcheck::serve([&](const std::string& op, const flopcheck::RawJson& request) {
      return worker.handle(op, request);
    });
  }
  // Drivers' exit handlers are slow, and some of them hang.
  std::_Exit(0);
}
