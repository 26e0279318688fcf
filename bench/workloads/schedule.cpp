#include "bench/workloads/schedule.hpp"

namespace flopcheck {

#include "schedule_table.inc"

std::span<const Schedule> all_schedules() {
  return generated_schedules;
}

Schedule parse_schedule(const std::string& line) {
  const Strings words = split(line, " ");
  for (const Schedule& known : all_schedules()) {
    if (words.size() < 3 || words[1] != known.family) continue;
    return {words[0], words[1], join({words.begin() + 2, words.end()}, " "), known.source,
            known.traits};
  }
  throw Failure(Outcome::unsupported, "'" + line + "' is not a name, a family and parameters");
}

std::string schedule_line(const Schedule& schedule) {
  return schedule.name + " " + schedule.family + " " + schedule.parameters;
}

std::string_view kernel_set() {
  return generated_kernel_set;
}

int64_t parameter(const Schedule& schedule, std::string_view name) {
  for (const std::string& define : split(schedule.parameters, " ")) {
    const Strings sides = split(define, "=");
    if (sides.at(0) == name) return parse_count(sides.at(1)).value();
  }
  throw std::logic_error(schedule.name + " has no parameter " + std::string(name));
}

Precision precision_of(const Schedule& schedule) {
  const Strings defines = split(schedule.parameters, " ");
  if (contains(defines, "INPUT_F16=1")) return Precision::f16;
  if (contains(defines, "INPUT_BF16=1")) return Precision::bf16;
  return contains(defines, "REAL_BYTES=8") ? Precision::f64 : Precision::f32;
}

std::vector<const Schedule*> rank_schedules(const DeviceClaims& device, const Product& product,
                                            Precision precision) {
  std::vector<std::pair<double, const Schedule*>> costs;
  for (const Schedule& schedule : all_schedules()) {
    if (precision_of(schedule) != precision) continue;
    if (const auto cost = schedule.traits->cost(schedule, device, product))
      costs.emplace_back(*cost, &schedule);
  }
  std::ranges::sort(costs);
  std::vector<const Schedule*> ranked;
  ranked.reserve(costs.size());
  for (const auto& entry : costs) ranked.push_back(entry.second);
  return ranked;
}

// The other half is for the kernel's other loops.
int64_t longest_loop(const DeviceClaims& device) {
  return device.max_loop_steps == 0 ? INT32_MAX : divide_up(device.max_loop_steps, 2);
}

}  // namespace flopcheck
