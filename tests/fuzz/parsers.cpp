// libFuzzer's entry to every parser of files and text that flopcheck does not control.
// `scripts/fuzz` builds and runs it; FUZZ_PARSER chooses one.
#include <sys/mman.h>
#include <unistd.h>

#include <map>
#include <sstream>

#include "backends/cuda/doctor/visible_devices.hpp"
#include "bench/base/errors.hpp"
#include "bench/base/privacy.hpp"
#include "bench/commands/doctor/doctor.hpp"
#include "bench/commands/pick/ranking.hpp"
#include "bench/compare/runs/compare.hpp"
#include "bench/judge/judge.hpp"
#include "bench/machine/host/surroundings.hpp"
#include "bench/machine/libraries/library_search.hpp"
#include "bench/machine/libraries/loadable.hpp"
#include "bench/machine/saved_facts.hpp"
#include "bench/os/files.hpp"
#include "bench/programs/binaries/binaries.hpp"
#include "bench/programs/binaries/symbols.hpp"
#include "bench/programs/errors/explain.hpp"
#include "bench/programs/rules/program_answer.hpp"
#include "bench/report/comparison_text.hpp"
#include "bench/report/json.hpp"
#include "bench/results/reading/selection.hpp"
#include "bench/vendors/nvidia/kernel_module.hpp"

namespace flopcheck {
namespace {

BinaryFile file_of(const std::string& bytes) {
  static const int fd = memfd_create("input", 0);
  if (ftruncate(fd, 0) != 0 || pwrite(fd, bytes.data(), bytes.size(), 0) < 0) abort();
  return BinaryFile("/proc/self/fd/" + std::to_string(fd));
}

void fuzz_elf(const std::string& bytes) {
  const BinaryFile file = file_of(bytes);
  const Loadable elf = read_loadable(file);
  if (const size_t at = bytes.find(".so"); at != std::string::npos) library_name_around(bytes, at);
  read_gpu_code(file, elf.gpu_code);
  read_amd_targets(file, elf.amd_code);
  read_imports(file, elf);
  Exports(file, elf).has("main");
}

void fuzz_pe(const std::string& bytes) {
  const BinaryFile file = file_of(bytes);
  read_gpu_code(file, read_pe(file).gpu_code);
}

void fuzz_gpu_code(const std::string& bytes) {
  read_gpu_code(file_of(bytes), {{0, bytes.size()}});
}

void fuzz_linker_cache(const std::string& bytes) {
  parse_linker_cache(bytes);
}

void fuzz_text(const std::string& text) {
  parse_module_version(text);
  parse_kernel_log(text);
  library_version(text);
  parse_visible_devices(text, {"GPU-a", "GPU-b"});
  Cleaner("/home/a", {"a", "abc", "USER"}, {"node"}, {"hunter2"})(text);
  explain_error(text, {}, {});
}

// Saved facts reach every rule and both reports.
void fuzz_facts(const std::string& text) {
  Observations seen = parse_saved_facts(text);
  prepare_for_judging({}, seen.facts, seen.measured);
  const StoredRun run = judge(seen.facts, seen.measured, {});
  const std::vector<ProgramAnswer> answers = answers_of(seen.facts, run);
  doctor_text(seen.facts, run, answers, std::nullopt, true, {});
  doctor_json(seen.facts, run, answers, std::nullopt);
}

// A results file reaches the comparison, the ranking and their reports.
void fuzz_results(const std::string& text) {
  std::istringstream input(text);
  const std::vector<StoredRun> runs = read_runs(*input.rdbuf(), "", {.newest = 3}).runs;
  if (runs.empty()) return;
  StoredRun after = runs.front();
  const Comparison comparison =
      compare_runs({runs.begin() + (runs.size() > 1 ? 1 : 0), runs.end()}, after,
                   {.match = text.size() % 2 == 0 ? Match::device : Match::model});
  after = judge_comparison(std::move(after), comparison, {});
  comparison_text(comparison, false, {});
  run_text(after, false, {});
  conclusion_text(after, false, {});
  comparison_markdown(comparison, after);
  const Job job{.cases = {{{"gemm", {32, 32, 32}}, 1}},
                .offer_of = [](const DeviceRun&) { return Offer(); }};
  ranking_json(choose_winners(rank_devices(after, {Facts(), after.measured}, job), job));
}

const std::map<std::string, void (*)(const std::string&)> parsers = {
    {"elf", fuzz_elf},           {"pe", fuzz_pe},
    {"gpu-code", fuzz_gpu_code}, {"linker-cache", fuzz_linker_cache},
    {"text", fuzz_text},         {"facts", fuzz_facts},
    {"results", fuzz_results}};

}  // namespace
}  // namespace flopcheck

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  static const auto parser = flopcheck::parsers.at(flopcheck::environment_text("FUZZ_PARSER"));
  try {
    parser({data, data + size});
  } catch (const flopcheck::BadFile&) {  // These two are the proper refusals.
  } catch (const flopcheck::UsageError&) {
  }
  return 0;
}
