// One suite for each host: a test for its verdict, for each device, and for each row.
#include <fmt/format.h>

#include "bench/commands/export/formats.hpp"
#include "bench/report/layout.hpp"

namespace flopcheck {
namespace {

struct JunitSuite {
  std::string cases;
  size_t tests = 0, failures = 0, skipped = 0;

  void add(const std::string& group, const std::string& name, bool fails, bool skips,
           const std::string& words) {
    ++tests;
    failures += fails ? 1 : 0;
    skipped += skips && !fails ? 1 : 0;
    cases += fmt::format("    <testcase classname=\"{}\" name=\"{}\" time=\"0\">", escaped(group),
                         escaped(name));
    cases += fails   ? fmt::format("<failure message=\"{0}\">{0}</failure>", escaped(words))
             : skips ? fmt::format("<skipped message=\"{}\"/>", escaped(words))
                     : fmt::format("<system-out>{}</system-out>", escaped(words));
    cases += "</testcase>\n";
  }
};

// Describes the faults and doubts about the subject, or all of them if it is empty.
std::string problems_text(const StoredRun& run, const std::string& subject) {
  Strings words;
  for (const Finding& one : run.judgement.findings) {
    if (standing_of(one) >= Standing::doubted && (subject.empty() || one.subject.name == subject))
      words.push_back(
          fmt::format("{} [{}]. Seen: {}. Fix: {}.", one.summary, one.code, one.evidence, one.fix));
  }
  return words.empty() ? verdict_reason(run.judgement.verdict) : join(words, " ");
}

JunitSuite suite_of(const ExportedRun& one) {
  const StoredRun& run = *one.run;
  JunitSuite suite;
  suite.add(under_host(one, "run"), "verdict", run.judgement.verdict.exit_code == exit_fault,
            run.judgement.verdict.exit_code != exit_healthy, problems_text(run, ""));
  for (const ExportedDevice& device : one.devices) {
    const Device& about = device.run->device;
    const std::string group = under_host(one, device.key);
    suite.add(group, "healthy", device.faulty, !device.is_healthy(),
              device.faulty || device.doubted ? problems_text(run, about.id) : about.name);
    if (device.run->placeholder) continue;
    for (const Result& result : device.run->results) {
      const auto estimate = estimate_of(result);
      const bool fails = row_fails(run, device, result);
      suite.add(group, case_text(result.what) + "/" + result.implementation, fails, !estimate,
                estimate ? number_text(estimate->value) + " " + name_of(result.unit) +
                               (fails ? ", slower than its baseline" : "")
                         : std::string(info(result.outcome).status) + ": " + result.detail);
    }
  }
  return suite;
}

}  // namespace

std::string junit_xml(ExportedRuns runs) {
  std::string text =
      "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites name=\"flopcheck\">\n";
  for (const ExportedRun& one : runs) {
    const JunitSuite suite = suite_of(one);
    text += fmt::format(
        "  <testsuite name=\"{}\" tests=\"{}\" failures=\"{}\" errors=\"0\" skipped=\"{}\" "
        "time=\"0\">\n{}  </testsuite>\n",
        escaped(under_host(one, "flopcheck")), suite.tests, suite.failures, suite.skipped,
        suite.cases);
  }
  return text + "</testsuites>\n";
}

}  // namespace flopcheck
