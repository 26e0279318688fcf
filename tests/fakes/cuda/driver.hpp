// The state of the test driver, and the rules that every call follows.
#pragma once

#pragma GCC visibility push(default)
#include <cuda.h>
#pragma GCC visibility pop

#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <vector>

#include "tests/fakes/cuda/settings.hpp"

namespace fake {

// Thrown inside a call, and returned from it.
struct Refusal {
  CUresult code;
};

inline void require(bool holds, CUresult otherwise = CUDA_ERROR_INVALID_VALUE) {
  if (!holds) throw Refusal{otherwise};
}

// Four of these make a NaN, so a read of fresh memory spoils the result.
inline constexpr char filler = static_cast<char>(0xFF);

// A kernel, a library's routine or a copy.
struct Work {
  std::string key;  // The same for the same code and arguments; empty for a copy.
  double operations;
  std::function<void()> execute;
  std::vector<CUdeviceptr> pointers;  // It may touch an allocation from these addresses on.
  CUdeviceptr product = 0;            // A GEMM's output.
  bool repeats = true;                // Its effect is worth keeping for the next time.
};
using SharedWork = std::shared_ptr<const Work>;

// A place in a stream: it is reached when all before it in that stream is complete.
struct Mark {
  CUstream stream = nullptr;
  uint64_t number = 0;
};

// What a stream has been given, and the host has not yet seen complete.
struct Queued {
  Mark mark;
  bool blocking;  // Its stream and the legacy default stream wait for each other.
  SharedWork work;
  Mark after;  // An event that it waits for.
};

enum class Access { read, write };

struct Allocation {
  std::vector<char> bytes;
  uint64_t reads = 0, writes = 0;
};

// How often each of some allocations had been written.
using Versions = std::vector<std::pair<Allocation*, uint64_t>>;

// What some work did. From the same inputs it would do the same.
struct Effect {
  Versions inputs, outputs;
  std::vector<std::span<char>> stores;
  std::vector<char> stored;
};

// Every object that the driver hands out belongs to the context that was current.
struct Object {
  Object() = default;
  Object(const Object&) = delete;
  Object& operator=(const Object&) = delete;
  virtual ~Object() = default;
};

}  // namespace fake

struct CUctx_st {
  int device = 0;
  int references = 0;
  unsigned flags = 0;
  std::set<CUcontext> peers;
  uint64_t products = 0;
  CUresult sticky = CUDA_SUCCESS;
  double busy_until_s = 0;
  uint64_t marks = 0;
  std::vector<fake::Queued> queued;
  // Complete as far as the program can tell. It really runs when its result is needed.
  std::vector<fake::SharedWork> owed;
  std::map<std::string, fake::Effect> effects;  // By the work's key.
  std::vector<std::span<char>> stores;          // Of the work that is running.
  std::map<const char*, std::vector<char>> pinned;
  std::map<CUdeviceptr, fake::Allocation> memory;
  std::map<const void*, std::unique_ptr<fake::Object>> objects;
};

struct CUstream_st : fake::Object {
  bool blocking = true;
  std::optional<std::vector<fake::SharedWork>> capture;
};

namespace fake {

inline pid_t initialised_in = 0;
inline thread_local CUcontext current = nullptr;
// A call that a capture forbids is refused while this is set.
inline bool capturing = false;

// Runs a call that needs cuInit, in this very process.
template <typename Body>
CUresult call(const char* name, const Body& body) {
  if (initialised_in != getpid()) return CUDA_ERROR_NOT_INITIALIZED;
  if (const int code = injected(name)) return static_cast<CUresult>(code);
  try {
    body();
    return CUDA_SUCCESS;
  } catch (const Refusal& refusal) {
    return refusal.code;
  }
}

// Runs a call that also needs a live context with no sticky error.
template <typename Body>
CUresult call_in_context(const char* name, const Body& body) {
  return call(name, [&] {
    require(current != nullptr, CUDA_ERROR_INVALID_CONTEXT);
    require(current->references > 0, CUDA_ERROR_CONTEXT_IS_DESTROYED);
    require(current->sticky == CUDA_SUCCESS, current->sticky);
    require(!has_come(current->device, "FAKE_CUDA_LOST_AFTER_S"), CUDA_ERROR_LAUNCH_FAILED);
    if (has_come(current->device, "FAKE_CUDA_HANG_AFTER_S")) hang();
    body();
  });
}

template <typename Kind>
Kind* create() {
  auto object = std::make_unique<Kind>();
  Kind* handle = object.get();
  current->objects[handle] = std::move(object);
  return handle;
}

template <typename Kind>
Kind& lookup(Kind* handle) {
  const auto found = current->objects.find(handle);
  require(found != current->objects.end() && dynamic_cast<Kind*>(found->second.get()) != nullptr,
          CUDA_ERROR_INVALID_HANDLE);
  return *handle;
}

template <typename Kind>
CUresult destroy(const char* name, Kind* handle) {
  return call_in_context(name, [&] { current->objects.erase(&lookup(handle)); });
}

// The allocation that holds a range, with its address.
std::pair<const CUdeviceptr, Allocation>& holder_of(CUcontext context, CUdeviceptr address,
                                                    size_t bytes,
                                                    CUresult otherwise = CUDA_ERROR_INVALID_VALUE);
// The host's view of a range, for work that is running.
char* touch(CUcontext context, CUdeviceptr address, size_t bytes, Access access);

// The libraries take device addresses as pointers.
inline CUdeviceptr address_of(const void* pointer) {
  return reinterpret_cast<CUdeviceptr>(pointer);
}

// Null work is a mark alone.
Mark enqueue(CUstream stream, const SharedWork& work, Mark after = {});
inline Mark enqueue(CUstream stream, Work work) {
  return enqueue(stream, std::make_shared<const Work>(std::move(work)));
}
// Completes all that must come before the mark, and nothing else: a GPU may be as late as that.
void complete(CUcontext context, Mark mark);
void complete_all(CUcontext context);
// Waits for the imagined GPU.
void await(double until_s);
// Really executes the work that is owed.
void catch_up(CUcontext context);

}  // namespace fake
