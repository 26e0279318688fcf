#include "bench/commands/output.hpp"

#include <fmt/format.h>

#include <fstream>

#include "bench/base/errors.hpp"
#include "bench/os/files.hpp"
#include "bench/results/csv/csv_merge.hpp"

namespace flopcheck {
namespace {

namespace fs = std::filesystem;

// Writing to a pipe or a device destroys no data.
bool would_be_replaced(const std::string& output) {
  std::error_code ignored;
  return !is_standard_output(output) && fs::is_regular_file(output, ignored);
}

}  // namespace

void protect_inputs(const std::string& option, const std::string& output, const Strings& inputs,
                    const std::string& advice) {
  if (!would_be_replaced(output)) return;
  const std::string target = real_path(output);
  for (const std::string& input : inputs) {
    std::error_code ignored;
    const bool inside = is_folder(input) && target.starts_with(real_path(input) + "/") &&
                        lower_case(target).ends_with(".csv");
    if (inside || fs::equivalent(input == "-" ? "/dev/stdin" : input, output, ignored)) {
      throw UsageError(fmt::format("{} {} would replace one of this command's inputs; {}", option,
                                   output, advice));
    }
  }
}

void protect_results(const std::string& option, const std::string& output, size_t most_commands,
                     const std::string& advice) {
  if (!would_be_replaced(output)) return;
  std::ifstream file(output, std::ios::binary);
  if (!holds_more_commands(file, most_commands)) return;
  throw UsageError(fmt::format(
      "{} {} would replace {}; {}", option, output,
      most_commands == 0 ? "a results file" : "a file with the results of several runs", advice));
}

void protect_files(const std::string& option, const std::string& output, const Strings& inputs) {
  if (output.empty()) throw UsageError(option + " needs a file name");
  protect_inputs(option, output, inputs, "name another file");
  protect_results(option, output, 0, "name another file");
}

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
