#include "bench/report/csv_rows.hpp"

#include <fmt/format.h>

#include "bench/judge/speed/rated_share.hpp"
#include "bench/report/json.hpp"
#include "bench/report/shareable.hpp"
#include "bench/report/terminal.hpp"
#include "bench/results/columns.hpp"
#include "bench/results/csv/csv_text.hpp"

namespace flopcheck {
namespace {

class Row {
 public:
  Row(const StoredRun& run, std::string_view record) {
    set(Column::format_version, "1");
    set(Column::tool_version, FLOPCHECK_VERSION);
    set(Column::record, record);
    set(Column::run_id, run.id);
    set(Column::timestamp, run.timestamp);
    set(Column::host, run.host);
    set(Column::label, run.label);
    set(Column::suite, run.measured.suite);
    set(Column::extra, "{}");
  }

  void set(Column column, std::string_view text) {
    cells_.at(static_cast<size_t>(column)) = escape_cell(valid_utf8(text));
  }
  void set(Column column, double value) { set(column, fmt::format("{:.6g}", value)); }

  void set_device(const DeviceRun& run) {
    const Device& device = run.device;
    set(Column::backend, device.backend);
    set(Column::driver, device.driver);
    set(Column::driver_version, device.driver_version);
    set(Column::hardware_id, device.hardware_id);
    set(Column::device_id, device.id);
    set(Column::device_name, device.name);
    set(Column::device_type, name_of(device.type));
    set(Column::runs_on, name_of(run.runs_on));
    set(Column::id_stable, device.id_is_stable ? "yes" : "no");
    set(Column::pci_address, device.pci_address);
  }

  void set_findings(const std::vector<Finding>& findings) {
    if (findings.empty()) return;
    Strings codes;
    for (const Finding& finding : findings) add_once(codes, finding.code);
    set(Column::findings, join(codes, " "));
    set(Column::severity, name_of(std::ranges::max(findings, {}, &Finding::severity).severity));
  }

  const Strings& cells() const { return cells_; }

 private:
  Strings cells_ = Strings(all_columns.size());
};

std::string finding_words(const Finding& finding) {
  return fmt::format("{}. Seen: {}. Fix: {}.", finding.summary, finding.evidence, finding.fix);
}

Row result_row(const StoredRun& run, const DeviceRun& device, const Result& result) {
  Row row(run, "result");
  row.set_device(device);
  const Claims claims = claims_of(run, device);
  for (const Claim claim : all_claims)
    row.set(Column{static_cast<int>(Column::claim_present) + static_cast<int>(claim)},
            name_of(claims[claim]));
  row.set(Column::workload, result.what.workload);
  row.set(Column::shape, shape_text(result.what.shape));
  row.set(Column::precision, name_of(result.what.precision));
  if (!device.placeholder) row.set(Column::case_, case_text(result.what));
  row.set(Column::implementation, result.implementation);
  row.set(Column::schedule, result.preparation.schedule);
  row.set(Column::kernel_rev, result.preparation.kernel_rev);
  row.set(Column::status, info(result.outcome).status);
  if (const auto estimate = estimate_of(result)) {
    row.set(Column::value, estimate->value);
    row.set(Column::unit, name_of(result.unit));
    if (const auto interval = estimate->interval) {
      row.set(Column::low, interval->low);
      row.set(Column::high, interval->high);
    }
  }
  if (result.error) row.set(Column::error, *result.error);
  for (int column = 0; column < std::ssize(all_columns); ++column) {
    const auto reading = result.telemetry.find(std::string(all_columns[column].name));
    if (all_columns[column].use == ColumnUse::telemetry && reading != result.telemetry.end())
      row.set(Column{column}, reading->second);
  }
  if (const auto efficiency = gflops_per_watt(result)) row.set(Column::gflops_per_w, *efficiency);
  if (const auto roof = roofline_of(device, result)) {
    row.set(Column::roofline_share, roof->share);
    row.set(Column::roofline_bound, roof->bound);
  }
  if (const auto share = rated_share(device.device, result)) {
    row.set(Column::rated_value, rated_value(device.device, result).value_or(0));
    row.set(Column::rated_share, *share);
  }

  const std::vector<Finding> findings = findings_of_row(run, device, result);
  Strings words;
  if (!result.detail.empty()) words.push_back(result.detail + ".");
  for (const Finding& finding : findings) words.push_back(finding_words(finding));
  row.set_findings(findings);
  row.set(Column::detail, printable(join(words, " ")));
  row.set(Column::extra, result_extra_json(run, device, result));
  return row;
}

Row finding_row(const StoredRun& run, const Finding& finding) {
  Row row(run, "finding");
  if (finding.subject.kind == Subject::backend) row.set(Column::backend, finding.subject.name);
  for (const DeviceRun& device : run.measured.devices) {
    if (finding.subject == device.device) row.set_device(device);
  }
  row.set_findings({finding});
  row.set(Column::detail, printable(finding_words(finding)));
  row.set(Column::extra, finding_extra_json(finding));
  return row;
}

Row run_row(const StoredRun& run) {
  Row row(run, "run");
  row.set_findings(run.judgement.findings);
  row.set(Column::detail, printable(verdict_sentence(run.judgement.verdict)));
  row.set(Column::exit_code, run.judgement.verdict.exit_code);
  row.set(Column::extra, run_extra_json(run));
  return row;
}

}  // namespace

CsvTable csv_table(StoredRun run, const Cleaner& clean) {
  make_shareable(run, clean);
  CsvTable table;
  for (const ColumnInfo& column : all_columns) table.columns.emplace_back(column.name);
  for (const DeviceRun& device : run.measured.devices) {
    for (const Result& result : device.results)
      table.rows.push_back(result_row(run, device, result).cells());
  }
  for (const Finding& finding : run.judgement.findings)
    table.rows.push_back(finding_row(run, finding).cells());
  table.rows.push_back(run_row(run).cells());
  return table;
}

}  // namespace flopcheck
