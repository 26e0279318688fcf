#pragma once

#include <functional>
#include <string>

#include "bench/measure/workers/clients.hpp"
#include "bench/model/device.hpp"

namespace flopcheck {

// Loads a backend's plugin in a worker and lists its drivers, without loading any of them.
void load_backend(Backend& backend, const WorkerOptions& options);

// Lists each driver's devices, in one worker for each driver. Calls `starting` before each driver.
// Throws a UsageError if the plugin rejects one of the user's settings.
void list_devices(Backend& backend, const WorkerOptions& options,
                  const std::function<void(const std::string&)>& starting);

}  // namespace flopcheck
