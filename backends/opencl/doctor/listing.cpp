#include "backends/opencl/doctor/listing.hpp"

#include "backends/opencl/registrations/libraries.hpp"

namespace flopcheck {
namespace {

// A name that is too long is cut, and in facts from 0.1.0 the listing has lost it.
bool lists(const Listing& listing, const Driver& driver) {
  if (driver.devices.empty()) return false;
  const std::string& name = driver.devices.front().name;
  const auto is_it = [&](const std::string& listed) {
    return listed == name ||
           (name.size() >= max_claim_bytes && (listed.empty() || listed.starts_with(name)));
  };
  return std::ranges::any_of(listing.platforms, [&](const Platform& platform) {
    return std::ranges::any_of(platform.devices, is_it);
  });
}

bool awaits_host_driver(const Icd& icd, const Machine& machine) {
  return !machine.host.container.empty() && icd.library.starts_with("libnvidia-opencl.") &&
         icd.real_path.empty() && found_library(machine.libraries, "libcuda.so.1") == nullptr;
}

}  // namespace

const std::vector<Driver>& opencl_drivers(const Inventory& inventory) {
  static const std::vector<Driver> none;
  const Backend* backend = find_backend(inventory, "opencl");
  return backend == nullptr ? none : backend->drivers;
}

std::vector<const Driver*> opencl_drivers_named(std::string_view name, const Machine& machine,
                                                const Inventory& inventory) {
  std::vector<const Driver*> named;
  for (const Driver& driver : opencl_drivers(inventory)) {
    const auto icd = std::ranges::find(machine.icds, driver.key, &Icd::key);
    const bool by_library = driver.devices.empty() && icd != machine.icds.end();
    if ((by_library ? driver_in_library(driver_file_of(*icd)) : driver.name) == name)
      named.push_back(&driver);
  }
  return named;
}

const Listing* ordinary_listing(const Machine& machine) {
  const bool spoiled = std::ranges::any_of(machine.listings, is_blocked, &Listing::outcome);
  return machine.listings.empty() || spoiled ? nullptr : &machine.listings.front();
}

bool registers(const Icd& icd, const Driver& driver, const Machine& machine) {
  const auto own = std::ranges::find(machine.icds, driver.key, &Icd::key);
  return own != machine.icds.end() && driver_file_of(*own) == driver_file_of(icd);
}

bool loader_loads(const IcdLoader& loader, const Driver& driver, const Machine& machine) {
  return std::ranges::any_of(loader.loads,
                             [&](const Icd& icd) { return registers(icd, driver, machine); });
}

std::vector<const Driver*> lost_drivers(const Machine& machine, const Inventory& inventory) {
  std::vector<const Driver*> lost;
  const Listing* ordinary = ordinary_listing(machine);
  if (ordinary == nullptr) return lost;
  for (const Driver& driver : opencl_drivers(inventory)) {
    if (!loader_loads(machine.loader, driver, machine)) continue;
    if (ordinary->outcome != Outcome::ok &&
        (driver.outcome == Outcome::crashed || driver.outcome == Outcome::timeout)) {
      return {};
    }
    if (!driver.devices.empty() && !lists(*ordinary, driver)) lost.push_back(&driver);
  }
  return lost;
}

void excuse_placeholders(const Machine& machine, Inventory& inventory) {
  const Library* cuda = found_library(machine.libraries, "libcuda.so.1");
  for (Backend& backend : inventory) {
    for (Driver& driver : backend.drivers) {
      const auto icd = std::ranges::find(machine.icds, driver.key, &Icd::key);
      const bool hollow = driver.name == "nvidia" && !machine.host.container.empty() &&
                          cuda != nullptr && cuda->empty_file;
      if (driver.outcome == Outcome::error &&
          (hollow || (icd != machine.icds.end() && awaits_host_driver(*icd, machine)))) {
        driver.outcome = Outcome::absent;
      }
    }
  }
}

const Listing* spoiling_experiment(const Machine& machine, const Driver& driver) {
  const auto found = std::ranges::find_if(machine.listings, [&](const Listing& listing) {
    return listing.driver == driver.key && !lists(listing, driver);
  });
  return found == machine.listings.end() ? nullptr : &*found;
}

}  // namespace flopcheck
