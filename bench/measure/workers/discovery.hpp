// Asks workers which drivers and devices there are, and whether a device is free.
#pragma once

#include "bench/measure/workers/clients.hpp"

namespace flopcheck {

// Loads a backend's plugin in a worker and lists its drivers, without loading any of them.
void load_backend(Backend& backend, const WorkerOptions& options);

// Lists each driver's devices, in one worker for each driver. Calls `starting` before each driver.
// Throws a UsageError if the plugin rejects one of the user's settings.
void list_devices(Backend& backend, const WorkerOptions& options,
                  const std::function<void(const std::string&)>& starting);

// What a device has to offer at this moment.
struct Availability {
  std::string refusal;      // Why it cannot be opened; empty if it can.
  uint64_t free_bytes = 0;  // All of its memory, where the driver does not say what is free.
  bool in_use = false;      // By another process, as far as the driver says.
};

// Opens the device in a worker, and runs nothing.
Availability check_availability(const Device& device, const WorkerOptions& options);

}  // namespace flopcheck
