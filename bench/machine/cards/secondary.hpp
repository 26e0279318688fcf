// Which devices of a secondary backend are measured, and which count.
#pragma once

#include "bench/component/backend.hpp"

namespace flopcheck {

// The device is a secondary backend's, and its card belongs to another job.
bool is_on_withheld_card(const Device& device, const Run& run);

// The device is a secondary backend's, and runs in software or may repeat another backend's card.
bool is_measured_on_request(const Device& device, const Run& run);

// The device is a secondary backend's, and the card's own compute runtime cannot use the card.
bool hides_broken_runtime(const Device& device, const Run& run);

// For a device of any backend.
Unsupported advice_on_unsupported(const Device& device, const Run& run);

}  // namespace flopcheck
