#include "bench/model/listing.hpp"

namespace flopcheck {
namespace {

bool lists(const Listing& listing, const Driver& driver) {
  return std::ranges::any_of(listing.platforms, [&](const Platform& platform) {
    return !driver.devices.empty() && contains(platform.devices, driver.devices.front().name);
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

const Listing* ordinary_listing(const Machine& machine) {
  return machine.listings.empty() ? nullptr : &machine.listings.front();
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
