// The state of the test driver, and the rules that every call follows.
#pragma once

#pragma GCC visibility push(default)
#include <cuda.h>
#pragma GCC visibility pop

#include <functional>
#include <map>
#include <memory>
#include <optional>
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

// Something on a stream. Work with the same key gives the same result, so it runs once.
struct Work {
  std::string key;
  double operations;
  std::function<void()> execute;
  std::vector<const void*> pointers;  // It may touch an allocation from these addresses on.
};

// Every object that the driver hands out belongs to the context that was current.
struct Object {
  Object() = default;
  Object(const Object&) = delete;
  Object& operator=(const Object&) = delete;
  virtual ~Object() = default;
};

// Device memory: the host cannot touch it, and it ends less than 256 bytes before an unmapped page.
class Allocation {
 public:
  explicit Allocation(size_t bytes);
  Allocation(const Allocation&) = delete;
  Allocation& operator=(const Allocation&) = delete;
  ~Allocation();

  char* begin() const { return begin_; }
  size_t size() const { return bytes_; }
  void set_open(bool open) const;
  bool padding_intact() const;

 private:
  size_t bytes_, mapped_bytes_;
  char* mapping_;
  char* begin_;
};

}  // namespace fake

struct CUctx_st {
  int device = 0;
  int references = 0;
  unsigned flags = 0;
  bool reaches_peer = false;
  CUresult sticky = CUDA_SUCCESS;
  double busy_until_s = 0;
  std::vector<fake::Work> pending;
  std::map<CUdeviceptr, fake::Allocation> memory;
  std::map<const void*, std::unique_ptr<fake::Object>> objects;
};

struct CUstream_st : fake::Object {
  std::optional<std::vector<fake::Work>> capture;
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

// The host's view of a range that lies inside one allocation of the context.
char* resolve(CUcontext context, CUdeviceptr address, size_t bytes);
inline char* resolve(CUcontext context, const void* address, size_t bytes) {
  return resolve(context, reinterpret_cast<CUdeviceptr>(address), bytes);
}
void enqueue(CUstream stream, const Work& work);
// Waits for the imagined GPU.
void await(double until_s);
// Waits, really executes what is pending, and then runs `body` while device memory is open.
void with_memory(CUcontext context, const std::function<void()>& body);

}  // namespace fake
