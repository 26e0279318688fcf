#include "bench/report/csv_rows.hpp"

#include <fmt/format.h>

#include "bench/judge/speed/rated_share.hpp"
#include "bench/judge/speed/roofline.hpp"
#include "bench/report/json.hpp"
#include "bench/report/shareable.hpp"
#include "bench/report/terminal.hpp"
#include "bench/results/csv/csv_text.hpp"

namespace flopcheck {
namespace {

// The readings that get a column of their own. All of them are in `extra`.
const Strings telemetry_columns = split(
    "clock_mhz power_w temperature_c throttle_reasons pcie_generation pcie_width ecc_errors "
    "other_processes",
    " ");

const Strings columns = split(
    "format_version tool_version record run_id timestamp host label backend driver driver_version "
    "hardware_id device_id device_name device_type runs_on workload shape precision implementation "
    "schedule kernel_rev status value unit low high error findings severity detail suite id_stable "
    "pci_address exit_code " +
        join(telemetry_columns, " ") +
        " gflops_per_w roofline_share roofline_bound extra rated_value rated_share case "
        "claim_present claim_right claim_on_device claim_full_speed claim_as_before",
    " ");

class Row {
 public:
  Row(const StoredRun& run, std::string_view record) {
    set("format_version", "1");
    set("tool_version", FLOPCHECK_VERSION);
    set("record", record);
    set("run_id", run.id);
    set("timestamp", run.timestamp);
    set("host", run.host);
    set("label", run.label);
    set("suite", run.measured.suite);
    set("extra", "{}");
  }

  void set(std::string_view column, std::string_view text) {
    cells_.at(std::ranges::find(columns, column) - columns.begin()) = escape_cell(valid_utf8(text));
  }
  void set(std::string_view column, double value) { set(column, fmt::format("{:.6g}", value)); }

  void set_device(const DeviceRun& run) {
    const Device& device = run.device;
    set("backend", device.backend);
    set("driver", device.driver);
    set("driver_version", device.driver_version);
    set("hardware_id", device.hardware_id);
    set("device_id", device.id);
    set("device_name", device.name);
    set("device_type", name_of(device.type));
    set("runs_on", name_of(run.runs_on));
    set("id_stable", device.id_is_stable ? "yes" : "no");
    set("pci_address", device.pci_address);
  }

  void set_findings(const std::vector<Finding>& findings) {
    if (findings.empty()) return;
    Strings codes;
    for (const Finding& finding : findings) add_once(codes, finding.code);
    set("findings", join(codes, " "));
    set("severity", name_of(std::ranges::max(findings, {}, &Finding::severity).severity));
  }

  const Strings& cells() const { return cells_; }

 private:
  Strings cells_ = Strings(columns.size());
};

std::string finding_words(const Finding& finding) {
  return fmt::format("{}. Seen: {}. Fix: {}.", finding.summary, finding.evidence, finding.fix);
}

Row result_row(const StoredRun& run, const DeviceRun& device, const Result& result) {
  Row row(run, "result");
  row.set_device(device);
  const Claims claims = claims_of(run, device);
  for (const Claim claim : all_claims) row.set("claim_" + name_of(claim), name_of(claims[claim]));
  row.set("workload", result.what.workload);
  row.set("shape", shape_text(result.what.shape));
  row.set("precision", name_of(result.what.precision));
  if (!device.placeholder) row.set("case", case_text(result.what));
  row.set("implementation", result.implementation);
  row.set("schedule", result.preparation.schedule);
  row.set("kernel_rev", result.preparation.kernel_rev);
  row.set("status", info(result.outcome).status);
  if (const auto estimate = estimate_of(result)) {
    row.set("value", estimate->value);
    row.set("unit", name_of(result.unit));
    if (const auto interval = estimate->interval) {
      row.set("low", interval->low);
      row.set("high", interval->high);
    }
  }
  if (result.error) row.set("error", *result.error);
  for (const auto& [name, reading] : result.telemetry) {
    if (contains(telemetry_columns, name)) row.set(name, reading);
  }
  if (const auto efficiency = gflops_per_watt(result)) row.set("gflops_per_w", *efficiency);
  if (const auto roof = roofline_of(device, result)) {
    row.set("roofline_share", roof->share);
    row.set("roofline_bound", roof->bound);
  }
  if (const auto share = rated_share(device.device, result)) {
    row.set("rated_value", rated_value(device.device, result).value_or(0));
    row.set("rated_share", *share);
  }

  std::vector<Finding> findings;
  Strings words;
  if (!result.detail.empty()) words.push_back(result.detail + ".");
  for (const Finding& finding : run.judgement.findings) {
    const bool concerns =
        finding.subject == device.device ||
        std::ranges::count(finding.symptoms, Subject(device.device), &Finding::subject) > 0;
    if (!concerns || !contains(codes_of(run, device, result), finding.code)) continue;
    findings.push_back(finding);
    words.push_back(finding_words(finding));
  }
  row.set_findings(findings);
  row.set("detail", printable(join(words, " ")));
  row.set("extra", result_extra_json(run, device, result));
  return row;
}

Row finding_row(const StoredRun& run, const Finding& finding) {
  Row row(run, "finding");
  if (finding.subject.kind == Subject::backend) row.set("backend", finding.subject.name);
  for (const DeviceRun& device : run.measured.devices) {
    if (finding.subject == device.device) row.set_device(device);
  }
  row.set_findings({finding});
  row.set("detail", printable(finding_words(finding)));
  row.set("extra", finding_extra_json(finding));
  return row;
}

Row run_row(const StoredRun& run) {
  Row row(run, "run");
  row.set_findings(run.judgement.findings);
  row.set("detail", printable(verdict_sentence(run.judgement.verdict)));
  row.set("exit_code", run.judgement.verdict.exit_code);
  row.set("extra", run_extra_json(run));
  return row;
}

}  // namespace

CsvTable csv_table(StoredRun run, const Cleaner& clean) {
  make_shareable(run, clean);
  CsvTable table{columns, {}};
  for (const DeviceRun& device : run.measured.devices) {
    for (const Result& result : device.results) {
      table.rows.push_back(result_row(run, device, result).cells());
    }
  }
  for (const Finding& finding : run.judgement.findings)
    table.rows.push_back(finding_row(run, finding).cells());
  table.rows.push_back(run_row(run).cells());
  return table;
}

}  // namespace flopcheck
