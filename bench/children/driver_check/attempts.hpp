#pragma once

#include <string>

#include "bench/model/machine.hpp"
#include "bench/programs/jobs/job.hpp"

namespace flopcheck::driver_check {

// Initialises and lists. It creates no context, so it takes nobody's GPU.
NvidiaStart start_cuda(const std::string& library, bool unmasked);
NvidiaStart start_nvml();
// One process answers these again and again.
std::vector<CardUse> read_nvidia_use();
// Since the call before. Nothing if the driver does not tell of them.
std::optional<std::vector<KernelEvent>> read_new_xids();

// With only `driver` registered, unless that is empty, and after `beside` has been loaded.
Listing list_platforms(const std::string& driver, const std::string& beside);

VulkanListing list_vulkan_devices(const Properties& variables, const Strings& unset);

Affinity try_affinity();

}  // namespace flopcheck::driver_check
