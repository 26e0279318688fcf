#include "bench/commands/doctor/doctor.hpp"

#include "bench/commands/changes/output.hpp"
#include "bench/component/component.hpp"
#include "bench/machine/rating.hpp"
#include "bench/programs/output.hpp"
#include "bench/report/quantities.hpp"
#include "bench/report/terminal.hpp"

namespace flopcheck {
namespace {

std::string system_text(const Machine& machine) {
  const HostFacts& host = machine.host;
  Strings system = machine.windows ? Strings{host.kernel}
                                   : Strings{"Linux " + host.kernel, "glibc " + host.glibc};
  system.push_back(counted(host.allowed_cpus, "CPU"));
  if (host.wsl) system.emplace_back("under WSL");
  if (!host.container.empty()) system.emplace_back("in a container");
  if (!host.job.empty()) system.push_back("in a " + host.job + " job");
  return join(system, ", ");
}

std::string adapter_entry(const DisplayAdapter& adapter) {
  return entry_line(
      "adapter",
      fmt::format("{} at {}, {}{}", adapter.name, adapter.address,
                  adapter.setup_file.empty()
                      ? "no driver"
                      : trim(adapter.provider + " driver " + adapter.driver_version),
                  adapter.problem == 0 ? "" : fmt::format(", problem code {}", adapter.problem)));
}

// All parts of the machine, or only those with a problem.
std::string machine_lines(const Facts& facts, const StoredRun& run, bool verbose,
                          const Palette& palette) {
  const Machine& machine = facts.machine;
  const Strings subjects = subjects_with_problems(facts, run);
  const auto matters = [&](const std::string& subject) {
    return verbose || contains(subjects, subject);
  };
  std::string text;
  for (const DisplayAdapter& adapter :
       machine.windows ? machine.windows->adapters : std::vector<DisplayAdapter>()) {
    if (matters(adapter.address)) text += adapter_entry(adapter);
  }
  for (const PciDevice& device : machine.pci) {
    if (!matters(device.address) || machine.windows) continue;
    text += entry_line("PCI " + device.address,
                       fmt::format("{:04x}:{:04x}, {}", device.vendor_id, device.device_id,
                                   device.driver.empty() ? "no kernel driver" : device.driver));
  }
  for (const Component& component : components()) {
    if (!matters(std::string(component.name))) continue;
    for (const auto& [name, words] : component.describe(facts, verbose))
      text += entry_line(name, words);
  }
  if (const auto& windows = machine.windows; windows && verbose) {
    text += entry_line("Visual C++ runtime",
                       windows->cpp_runtime.empty() ? "not found" : windows->cpp_runtime) +
            entry_line("GPU watchdog",
                       windows->watchdog_s ? fmt::format("{:g} s", *windows->watchdog_s) : "off");
  }
  if (text.empty() && !matters("host")) return "";
  return section_heading("Machine", palette) + entry_line("system", system_text(machine)) + text;
}

std::string state_text(const DeviceRun& device) {
  const auto fault = std::ranges::find_if(device.results, is_fault, &Result::outcome);
  if (fault != device.results.end()) return std::string(info(fault->outcome).status);
  if (!device.verified) return "not measured";
  const double gflops = best_gflops(device);
  const auto rating = rated_gflops(device.device);
  const std::string shares = rated_shares_text(device);
  return "verified, " +
         (!shares.empty()
              ? shares
              : quantity_text(gflops, Unit::gflops) + ", " +
                    (rating ? fmt::format("{:.0f}% of its rating", 100 * gflops / *rating)
                            : "speed not judged")) +
         (device.device.type == DeviceType::cpu ? "" : ", " + place_text(device));
}

std::string devices_lines(const StoredRun& run, bool verbose) {
  std::string text;
  for (const Twins& twins : twins_in(run, verbose)) {
    const DeviceRun& device = slowest_of(twins);
    const bool alone = twins.size() == 1;
    const std::string name = device.placeholder ? device.device.driver_key : device.device.name;
    text += entry_line(
        alone ? device_label(device.device) : twins_text(twins),
        fmt::format("{}: {}{}", model_text(twins.size(), name), state_text(device),
                    alone || !device.verified
                        ? ""
                        : "; the figures are those of the slowest, " + short_name(device.device)));
  }
  return text.empty() ? "  none\n" : text;
}

// The worst first: "doubted: full_speed; proven: present right on_device".
std::string claims_text(const Card& card) {
  Strings parts;
  for (const Standing standing :
       {Standing::refuted, Standing::doubted, Standing::proven, Standing::untested}) {
    Strings claims;
    for (const Claim claim : all_claims) {
      if (card.claims[claim] == standing && can_have(card, claim)) claims.push_back(name_of(claim));
    }
    if (!claims.empty()) parts.push_back(name_of(standing) + ": " + join(claims, " "));
  }
  return join(parts, "; ");
}

std::string claims_lines(const StoredRun& run, bool verbose) {
  std::vector<Likeness> claims;
  std::vector<Strings> names;
  for (const Card& card : run.judgement.cards) {
    Strings own;
    for (const DeviceRun& device : run.measured.devices) {
      if (contains(card.devices, device.device.id)) own.push_back(short_name(device.device));
    }
    if (own.empty() && card.source == CardSource::device) continue;
    if (own.empty()) own = {card.address.empty() ? card.name : card.address};
    claims.push_back({claims_text(card)});
    names.push_back(own);
  }
  std::string text;
  for (const Block& block : blocks_of(claims, verbose)) {
    Strings all;
    for (const size_t index : block) append(all, names[index]);
    // The names under one backend come together.
    std::ranges::stable_sort(
        all, {}, [](const std::string& name) { return name.substr(0, name.find(':')); });
    text += entry_line(ranges_of(all, all.size()), claims[block.front()].key);
  }
  return text;
}

}  // namespace

std::string doctor_text(const Facts& facts, const StoredRun& run,
                        const std::vector<ProgramAnswer>& answers,
                        const std::optional<Explanation>& explanation, bool verbose,
                        const Palette& palette) {
  std::string text =
      clip(fmt::format("flopcheck {} doctor, {}", FLOPCHECK_VERSION,
                       run.host.empty() ? "from facts saved at " + run.timestamp
                                        : fmt::format("on {}, {:.1f} s", clip(run.host, 40),
                                                      run.measured.duration_s)),
           page_width) +
      "\n" + machine_lines(facts, run, verbose, palette) + section_heading("Devices", palette);
  text += devices_lines(run, verbose);
  const std::string cards = claims_lines(run, verbose);
  if (!cards.empty()) text += section_heading("Claims", palette) + cards;
  text += changes_text(part_of<Changes>(facts), verbose, palette);
  text += programs_text(facts, answers, verbose, palette);
  if (explanation) text += explanation_text(*explanation, palette);
  text += conclusion_text(run, verbose, palette);
  return explanation ? text + palette.paint(Colour::bold, printable(explanation->answer)) + "\n"
                     : text;
}

std::string doctor_json(const Facts& facts, const StoredRun& run,
                        const std::vector<ProgramAnswer>& answers,
                        const std::optional<Explanation>& explanation) {
  Json document = run_document(run, facts.inventory);
  document["programs"] = programs_json(facts, answers);
  document["changes"] = changes_json(part_of<Changes>(facts));
  if (explanation) document["explanation"] = explanation_json(*explanation);
  return text_of(document, 2) + "\n";
}

}  // namespace flopcheck
