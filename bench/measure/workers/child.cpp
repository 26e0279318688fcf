#include "bench/measure/workers/child.hpp"

#include "bench/measure/workers/installation.hpp"
#include "bench/os/system.hpp"

namespace flopcheck {
namespace {

Failure failure_of(const ProcessError& error) {
  if (error.kind == ProcessError::Kind::timeout) return {Outcome::timeout, error.what()};
  if (error.kind == ProcessError::Kind::crashed)
    return {Outcome::crashed, error.what(), {.signal = error.number}};
  return {Outcome::error, error.what(), {.error_number = error.number}};
}

}  // namespace

Child::Child(const char* program, const ScopedVariables& /*variables*/) try
    : Process(parts_folder() + "/" + program + program_suffix) {
} catch (const ProcessError& error) {
  throw failure_of(error);
}

std::string Child::answer(double timeout_s) try {
  return await(timeout_s);
} catch (const ProcessError& error) {
  throw failure_of(error);
}

}  // namespace flopcheck
