#include "bench/compare/fleet/fleet.hpp"

#include "bench/commands/baseline.hpp"
#include "bench/commands/commands.hpp"
#include "bench/commands/examination.hpp"
#include "bench/commands/fleet/host_list.hpp"
#include "bench/commands/input.hpp"
#include "bench/commands/progress.hpp"
#include "bench/os/output_file.hpp"
#include "bench/report/json_parts.hpp"
#include "bench/report/table.hpp"
#include "bench/report/terminal.hpp"
#include "bench/results/reading/decoding.hpp"

namespace flopcheck {
namespace {

// Half a million names.
constexpr size_t max_host_list_bytes = 16 << 20;
constexpr size_t max_groups_printed = 30;

std::string read_host_list(const std::string& path) {
  InputFile file(path);
  DecodingBuffer decoded(file.bytes());
  std::string text(max_host_list_bytes + 1, '\0');
  std::streamsize filled = 0;
  while (const auto count = decoded.sgetn(&text[filled], std::ssize(text) - filled))
    filled += count;
  text.resize(filled);
  if (text.starts_with("\xEF\xBB\xBF")) text.erase(0, 3);
  if (text.size() > max_host_list_bytes)
    throw UsageError(path + ": it is over the limit of 16 MiB");
  return valid_utf8(text);
}

std::string fleet_text(const Fleet& fleet, bool verbose, const Palette& palette) {
  std::vector<TableRow> rows;
  size_t left_out = 0;
  for (const HardwareGroup& group : fleet.groups) {
    const auto slow = std::ranges::count(group.devices, true, &FleetDevice::slow);
    if (!verbose && slow == 0 && rows.size() >= max_groups_printed) {
      ++left_out;
      continue;
    }
    rows.push_back({{group.name, std::to_string(group.devices.size()), std::to_string(slow),
                     versions_text(group)}});
  }
  std::string text =
      wrap("", counted(fleet.hosts.size(), "host") + ": " + tally_text(fleet)) + "\n" +
      table_text({{"hardware"}, {"devices", true}, {"slow", true}, {"driver"}}, rows, palette);
  if (left_out > 0) text += left_out_text(left_out, "group");
  for (const std::string& sentence : slower_driver_sentences(fleet)) text += wrap("", sentence);
  return text + conclusion_text(fleet.findings, fleet.verdict, verbose, palette);
}

std::string fleet_json(const Fleet& fleet) {
  const auto host_json = [](const std::pair<const std::string, FleetHost>& entry) -> Json {
    const auto& [name, host] = entry;
    return {{"host", name},
            {"standing", name_of(host.state)},
            {"run_id", host.run_id},
            {"timestamp", host.timestamp},
            {"findings", host.findings}};
  };
  const auto member_json = [](const FleetDevice& device) -> Json {
    return {{"host", device.host},
            {"device_id", device.id},
            {"driver_version", device.driver_version},
            {"ratio_to_like", number(device.to_group)},
            {"ratio_to_baseline", number(device.to_baseline)},
            {"slow", device.slow},
            {"claims", claims_json(device.claims)}};
  };
  Json document = verdict_json(fleet.verdict, fleet.findings);
  document["hosts"] = array_of(fleet.hosts, host_json);
  document["groups"] = array_of(fleet.groups, [&](const HardwareGroup& group) -> Json {
    return {{"name", group.name}, {"devices", array_of(group.devices, member_json)}};
  });
  return text_of(document, 2) + "\n";
}

}  // namespace

int fleet_command(const Arguments& arguments) {
  FleetPolicy policy{.threshold = compare_policy(arguments).threshold,
                     .expected_drivers = arguments.list("--expect-driver"),
                     .ignored_codes = ignored_codes(arguments)};

  const bool has_list = arguments.has("--hosts");
  const std::string list = has_list ? read_host_list(arguments.text("--hosts")) : "";
  std::vector<Finding> findings;
  const Archive archive = read_archive(arguments.operands, findings);
  if (has_list)
    policy.expected_hosts = parse_host_list(list, arguments.text("--hosts"), KnownHosts(archive));
  std::optional<Archive> baseline;
  if (arguments.has("--baseline"))
    policy.baseline = &baseline.emplace(read_archive(arguments.list("--baseline"), findings));
  const Fleet fleet = judge_fleet(archive, policy, findings);
  write_standard_output(arguments.has("--json")
                            ? fleet_json(fleet)
                            : fleet_text(fleet, arguments.has("--verbose"), output_palette()));
  return fleet.verdict.exit_code;
}

}  // namespace flopcheck
