#include "bench/measure/cpu_reference.hpp"

#include "bench/measure/workers/installation.hpp"
#include "bench/os/host.hpp"
#include "bench/os/system.hpp"

namespace flopcheck {
namespace {

// Its speed stands for that of the whole CPU.
// This size keeps a few dozen CPUs busy, and one launch is still short on a slow CPU.
const Case host_case{"gemm", {512, 512, 512}};
// A case that uses a smaller share of the CPUs is not slowed by a program on the other CPUs.
constexpr double min_cpu_use_to_see_others = 0.75;

double share_of_demand(const Sample& sample) {
  return sample.waited_s > 0 ? sample.cpu_s / (sample.cpu_s + sample.waited_s) : 1;
}

}  // namespace

CpuReference::CpuReference(ReferenceRun& record, double timeout_s)
    : record_(record), options_{std::max(timeout_s, min_own_timeout_s), true} {
  record_.threads = usable_cpu_count();
}

template <typename Step>
bool CpuReference::attempt(const Step& step) {
  if (record_.outcome != Outcome::ok) return false;
  try {
    step();
    return true;
  } catch (const Failure& failure) {
    // There may be no memory for a second copy of one large case.
    if (!is_fault(failure.outcome()) && !record_.rates.empty()) return false;
    record_.outcome = failure.outcome();
    record_.detail = failure.what();
  } catch (const UsageError& error) {  // One of our programs is missing.
    record_.outcome = Outcome::absent;
    record_.detail = error.what();
  }
  return false;
}

// The reference uses the installed CPU plugin, whatever FLOPCHECK_PLUGIN_PATH holds.
void CpuReference::open() {
  worker_.emplace(options_);
  if (!device_) {
    const std::string plugin_path = parts_folder() + "/flopcheck-cpu" + module_suffix;
    worker_->load(plugin_path);
    const std::string driver_key = worker_->list_drivers().at(0).key;
    device_ = Device{worker_->list_devices(driver_key).at(0), "cpu", plugin_path, driver_key};
    record_.instruction_set = device_->architecture;
  }
  worker_->open(*device_);
}

void CpuReference::start_round() {
  attempt([this] { open(); });
  const auto reference = prepare(host_case, short_slice_s);
  const auto sample = reference ? slice() : std::nullopt;
  if (!sample) return;
  record_.revision = reference->revision;
  record_.rates.push_back(rate_in(*sample));
  record_.cpu_shares.push_back(share_of_demand(*sample));
}

std::optional<Reference> CpuReference::prepare(const Case& what, double slice_s) {
  std::optional<Reference> reference;
  attempt([&] {
    if (!worker_ || !worker_->process().alive()) open();
    const Preparation preparation = contains(verified_, what)
                                        ? worker_->prepare_unverified(what, portable)
                                        : worker_->prepare(what, portable);
    what_ = what;
    demand_ = preparation.demand;
    pace_ = warm_up(*worker_, 0, slice_s);
    reference = {preparation.kernel_rev, record_.instruction_set, record_.threads};
  });
  return reference;
}

std::optional<Sample> CpuReference::slice() {
  Sample sample;
  const bool taken = attempt([&] {
    sample = contains(verified_, what_) ? worker_->time_unverified(pace_.repeats)
                                        : worker_->measure(pace_.repeats);
    require_right(sample);
    add_once(verified_, what_);
  });
  return taken ? std::optional(sample) : std::nullopt;
}

double CpuReference::rate_in(const Sample& sample) const {
  return rate_of(what_, demand_, sample.wall_s / sample.repeats);
}

std::optional<double> CpuReference::cpu_share_in(const Sample& sample) const {
  if (sample.cpu_s + sample.waited_s >= min_cpu_use_to_see_others * record_.threads * sample.wall_s)
    return share_of_demand(sample);
  if (record_.cpu_shares.empty()) return std::nullopt;
  return std::min(share_of_demand(sample), record_.cpu_shares.back());
}

std::unique_ptr<CpuLoad> CpuReference::start_load() {
  try {
    auto load = std::make_unique<CpuLoad>();
    return load->cpus().empty() ? nullptr : std::move(load);
  } catch (const Failure& failure) {
    attempt([&] { throw failure; });
    return nullptr;
  }
}

}  // namespace flopcheck
