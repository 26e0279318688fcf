// One device's part of a run: its workers, its rows, and what is still worth trying.
#pragma once

#include "bench/measure/peer_copies.hpp"
#include "bench/measure/placement/fallback_test.hpp"
#include "bench/measure/slices.hpp"

namespace flopcheck {

struct RoundPlan {
  int index;
  double end_s;  // No case starts that would end later.
  CpuReference& reference;
  std::function<void(const std::string& activity)> announce;
  PeerCopies& peer_copies;
  Gate::Pass* pass = nullptr;  // If other GPUs are measured at the same time.

  void enter(Gate::Way way) const {
    if (pass != nullptr) pass->enter(way);
  }
};

class DeviceMeter {
 public:
  DeviceMeter(const Target& target, const MeasureOptions& options);

  // In the rounds from now on, only these series are measured.
  void choose(std::vector<RowPlace> rows, bool confirming);
  // Exclusive rows need the CPU reference or the other GPUs. The others can run beside other GPUs.
  enum class Rows { all, concurrent, exclusive };
  // Measures each case that is due, in one fresh worker for each implementation, and one more for
  // our 16-bit kernels. The first round starts with the fallback test.
  void run_round(const RoundPlan& plan, Rows rows = Rows::all);
  // A round for two sides of `try`, whose slices alternate.
  void run_round_beside(DeviceMeter& as_is, const RoundPlan& plan);
  void close_worker();

  size_t due_cases(int round) const;
  bool ran_out_of_time() const { return ran_out_of_time_; }
  // If the run was interrupted, rows that have no finished round are dropped.
  DeviceRun so_far(bool interrupted) const;

 private:
  static bool is_live(const Result& result) { return result.outcome == Outcome::ok; }
  bool is_due(const Result& result, int round) const;
  void start_round(const RoundPlan& plan);
  bool admit(Result& result, const RoundPlan& plan);
  void measure_alone(Result& result, const RoundPlan& plan);
  void measure_beside(Result& result, DeviceMeter& as_is, Result& old, const RoundPlan& plan);
  std::optional<ReadyCase> prepare_beside(Result& result, DeviceMeter& other);
  void finish_round(double start_s, const RoundPlan& plan);
  // Opens one that can measure this row.
  void open_worker(const Result& row);
  bool ensure_worker(const Result& row, int round);
  void test_for_fallback(const RoundPlan& plan);
  void add_probes();
  void add_matrix_rows(bool on_gpu);
  void ask_for_precision(Result& result, int round);
  void check_precision(Result& result, const RoundPlan& plan);
  bool reads_telemetry_of(const Result& result) const;
  bool skip_if_too_slow(Result& result, double launch_s);
  ReadyCase prepare(Result& result);
  int slices_for(const Result& result) const;
  void after_round(const ReadyCase& ready, const RoundPlan& plan);
  void attempt(Result& result, const std::function<void()>& step);
  void run_check(Result& result, const RoundPlan& plan);
  void record_failure(Result& result, const Failure& failure);
  void give_up(const Result& cause);

  const Target& target_;
  const MeasureOptions& options_;
  DeviceRun device_;
  std::optional<FallbackTest> test_;
  std::optional<WorkerClient> worker_;
  std::pair<std::string, bool> worker_kind_;  // Its implementation, and whether it is for 16 bits.
  Properties programs_;                       // Compiled by one worker, for the later ones.
  std::optional<std::vector<RowPlace>> chosen_;
  bool confirming_ = false;
  std::vector<const Result*> unpairable_;  // The device cannot hold both sides' cases at once.
  int crashes_ = 0;
  std::vector<Precision> asked_for_;
  bool ran_out_of_time_ = false;
};

// Neither the timeout nor a watchdog may take a launch for a hang. The suite's own limit does not
// hold for a case that is `required`.
double longest_launch_s(const DeviceRun& device, const MeasureOptions& options,
                        bool required = false);

}  // namespace flopcheck
