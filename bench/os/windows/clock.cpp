#include "bench/os/clock.hpp"

#include "bench/os/windows/win32.hpp"

namespace flopcheck {

// Not std::chrono::steady_clock, which MinGW makes of the time of day.
double now_s() {
  LARGE_INTEGER ticks{}, ticks_per_s{};
  QueryPerformanceCounter(&ticks);
  QueryPerformanceFrequency(&ticks_per_s);
  return static_cast<double>(ticks.QuadPart) / static_cast<double>(ticks_per_s.QuadPart);
}

// Not std::clock, which is the wall time here.
double process_cpu_s() {
  FILETIME start{}, end{}, kernel{}, user{};
  GetProcessTimes(GetCurrentProcess(), &start, &end, &kernel, &user);
  return seconds_of(kernel) + seconds_of(user);
}

double thread_cpu_s() {
  return 0;
}

// Windows looks at who is running 64 times a second.
double cpu_clock_step_s() {
  return 1.0 / 64;
}

}  // namespace flopcheck
