#pragma once

#include <memory>

#include "backends/cuda/plugin/driver_api.hpp"

namespace flopcheck::cuda {

std::unique_ptr<FlopcheckSession> open_session(uint32_t index);

}  // namespace flopcheck::cuda
