#include "bench/commands/output.hpp"

#include "bench/base/errors.hpp"

namespace flopcheck {

void write_file_and_report(const std::string& path, const Rewrite& rewrite,
                           std::string_view report) {
  std::exception_ptr failure;
  try {
    if (!path.empty()) rewrite_file(path, rewrite);
  } catch (const UsageError&) {
    failure = std::current_exception();
  }
  if (path.empty() || !is_standard_output(path)) write_standard_output(report);
  if (failure) std::rethrow_exception(failure);
}

}  // namespace flopcheck
