// Compares the OpenCL drivers in flopcheck's isolated workers with what an ordinary program gets.
#pragma once

#include <vector>

#include "bench/model/device.hpp"
#include "bench/model/machine.hpp"

namespace flopcheck {

inline constexpr const char* cpp_runtime = "libstdc++.so.6";

// Empty if the backend was not started.
const std::vector<Driver>& opencl_drivers(const Inventory& inventory);

// Those of them that are this driver, by what it says of itself or else by its library.
std::vector<const Driver*> opencl_drivers_named(std::string_view name, const Machine& machine,
                                                const Inventory& inventory);

// Null if no driver check made it, or a limit of the user's spoiled it.
const Listing* ordinary_listing(const Machine& machine);

// The registration leads to this driver's library.
bool registers(const Icd& icd, const Driver& driver, const Machine& machine);
bool loader_loads(const IcdLoader& loader, const Driver& driver, const Machine& machine);

// Those that have devices when alone and that the loader does load, yet an ordinary program does
// not get. None if a driver that fails even alone explains that.
std::vector<const Driver*> lost_drivers(const Machine& machine, const Inventory& inventory);

// Marks as absent, not as failed, the drivers that a container without GPUs only has placeholders
// for: an image's nvidia.icd, or the empty libcuda that a saved container leaves in its image.
void excuse_placeholders(const Machine& machine, Inventory& inventory);

// The experiment in which this driver lost its devices; null if it kept them in all.
const Listing* spoiling_experiment(const Machine& machine, const Driver& driver);

}  // namespace flopcheck
