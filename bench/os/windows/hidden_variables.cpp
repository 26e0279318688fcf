#include "bench/os/hidden_variables.hpp"

#include <cstdlib>

#include "bench/os/variables.hpp"

namespace flopcheck {
namespace {

// The priority puts it before the initialisers of the library, which is linked statically.
[[gnu::init_priority(101)]] const Properties hidden = [] {
  Properties found = all_variables();
  std::erase_if(found, [](const auto& entry) {
    return !entry.first.starts_with("BENCHMARK_") && entry.first != "V";
  });
  for (const auto& entry : found) _putenv_s(entry.first.c_str(), "");
  return found;
}();

}  // namespace

void restore_hidden_variables() {
  for (const auto& [name, value] : hidden) _putenv_s(name.c_str(), value.c_str());
}

}  // namespace flopcheck
