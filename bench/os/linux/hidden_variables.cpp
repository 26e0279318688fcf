#include "bench/os/hidden_variables.hpp"

#include <cstdlib>

namespace flopcheck {
namespace {

// It runs before the C library and the sanitizers are ready, so it may call nothing.
__attribute__((no_sanitize("address", "undefined"))) bool begins_with(const char* text,
                                                                      const char* prefix) {
  for (; *prefix != '\0'; ++text, ++prefix) {
    if (*text != *prefix) return false;
  }
  return true;
}

constexpr size_t max_hidden = 256;
char* hidden_variables[max_hidden];
size_t hidden_count = 0;

__attribute__((no_sanitize("address", "undefined"))) void hide_benchmark_variables(
    int /*argc*/, char** /*argv*/, char** environment) {
  char** kept = environment;
  for (char** entry = environment; *entry != nullptr; ++entry) {
    if (!begins_with(*entry, "BENCHMARK_") && !begins_with(*entry, "V=")) {
      *kept++ = *entry;
    } else if (hidden_count < max_hidden) {
      hidden_variables[hidden_count++] = *entry;
    }
  }
  *kept = nullptr;
}

[[gnu::used, gnu::section(".preinit_array")]] const auto early_hook = &hide_benchmark_variables;

}  // namespace

void restore_hidden_variables() {
  for (size_t index = 0; index < hidden_count; ++index) putenv(hidden_variables[index]);
}

}  // namespace flopcheck
