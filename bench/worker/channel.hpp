#pragma once

namespace flopcheck {

// The worker's end of its socket. Standard output and error are left to the driver.
inline constexpr int channel_fd = 3;

}  // namespace flopcheck
