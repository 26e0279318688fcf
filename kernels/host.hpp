// Runs dialect kernels that were compiled as host C++.
//
// This header is compiled with every instruction set's flags. It must not pull in inline functions
// that other files also use: the linker could keep the AVX-512 copy for all of them.
#pragma once

#include <cstddef>
#include <type_traits>
#include <utility>

namespace flopcheck::host_kernel {

// What the running kernel sees as its place in the launch. Whoever calls a kernel sets it.
struct Place {
  int group;
  int thread;
  void (*barrier)();
};
inline thread_local Place place;

struct Entry {
  const char* name;
  const char* signature;                 // One letter for each argument: 'i' int, 'p' pointer.
  void (*call)(void* const* arguments);  // Each element points at an argument's value.
};

// One family's source, compiled with one schedule's parameters.
struct Program {
  const char* schedule;
  const Entry* entries;
  std::size_t entry_count;
};

template <auto kernel>
struct Adapter;

template <typename... Arguments, void (*kernel)(Arguments...)>
struct Adapter<kernel> {
  static constexpr char signature[] = {(std::is_pointer_v<Arguments> ? 'p' : 'i')..., '\0'};

  template <typename Value>
  static Value value_at(const void* address) {
    Value value;
    __builtin_memcpy(&value, address, sizeof value);
    return value;
  }

  static void call(void* const* arguments) {
    [&]<std::size_t... index>(std::index_sequence<index...>) {
      kernel(value_at<Arguments>(arguments[index])...);
    }
    (std::index_sequence_for<Arguments...>{});
  }
};

}  // namespace flopcheck::host_kernel
