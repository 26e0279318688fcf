#include "bench/report/json.hpp"

#include "bench/judge/speed/rated_share.hpp"
#include "bench/judge/speed/speed.hpp"
#include "bench/machine/rating.hpp"
#include "bench/report/json_parts.hpp"

namespace flopcheck {
namespace {

Json signals_json(const PlacementSignals& signals) {
  return {{"cpu_share", number(signals.cpu_share)},
          {"cpu_available", number(signals.cpu_available)},
          {"cpu_wanted", number(signals.cpu_wanted)},
          {"cpu_time_kept", number(signals.cpu_time_kept)},
          {"slowdown_under_load", number(signals.slowdown)},
          {"probe_gflops", number(signals.gflops)},
          {"host_gflops", number(signals.host_gflops)}};
}

Json reference_json(const ReferenceRun& reference) {
  return {{"revision", reference.revision},
          {"instruction_set", reference.instruction_set},
          {"threads", reference.threads},
          {"gflops", reference.rates.empty() ? Json() : number(median(reference.rates))}};
}

// A row without a reference of its own gets the run's.
Json reference_json(const StoredRun& run, const Result& result) {
  Json reference = reference_json(run.measured.reference);
  if (!has_reference(result)) return reference;
  reference["revision"] = result.reference.revision;
  reference["instruction_set"] = result.reference.instruction_set;
  reference["threads"] = result.reference.threads;
  return reference;
}

Json rounds_json(const Result& result) {
  // A row that failed in a later round has no throughput, here or anywhere.
  if (result.outcome != Outcome::ok) return Json::array();
  return array_of(result.rounds, [](const Round& round) -> Json {
    return {{"rates", array_of(round.rates, number)},
            {"control_rates", array_of(round.reference_rates, number)},
            {"cpu_share", round.cpu_share < 0 ? Json() : number(round.cpu_share)}};
  });
}

Json roofline_json(const DeviceRun& device, const Result& result) {
  const auto roof = roofline_of(device, result);
  if (!roof) return {};
  return {{"share", number(roof->share)}, {"gflops", number(roof->gflops)}, {"bound", roof->bound}};
}

// As measured, like `value`. Comparisons go by speed_of().
std::optional<double> ratio_to_control(const Result& result) {
  if (result.outcome != Outcome::ok || !has_reference(result)) return std::nullopt;
  Numbers ratios;
  for (const Round& round : result.rounds) ratios.push_back(round.rate / round.reference_rate);
  return median(ratios);
}

Json result_json(const StoredRun& run, const DeviceRun& device, const Result& result) {
  const auto estimate = estimate_of(result);
  const bool has_interval = estimate && estimate->interval;
  return {{"device_id", device.device.id},
          {"backend", device.device.backend},
          {"driver", device.device.driver},
          {"runs_on", name_of(device.runs_on)},
          {"case", case_text(result.what)},
          {"workload", result.what.workload},
          {"shape", shape_text(result.what.shape)},
          {"precision", name_of(result.what.precision)},
          {"implementation", result.implementation},
          {"schedule", result.preparation.schedule},
          {"kernel_rev", result.preparation.kernel_rev},
          {"status", info(result.outcome).status},
          {"value", estimate ? number(estimate->value) : Json()},
          {"unit", estimate ? Json(name_of(result.unit)) : Json()},
          {"low", has_interval ? number(estimate->interval->low) : Json()},
          {"high", has_interval ? number(estimate->interval->high) : Json()},
          {"ratio_to_cpu", number(ratio_to_cpu(run.measured, result))},
          {"ratio_to_control", number(ratio_to_control(result))},
          {"roofline", roofline_json(device, result)},
          {"rated_share", number(rated_share(device.device, result))},
          {"gflops_per_w", number(gflops_per_watt(result))},
          {"predicted_value", number(result.predicted_rate)},
          {"transfer_s", number(result.transfer_s)},
          {"error", number(result.error)},
          {"measured", measured_text(result)},
          {"findings", codes_of(run, device, result)},
          {"detail", result.detail},
          {"rounds", rounds_json(result)},
          {"telemetry", result.telemetry}};
}

// Null where there was no reading.
Json reading_json(double value) {
  return value > 0 ? number(value) : Json();
}

Json point_json(const BurnPoint& point) {
  return {{"time_s", number(point.time_s)},
          {"gflops", reading_json(point.gflops)},
          {"matrix_gflops", reading_json(point.matrix_gflops)},
          {"library_gflops", reading_json(point.library_gflops)},
          {"clock_mhz", reading_json(point.clock_mhz)},
          {"power_w", reading_json(point.power_w)},
          {"temperature_c", reading_json(point.temperature_c)},
          {"throttle_reasons", point.throttle_reasons},
          {"ecc_errors", point.ecc_errors},
          {"wrong_launches", point.wrong_launches}};
}

Json burn_json(const Burn& burn) {
  const MemoryTest& memory = burn.memory;
  const auto word_json = [](const BadWord& word) -> Json {
    return {{"offset", word.offset}, {"bits", word.bits}};
  };
  return {{"launches", burn.launches},
          {"wrong_launches", burn.wrong_launches},
          {"wrong_elements", burn.wrong_elements},
          {"first_wrong_s", number(burn.first_wrong_s)},
          {"check_share", number(burn.check_share)},
          {"memory",
           {{"bytes", memory.bytes},
            {"patterns", memory.patterns},
            {"wrong_words", memory.wrong_words},
            {"bad_words", array_of(memory.bad_words, word_json)}}},
          {"points", array_of(burn.points, point_json)}};
}

Json card_json(const Card& card) {
  return {{"name", card.name},
          {"pci_address", card.address},
          {"device_ids", card.devices},
          {"claims", claims_json(card.claims)}};
}

}  // namespace

Json device_json(const Device& device) {
  return {{"device_id", device.id},
          {"handle", device.handle},
          {"backend", device.backend},
          {"driver", device.driver},
          {"driver_version", device.driver_version},
          {"hardware_id", device.hardware_id},
          {"id_stable", device.id_is_stable},
          {"pci_address", device.pci_address},
          {"device_name", device.name},
          {"device_type", name_of(device.type)},
          {"architecture", device.architecture},
          {"compute_units", device.compute_units},
          {"memory_bytes", device.memory_bytes},
          {"rated_gflops", number(rated_gflops(device))},
          {"rated_16_bit_gflops", number(rated_16_bit_gflops(device, false))},
          {"has_f16", device.has_f16},
          {"has_bf16", device.has_bf16},
          {"why_no_16_bit", device.why_no_16_bit},
          {"rated_memory_gb_s", number(rated_memory_gb_s(device))},
          {"unsupported", device.unsupported}};
}

Json backend_json(const Backend& backend) {
  const auto driver_json = [](const Driver& driver) -> Json {
    return {
        {"driver", driver.name},
        {"source", driver.key},
        {"status", driver.outcome == Outcome::absent ? "absent" : info(driver.outcome).status},
        {"detail", driver.detail},
        {"device_ids", array_of(driver.devices, [](const Device& device) { return device.id; })}};
  };
  return {{"backend", backend.name},
          {"state", name_of(backend.state)},
          {"detail", backend.detail},
          {"plugin", backend.plugin_path},
          {"libraries", backend.offers.libraries},
          {"drivers", array_of(backend.drivers, driver_json)}};
}

Json run_document(const StoredRun& run, const Inventory& inventory) {
  Json devices = Json::array();
  Json results = Json::array();
  for (const DeviceRun& device : run.measured.devices) {
    for (const Result& result : device.results) results.push_back(result_json(run, device, result));
    if (device.placeholder) continue;
    Json entry = device_json(device.device);
    entry["runs_on"] = name_of(device.runs_on);
    entry["claims"] = claims_json(claims_of(run, device));
    entry["checked_launches"] = device.checked_launches;
    entry["best_gflops"] = number(best_gflops(device));
    entry["fma_share"] = number(fma_share(device));
    entry["matrix_gain"] = number(matrix_gain(device));
    entry["memory_share"] = number(memory_share(device));
    const auto loss = judgement_of(run, device).smallest_loss;
    entry["smallest_loss_percent"] = loss ? number(100 * *loss) : Json();
    entry["placement"] = signals_json(device.signals);
    entry["driver_output"] = device.driver_output;
    if (device.burn) entry["burn"] = burn_json(*device.burn);
    devices.push_back(entry);
  }
  return {{"format_version", 1},
          {"tool_version", FLOPCHECK_VERSION},
          {"run_id", run.id},
          {"timestamp", run.timestamp},
          {"host", run.host},
          {"label", run.label},
          {"suite", run.measured.suite},
          {"duration_s", number(run.measured.duration_s)},
          {"verdict", verdict_word(run.judgement.verdict)},
          {"reason", verdict_reason(run.judgement.verdict)},
          {"advice", run.judgement.verdict.advice},
          {"exit_code", run.judgement.verdict.exit_code},
          {"not_tested", not_tested_texts(run.judgement.verdict)},
          {"findings", array_of(run.judgement.findings, finding_json)},
          {"results", results},
          {"devices", devices},
          {"cards", array_of(run.judgement.cards, card_json)},
          {"backends", array_of(inventory, backend_json)},
          {"control", reference_json(run.measured.reference)},
          {"environment", run.environment}};
}

std::string run_json(const StoredRun& run, const Inventory& inventory,
                     const std::optional<Comparison>& comparison) {
  Json document = run_document(run, inventory);
  if (comparison) document["comparison"] = comparison_object(*comparison);
  return text_of(document, 2) + "\n";
}

std::string result_extra_json(const StoredRun& run, const DeviceRun& device, const Result& result) {
  Json extra = {{"rounds", rounds_json(result)},
                {"control", reference_json(run, result)},
                {"placement", signals_json(device.signals)},
                {"claims", claims_json(claims_of(run, device))},
                {"handle", device.device.handle},
                {"architecture", device.device.architecture},
                {"compute_units", device.device.compute_units},
                {"memory_bytes", device.device.memory_bytes},
                {"environment", run.environment},
                {"telemetry", result.telemetry}};
  if (result.outcome != Outcome::ok) extra["outcome"] = info(result.outcome).name;
  if (const Demand& demand = result.preparation.demand; demand.operations + demand.bytes > 0) {
    extra["operations"] = demand.operations;
    extra["bytes"] = demand.bytes;
  }
  if (result.transfer_s) extra["transfer_s"] = number(result.transfer_s);
  if (result.together) extra["measured"] = measured_text(result);
  if (device.burn && &result == &device.results.back()) extra["burn"] = burn_json(*device.burn);
  if (result.confirmed) extra["confirmed"] = true;
  if (result.predicted_rate) extra["predicted_value"] = number(result.predicted_rate);
  if (!device.driver_output.empty()) extra["driver_output"] = device.driver_output;
  return text_of(extra, -1);
}

std::string finding_extra_json(const Finding& finding) {
  Json extra = finding_json(finding);
  for (const char* key : {"code", "severity", "likely", "symptoms"}) extra.erase(key);
  return text_of(extra, -1);
}

std::string run_extra_json(const StoredRun& run) {
  const auto remembered_json = [](const RememberedCard& card) -> Json {
    return {{"vendor_id", card.vendor_id},
            {"device_id", card.device_id},
            {"model", card.model},
            {"backend", card.backend},
            {"restrictions", card.restrictions}};
  };
  const Verdict& verdict = run.judgement.verdict;
  const Coverage& coverage = run.judgement.coverage;
  const auto cards = run.judgement.remembered_cards.value_or(std::vector<RememberedCard>());
  const Json extra = {{"exit_code", verdict.exit_code},
                      {"verdict", verdict_word(verdict)},
                      {"not_tested", not_tested_texts(verdict)},
                      {"rounds", run.measured.rounds},
                      {"rounds_done", run.measured.rounds_done},
                      {"duration_s", number(run.measured.duration_s)},
                      {"control", reference_json(run.measured.reference)},
                      {"environment", run.environment},
                      {"unmeasured_devices", coverage.unmeasured_devices},
                      {"skipped_backends", coverage.skipped_backends},
                      {"undriven_backends", coverage.undriven_backends},
                      {"absent_libraries", coverage.absent_libraries},
                      {"remembered_cards", array_of(cards, remembered_json)}};
  return text_of(extra, -1);
}

}  // namespace flopcheck
