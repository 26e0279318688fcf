// Many runs in little memory: each round keeps its summary, and rows share what they have in
// common.
#pragma once

#include <memory>
#include <span>
#include <unordered_map>

#include "bench/results/run.hpp"

namespace flopcheck {

class PackedRun {
 public:
  // Drops each row's slices and telemetry, and all of its schedule but the name. No estimate of
  // speed uses those.
  explicit PackedRun(StoredRun run);

  // The run without its results.
  const StoredRun& outline() const { return outline_; }
  StoredRun unpacked() const;

  // Adds more rows of the same run. Returns the name of a series whose results conflict, if any.
  std::optional<std::string> merge(PackedRun other);

  using Patterns = std::unordered_map<std::string, std::shared_ptr<const Result>>;
  void share(Patterns& patterns);

 private:
  struct Row {
    std::shared_ptr<const Result> pattern;  // Without rounds and a predicted rate.
    uint32_t first_round, round_count;
    double predicted_rate;  // NaN for none, which takes half the room of an optional.
  };

  Row pack(Result result);
  std::span<const RoundSummary> rounds_of(const Row& row) const;

  StoredRun outline_;
  std::vector<std::vector<Row>> rows_;  // By device.
  // The rounds of all rows. One allocation for each row would fragment the heap, and make later
  // allocations miss the cache.
  std::vector<RoundSummary> rounds_;
};

// The oldest run first. A run that is dated in the future counts as older than all others.
class Archive {
 public:
  struct Entry {
    int64_t time;  // In seconds since 1970; 0 if the file does not say.
    PackedRun run;
  };

  explicit Archive(std::vector<Entry> entries);

  size_t size() const { return entries_.size(); }
  int64_t time(size_t index) const { return entries_[index].time; }
  bool is_from_future(size_t index) const { return index < future_runs_; }
  const StoredRun& outline(size_t index) const { return entries_[index].run.outline(); }
  StoredRun run(size_t index) const { return entries_[index].run.unpacked(); }

  std::map<std::string, std::vector<size_t>> runs_by_host() const;

 private:
  std::vector<Entry> entries_;
  size_t future_runs_ = 0;
};

}  // namespace flopcheck
