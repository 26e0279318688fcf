// The plugin ABI for authors who write C++: derive from the three classes, throw Failure, and
// return kit::table<Backend>() from flopcheck_plugin(). plugin.h states the contracts.
#pragma once

#include <cerrno>
#include <exception>
#include <memory>
#include <new>
#include <span>
#include <stdexcept>
#include <string>
#include <system_error>
#include <utility>
#include <vector>

#include "plugin.h"

namespace flopcheck::kit {

// See last_error_code in plugin.h.
struct ErrorCode {
  std::string call;
  int32_t code = 0;
  int32_t error_number = 0;
};

class Failure : public std::runtime_error {
 public:
  Failure(FlopcheckStatus status, const std::string& why, ErrorCode code = {})
      : runtime_error(why), status_(status), code_(std::move(code)) {}
  FlopcheckStatus status() const { return status_; }
  const ErrorCode& code() const { return code_; }

 private:
  FlopcheckStatus status_;
  ErrorCode code_;
};

inline Failure no_such_routine(const FlopcheckRoutine& routine) {
  return {FLOPCHECK_UNSUPPORTED, "flopcheck has no " + std::string(routine.precision) + " " +
                                     routine.operation + " through " + routine.library};
}

using Pairs = std::vector<std::pair<std::string, std::string>>;

// FlopcheckDevice with strings of its own. The strings of `numbers` are ignored.
struct Device {
  std::string driver, driver_version, name, hardware_id, pci_address, architecture, unsupported;
  FlopcheckDevice numbers{};
  std::string why_no_16_bit{};
};

struct Measurement {
  double value;
  const char* unit;
};

// The base of whatever the harness holds by pointer.
struct Handle {
  Handle() = default;
  Handle(const Handle&) = delete;
  Handle& operator=(const Handle&) = delete;
  virtual ~Handle() = default;
};

}  // namespace flopcheck::kit

struct FlopcheckBuffer : flopcheck::kit::Handle {
  virtual void write(uint64_t offset, const void* from, uint64_t bytes) = 0;
  virtual void read(uint64_t offset, void* to, uint64_t bytes) = 0;
};

struct FlopcheckStep : flopcheck::kit::Handle {
  std::string library_version;
};

struct FlopcheckSession : flopcheck::kit::Handle {
  virtual std::unique_ptr<FlopcheckBuffer> allocate(uint64_t bytes) = 0;
  virtual std::unique_ptr<FlopcheckStep> prepare_kernel(const FlopcheckKernel& kernel) = 0;
  virtual std::unique_ptr<FlopcheckStep> prepare_routine(const FlopcheckRoutine& routine) {
    throw flopcheck::kit::Failure(FLOPCHECK_UNSUPPORTED,
                                  std::string("this backend has no library ") + routine.library);
  }
  virtual void submit(std::span<FlopcheckStep* const> steps, uint32_t repeats) = 0;
  virtual bool poll() = 0;
  virtual double wait() = 0;
  virtual flopcheck::kit::Pairs read_telemetry() { return {}; }
  virtual flopcheck::kit::Pairs read_programs() { return {}; }
  virtual void reuse_program(const std::string& /*name*/, const std::string& /*text*/) {}
  virtual uint64_t read_spills(const FlopcheckKernel& /*kernel*/) { return 0; }
  virtual flopcheck::kit::Measurement run_check(const std::string& name) {
    throw flopcheck::kit::Failure(FLOPCHECK_UNSUPPORTED, "this backend has no check " + name);
  }
};

namespace flopcheck::kit {

inline Failure last_failure{FLOPCHECK_OK, ""};

inline void (*rethrow)() = [] { throw; };

// No exception may cross the ABI: each side has its own C++ runtime.
template <typename Body>
FlopcheckStatus guarded(const Body& body) {
  try {
    try {
      body();
    } catch (const std::exception&) {
      rethrow();
    }
    return FLOPCHECK_OK;
  } catch (const Failure& failure) {
    last_failure = failure;
  } catch (const std::bad_alloc&) {
    last_failure = {FLOPCHECK_OUT_OF_MEMORY, "out of host memory", {"", 0, ENOMEM}};
  } catch (const std::system_error& error) {
    const bool has_errno = error.code().category() == std::generic_category();
    last_failure = {FLOPCHECK_ERROR, error.what(), {"", 0, has_errno ? error.code().value() : 0}};
  } catch (const std::exception& error) {
    last_failure = {FLOPCHECK_ERROR, error.what()};
  }
  return last_failure.status();
}

inline void report(const Pairs& pairs, FlopcheckPairSink sink, void* context) {
  for (const auto& [key, value] : pairs) sink(context, key.c_str(), value.c_str());
}

inline void report(const Device& device, FlopcheckDeviceSink sink, void* context) {
  const auto text = [](const std::string& value) {
    return value.empty() ? nullptr : value.c_str();
  };
  FlopcheckDevice plain = device.numbers;
  plain.struct_size = sizeof plain;
  plain.driver = text(device.driver);
  plain.driver_version = text(device.driver_version);
  plain.name = text(device.name);
  plain.hardware_id = text(device.hardware_id);
  plain.pci_address = text(device.pci_address);
  plain.architecture = text(device.architecture);
  plain.unsupported = text(device.unsupported);
  plain.why_no_16_bit = text(device.why_no_16_bit);
  sink(context, &plain);
}

inline void add_session_calls(FlopcheckPlugin& table) {
  table.close = [](FlopcheckSession* session) { delete session; };
  table.allocate = [](FlopcheckSession* session, uint64_t bytes, FlopcheckBuffer** buffer) {
    return guarded([&] { *buffer = session->allocate(bytes).release(); });
  };
  table.release_buffer = [](FlopcheckBuffer* buffer) { delete buffer; };
  table.write = [](FlopcheckBuffer* buffer, uint64_t offset, const void* from, uint64_t bytes) {
    return guarded([&] { buffer->write(offset, from, bytes); });
  };
  table.read = [](FlopcheckBuffer* buffer, uint64_t offset, void* to, uint64_t bytes) {
    return guarded([&] { buffer->read(offset, to, bytes); });
  };
  table.prepare_kernel = [](FlopcheckSession* session, const FlopcheckKernel* kernel,
                            FlopcheckStep** step) {
    return guarded([&] { *step = session->prepare_kernel(*kernel).release(); });
  };
  table.prepare_routine = [](FlopcheckSession* session, const FlopcheckRoutine* routine,
                             FlopcheckStep** step, const char** version) {
    return guarded([&] {
      *step = session->prepare_routine(*routine).release();
      *version = (*step)->library_version.c_str();
    });
  };
  table.release_step = [](FlopcheckStep* step) { delete step; };
  table.submit = [](FlopcheckSession* session, FlopcheckStep* const* steps, uint32_t count,
                    uint32_t repeats) {
    return guarded([&] { session->submit({steps, count}, repeats); });
  };
  table.poll = [](FlopcheckSession* session, uint32_t* done) {
    return guarded([&] { *done = session->poll() ? 1 : 0; });
  };
  table.wait = [](FlopcheckSession* session, double* device_s) {
    return guarded([&] { *device_s = session->wait(); });
  };
  table.read_telemetry = [](FlopcheckSession* session, FlopcheckPairSink sink, void* context) {
    return guarded([&] { report(session->read_telemetry(), sink, context); });
  };
  table.read_programs = [](FlopcheckSession* session, FlopcheckPairSink sink, void* context) {
    return guarded([&] { report(session->read_programs(), sink, context); });
  };
  table.reuse_program = [](FlopcheckSession* session, const char* name, const char* text) {
    return guarded([&] { session->reuse_program(name, text); });
  };
  table.read_spills = [](FlopcheckSession* session, const FlopcheckKernel* kernel,
                         uint64_t* amount) {
    return guarded([&] { *amount = session->read_spills(*kernel); });
  };
  table.run_check = [](FlopcheckSession* session, const char* name, double* value,
                       const char** unit) {
    return guarded([&] {
      const Measurement measured = session->run_check(name);
      *value = measured.value;
      *unit = measured.unit;
    });
  };
}

// Backend has these static members:
//   const char* name, libraries;  and, if it has any, standard_libraries and checks
//   Pairs list_drivers();
//   std::vector<Device> list_devices(const std::string& driver_key);
//   std::unique_ptr<FlopcheckSession> open(const std::string& driver_key, uint32_t index);
//   open_for_16_bit, optional, with the type of open
//   void rethrow();  optional: throws the exception being handled again, or a Failure in its place
template <typename Backend>
const FlopcheckPlugin* table() {
  static FlopcheckPlugin table{};
  table.struct_size = sizeof table;
  table.abi_version = FLOPCHECK_ABI_VERSION;
  table.backend = Backend::name;
  table.libraries = Backend::libraries;
  if constexpr (requires { Backend::standard_libraries; })
    table.standard_libraries = Backend::standard_libraries;
  if constexpr (requires { Backend::checks; }) table.checks = Backend::checks;
  if constexpr (requires { Backend::rethrow(); }) rethrow = Backend::rethrow;
  table.last_error = [] { return last_failure.what(); };
  table.last_error_code = [](const char** call, int32_t* code, int32_t* error_number) {
    const ErrorCode& last = last_failure.code();
    if (!last.call.empty()) *call = last.call.c_str();
    *code = last.code;
    *error_number = last.error_number;
  };
  table.list_drivers = [](FlopcheckPairSink sink, void* context) {
    return guarded([&] { report(Backend::list_drivers(), sink, context); });
  };
  table.list_devices = [](const char* driver_key, FlopcheckDeviceSink sink, void* context) {
    return guarded([&] {
      for (const Device& device : Backend::list_devices(driver_key)) report(device, sink, context);
    });
  };
  table.open = [](const char* driver_key, uint32_t index, FlopcheckSession** session) {
    return guarded([&] { *session = Backend::open(driver_key, index).release(); });
  };
  if constexpr (requires { &Backend::open_for_16_bit; }) {
    table.open_for_16_bit = [](const char* driver_key, uint32_t index, FlopcheckSession** session) {
      return guarded([&] { *session = Backend::open_for_16_bit(driver_key, index).release(); });
    };
  }
  add_session_calls(table);
  return &table;
}

}  // namespace flopcheck::kit
