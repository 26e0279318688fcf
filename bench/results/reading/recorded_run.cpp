#include "bench/results/reading/rows.hpp"

#include <cmath>

#include "bench/results/reading/extra.hpp"
#include "bench/results/reading/spelling.hpp"

namespace flopcheck {
namespace {

// Rates have six digits in the file.
constexpr double written_precision = 1e-4;
// Nobody edits a value by a factor of 500.
constexpr double max_edited_digits = 2.7;

template <typename Count>
Count count_in(const Extra& object, const char* name) {
  const double most = static_cast<double>(std::numeric_limits<Count>::max()) / 2;
  return static_cast<Count>(std::min(number_in(object, name).value_or(0), most));
}

// Release 0.1.0 stored a finding's words only as "SUMMARY. Seen: EVIDENCE. Fix: FIX."
void take_words_of_first_release(const std::string& detail, Finding& finding) {
  const size_t seen = std::min(detail.find(". Seen: "), detail.size());
  const size_t fix = std::max(std::min(detail.rfind(". Fix: "), detail.size()), seen);
  const auto part = [&](size_t from, size_t to) {
    return from < to ? detail.substr(from, to - from) : "";
  };
  finding.summary = part(0, seen);
  finding.evidence = part(seen + 8, fix);
  finding.fix = part(fix + 7, detail.size() - (detail.ends_with('.') ? 1 : 0));
}

// What the plots need.
Burn burn_in(const Extra& object) {
  Burn burn;
  for (const Extra& point : list_in(object, "points")) {
    const auto value = [&](const char* name) { return number_in(point, name).value_or(0); };
    burn.points.push_back({value("time_s"), value("gflops"), value("library_gflops"),
                           value("clock_mhz"), value("power_w"), value("temperature_c"),
                           value("wrong_launches"), value("ecc_errors"),
                           texts_in(point, "throttle_reasons"), value("matrix_gflops")});
  }
  return burn;
}

class RunBuilder {
 public:
  explicit RunBuilder(const std::string& file) : file_(file) {}

  void take(const KeptRow& row) {
    row_ = &row;
    std::string text = row.text(Column::extra);
    if (is_no_value(text)) text = "{}";
    ExtraDocument extra;
    if (!parse_extra(text, extra)) refuse("its extra is not a whole JSON object");
    if (run_.id.empty()) take_identity();
    // A result row has the revision of its own case's reference.
    if (run_.measured.reference.threads == 0 ||
        (row.record == Record::run && extra.HasMember("control")))
      take_reference_and_environment(extra);
    if (row.record == Record::result) take_result(extra);
    if (row.record == Record::finding) take_finding(extra);
    if (row.record == Record::run) take_ending(extra);
  }

  StoredRun finish() { return std::move(run_); }

 private:
  [[noreturn]] void refuse(const std::string& cause) const {
    refuse_line(file_, row_->line, cause);
  }
  std::string cell(Column column) const { return row_->text(column); }
  std::string word(Column column, const char* otherwise = "") const {
    return cell(column).empty() ? otherwise : lower_case(cell(column));
  }

  void take_identity() {
    run_.id = cell(Column::run_id);
    run_.host = cell(Column::host);
    run_.label = cell(Column::label);
    run_.measured.suite = word(Column::suite);
    run_.tool_version = cell(Column::tool_version);
    run_.judgement.cut_off = true;
  }

  static Reference reference_in(const Extra& extra) {
    const Extra& control = member_in(extra, "control");
    return {text_in(control, "revision"), text_in(control, "instruction_set"),
            count_in<unsigned>(control, "threads")};
  }

  void take_reference_and_environment(const Extra& extra) {
    const auto [revision, instruction_set, threads] = reference_in(extra);
    run_.measured.reference = {.revision = revision,
                               .instruction_set = instruction_set,
                               .threads = threads,
                               .rates = rates_in(member_in(extra, "control"), "gflops")};
    run_.environment.merge(properties_in(extra, "environment"));
  }

  // `expected` is what the row's rounds give, if it has any.
  std::optional<double> number(Column column, std::optional<double> expected) const {
    const std::string text = cell(column);
    const auto spelled = parse_spelled_number(text);
    if (!spelled) return std::nullopt;
    if (!spelled->ambiguous) return spelled->value;
    const double grouped = 1000 * spelled->value;
    if (expected) return *expected > std::sqrt(spelled->value * grouped) ? grouped : spelled->value;
    const NumberStyle& style = *row_->style;
    const bool point = spelled->decimal_mark == '.';
    const bool as_decimal = point ? style.seen_decimal_point : style.seen_decimal_comma;
    const bool as_group = point ? style.seen_decimal_comma : style.seen_decimal_point;
    const bool usual = point == (style.delimiter != ';');
    if (!as_group && (as_decimal || usual)) return spelled->value;
    // A spreadsheet that uses decimal commas may have kept our decimal point as a grouping mark.
    if (as_group && !as_decimal && !point) return grouped;
    refuse(
        "its " + std::string(column_name(column)) + " '" + text +
        "' may have a decimal mark or a thousands mark; write numbers without grouping, as 1234.5");
  }

  DeviceRun& device_of_row(const Extra& extra) {
    const std::string id = cell(Column::device_id);
    const auto [place, is_new] = device_places_.try_emplace(id, run_.measured.devices.size());
    if (!is_new) return run_.measured.devices[place->second];
    Strings parts = split(id, ":");
    parts.resize(2);
    DeviceRun& device = run_.measured.devices.emplace_back();
    device.device = {
        {.driver = cell(Column::driver).empty() ? parts[1] : cell(Column::driver),
         .driver_version = cell(Column::driver_version),
         .name = cell(Column::device_name),
         .type = enum_named<DeviceType>(cell(Column::device_type)).value_or(DeviceType::unknown),
         .hardware_id = id.substr(std::min(id.size(), parts[0].size() + parts[1].size() + 2)),
         .pci_address = cell(Column::pci_address),
         .architecture = text_in(extra, "architecture"),
         .memory_bytes = count_in<uint64_t>(extra, "memory_bytes"),
         .compute_units = count_in<uint32_t>(extra, "compute_units")}};
    device.device.backend = parts[0];
    device.device.handle = text_in(extra, "handle");
    device.device.id = id;
    device.device.id_is_stable = !mentions(id, "#");
    device.placeholder = cell(Column::workload).empty();
    device.runs_on = enum_named<RunsOn>(cell(Column::runs_on)).value_or(RunsOn::unknown);
    // Only proofs are read here. Evidence against a claim is in the findings, which --ignore may
    // yet cancel.
    const Extra& claims = member_in(extra, "claims");
    if (claims.IsObject() && !run_.judgement.remembered_cards)
      run_.judgement.remembered_cards.emplace();
    for (const Claim claim : all_claims) {
      if (enum_named<Standing>(text_in(claims, name_of(claim).c_str())) == Standing::proven)
        run_.judgement.devices[id].proofs.set(claim, Standing::proven);
    }
    return device;
  }

  Case case_of_row() const {
    const auto precision = enum_named<Precision>(cell(Column::precision));
    // A later release may have more precisions, whose rows must stay apart from ours.
    Case what{word(Column::workload) + (precision ? "" : ":" + word(Column::precision)),
              {},
              precision.value_or(Precision::f32)};
    const std::string shape = replaced(word(Column::shape), "\xC3\x97", "x");
    for (const std::string& size : is_no_value(shape) ? Strings() : split(shape, "x")) {
      const auto count = parse_count(trim(size));
      if (!count) refuse("its shape '" + shape + "' is not sizes joined by x");
      what.shape.push_back(*count);
    }
    if (what.shape.empty() != (what.precision == Precision::none))
      what.precision = what.shape.empty() ? Precision::none : Precision::f32;
    return what;
  }

  // The column `value` has priority. The rounds give its spread, and are scaled to agree with it.
  void take_rates(const Extra& extra, Result& result) {
    for (const Extra& round : list_in(extra, "rounds")) {
      Numbers rates = rates_in(round, "rates");
      if (rates.empty()) refuse("a round in its extra has no rates");
      result.rounds.push_back(round_of(std::move(rates), rates_in(round, "control_rates"),
                                       number_in(round, "cpu_share")));
    }
    const auto expected =
        result.rounds.empty() ? std::nullopt : std::optional(median(round_rates(result)));
    const double value = number(Column::value, expected).value_or(0);
    if (value < min_rate || value > max_rate) refuse("its value is out of range");
    if (!expected) {
      const double low = number(Column::low, value).value_or(0);
      const double high = number(Column::high, value).value_or(0);
      const bool has_interval =
          low >= min_rate && low <= value && value <= high && high <= max_rate;
      for (const double rate :
           has_interval ? rounds_giving({value, Interval{low, high}}) : Numbers{value}) {
        result.rounds.push_back(round_of({rate}));
      }
      return;
    }
    const double scale = value / *expected;
    // A spreadsheet may have saved it rounded to whole numbers or a few places.
    for (const double places : {1.0, 10.0, 100.0}) {
      if (value == std::round(*expected * places) / places) return;
    }
    // Where the comma is the decimal mark, a spreadsheet takes 153.852 for 153852.
    for (const double grouping : {1.0, 1000.0}) {
      if (std::abs(scale / grouping - 1) < written_precision) return;
    }
    const double digits = std::log10(scale);
    if (std::abs(digits) > max_edited_digits ||
        (digits > 0.5 && std::abs(digits - std::round(digits)) < written_precision)) {
      refuse("its value is " + number_text(value) + " and its rounds give " +
             number_text(*expected) + ", so a decimal mark was lost");
    }
    for (Round& round : result.rounds) {
      for (double& rate : round.rates) rate *= scale;
      round = round_of(round.rates, round.reference_rates, round.cpu_share);
    }
  }

  // Computed from the share, because digit grouping can make the column `rated_value` ambiguous.
  std::optional<double> rating_of(const Result& result) const {
    const auto share = parse_spelled_number(cell(Column::rated_share));
    if (!share || share->value <= 0) return std::nullopt;
    return median(round_rates(result)) / share->value;
  }

  void take_result(const Extra& extra) {
    DeviceRun& device = device_of_row(extra);
    const std::string status = word(Column::status);
    const Outcome exact = outcome_named(text_in(extra, "outcome"));
    const std::string detail = cell(Column::detail);
    Result result{
        .what = case_of_row(),
        .implementation = word(Column::implementation, device.placeholder ? "" : "portable"),
        .preparation = {cell(Column::schedule),
                        cell(Column::kernel_rev),
                        {number_in(extra, "operations").value_or(0),
                         number_in(extra, "bytes").value_or(0)}},
        .outcome = info(exact).status == status ? exact : outcome_named(status),
        .detail = is_no_value(detail) ? "" : detail,
        .predicted_rate = number_in(extra, "predicted_value"),
        .transfer_s = number_in(extra, "transfer_s"),
        .telemetry = properties_in(extra, "telemetry"),
        .confirmed = member_in(extra, "confirmed").IsTrue(),
        .together = text_in(extra, "measured") == "together"};
    if (const Extra& burn = member_in(extra, "burn"); burn.IsObject()) device.burn = burn_in(burn);
    if (result.outcome == Outcome::ok) {
      const auto unit = enum_named<Unit>(word(Column::unit, "gflop/s"));
      if (!unit) refuse("its unit '" + word(Column::unit) + "' is not GFLOP/s, GB/s or us");
      result.unit = *unit;
      take_rates(extra, result);
      if (result.rounds.front().has_reference()) result.reference = reference_in(extra);
      result.stored_rating = rating_of(result);
      device.verified = true;
    }
    // The same run may have been joined to the file twice.
    const std::string said = status + " " + cell(Column::value);
    const auto [earlier, is_new] = series_.try_emplace(
        join({device.device.id, case_text(result.what), result.implementation}, " "), said);
    if (!is_new && earlier->second != said)
      refuse("an earlier row of this run has another result for " + earlier->first);
    if (!is_new) return;
    for (const std::string& code : split(cell(Column::findings), " "))
      cite(run_.judgement, device, result, code);
    device.results.push_back(std::move(result));
  }

  // A file has only a subject's name, whose form tells its kind.
  Subject subject_in(const std::string& name) const {
    const std::string id = cell(Column::device_id);
    if (name.empty() || name == id) return device_with_id(id);
    if (name == the_run.name) return the_run;
    if (name == the_host.name) return the_host;
    if (name == cell(Column::backend)) return {Subject::backend, name};
    if (name.starts_with('/') || name.find(':') == 1) return {Subject::program, name};
    const bool is_address = name.find_first_not_of("0123456789abcdef:.") == std::string::npos;
    return is_address || !mentions(name, ":") ? card_at(name) : device_with_id(name);
  }

  void take_finding(const Extra& extra) {
    const auto severity = enum_named<Severity>(cell(Column::severity));
    if (!severity) refuse("its severity is not fail, warn or note");
    const std::string detail = cell(Column::detail);
    Finding finding{.code = word(Column::findings),
                    .severity = *severity,
                    .subject = subject_in(text_in(extra, "subject")),
                    .summary = text_in(extra, "summary"),
                    .evidence = text_in(extra, "evidence"),
                    .fix = text_in(extra, "fix"),
                    .inconclusive = member_in(extra, "inconclusive").IsTrue(),
                    .ignored = member_in(extra, "ignored").IsTrue(),
                    .claim = enum_named<Claim>(text_in(extra, "claim"))};
    if (finding.summary.empty()) take_words_of_first_release(detail, finding);
    if (series_.try_emplace(finding.code + " " + detail).second)
      run_.judgement.findings.push_back(finding);
  }

  void take_ending(const Extra& extra) {
    const auto code = parse_spelled_number(cell(Column::exit_code));
    const double exit_code = code ? code->value : number_in(extra, "exit_code").value_or(0);
    Judgement& judgement = run_.judgement;
    judgement.cut_off = exit_code >= int{exit_signal};
    judgement.verdict.exit_code = static_cast<int>(std::clamp(exit_code, 0.0, 255.0));
    judgement.coverage = {texts_in(extra, "unmeasured_devices"),
                          texts_in(extra, "skipped_backends"), texts_in(extra, "undriven_backends"),
                          texts_in(extra, "absent_libraries")};
    if (!extra.HasMember("remembered_cards")) return;
    std::vector<RememberedCard>& cards = judgement.remembered_cards.emplace();
    for (const Extra& card : list_in(extra, "remembered_cards")) {
      cards.push_back({count_in<uint32_t>(card, "vendor_id"), count_in<uint32_t>(card, "device_id"),
                       text_in(card, "model"), text_in(card, "backend"),
                       texts_in(card, "restrictions")});
    }
  }

  const std::string& file_;
  const KeptRow* row_ = nullptr;
  StoredRun run_;
  std::map<std::string, size_t> device_places_;
  std::map<std::string, std::string> series_;
};

}  // namespace

StoredRun recorded_run(const std::vector<KeptRow>& rows, const std::string& file) {
  RunBuilder builder(file);
  for (const KeptRow& row : rows) builder.take(row);
  return builder.finish();
}

}  // namespace flopcheck
