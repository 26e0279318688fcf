// The steps that every command takes before it can use a device.
#pragma once

#include "bench/measure/selection.hpp"
#include "bench/report/progress.hpp"
#include "bench/verdict/backend_findings.hpp"

namespace flopcheck {

// The plugins and, for those that the filters want, their drivers and devices.
Inventory survey(const Filters& filters, const WorkerOptions& options, Progress& progress);

BackendContext backend_context(const Inventory& inventory, const Filters& filters);

}  // namespace flopcheck
