#include "bench/base/errors.hpp"

#include "bench/commands/commands.hpp"
#include "bench/commands/examination.hpp"
#include "bench/commands/progress.hpp"
#include "bench/os/output_file.hpp"
#include "bench/report/json_parts.hpp"
#include "bench/report/terminal.hpp"

namespace flopcheck {
namespace {

std::string device_lines(const Device& device, const Palette& palette) {
  Strings facts = {name_of(device.type)};
  if (device.compute_units > 0) facts.push_back(counted(device.compute_units, "compute unit"));
  facts.push_back(size_text(static_cast<double>(device.memory_bytes)));
  if (!device.architecture.empty()) facts.push_back(device.architecture);
  if (!device.pci_address.empty()) facts.push_back("PCI " + device.pci_address);
  const std::string indent(6, ' ');
  return "    " +
         palette.paint(Colour::bold, clip(device.handle + "  " + device.name, page_width - 4)) +
         "\n" + wrap(indent, join(facts, ", ")) +
         wrap(indent + "id: ",
              device.id + (device.id_is_stable ? "" : " (may change between runs)")) +
         (device.unsupported.empty() ? "" : wrap(indent + "unsupported: ", device.unsupported));
}

std::string driver_lines(const Driver& driver, const Palette& palette) {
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
  for (const Device& device : driver.devices) text += device_lines(device, palette);
  return text;
}

std::string devices_text(const Inventory& inventory, const std::vector<Finding>& findings,
                         const Palette& palette) {
  std::string text;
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
    }
    for (const Driver& driver : backend.drivers) text += driver_lines(driver, palette);
  }
  return text + findings_text(findings, palette) + "\n" +
         counted(devices_of(inventory).size(), "device") + " found. `flopcheck run` tests them.\n";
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
  write_standard_output(arguments.has("--json")
                            ? devices_json(facts.inventory, findings)
                            : devices_text(facts.inventory, findings, output_palette()));
  return exit_healthy;
}

}  // namespace flopcheck
