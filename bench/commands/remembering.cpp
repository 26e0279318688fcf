#include "bench/commands/remembering.hpp"

#include "bench/commands/input.hpp"
#include "bench/judge/claims/claims.hpp"
#include "bench/machine/host/own_names.hpp"
#include "bench/report/csv_rows.hpp"
#include "bench/results/kept_runs.hpp"

namespace flopcheck {

std::optional<StoredRun> read_kept_run(const std::string& path) try {
  StoredRun run = std::move(read_results_file(path, {}).runs.at(0));
  return run.judgement.cut_off ? std::nullopt : std::optional(std::move(run));
} catch (const UsageError&) {
  return std::nullopt;
}

std::vector<RememberedCard> recall_cards(const std::string& host) {
  for (const std::string& path : kept_runs(host)) {
    if (const auto run = read_kept_run(path)) return cards_remembered_by(*run);
  }
  return {};
}

void remember_cards(const StoredRun& run, const std::vector<RememberedCard>& earlier) {
  if (run.judgement.remembered_cards &&
      !std::ranges::is_permutation(*run.judgement.remembered_cards, earlier))
    keep_run(run, csv_table(run, own_cleaner()), false);
}

std::vector<StoredRun> recall_healthy_runs(const std::string& host) {
  std::vector<StoredRun> runs;
  for (const std::string& path : healthy_runs(host)) {
    if (auto run = read_kept_run(path)) runs.push_back(std::move(*run));
  }
  return runs;
}

}  // namespace flopcheck
