// Corrects the library's results on their way to one of its own reporters.
#pragma once

#include <fmt/format.h>

#include <cmath>
#include <set>
#include <sstream>

#include "bench/base/shell.hpp"
#include "bench/benchmark/meter.hpp"
#include "bench/compare/runs/comparison.hpp"

// The library marks its CSV format as deprecated, and still offers it.
#pragma GCC diagnostic ignored "-Wdeprecated-declarations"

namespace flopcheck {

using Benchmarks = std::map<std::string, Benchmark>;  // By name.

// The library adds this to the name of a benchmark that times itself.
inline const std::string library_suffix = "/manual_time";

class BenchReporter : public benchmark::BenchmarkReporter {
 public:
  BenchReporter(BenchmarkReporter& format, const Benchmarks& benchmarks)
      : format_(format), benchmarks_(benchmarks) {}

  bool ReportContext(const Context& context) override {
    Context narrower = context;
    narrower.name_field_width -= library_suffix.size();
    started_ = format_.ReportContext(narrower);
    if (dynamic_cast<benchmark::CSVReporter*>(&format_) != nullptr) write_csv_header();
    return started_;
  }

  void ReportRuns(const std::vector<Run>& given) override {
    std::vector<Run> runs = given;
    for (Run& run : runs) {
      run.run_name.time_type.clear();
      // The library's own CPU time is that of this process, which only waits.
      run.cpu_accumulated_time = run.real_accumulated_time;
      // The variation of an error that is always 0 is NaN, which JSON does not allow.
      for (auto& [name, counter] : run.counters) counter = std::isnan(counter) ? 0 : counter.value;
    }
    const std::string name = runs.at(0).run_name.str();
    if (const std::optional<Failure>& failure = benchmarks_.at(name).failure) {
      // A failure withdraws all the repetitions, and their statistics.
      if (!failed_.insert(name).second) return;
      if (!is_fault(failure->outcome())) {
        GetErrorStream() << "skipped " << name << ": " << failure->what() << '\n';
        return;
      }
      runs.resize(1);
      set_error(runs[0], fmt::format("{}: {}", info(failure->outcome()).status, failure->what()));
    }
    measured = true;
    format_.ReportRuns(runs);
    flush();
  }

  // Unlike Finalize, it is called after a signal too.
  void finish() {
    if (started_) format_.Finalize();
    flush();
  }

  bool measured = false;

 private:
  void flush() {
    if (!format_.GetOutputStream().flush()) throw UsageError("cannot write to standard output");
  }

  // The fields of an error have other names from version 1.8 on.
  static void set_error(auto& run, const std::string& message) {
    run.run_type = Run::RT_Iteration;
    run.repetition_index = 0;
    run.iterations = 1;
    run.real_accumulated_time = run.cpu_accumulated_time = failed_time_s;
    run.counters.clear();
    run.report_label.clear();
    if constexpr (requires { run.skip_message; }) {
      run.skipped = decltype(run.skipped)::SkippedWithError;
      run.skip_message = message;
    } else {
      run.error_occurred = true;
      run.error_message = message;
    }
  }

  // The library takes its columns from the first row, and aborts if a later row has other counters.
  void write_csv_header() {
    Run row;
    set_error(row, "");
    row.counters["error"] = 0;
    for (const char* unit : names_of(Unit())) row.counters[unit] = 0;
    std::ostream& out = format_.GetOutputStream();
    std::ostringstream text;
    format_.SetOutputStream(&text);
    format_.ReportRuns({row});
    format_.SetOutputStream(&out);
    out << split(text.str(), "\n").front() << '\n';
  }

  BenchmarkReporter& format_;
  const Benchmarks& benchmarks_;
  std::set<std::string> failed_;
  bool started_ = false;
};

}  // namespace flopcheck
