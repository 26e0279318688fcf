#include "bench/compare/fleet/judge_fleet.hpp"

#include "bench/base/errors.hpp"
#include "bench/commands/baseline.hpp"
#include "bench/commands/commands.hpp"
#include "bench/commands/input.hpp"
#include "bench/commands/progress.hpp"
#include "bench/compare/fleet/host_list.hpp"
#include "bench/os/output_file.hpp"
#include "bench/report/fleet_and_history.hpp"
#include "bench/results/reading/decoding.hpp"

namespace flopcheck {
namespace {

// Half a million names.
constexpr size_t max_host_list_bytes = 16 << 20;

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

KnownHosts hosts_in(const Archive& archive) {
  KnownHosts known;
  for (size_t index = 0; index < archive.size(); ++index) known.add(archive.outline(index).host);
  return known;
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
    policy.expected_hosts = parse_host_list(list, arguments.text("--hosts"), hosts_in(archive));
  std::optional<Archive> baseline;
  if (arguments.has("--baseline"))
    policy.baseline = &baseline.emplace(read_archive(arguments.list("--baseline"), findings));
  const Fleet fleet = judge_fleet(archive, policy, findings);
  write_standard_output(arguments.has("--json") ? fleet_json(fleet)
                                                : fleet_text(fleet, output_palette()));
  return fleet.verdict.exit_code;
}

}  // namespace flopcheck
