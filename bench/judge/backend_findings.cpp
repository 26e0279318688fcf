#include "bench/judge/judge.hpp"

#include "bench/judge/catalog.hpp"
#include "bench/machine/cards/cards.hpp"
#include "bench/machine/queries.hpp"

namespace flopcheck {
namespace {

std::optional<Finding> judge_backend(const Backend& backend, const Run& run) {
  const std::string& name = backend.name;
  const bool asked = contains(run.scope.asked_backends, name);
  if (backend.state == PluginState::not_asked || was_blocked(backend)) return std::nullopt;
  if (backend.state == PluginState::failed) {
    return make_finding("driver-error", backend, name + " fails before it finds a driver",
                        backend.detail);
  }
  if (lacks_plugin(backend) && (asked || has_hardware_for(run, name))) {
    return make_finding("backend-unavailable", backend,
                        name + " cannot be tested by this copy of flopcheck",
                        absence_evidence(backend) + (asked ? "" : "; there is a GPU for it"));
  }
  if (lacks_plugin(backend) && backend.state != PluginState::not_built) {
    return make_finding("plugin-not-loaded", backend, "the " + name + " plugin did not load",
                        backend.detail);
  }
  // A driver that failed has its own finding, which is the cause.
  if (!devices_of(backend).empty() ||
      std::ranges::any_of(backend.drivers, is_fault, &Driver::outcome)) {
    return std::nullopt;
  }
  if (asked) {
    return make_finding("backend-no-device", backend, name + " was asked for and has no device",
                        absence_evidence(backend));
  }
  return std::nullopt;
}

}  // namespace

std::string absence_evidence(const Backend& backend) {
  if (backend.state == PluginState::not_built) return "not built, because " + backend.detail;
  if (backend.state == PluginState::not_asked) return "the filters leave it out";
  if (backend.state != PluginState::loaded) return backend.detail;
  Strings reasons;
  for (const Driver& driver : backend.drivers)
    reasons.push_back(driver.name + ": " + driver.detail);
  return reasons.empty() ? "no driver is registered" : join(reasons, "; ");
}

std::vector<Finding> judge_backends(const Run& run) {
  std::vector<Finding> findings;
  for (const Backend& backend : run.inventory) {
    if (auto finding = judge_backend(backend, run)) findings.push_back(*finding);
  }
  if (!run.scope.skipped_plugin_folders.empty()) {
    findings.push_back(make_finding("plugin-path-skipped", the_host,
                                    "part of FLOPCHECK_PLUGIN_PATH was skipped",
                                    join(run.scope.skipped_plugin_folders, ", ")));
  }
  return findings;
}

}  // namespace flopcheck
