#include "bench/workloads/revision.hpp"

#include <fmt/format.h>
#include <boost/crc.hpp>

namespace flopcheck {
namespace {

constexpr std::string_view known_revisions =
#include "revisions.inc"
    ;

constexpr uint32_t sample_units[] = {2, 132};

// Adds the kernels that it launches to `kernels`.
std::string plan_text(const Plan& plan, Strings& kernels) {
  std::string text = fmt::format("{} {};", plan.real.bytes, static_cast<int>(plan.copy));
  for (const BufferPlan& buffer : plan.buffers) {
    text += fmt::format("{} {};", static_cast<int>(buffer.role), buffer.elements);
    if (buffer.type != plan.real)
      text += fmt::format("{} {};", buffer.type.bytes, buffer.type.significant_bits);
  }
  for (const Launch& launch : plan.launches) {
    add_once(kernels, launch.kernel);
    text += fmt::format("{} {}", launch.kernel, launch.groups);
    for (const auto [is_buffer, value] : launch.arguments)
      text += fmt::format(" {}{}", is_buffer ? "@" : "", value);
  }
  return text;
}

// The family's headers, and the .cl files with these kernels, without their other kernels.
std::string code_of(const Strings& kernels, std::string_view source) {
  std::string code;
  std::string file;
  bool file_counts = false;
  bool skipping = false;
  const Strings lines = split(source, "\n");
  for (size_t index = 0; index < lines.size(); ++index) {
    const std::string& line = lines[index];
    if (line.starts_with("#line ")) {
      if (file_counts) code += file;
      file.clear();
      file_counts = line.ends_with(".h\"");
      continue;
    }
    if (line.starts_with("KERNEL(")) {
      skipping = std::ranges::none_of(kernels, [&](const std::string& kernel) {
        return lines.at(index + 1).starts_with("void " + kernel + "(");
      });
      file_counts = file_counts || !skipping;
    }
    if (!skipping) file += line.substr(0, line.find("//"));
    if (line == "}") skipping = false;
  }
  if (file_counts) code += file;
  std::erase(code, ' ');
  return code;
}

}  // namespace

std::string fingerprint(const Workload& workload, const Schedule& schedule) {
  std::string text;
  Strings kernels;
  const auto plan = workload.plans.find(schedule.family);
  const Precision precision = precision_of(schedule);
  if (plan == workload.plans.end() || !contains(workload.precisions, precision)) return "";
  for (const Shape& shape : workload.sample_shapes) {
    const Case what{std::string(workload.name), shape, precision};
    for (const uint32_t units : sample_units)
      text += plan_text(plan->second(what, schedule, {.compute_units = units}), kernels);
  }
  if (!kernels.empty()) text += schedule.parameters + code_of(kernels, schedule.source);
  boost::crc_32_type sum;
  sum.process_bytes(text.data(), text.size());
  return fmt::format("{:08x}", sum.checksum());
}

std::string kernel_rev(const Workload& workload, const Schedule& schedule) {
  // A worker asks for every case, and a fingerprint takes milliseconds.
  thread_local std::map<std::pair<const Workload*, std::string>, std::string> fingerprints;
  std::string& own = fingerprints[{&workload, schedule_line(schedule) + schedule.source}];
  if (own.empty()) own = fingerprint(workload, schedule);
  for (const std::string& line : split(known_revisions, "\n")) {
    const Strings words = split(line, " ");
    if (words.size() > 1 && words[0] == own) return words[1];
  }
  // The letter keeps a spreadsheet from reading a revision such as 12345e67 as a number.
  return "k" + own;
}

}  // namespace flopcheck
