#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "bench/model/kernel_event.hpp"

namespace flopcheck {

// From lines as /dev/kmsg, dmesg or the journal give them.
std::vector<KernelEvent> parse_kernel_log(std::string_view text);

// Since the machine started. Nothing if this user may read neither /dev/kmsg nor the journal. It
// may start journalctl, which can hang, so only a driver check calls it.
std::optional<std::vector<KernelEvent>> read_kernel_log();

}  // namespace flopcheck
