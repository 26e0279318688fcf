#include <fmt/format.h>

#include <cstdio>

#include "bench/base/errors.hpp"
#include "bench/cli/commands.hpp"
#include "bench/measure/workers/installation.hpp"
#include "bench/os/signals.hpp"
#include "bench/os/system.hpp"
#include "bench/os/terminal.hpp"
#include "bench/workloads/schedule.hpp"

namespace flopcheck {
namespace {

std::string version_text() {
  std::string text = fmt::format("flopcheck {}\nkernels: {}\n", FLOPCHECK_VERSION, kernel_set());
  for (const auto& [name, built, note] : built_backends())
    text += fmt::format("{}: {}{}\n", name, built ? "" : "not built, because ", note);
  return text;
}

}  // namespace
}  // namespace flopcheck

int main(int argc, char** argv) {
  using namespace flopcheck;
  prepare_standard_streams();
  catch_signals();
  try {
    return dispatch(Strings(argv + 1, argv + argc), version_text());
  } catch (const Interrupted& interrupted) {
    return exit_signal + interrupted.signal;
  } catch (const std::bad_alloc&) {
    std::fputs(by_system("flopcheck: it ran out of memory; give it fewer or smaller files, or "
                         "raise `ulimit -v`\n",
                         "flopcheck: it ran out of memory; give it fewer or smaller files\n"),
               stderr);
    return exit_usage;
  } catch (const std::exception& error) {
    std::fputs(("flopcheck: " + printable(error.what()) + "\n").c_str(), stderr);
    return caught_signal() == 0 ? exit_usage : exit_signal + caught_signal();
  }
}
