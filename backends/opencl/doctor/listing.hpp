// Compares the OpenCL drivers in flopcheck's isolated workers with what an ordinary program gets.
#pragma once

#include "backends/opencl/doctor/facts.hpp"
#include "bench/component/component.hpp"

namespace flopcheck {

inline constexpr const char* cpp_runtime = "libstdc++.so.6";

// The registration with this key, among those that flopcheck tests; null if there is none.
const Icd* find_icd(const Facts& facts, const std::string& key);

// Empty if the backend was not started.
const std::vector<Driver>& opencl_drivers(const Inventory& inventory);

// Those of them that are this driver, by what it says of itself or else by its library.
std::vector<const Driver*> opencl_drivers_named(std::string_view name, const Facts& facts);

// Null if no driver check made it, or a resource limit stopped one.
const Listing* ordinary_listing(const Facts& facts);

// The registration leads to this driver's library.
bool registers(const Icd& icd, const Driver& driver, const Facts& facts);
bool loader_loads(const IcdLoader& loader, const Driver& driver, const Facts& facts);

// Those that have devices when alone and that the loader does load, yet an ordinary program does
// not get. None if a driver that fails even alone explains that.
std::vector<const Driver*> lost_drivers(const Facts& facts);

// An image's nvidia.icd names no driver in a container without GPUs. That driver is then absent,
// and not broken.
void mark_placeholders_absent(Facts& facts);

// The experiment in which this driver lost its devices; null if it kept them in all.
const Listing* failed_experiment(const Facts& facts, const Driver& driver);

// The subject under which a driver that failed before it listed a device is reported.
inline Subject driver_subject(const Driver& driver) {
  return placeholder_device({.name = "opencl"}, driver);
}

// The system's sound registrations that this loader does not load.
Strings hidden_drivers(const IcdLoader& loader, const Facts& facts);

// The settings that replace the system's folder of registrations.
Strings folder_settings(const Facts& facts);

// These two read the machine. All the others only look at its facts.
void read_opencl(Facts& facts, const LibrarySearch& search);
void check_opencl(DriverChecks& checks, Facts& facts, CheckStep step);

}  // namespace flopcheck
