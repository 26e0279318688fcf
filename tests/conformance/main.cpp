// flopcheck-conformance BACKEND PATTERN [IMPLEMENTATION[:PRECISION] | SCHEDULE]... [--small]
//                       [--once]
//
// The one list of cases that every plugin must get right, through the real worker, with every
// schedule or library named (by default every schedule that suits the device). Each case runs under
// several counts of compute units, so that each way of dividing the work is taken on any machine.
// --once is for a simulator, which judges each access: it launches each way only once.
#include <fmt/format.h>

#include <cstdio>

#include "bench/measure/slices.hpp"
#include "bench/workloads/workload.hpp"
#include "tests/tool.hpp"

namespace flopcheck {
namespace {

// Single elements, every remainder of a strip, ragged and aligned edges, and depths that span
// several slabs, blocks and parts. A simulator can afford these.
const Strings small_cases = {
    "gemm:1x1x1",    "gemm:1x1x300", "gemm:1x70x1",  "gemm:70x1x1",   "gemm:2x86x40",
    "gemm:3x5x7",    "gemm:5x32x9",  "gemm:7x17x33", "gemm:15x36x40", "gemm:18x33x131",
    "gemm:9x8x260",  "gemm:131x3x5", "gemm:4x260x4", "lstm:1x1x1",    "lstm:2x3x5",
    "lstm:7x16x16",  "lstm:17x9x33", "lstm:3x260x4", "lstm:1x130x7",  "gemm:1x150x19",
    "gemm:20x70x9",  "gemm:51x83x5", "gemm:5x36x48", "gemm:13x1x70",  "gemm:11x19x203",
    "gemm:8x14x300", "gemm:23x64x6", "launch:3",     "mma:1"};

const Strings large_cases = {"gemm:128x128x128",
                             "gemm:129x127x257",
                             "gemm:256x256x256",
                             "gemm:300x530x70",
                             "gemm:1x2100x300",
                             "gemm:1100x9x40",
                             "gemm:2100x140x12",
                             "gemm:6x64x5000",
                             "gemm:520x516x64",
                             "lstm:18x256x256",
                             "lstm:1x512x512",
                             "lstm:130x70x45",
                             "lstm:5x3x300",
                             "lstm:1030x8x8",
                             "gemm:50x512x1100",
                             "gemm:35x700x300",
                             "gemm:55x7x9000",
                             "gemm:107x71x2001",
                             "gemm:59x45x700",
                             "gemm:17x30x1030",
                             "lstm:2x1100x300",
                             "fma:3",
                             "mma:9",
                             "memory:3",
                             "upload:1",
                             "download:1"};

struct Variant {
  std::string implementation;
  Precision precision;
  std::string schedule;
};

struct Tally {
  int passed = 0, failed = 0, skipped = 0;
};

Variant variant_of(const Schedule& schedule) {
  return {portable, precision_of(schedule), schedule_line(schedule)};
}

Variant parse_variant(const std::string& text) {
  for (const Schedule& schedule : all_schedules()) {
    if (schedule.name == text) return variant_of(schedule);
  }
  const Strings parts = split(text, ":");
  return {parts.at(0), parse_case("gemm:1x1x1:" + (parts.size() > 1 ? parts[1] : "f32")).precision,
          ""};
}

std::vector<Variant> default_variants(const Device& device) {
  std::vector<Variant> variants;
  for (const Precision precision :
       {Precision::f32, Precision::f64, Precision::f16, Precision::bf16}) {
    if (!has_precision(device, precision)) continue;
    for (const Schedule* schedule : rank_schedules(device, {1, 1, 1}, precision))
      variants.push_back(variant_of(*schedule));
  }
  return variants;
}

struct Session {
  Strings cases;
  bool once = false;
  Properties programs;  // Compiled by one worker, for the next.
};

// The number of units changes nothing in this case's launches.
bool is_as_on_one_unit(const Case& what, const Variant& variant, const Device& device) {
  if (variant.schedule.empty() || device.compute_units == 1) return false;
  const auto numbers = [&](uint32_t units) {
    DeviceClaims claims = device;
    claims.compute_units = units;
    std::vector<int64_t> all;
    for (const Launch& launch :
         portable_plan(what, parse_schedule(variant.schedule), claims).launches) {
      all.push_back(launch.groups);
      for (const Argument& argument : launch.arguments) all.push_back(argument.value);
    }
    return all;
  };
  return numbers(1) == numbers(device.compute_units);
}

// Libraries have no probes, and a probe is not in every precision or family.
bool applies(const Workload& workload, const Variant& variant) {
  if (!contains(workload.precisions, variant.precision)) return false;
  if (variant.implementation != portable) return workload.reference != nullptr;
  return variant.schedule.empty() ||
         workload.plans.contains(parse_schedule(variant.schedule).family);
}

void check_cases(const Device& device, const Variant& variant, Session& session, Tally& tally) {
  std::optional<WorkerClient> worker;
  for (const std::string& text : session.cases) {
    Case what = parse_case(text);
    if (!applies(workload_of(what), variant)) continue;
    what.precision = variant.precision;
    try {
      if (session.once && is_as_on_one_unit(what, variant, device)) continue;
      if (!worker)
        worker.emplace(WorkerOptions{.timeout_s = 300})
            .open(device, session.programs, is_16_bit(variant.precision));
      worker->prepare(what, variant.implementation, variant.schedule);
      // Once, as a lone launch must be right, and twice, as it must not add to what the last left.
      const bool twice = device.compute_units == 1 && !session.once;
      require_right(worker->measure(twice ? 2 : 1, twice ? short_slice_s : 0));
      // Oclgrind and the sanitizers report on standard error.
      const std::string& printed = worker->process().output().err;
      for (const char* sign :
           {"Invalid ", "data race", "Uninitialized", "divergence", "runtime error"}) {
        if (printed.find(sign) != std::string::npos) throw Failure(Outcome::error, printed);
      }
      ++tally.passed;
    } catch (const Failure& failure) {
      const bool refused =
          failure.outcome() == Outcome::unsupported || failure.outcome() == Outcome::absent;
      ++(refused ? tally.skipped : tally.failed);
      if (refused) continue;
      print(fmt::format("FAIL {} on {} units: {}\n", case_text(what), device.compute_units,
                        failure.what()));
      worker.reset();
    }
  }
  if (worker && variant.implementation == portable) session.programs = worker->read_programs();
}

// A variant that the device refuses outright is skipped; a run with nothing passed still fails.
void check_device(Device device, std::vector<Variant> variants, Session session, Tally& total) {
  if (variants.empty()) variants = default_variants(device);
  for (const Variant& variant : variants) {
    Tally tally;
    session.programs.clear();
    for (const uint32_t units : {1, 7}) {
      device.compute_units = units;
      check_cases(device, variant, session, tally);
    }
    print(fmt::format(
        "{} {} {}: {} right, {} wrong, {} refused\n", device.id,
        variant.schedule.empty() ? variant.implementation : split(variant.schedule, " ").front(),
        name_of(variant.precision), tally.passed, tally.failed, tally.skipped));
    std::fflush(stdout);
    total = {total.passed + tally.passed, total.failed + tally.failed,
             total.skipped + tally.skipped};
  }
}

int check(Strings words) {
  Session session{small_cases, std::erase(words, "--once") > 0};
  if (std::erase(words, "--small") == 0) append(session.cases, large_cases);
  if (words.size() < 2)
    throw UsageError("it takes BACKEND PATTERN [IMPLEMENTATION | SCHEDULE]... [--small] [--once]");
  std::vector<Variant> variants;
  for (size_t i = 2; i < words.size(); ++i) variants.push_back(parse_variant(words[i]));

  Tally tally;
  for (const Device& device : find_devices(words[0], words[1]))
    check_device(device, variants, session, tally);
  print(fmt::format("in all: {} right, {} wrong, {} refused\n", tally.passed, tally.failed,
                    tally.skipped));
  return tally.passed > 0 && tally.failed == 0 ? exit_healthy : exit_fault;
}

}  // namespace
}  // namespace flopcheck

int main(int argc, char** argv) {
  return flopcheck::run_tool(argc, argv, flopcheck::check);
}
