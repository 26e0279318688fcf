#include "backends/opencl/doctor/listing.hpp"

#include "bench/machine/queries.hpp"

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

bool awaits_host_driver(const Icd& icd, const Facts& facts) {
  return !facts.machine.host.container.empty() && icd.library.starts_with("libnvidia-opencl.") &&
         icd.real_path.empty() && found_library(facts.machine.libraries, "libcuda.so.1") == nullptr;
}

}  // namespace

const Icd* find_icd(const Facts& facts, const std::string& key) {
  const std::vector<Icd>& icds = opencl_facts(facts).icds;
  const auto found = std::ranges::find(icds, key, &Icd::key);
  return found == icds.end() ? nullptr : &*found;
}

const std::vector<Driver>& opencl_drivers(const Inventory& inventory) {
  static const std::vector<Driver> none;
  const Backend* backend = find_backend(inventory, "opencl");
  return backend == nullptr ? none : backend->drivers;
}

std::vector<const Driver*> opencl_drivers_named(std::string_view name, const Facts& facts) {
  std::vector<const Driver*> named;
  for (const Driver& driver : opencl_drivers(facts.inventory)) {
    const Icd* icd = find_icd(facts, driver.key);
    const bool by_library = driver.devices.empty() && icd != nullptr;
    if ((by_library ? driver_in_library(driver_file_of(*icd)) : driver.name) == name)
      named.push_back(&driver);
  }
  return named;
}

const Listing* ordinary_listing(const Facts& facts) {
  const auto& listings = opencl_facts(facts).listings;
  const bool blocked = std::ranges::any_of(listings, is_blocked, &Listing::outcome);
  return listings.empty() || blocked ? nullptr : &listings.front();
}

bool registers(const Icd& icd, const Driver& driver, const Facts& facts) {
  const Icd* own = find_icd(facts, driver.key);
  return own != nullptr && driver_file_of(*own) == driver_file_of(icd);
}

bool loader_loads(const IcdLoader& loader, const Driver& driver, const Facts& facts) {
  return std::ranges::any_of(loader.loads,
                             [&](const Icd& icd) { return registers(icd, driver, facts); });
}

std::vector<const Driver*> lost_drivers(const Facts& facts) {
  std::vector<const Driver*> lost;
  const Listing* ordinary = ordinary_listing(facts);
  if (ordinary == nullptr) return lost;
  for (const Driver& driver : opencl_drivers(facts.inventory)) {
    if (!loader_loads(opencl_facts(facts).loader, driver, facts)) continue;
    if (ordinary->outcome != Outcome::ok &&
        (driver.outcome == Outcome::crashed || driver.outcome == Outcome::timeout)) {
      return {};
    }
    if (!driver.devices.empty() && !lists(*ordinary, driver)) lost.push_back(&driver);
  }
  return lost;
}

void mark_placeholders_absent(Facts& facts) {
  for (Backend& backend : facts.inventory) {
    for (Driver& driver : backend.drivers) {
      const Icd* icd = find_icd(facts, driver.key);
      if (driver.outcome == Outcome::error && icd != nullptr && awaits_host_driver(*icd, facts))
        driver.outcome = Outcome::absent;
    }
  }
}

const Listing* failed_experiment(const Facts& facts, const Driver& driver) {
  const auto found =
      std::ranges::find_if(opencl_facts(facts).listings, [&](const Listing& listing) {
        return listing.driver == driver.key && !lists(listing, driver);
      });
  return found == opencl_facts(facts).listings.end() ? nullptr : &*found;
}

Strings hidden_drivers(const IcdLoader& loader, const Facts& facts) {
  Strings hidden;
  for (const Icd& icd : opencl_facts(facts).system_icds) {
    if (!icd.real_path.empty() && !contains(loader.loads, icd.real_path, &Icd::real_path)) {
      hidden.push_back(file_name(icd.key));
    }
  }
  return hidden;
}

Strings folder_settings(const Facts& facts) {
  Strings chosen;
  for (const char* name : {"OCL_ICD_VENDORS", "OPENCL_VENDOR_PATH"}) {
    if (!variable(facts, name).value_or("").empty()) append(chosen, settings(facts, {name}));
  }
  return chosen;
}

}  // namespace flopcheck
