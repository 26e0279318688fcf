#include "backends/opencl/plugin/programs.hpp"

#include <fmt/format.h>
#include <boost/algorithm/hex.hpp>

#include "backends/opencl/plugin/icd.hpp"

namespace flopcheck::opencl {
namespace {

// The start of a build log names the first error; the rest follows from it.
constexpr size_t max_log_bytes = 600;
// The binaries are sent in hexadecimal, and plugin.h allows a megabyte.
constexpr size_t max_binary_bytes = 400'000;

}  // namespace

Programs::Programs(cl::Context context, const cl::Device& device)
    : context_(std::move(context)), device_(device), driver_(describe(device).driver) {}

const cl::Program& Programs::of(const FlopcheckKernel& request) {
  const auto built = built_.find(request.schedule);
  if (built != built_.end()) return built->second;

  std::string options = "-cl-std=CL1.2";
  if (driver_ == "rusticl") options += " -DDRIVER_INLINES";  // See kernels/dialect/opencl.h.
  for (const std::string& define : split(request.parameters, " ")) options += " -D" + define;
  const cl::Program program(context_, request.source);
  try {
    program.build(std::vector{device_}, options.c_str());
  } catch (const cl::BuildError& error) {
    std::string log;
    for (const auto& entry : error.getBuildLog()) log += entry.second;
    const kit::Failure failure = failure_of(error.what(), error.err());
    throw kit::Failure(FLOPCHECK_ERROR,
                       fmt::format("{}: {}", failure.what(), trim(log).substr(0, max_log_bytes)),
                       failure.code());
  }
  // Intel's CPU runtime takes seconds for a program, in every process.
  if (driver_ == "intel-cpu") new_.emplace_back(request.schedule);
  return built_.emplace(request.schedule, program).first->second;
}

kit::Pairs Programs::take_new() {
  kit::Pairs texts;
  size_t bytes = 0;
  for (const std::string& schedule : std::exchange(new_, {})) {
    const auto binary = built_.at(schedule).getInfo<CL_PROGRAM_BINARIES>().at(0);
    bytes += binary.size();
    if (binary.empty() || bytes > max_binary_bytes) continue;
    boost::algorithm::hex(binary, std::back_inserter(texts.emplace_back(schedule, "").second));
  }
  return texts;
}

void Programs::reuse(const std::string& schedule, const std::string& text) {
  cl::Program::Binaries binaries(1);
  boost::algorithm::unhex(text, std::back_inserter(binaries[0]));
  const cl::Program program(context_, {device_}, binaries);
  program.build(std::vector{device_});
  built_.emplace(schedule, program);
}

}  // namespace flopcheck::opencl
