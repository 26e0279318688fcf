#include "bench/results/reading/selection.hpp"

#include <set>
#include <unordered_map>

#include "bench/base/time.hpp"
#include "bench/results/reading/rows.hpp"

namespace flopcheck {
namespace {

struct Age {
  bool is_ordinary = true;  // False for a burn, which is never mixed with other runs.
  bool is_believable = true;
  int64_t time = 0;
  size_t place = 0;  // In the file.

  bool operator>(const Age& other) const {
    return std::tie(is_ordinary, is_believable, time, place) >
           std::tie(other.is_ordinary, other.is_believable, other.time, other.place);
  }
};

class Chooser {
 public:
  explicit Chooser(const RunChoice& choice) : choice_(choice) {}

  void take(const RowReader& reader) {
    // Hosts that were started in the same second could share an id.
    key_.assign(reader.view(Column::run_id)).append("\n").append(reader.view(Column::host));
    const auto [known, is_new] = ages_.try_emplace(key_);
    if (is_new) known->second = admit(reader);
    if (choice_.traces) trace(reader, known->second);
    const auto kept = kept_.find(known->second);
    if (kept == kept_.end()) return;
    reader.check_rows_in_run(kept->second.size() + 1);
    kept->second.push_back(reader.keep());
  }

  ChosenRuns finish(const std::string& name) {
    ChosenRuns chosen{.runs_in_file = ages_.size(), .hosts = {hosts_.begin(), hosts_.end()}};
    for (const auto& [age, rows] : kept_) {
      if (age.is_ordinary != kept_.begin()->first.is_ordinary) break;
      StoredRun& run = chosen.runs.emplace_back(recorded_run(rows, name));
      run.timestamp = age.time == 0 ? "" : timestamp_text(age.time);
    }
    if (!chosen.runs.empty()) add_traces(name, chosen);
    return chosen;
  }

 private:
  struct Traced {
    Age age;
    std::string host;
    RunTrace trace;
    std::vector<KeptRow> rows;  // The rows of its findings, without the notes.
  };

  void trace(const RowReader& reader, const Age& age) {
    if (traced_.size() < age.place) {
      const KeptRow row = reader.keep();
      traced_.push_back({age,
                         row.text(Column::host),
                         {row.text(Column::run_id), timestamp_text(age.time), !age.is_ordinary}});
    }
    Traced& own = traced_[age.place - 1];
    if (reader.record() == Record::finding && !same_word(reader.view(Column::severity), "note")) {
      reader.check_rows_in_run(own.rows.size() + 1);
      own.rows.push_back(reader.keep());
    } else if (reader.record() == Record::run) {
      own.trace.finished = !(parse_number(reader.view(Column::exit_code)) >= int{exit_signal});
    } else if (reader.record() == Record::result && same_word(reader.view(Column::status), "ok") &&
               !contains(own.trace.tested, reader.view(Column::device_id))) {
      add_once(own.trace.tested, reader.keep().text(Column::device_id));
    }
  }

  void add_traces(const std::string& name, ChosenRuns& chosen) {
    std::erase_if(traced_, [&](const Traced& one) { return one.host != chosen.runs.front().host; });
    std::ranges::stable_sort(traced_, {}, [](const Traced& one) {
      return std::pair(one.age.is_believable, one.age.time);
    });
    for (Traced& one : traced_) {
      if (!one.rows.empty()) one.trace.findings = recorded_run(one.rows, name).judgement.findings;
      one.trace.is_from_future = !one.age.is_believable;
      chosen.traces.push_back(std::move(one.trace));
    }
  }

  Age admit(const RowReader& reader) {
    const KeptRow row = reader.keep();
    const Age age{!same_word(row.text(Column::suite), burn_suite_name), reader.time() <= latest_,
                  reader.time(), ages_.size()};
    if (!choice_.selector.empty() &&
        !selects(choice_.selector, {.id = row.text(Column::run_id),
                                    .timestamp = timestamp_text(age.time),
                                    .label = row.text(Column::label)}))
      return age;
    const std::string& host = *hosts_.insert(row.text(Column::host)).first;
    const bool is_only = choice_.or_only_host && hosts_.size() == 1;
    if (keeps_other_host_ && !is_only) kept_.clear();
    keeps_other_host_ = is_only && host != choice_.host;
    if (choice_.host && host != *choice_.host && !is_only) return age;
    if (!choice_.until.empty() && timestamp_text(age.time) > choice_.until) return age;
    kept_[age];
    if (kept_.size() > choice_.newest) kept_.erase(std::prev(kept_.end()));
    return age;
  }

  const RunChoice& choice_;
  int64_t latest_ = latest_believable_time();
  std::vector<Traced> traced_;  // By their place in the file.
  std::string key_;
  std::unordered_map<std::string, Age> ages_;
  std::map<Age, std::vector<KeptRow>, std::greater<>> kept_;
  std::set<std::string> hosts_;
  // The kept runs are those of the only host so far, which is not the wanted host.
  bool keeps_other_host_ = false;
};

}  // namespace

bool selects(const std::string& selector, const RunHeader& run) {
  // At least a month: a label such as "2" starts every timestamp.
  return selector == run.id || selector == run.label ||
         (selector.size() >= 7 && run.timestamp.starts_with(selector));
}

ChosenRuns read_runs(std::streambuf& input, const std::string& name, const RunChoice& choice) {
  Chooser chooser(choice);
  RowReader reader(input, name);
  while (reader.next()) chooser.take(reader);
  ChosenRuns chosen = chooser.finish(name);
  chosen.encoding_problem = reader.encoding_problem();
  return chosen;
}

}  // namespace flopcheck
