#include "bench/os/process.hpp"

#include <fmt/format.h>

#include <system_error>

#include "bench/base/text.hpp"
#include "bench/os/clock.hpp"
#include "bench/os/signals.hpp"

namespace flopcheck {
namespace {

constexpr size_t max_quote_bytes = 300;

}  // namespace

std::string printed_words(const Output& output) {
  const std::string text = trim(output.err.empty() ? output.out : output.err);
  if (text.size() <= max_quote_bytes) return text.empty() ? "" : "; it printed: " + text;
  return "; it printed: ..." + text.substr(text.size() - max_quote_bytes);
}

int error_number_of(const std::exception& error) {
  if (dynamic_cast<const std::bad_alloc*>(&error) != nullptr) return ENOMEM;
  const auto* system = dynamic_cast<const std::system_error*>(&error);
  return system != nullptr && system->code().category() == std::generic_category()
             ? system->code().value()
             : 0;
}

std::string Process::await(double timeout_s) {
  if (!alive()) throw ProcessError(ProcessError::Kind::crashed, "had already died");
  for (double waited_s = 0; waited_s < timeout_s;) {
    if (caught_signal() != 0) {
      stop();
      throw Interrupted{caught_signal()};
    }
    const double start_s = now_s();
    const bool running = pump(std::min(poll_step_s, timeout_s - waited_s));
    if (received_.ends_with('\n')) return std::exchange(received_, "");
    if (!running) throw crash_error();
    // A long gap means that we ourselves were suspended, perhaps with the child.
    waited_s += std::min(now_s() - start_s, 10 * poll_step_s);
  }
  stop();
  throw ProcessError(ProcessError::Kind::timeout,
                     fmt::format("gave no answer in {:g} s", timeout_s));
}

}  // namespace flopcheck
