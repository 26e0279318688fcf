#include "bench/base/errors.hpp"

#include "bench/commands/commands.hpp"
#include "bench/commands/examination.hpp"
#include "bench/commands/progress.hpp"
#include "bench/os/output_file.hpp"
#include "bench/report/json_parts.hpp"
#include "bench/report/terminal.hpp"

namespace flopcheck {
namespace {

std::string kind_text(const Device& device) {
  Strings facts = {name_of(device.type)};
  if (device.compute_units > 0) facts.push_back(counted(device.compute_units, "compute unit"));
  facts.push_back(size_text(static_cast<double>(device.memory_bytes)));
  if (!device.architecture.empty()) facts.push_back(device.architecture);
  return join(facts, ", ");
}

std::string twins_lines(const std::vector<Device>& devices, const Block& block,
                        const Palette& palette) {
  const std::string indent(6, ' ');
  const Device& first = devices[block.front()];
  Strings names;
  std::string ids;
  for (const size_t index : block) {
    const Device& device = devices[index];
    names.push_back(short_name(device));
    ids += wrap(indent + (block.size() == 1 ? "" : names.back() + "  ") + "id: ",
                device.id + (device.id_is_stable ? "" : " (may change between runs)") +
                    (device.pci_address.empty() ? "" : "  PCI " + device.pci_address));
  }
  const std::string title =
      ranges_of(names, names.size()) + "  " + model_text(block.size(), clip(first.name, 70));
  return palette.paint(Colour::bold, wrap("    ", title)) + wrap(indent, kind_text(first)) + ids +
         (first.unsupported.empty() ? "" : wrap(indent + "unsupported: ", first.unsupported));
}

std::string driver_lines(const Driver& driver, bool verbose, const Palette& palette) {
  const std::string version =
      driver.devices.empty() ? "" : " " + driver.devices.front().driver_version;
  std::string text = wrap("  ", trim(driver.name + version) +
                                    (driver.key == driver.name ? "" : "  (" + driver.key + ")"));
  if (driver.outcome != Outcome::ok) {
    const std::string_view state = is_fault(driver.outcome)     ? info(driver.outcome).status
                                   : is_blocked(driver.outcome) ? "stopped"
                                                                : "no device";
    text += wrap(fmt::format("    {}: ", state), driver.detail);
  }
  std::vector<Likeness> kinds;
  kinds.reserve(driver.devices.size());
  for (const Device& device : driver.devices)
    kinds.push_back({join({device.name, kind_text(device), device.unsupported}, "\n")});
  for (const Block& block : blocks_of(kinds, verbose))
    text += twins_lines(driver.devices, block, palette);
  return text;
}

std::string devices_text(const Inventory& inventory, const std::vector<Finding>& findings,
                         bool verbose, const Palette& palette) {
  std::string text;
  size_t idle = 0;
  for (const Backend& backend : inventory) {
    const std::string libraries =
        backend.offers.libraries.empty()
            ? ""
            : "  (libraries: " + join(backend.offers.libraries, ", ") + ")";
    text += palette.paint(Colour::bold, clip(backend.name + libraries, page_width)) + "\n";
    if (backend.state != PluginState::loaded) {
      text += wrap(backend.state == PluginState::not_built ? "  not built: " : "  not loaded: ",
                   backend.detail);
    } else if (backend.drivers.empty()) {
      text += "  no driver is registered\n";
    } else if (!verbose && std::ranges::all_of(backend.drivers, is_idle)) {
      text += "  no device\n";
    }
    for (const Driver& driver : backend.drivers) {
      if (verbose || !is_idle(driver)) {
        text += driver_lines(driver, verbose, palette);
      } else {
        ++idle;
      }
    }
  }
  if (idle > 0)
    text += "\n--verbose also lists " + counted(idle, "driver") + " without a device.\n";
  StoredRun listed{.judgement = {.findings = findings}};
  for (const Device& device : devices_of(inventory)) listed.measured.devices.push_back({device});
  return text + findings_text(findings_with_causes(listed), verbose, palette) + "\n" +
         counted(listed.measured.devices.size(), "device") +
         " found. `flopcheck run` tests them.\n";
}

std::string devices_json(const Inventory& inventory, const std::vector<Finding>& findings) {
  const Json document = {{"format_version", 1},
                         {"tool_version", FLOPCHECK_VERSION},
                         {"findings", array_of(findings, finding_json)},
                         {"devices", array_of(devices_of(inventory), device_json)},
                         {"backends", array_of(inventory, backend_json)}};
  return text_of(document, 2) + "\n";
}

}  // namespace

int devices_command(const Arguments& arguments) {
  WorkerOptions options;
  options.timeout_s = arguments.seconds("--timeout").value_or(options.timeout_s);
  const auto [facts, failed] = list_machine(options);
  const std::vector<Finding> findings = judge_listing(facts, failed);
  write_standard_output(
      arguments.has("--json")
          ? devices_json(facts.inventory, findings)
          : devices_text(facts.inventory, findings, arguments.has("--verbose"), output_palette()));
  return exit_healthy;
}

}  // namespace flopcheck
