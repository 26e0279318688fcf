#include "bench/judge/judge.hpp"

#include <fmt/format.h>

#include "bench/judge/catalog.hpp"
#include "bench/judge/claims/claims.hpp"
#include "bench/machine/cards/secondary.hpp"

namespace flopcheck {
namespace {

// With an interval this wide, a device could lose a third of its speed unnoticed.
constexpr double noisy_interval_ratio = 2;

struct FaultKind {
  Outcome outcome;
  std::string_view code;
  std::string_view summary;
  bool of_memory_test = false;
};

constexpr FaultKind fault_kinds[] = {
    {Outcome::wrong_result, "wrong-result", "gives wrong results"},
    {Outcome::wrong_result, "bad-memory", "has faulty memory", true},
    {Outcome::no_work, "no-work", "reports success and does no work"},
    {Outcome::crashed, "driver-crash", "crashes"},
    {Outcome::timeout, "driver-hang", "hangs"},
    {Outcome::error, "driver-error", "fails with an error"},
    {Outcome::printed, "driver-stdout", "prints on standard output"},
};

std::string placement_evidence(const PlacementSignals& signals) {
  Strings clauses;
  if (signals.cpu_share) {
    clauses.push_back(fmt::format("its kernels kept {:.2f} CPU cores busy", *signals.cpu_share));
  }
  if (signals.slowdown) {
    clauses.push_back(fmt::format("they took {:.1f}x as long while other threads occupied the CPU",
                                  *signals.slowdown));
  }
  if (signals.gflops && signals.host_gflops) {
    clauses.push_back(fmt::format("it reached {} GFLOP/s, and the CPU reaches {}",
                                  number_text(*signals.gflops), number_text(*signals.host_gflops)));
  }
  return clauses.empty() ? "no kernel ran, so nothing could be measured" : join(clauses, "; ");
}

std::string row_name(const Result& result) {
  return case_text(result.what) +
         (result.implementation == portable || result.implementation == plugin_check
              ? ""
              : " (" + result.implementation + ")");
}

class DeviceJudge {
 public:
  DeviceJudge(const DeviceRun& device, Judgement& judgement)
      : run_(device), judgement_(judgement) {}

  void judge(const Run& whole) {
    judge_placement();
    for (const FaultKind& kind : fault_kinds) judge_fault(kind);
    if (whole.measured.signal == 0) judge_coverage(whole);
    judge_timer();
    judge_noise();
  }

 private:
  template <typename Concerns>
  void add(std::string_view code, std::string_view summary, const std::string& evidence,
           const Concerns& concerns) {
    judgement_.findings.push_back(make_finding(
        code, run_.device, fmt::format("{} {}", device_label(run_.device), summary), evidence));
    for (const Result& result : run_.results) {
      if (concerns(result)) cite(judgement_, run_, result, std::string(code));
    }
  }

  void add(std::string_view code, std::string_view summary, const std::string& evidence) {
    add(code, summary, evidence, [](const Result&) { return true; });
  }

  void judge_placement() {
    const std::string evidence =
        "\"" + run_.device.name + "\": " + placement_evidence(run_.signals);
    if (fell_back(run_)) {
      add("cpu-fallback", "says it is a GPU but runs on the CPU", evidence);
    } else if (run_.device.type == DeviceType::gpu && run_.runs_on == RunsOn::unknown &&
               run_.verified && !has_fault(run_)) {
      add("placement-unknown", "may be running on the CPU; flopcheck could not tell", evidence);
    }
  }

  bool has_only_faults_of(const std::string& library) const {
    const auto shows_health = [](const Result& row) {
      return row.implementation == portable && row.outcome == Outcome::ok;
    };
    return std::ranges::any_of(run_.results, shows_health) &&
           std::ranges::all_of(run_.results, [&](const Result& row) {
             return row.implementation == library || !is_fault(row.outcome);
           });
  }

  void judge_fault(const FaultKind& kind) {
    const auto failed = [&](const Result& result) {
      const bool bad_memory =
          result.what.workload == memory_test_name && result.outcome == Outcome::wrong_result;
      return result.outcome == kind.outcome && bad_memory == kind.of_memory_test;
    };
    auto first = std::ranges::find_if(
        run_.results, [&](const Result& result) { return failed(result) && !result.given_up; });
    if (first == run_.results.end()) first = std::ranges::find_if(run_.results, failed);
    if (first == run_.results.end()) return;
    if (run_.placeholder) {
      add(kind.code, std::string(kind.summary) + " before it lists a device",
          run_.device.driver_key + ": " + first->detail);
      return;
    }
    if (kind.of_memory_test) return add(kind.code, kind.summary, first->detail, failed);
    if (run_.burn) {
      Strings seen;
      for (const Result& row : run_.results) {
        if (failed(row)) seen.push_back("at " + row_name(row) + ", " + row.detail);
      }
      return add(kind.code, kind.summary, join(seen, ". And "), failed);
    }
    add(kind.code, kind.summary,
        fmt::format("{} of {}; at {}, {}", std::ranges::count_if(run_.results, failed),
                    counted(run_.results.size(), "case"), row_name(*first), first->detail),
        failed);
    const std::string& library = first->implementation;
    if (library != portable && library != plugin_check && kind.outcome != Outcome::wrong_result &&
        has_only_faults_of(library)) {
      judgement_.findings.back().fix =
          "flopcheck's own kernels work, so reinstall " + library +
          ", with all its files from one release; a Python environment may have its own copy, "
          "and only `flopcheck run --for` tests that one";
    }
  }

  void judge_coverage(const Run& whole) {
    if (!run_.device.unsupported.empty()) {
      add("device-unsupported", "is not supported by this build of flopcheck",
          run_.device.unsupported);
      const Unsupported advice = advice_on_unsupported(run_.device, whole);
      if (advice.may_skip) set_effect(judgement_.findings.back(), Effect::note);
      if (!advice.fix.empty()) judgement_.findings.back().fix = advice.fix;
    } else if (!run_.verified && !has_fault(run_)) {
      add("device-not-measured", "was not measured",
          run_.results.empty() ? "no case applies to it" : run_.results.front().detail);
    }
  }

  void judge_timer() {
    if (!run_.timer.is_wrong()) return;
    const Sample& example = run_.timer.example;
    add("timer-wrong", "reports false kernel times",
        fmt::format("in {} of {}; it gave {:.3g} s for work that took {:.3g} s",
                    run_.timer.implausible, counted(run_.timer.compared, "slice"),
                    example.device_s.value_or(0), example.wall_s));
  }

  void judge_noise() {
    const auto noisy = [](const Result& result) {
      const auto estimate = estimate_of(result);
      return result.rounds.size() > 2 && estimate && estimate->interval &&
             estimate->interval->high > noisy_interval_ratio * estimate->interval->low;
    };
    const auto first = std::ranges::find_if(run_.results, noisy);
    if (first == run_.results.end()) return;
    const auto [low, high] = std::ranges::minmax(round_rates(*first));
    add("noisy", "changed its speed a lot between rounds",
        fmt::format("in {}; {} ranged from {} to {} {}",
                    counted(std::ranges::count_if(run_.results, noisy), "case"), row_name(*first),
                    number_text(low), number_text(high), name_of(first->unit)),
        noisy);
  }

  const DeviceRun& run_;
  Judgement& judgement_;
};

}  // namespace

void judge_device(const DeviceRun& device, const Run& run, Judgement& judgement) {
  DeviceJudge(device, judgement).judge(run);
}

}  // namespace flopcheck
