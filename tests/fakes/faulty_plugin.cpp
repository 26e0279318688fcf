// A backend that is the real CPU plugin with one fault added, chosen by FAULT. FAULT_AT says where
// a crash, hang, error or print happens: "list", "open", "submit", "poll", or a kernel's name.
#include <unistd.h>

#include <cmath>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <fstream>
#include <functional>
#include <string>
#include <thread>
#include <utility>
#include <vector>

#include "backends/plugin.h"
#include "bench/os/host.hpp"
#include "bench/os/shared_library.hpp"
#include "bench/os/system.hpp"

namespace {

const FlopcheckPlugin* real = nullptr;
const char* failure = nullptr;
// Launches that were reported finished, and that the next copy will wait for.
std::function<void()> postponed;

// The case that was prepared last. Its last buffer that lies behind a guard band is an output.
struct {
  std::string kernel;
  FlopcheckArgument output{};
  int64_t size = 0;
  int submits = 0;
} current;

std::string setting(const char* name) {
  const char* value = std::getenv(name);
  return value == nullptr ? "" : value;
}

bool fault(const char* name) {
  return setting("FAULT") == name;
}

// With FAULT_AFTER, the first so many workers that open the device stay healthy. With
// FAULT_ONCE, so do all after the next one.
bool armed = true;

int* volatile nowhere = nullptr;

int use_stack(int depth) {
  volatile char frame[4096] = {};
  return depth < 0 ? 0 : use_stack(depth + 1 + frame[0]) + frame[1];
}

// False if the call is to fail.
bool misbehave(const std::string& place) {
  if (setting("FAULT_AT") != place || !armed) return true;
  // FAULT_TEXT is printed, and takes the place of the error's own words.
  static const std::string text = setting("FAULT_TEXT");
  std::fputs(text.c_str(), stderr);
  if (fault("crash")) {
    std::fputs("assertion failed in the driver\n", stderr);
    std::signal(SIGSEGV, SIG_DFL);
    // On Windows, raising the signal would only exit.
    if (flopcheck::this_system == flopcheck::System::windows) *nowhere = 1;
    std::raise(SIGSEGV);
  }
  if (fault("abort")) std::abort();
  if (fault("overflow")) use_stack(0);
  if (fault("exit")) _exit(0);
  if (fault("hang")) {
    std::signal(SIGTERM, SIG_IGN);
    std::ofstream(setting("FAULT_PID_FILE")) << getpid() << '\n';
    while (true) std::this_thread::sleep_for(std::chrono::hours(1));
  }
  static int stalls = 0;
  if (fault("stall") && stalls++ == 0) std::this_thread::sleep_for(std::chrono::milliseconds(2100));
  if (fault("stdout")) std::printf("{\"reply\": \x1b[31mdebug build");
  if (fault("stderr")) std::fputs("a harmless warning\n", stderr);
  while (fault("flood")) std::fputs(std::string(4096, 'x').c_str(), stderr);
  failure = !fault("error") ? nullptr : text.empty() ? "the device fell off the bus" : text.c_str();
  return failure == nullptr;
}

void change_element(int64_t index, float factor, float offset) {
  const uint64_t at = current.output.value + index * int64_t{sizeof(float)};
  float value = 0;
  real->read(current.output.buffer, at, &value, sizeof value);
  value = factor == 0 ? offset : value * factor + offset;
  real->write(current.output.buffer, at, &value, sizeof value);
}

FlopcheckStatus list_devices(const char* key, FlopcheckDeviceSink sink, void* context) {
  if (!misbehave("list")) return FLOPCHECK_ERROR;
  FlopcheckDevice device{};
  real->list_devices(
      key,
      [](void* copy, const FlopcheckDevice* own) { *static_cast<FlopcheckDevice*>(copy) = *own; },
      &device);
  const std::string name = setting("FAULT_NAME");
  device.name = name.empty() ? "Faulty device" : name.c_str();
  device.driver = "test";
  const std::string version = "1.0" + setting("FAULT_TEXT");
  device.driver_version = version.c_str();
  // The address of the test CUDA driver's first GPU.
  device.hardware_id = device.pci_address = "0000:3b:00.0";
  device.architecture = device.why_no_16_bit = nullptr;
  if (fault("claims-gpu")) device.type = FLOPCHECK_DEVICE_GPU;
  if (fault("small-memory")) device.memory_bytes = 1 << 20;
  if (fault("unsupported")) device.unsupported = "it is too new";
  sink(context, &device);
  return FLOPCHECK_OK;
}

FlopcheckStatus open_device(const char* key, uint32_t index, FlopcheckSession** session) {
  if (const std::string healthy = setting("FAULT_AFTER"); !healthy.empty()) {
    std::ofstream count(setting("FAULT_COUNT_FILE"), std::ios::app);
    count << 'x';
    const auto past = static_cast<std::streamoff>(count.tellp()) - std::stoi(healthy);
    armed = setting("FAULT_ONCE").empty() ? past > 0 : past == 1;
  }
  return misbehave("open") ? real->open(key, index, session) : FLOPCHECK_ERROR;
}

FlopcheckStatus prepare_kernel(FlopcheckSession* session, const FlopcheckKernel* kernel,
                               FlopcheckStep** step) {
  current = {kernel->name, {}, kernel->arguments[0].value, 0};
  for (uint32_t i = 0; i < kernel->argument_count; ++i) {
    const FlopcheckArgument& argument = kernel->arguments[i];
    if (argument.buffer != nullptr && argument.value > 0) current.output = argument;
  }
  if (armed && fault("full")) return FLOPCHECK_OUT_OF_MEMORY;
  return real->prepare_kernel(session, kernel, step);
}

FlopcheckStatus submit(FlopcheckSession* session, FlopcheckStep* const* steps, uint32_t count,
                       uint32_t repeats) {
  if (!misbehave("submit") || !misbehave(current.kernel)) return FLOPCHECK_ERROR;
  if (fault("early-finish")) {
    postponed = [=, own = std::vector(steps, steps + count)] {
      real->submit(session, own.data(), count, repeats);
    };
    return FLOPCHECK_OK;
  }
  if (fault("no-work") || (fault("works-once") && current.submits++ > 0)) return FLOPCHECK_OK;
  const bool slow = fault(armed ? "slow" : "slow-at-first");
  const uint32_t times = slow ? 200 : armed && fault("a-third") ? 3 : 1;
  const FlopcheckStatus status = real->submit(session, steps, count, repeats * times);
  if (armed && (fault("wrong") || (fault("wrong-at-64") && current.size == 64)))
    change_element(0, 1, 0.5F);
  if (fault("overrun")) change_element(-1, 0, 1);
  return status;
}

FlopcheckStatus wait_for(FlopcheckSession* session, double* device_s) {
  const FlopcheckStatus status = real->wait(session, device_s);
  if (fault("timer")) *device_s = 1e-9;
  return status;
}

}  // namespace

const FlopcheckPlugin* flopcheck_plugin() {
  // It lies beside the worker.
  const flopcheck::OpenLibrary cpu(flopcheck::own_program().parent_path().string() +
                                   "/flopcheck-cpu" + flopcheck::module_suffix);
  real = reinterpret_cast<decltype(&flopcheck_plugin)>(cpu.find("flopcheck_plugin"))();
  static FlopcheckPlugin table = *real;
  table.backend = "faulty";
  table.libraries = "";
  if (fault("abi")) table.abi_version = 99;
  table.wait = fault("incomplete") ? nullptr : wait_for;
  table.last_error = [] { return failure == nullptr ? real->last_error() : failure; };
  if (fault("nan-check")) {
    table.checks = "own-check";
    table.run_check = [](FlopcheckSession*, const char*, double* value,
                         const char** unit) -> FlopcheckStatus {
      *value = NAN;
      *unit = "us";
      return FLOPCHECK_OK;
    };
  }
  // As a driver that loads its compiler when it first needs it.
  if (fault("cold-check")) {
    table.checks = "own-check";
    table.run_check = [](FlopcheckSession*, const char*, double* value,
                         const char** unit) -> FlopcheckStatus {
      static double next_us = 9000;
      *value = std::exchange(next_us, 40);
      *unit = "us";
      return FLOPCHECK_OK;
    };
  }
  table.list_devices = list_devices;
  table.open = open_device;
  table.prepare_kernel = prepare_kernel;
  table.submit = submit;
  table.poll = [](FlopcheckSession* session, uint32_t* done) -> FlopcheckStatus {
    return misbehave("poll") ? real->poll(session, done) : FLOPCHECK_ERROR;
  };
  table.read = [](FlopcheckBuffer* buffer, uint64_t offset, void* to, uint64_t bytes) {
    if (postponed) std::exchange(postponed, nullptr)();
    return real->read(buffer, offset, to, bytes);
  };
  return &table;
}
