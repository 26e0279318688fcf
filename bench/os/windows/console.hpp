// The console's settings outlive a program, so ours are undone.
#pragma once

#include "bench/os/windows/win32.hpp"

namespace flopcheck {

// For another program that is to write to it.
void restore_console();
[[noreturn]] void exit_at_once(int code);

}  // namespace flopcheck
